"""controls.py TOOLKIT THEME LABEL...: shows the labels on buttons, check boxes, fields and plain text, in turn."""

import os
import sys

kit, theme, labels = sys.argv[1], sys.argv[2], sys.argv[3:]
if kit.startswith("gtk"):
    os.environ["GTK_THEME"] = theme
    import gi

    gi.require_version("Gtk", kit[-1] + ".0")
    from gi.repository import GLib, Gtk

    def styled(name):
        def make(label):
            button = Gtk.Button(label=label)
            button.get_style_context().add_class(name)
            return button

        return make

    kinds = [
        styled("text-button"), styled("suggested-action"), styled("destructive-action"),
        lambda label: Gtk.ToggleButton(label=label, active=True), lambda label: Gtk.CheckButton(label=label),
        lambda label: Gtk.Entry(text=label, can_focus=False),
    ]
    window, grid = Gtk.Window(title="x"), Gtk.Grid(row_spacing=12, column_spacing=24, margin_start=12, margin_top=12)
    for i, label in enumerate(labels):
        widget = kinds[i % len(kinds)](label)
        widget.set_halign(Gtk.Align.START)
        grid.attach(widget, i % 6, i // 6, 1, 1)
    if kit == "gtk4":
        window.set_child(grid)
        window.present()
    else:
        window.add(grid)
        window.show_all()
    GLib.MainLoop().run()
else:
    from PyQt6.QtGui import QColor, QPalette
    from PyQt6.QtWidgets import QApplication, QCheckBox, QComboBox, QGridLayout, QLabel, QLineEdit, QPushButton, QToolButton, QWidget

    app = QApplication(["controls"])
    style, _, shade = theme.partition(":")
    app.setStyle(style)
    if shade:
        app.setPalette(QPalette(QColor("#505050"), QColor("#202020")))

    def combo(label):
        box = QComboBox()
        box.addItem(label)
        return box

    kinds = [QPushButton, lambda label: QToolButton(text=label), combo, QLabel, QCheckBox, QLineEdit]
    window = QWidget(windowTitle="x")
    grid = QGridLayout(window)
    grid.setSpacing(16)
    for i, label in enumerate(labels):
        grid.addWidget(kinds[i % len(kinds)](label), i // 6, i % 6)
    window.show()
    app.exec()
