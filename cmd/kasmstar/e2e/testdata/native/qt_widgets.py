"""Qt widgets whose accessibility data differs from the screen. Usage: qt_widgets.py 5|6 LOG [rtl]"""

import importlib
import sys
import time

QtCore, W = (importlib.import_module(f"PyQt{sys.argv[1]}.{name}") for name in ("QtCore", "QtWidgets"))
Qt = QtCore.Qt


def log(event):
    with open(sys.argv[2], "a", encoding="utf-8") as file:
        print(event, file=file)


def button(name):
    return W.QPushButton(name, clicked=lambda: log(name))


def action(menu, text):
    made = menu.addAction(text)
    made.triggered.connect(lambda: log(text.split("\t")[0]))
    return made


def checkable(item):
    item.setCheckState(Qt.CheckState.Unchecked)
    return item


def log_check(item):
    log(f"{item.text()} {item.checkState() == Qt.CheckState.Checked}")


app = W.QApplication(["widgets"])
if "rtl" in sys.argv:
    app.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
window, page = W.QMainWindow(windowTitle="Widgets"), W.QWidget()
window.setCentralWidget(page)
form = W.QVBoxLayout(page)

edit = window.menuBar().addMenu("Edit")
cut, copy, paste = (action(edit, text) for text in ("Cut\tCtrl+X", "Copy", "Paste"))
copy.triggered.connect(lambda: (time.sleep(0.3), app.clipboard().setText("copied")))
wrap = edit.addAction("Wrap")
wrap.setCheckable(True)
wrap.toggled.connect(lambda on: log(f"Wrap {on}"))
context = W.QMenu()
action(context, "Inspect")
context.addActions([paste, wrap, cut])
action(context.addMenu("More"), "Deep")
area = W.QLabel("Area", contextMenuPolicy=Qt.ContextMenuPolicy.CustomContextMenu)
area.customContextMenuRequested.connect(lambda at: context.exec(area.mapToGlobal(at)))

docks = [W.QDockWidget(name) for name in ("Plot", "Log")]
for dock in docks:
    dock.setWidget(button("In " + dock.windowTitle()))
    window.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, dock)
window.tabifyDockWidget(*docks)

fruit, stock = W.QListWidget(itemChanged=log_check), W.QTableWidget(1, 2)
fruit.addItem(checkable(W.QListWidgetItem("Pear")))
stock.setItem(0, 0, checkable(W.QTableWidgetItem("Plums of every kind")))
stock.itemChanged.connect(log_check)
agree = W.QCheckBox("Agree", toggled=lambda on: log(f"Agree {on}"))
count = W.QSpinBox(accessibleName="Count", maximumWidth=48, valueChanged=lambda value: log(f"Count {value}"))
size = W.QComboBox(editable=True)
size.addItems(["Small", "Large"])
size.currentIndexChanged.connect(lambda index: log(f"Size {index}"))
pane, row = W.QScrollArea(), W.QWidget()
line = W.QHBoxLayout(row)
for i in range(30):
    line.addWidget(button(f"B{i}"))
pane.setWidget(row)
for widget in (area, fruit, stock, agree, count, size, pane):
    widget.setMaximumHeight(80)
    form.addWidget(widget)
window.show()
app.exec()
