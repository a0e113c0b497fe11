"""Shows quick.qml in Qt 5 or 6, in a window of its own or in a widget. Usage: quick.py 5|6 LOG [widget]"""

import importlib
import os
import sys

os.environ["QT_QUICK_BACKEND"] = "software"
QtCore, QtQuick, QtQuickWidgets, QtWidgets = (
    importlib.import_module(f"PyQt{sys.argv[1]}.{name}") for name in ("QtCore", "QtQuick", "QtQuickWidgets", "QtWidgets"))


def log(event):
    with open(sys.argv[2], "a", encoding="utf-8") as file:
        print(event, file=file)


app = QtWidgets.QApplication(["quick"])
view = QtQuickWidgets.QQuickWidget() if "widget" in sys.argv else QtQuick.QQuickView()
view.setSource(QtCore.QUrl.fromLocalFile(os.path.join(os.path.dirname(__file__), "quick.qml")))
view.rootObject().log.connect(log)
window = view
if "widget" in sys.argv:
    window = QtWidgets.QWidget()
    column = QtWidgets.QVBoxLayout(window)
    column.addWidget(QtWidgets.QCheckBox("Classic", toggled=lambda: log("Classic")))
    column.addWidget(view)
window.show()
app.exec()
