"""boxes.py TOOLKIT FILE: a window that shows the message box that FILE describes, in place of the last one.

FILE holds JSON: ID, Kind, Title, Text, Detail and Buttons. The window takes the ID as its title once the box is open.
"""

import importlib
import json
import pathlib
import sys
import types

toolkit, path = sys.argv[1], pathlib.Path(sys.argv[2])
shown = types.SimpleNamespace(id=None, close=lambda: None)


def poll(open_box, set_title):
    box = types.SimpleNamespace(**json.loads(path.read_text())) if path.exists() else None
    if box and box.ID != shown.id:
        shown.close()
        shown.id, shown.close = box.ID, open_box(box)
        set_title(box.ID)
    return True


def gtk():
    import gi

    gi.require_version("Gtk", toolkit[-1] + ".0")
    from gi.repository import Gio, GLib, Gtk

    adwaita = toolkit == "adw4"
    if adwaita:
        gi.require_version("Adw", "1")
        from gi.repository import Adw

        Adw.init()
        window = Adw.Window(title="Boxes", default_width=600, default_height=500, content=Gtk.Button(label="Save"))
    else:
        Gtk.init_check()
        window = Gtk.Window(title="Boxes", default_width=600, default_height=500, child=Gtk.Button(label="Save"))

    def present(dialog):
        dialog.show_all() if toolkit == "gtk3" else dialog.present()
        return dialog.destroy

    def open_box(box):
        if box.Kind == "about":
            return present(Gtk.AboutDialog(transient_for=window, program_name="Boxes", comments=box.Text))
        if box.Kind == "alert" and not adwaita:
            cancel = Gio.Cancellable()
            Gtk.AlertDialog(message=box.Text, detail=box.Detail, buttons=box.Buttons).choose(window, cancel, lambda *_: None)
            return cancel.cancel
        if adwaita:
            dialog = (Adw.AlertDialog if box.Kind == "alert" else Adw.MessageDialog)(heading=box.Text, body=box.Detail)
            for label in box.Buttons:
                dialog.add_response(label, label)
            if box.Kind == "alert":
                dialog.present(window)
                return dialog.force_close
            dialog.set_transient_for(window)
            return present(dialog)
        if box.Kind in ("settings", "plain"):
            dialog = Gtk.Dialog(transient_for=window, title=box.Title)
            area = dialog.get_content_area()
            for widget in [Gtk.Label(label=box.Text)] + ([Gtk.Entry()] if box.Kind == "settings" else []):
                area.add(widget) if toolkit == "gtk3" else area.append(widget)
        else:
            kind = getattr(Gtk.MessageType, box.Kind.upper())
            dialog = Gtk.MessageDialog(transient_for=window, message_type=kind, title=box.Title, text=box.Text)
            dialog.props.secondary_text = box.Detail or None
        for i, label in enumerate(box.Buttons):
            dialog.add_button(label, i)
        return present(dialog)

    present(window)
    GLib.timeout_add(10, poll, open_box, window.set_title)
    GLib.MainLoop().run()


def qt():
    widgets, core = (importlib.import_module(f"PyQt{toolkit[-1]}.{name}") for name in ["QtWidgets", "QtCore"])
    app = widgets.QApplication(["boxes"])
    window = widgets.QWidget(windowTitle="Boxes")
    widgets.QVBoxLayout(window).addWidget(widgets.QPushButton("Save"))
    icons = {"error": "Critical", "warning": "Warning", "info": "Information", "question": "Question", "other": "NoIcon"}

    def open_box(box):
        if box.Kind == "errormessage":
            dialog = widgets.QErrorMessage(window)
            dialog.showMessage(box.Text)
        elif box.Kind in ("settings", "plain"):
            dialog = widgets.QDialog(window, windowTitle=box.Title)
            layout = widgets.QVBoxLayout(dialog)
            fields = [widgets.QLineEdit()] if box.Kind == "settings" else []
            for widget in [widgets.QLabel(box.Text), *fields, *map(widgets.QPushButton, box.Buttons)]:
                layout.addWidget(widget)
        else:
            dialog = widgets.QMessageBox(window, text=box.Text, informativeText=box.Detail)
            dialog.setWindowTitle(box.Title)
            if box.Kind == "about":
                dialog.setIconPixmap(app.style().standardIcon(widgets.QStyle.StandardPixmap.SP_ComputerIcon).pixmap(48))
            else:
                dialog.setIcon(getattr(widgets.QMessageBox.Icon, icons[box.Kind]))
            for label in box.Buttons:
                if label == "Show Details...":
                    dialog.setDetailedText("The details")
                else:
                    dialog.addButton(label, widgets.QMessageBox.ButtonRole.AcceptRole)
        dialog.show()
        return dialog.hide

    window.show()
    timer = core.QTimer(timeout=lambda: poll(open_box, window.setWindowTitle))
    timer.start(10)
    app.exec()


qt() if toolkit.startswith("qt") else gtk()
