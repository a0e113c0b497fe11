"""A Qt window whose widgets are not made in reading order. Arguments: Qt version, log file, and "rtl" to mirror it."""

import importlib
import sys

widgets = importlib.import_module(f"PyQt{sys.argv[1]}.QtWidgets")


def log(text):
    with open(sys.argv[2], "a") as file:
        print(text, file=file)


def button(name):
    made = widgets.QPushButton(name)
    made.clicked.connect(lambda: log(name))
    return made


def close_once():
    """Closes the submenu the first time that it opens, as an app does that rebuilds it."""
    more.aboutToShow.disconnect()
    importlib.import_module(f"PyQt{sys.argv[1]}.QtCore").QTimer.singleShot(0, more.hide)


app = widgets.QApplication(["layouts"] + ["-reverse"] * ("rtl" in sys.argv))
window = widgets.QWidget(windowTitle="Layouts")
grid, bar = widgets.QGridLayout(window), widgets.QMenuBar()
grid.setMenuBar(bar)
more = bar.addMenu("File")
more.addAction("Deep", lambda: log("Deep"))
more.aboutToShow.connect(close_once)
bar.addMenu("Edit")
for name, column, row in (("Key 3", 0, 1), ("Key 2", 1, 0), ("Key 4", 1, 1), ("Key 1", 0, 0)):
    grid.addWidget(button(name), row, column)
hint = button("Help")
hint.setToolTip("Opens the manual")
grid.addWidget(hint, 2, 0)

fields, wrapper = [widgets.QLineEdit() for _ in range(3)], widgets.QWidget(accessibleName="Wrapped")
widgets.QHBoxLayout(wrapper).addWidget(fields[2])
for widget, row, column in ((widgets.QLabel("Town:"), 3, 0), (fields[0], 3, 1), (widgets.QLabel("Street"), 4, 0), (fields[1], 5, 0),
                            (widgets.QLabel("Optional"), 6, 0), (button("Skip"), 6, 1), (wrapper, 8, 1)):
    grid.addWidget(widget, row, column)
group = widgets.QGroupBox("Payment")
fields.append(widgets.QLineEdit())
widgets.QFormLayout(group).addRow("Card:", fields[3])
grid.addWidget(group, 9, 0, 1, 2)
labels, inputs = widgets.QWidget(), widgets.QWidget()
widgets.QVBoxLayout(labels), widgets.QVBoxLayout(inputs)
for name in ("Floor:", "Door:"):
    fields.append(widgets.QLineEdit())
    labels.layout().addWidget(widgets.QLabel(name))
    inputs.layout().addWidget(fields[-1])
grid.addWidget(labels, 10, 0)
grid.addWidget(inputs, 10, 1)
bar.addMenu("Form").addAction("Send...", lambda: log(",".join(field.text() for field in fields)))
window.show()
app.exec()
