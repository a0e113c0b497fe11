"""chooser.py TOOLKIT LOG: buttons that open the toolkit's own dialogs, and log each answer."""

import sys

TOOLKIT, LOG = sys.argv[1:3]
BUTTONS = ("Write", "Read", "Ask")


def log(*words):
    with open(LOG, "a", encoding="utf-8") as file:
        print(*words, file=file)


def run_qt():
    from PyQt5 import QtWidgets as qt

    app, window = qt.QApplication(["chooser"]), qt.QWidget(windowTitle="Chooser")
    actions = (
        lambda: log("write", qt.QFileDialog.getSaveFileName(window)[0]),
        lambda: log("read", qt.QFileDialog.getOpenFileName(window)[0]),
        lambda: log("ask", qt.QMessageBox.question(window, "Question", "Go on?") == qt.QMessageBox.Yes),
    )
    row = qt.QHBoxLayout(window)
    for name, action in zip(BUTTONS, actions):
        row.addWidget(qt.QPushButton(name, clicked=action))
    window.show()
    app.exec()


def run_gtk(version):
    import gi

    gi.require_version("Gtk", version)
    from gi.repository import GLib, Gtk

    window, row = Gtk.Window(title="Chooser"), Gtk.Box()

    def show(dialog, word, answer):
        dialog.connect("response", lambda _, response: (log(word, answer(response)), dialog.destroy()))
        dialog.present()

    def choose(word, action, verb):
        dialog = Gtk.FileChooserDialog(title=verb + " a file", transient_for=window, modal=True, action=action)
        dialog.add_buttons("Cancel", Gtk.ResponseType.CANCEL, verb, Gtk.ResponseType.ACCEPT)
        dialog.set_default_response(Gtk.ResponseType.ACCEPT)
        if version == "3.0":
            dialog.set_do_overwrite_confirmation(True)
        show(dialog, word, lambda response: dialog.get_file().get_path() if response == Gtk.ResponseType.ACCEPT else "")

    def ask():
        dialog = Gtk.MessageDialog(transient_for=window, modal=True, text="Go on?", buttons=Gtk.ButtonsType.YES_NO)
        show(dialog, "ask", lambda response: response == Gtk.ResponseType.YES)

    actions = (
        lambda: choose("write", Gtk.FileChooserAction.SAVE, "Save"),
        lambda: choose("read", Gtk.FileChooserAction.OPEN, "Open"),
        ask,
    )
    for name, action in zip(BUTTONS, actions):
        button = Gtk.Button(label=name)
        button.connect("clicked", lambda _, action=action: action())
        (row.add if version == "3.0" else row.append)(button)
    if version == "3.0":
        window.add(row)
        window.show_all()
    else:
        window.set_child(row)
        window.present()
    GLib.MainLoop().run()


if TOOLKIT == "qt5":
    run_qt()
else:
    run_gtk({"gtk3": "3.0", "gtk4": "4.0"}[TOOLKIT])
