"""chooser.py TOOLKIT LOG: buttons that open the toolkit's own dialogs, and log each answer.

Export asks a question once its chooser has closed, as an app does for a format's options.
"""

import ctypes
import importlib
import sys

TOOLKIT, LOG = sys.argv[1:3]
BUTTONS = ("Write", "Read", "Ask", "Export")


def log(*words):
    with open(LOG, "a", encoding="utf-8") as file:
        print(*words, file=file)


def run_qt(package):
    qt = importlib.import_module(package + ".QtWidgets")
    app, window = qt.QApplication(["chooser"]), qt.QWidget(windowTitle="Chooser")

    def ask():
        log("ask", qt.QMessageBox.question(window, "Question", "Go on?") == qt.QMessageBox.StandardButton.Yes)

    def write():
        log("write", qt.QFileDialog.getSaveFileName(window)[0])

    actions = (write, lambda: log("read", qt.QFileDialog.getOpenFileName(window)[0]), ask, lambda: (write(), ask()))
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

    def show(dialog, word, answer, then=lambda: None):
        dialog.connect("response", lambda _, response: (log(word, answer(response)), dialog.destroy(), then()))
        dialog.present()

    def choose(word, action, verb, *then):
        dialog = Gtk.FileChooserDialog(title=verb + " a file", transient_for=window, modal=True, action=action)
        dialog.add_buttons("Cancel", Gtk.ResponseType.CANCEL, verb, Gtk.ResponseType.ACCEPT)
        dialog.set_default_response(Gtk.ResponseType.ACCEPT)
        if version == "3.0":
            dialog.set_do_overwrite_confirmation(True)
        show(dialog, word, lambda response: dialog.get_file().get_path() if response == Gtk.ResponseType.ACCEPT else "", *then)

    def ask():
        dialog = Gtk.MessageDialog(transient_for=window, modal=True, text="Go on?", buttons=Gtk.ButtonsType.YES_NO)
        show(dialog, "ask", lambda response: response == Gtk.ResponseType.YES)

    actions = (
        lambda: choose("write", Gtk.FileChooserAction.SAVE, "Save"),
        lambda: choose("read", Gtk.FileChooserAction.OPEN, "Open"),
        ask,
        lambda: choose("write", Gtk.FileChooserAction.SAVE, "Write it", ask),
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


def run_gtk2():
    """GTK 2 has no bindings for Python 3."""
    library, pointer = ctypes.CDLL("libgtk-x11-2.0.so.0"), ctypes.c_void_p
    open_action, save_action, accept, cancel, yes, modal, question, yes_no = 0, 1, -3, -6, -8, 1, 2, 4

    def call(name, *args, returns=pointer):
        function = getattr(library, name)
        function.restype = returns
        result = function(*(arg.encode() if isinstance(arg, str) else arg for arg in args))
        return pointer(result) if returns is pointer else result

    def choose(word, action, verb):
        dialog = call("gtk_file_chooser_dialog_new", verb + " a file", window, action, "Cancel", cancel, verb, accept, None)
        call("gtk_dialog_set_default_response", dialog, accept)
        call("gtk_file_chooser_set_do_overwrite_confirmation", dialog, 1)
        accepted = call("gtk_dialog_run", dialog, returns=ctypes.c_int) == accept
        log(word, call("gtk_file_chooser_get_filename", dialog, returns=ctypes.c_char_p).decode() if accepted else "")
        call("gtk_widget_destroy", dialog)

    def ask():
        dialog = call("gtk_message_dialog_new", window, modal, question, yes_no, "Go on?")
        log("ask", call("gtk_dialog_run", dialog, returns=ctypes.c_int) == yes)
        call("gtk_widget_destroy", dialog)

    call("gtk_init", None, None)
    window, row = call("gtk_window_new", 0), call("gtk_hbox_new", 0, 0)
    actions = (
        lambda: choose("write", save_action, "Save"),
        lambda: choose("read", open_action, "Open"),
        ask,
        lambda: (choose("write", save_action, "Write it"), ask(), None)[2],
    )
    callbacks = [ctypes.CFUNCTYPE(None)(action) for action in actions]
    for name, callback in zip(BUTTONS, callbacks):
        button = call("gtk_button_new_with_label", name)
        call("g_signal_connect_data", button, "clicked", callback, None, None, 0)
        call("gtk_container_add", row, button)
    call("gtk_container_add", window, row)
    call("gtk_widget_show_all", window)
    call("gtk_main")


if TOOLKIT.startswith("qt"):
    run_qt({"qt5": "PyQt5", "qt6": "PyQt6"}[TOOLKIT])
elif TOOLKIT == "gtk2":
    run_gtk2()
else:
    run_gtk({"gtk3": "3.0", "gtk4": "4.0"}[TOOLKIT])
