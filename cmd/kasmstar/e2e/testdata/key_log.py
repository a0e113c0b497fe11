"""A GTK 3 window with a title from the command line, which logs each key and each press with its modifiers."""

import sys

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk

title, path = sys.argv[1:]


def log(what: str, event: Gdk.Event) -> bool:
    shift = " with shift" if event.state & Gdk.ModifierType.SHIFT_MASK else ""
    with open(path, "a", encoding="utf-8") as file:
        print(f"{title}: {what}{shift}", file=file)
    return True


window = Gtk.Window(title=title)
window.connect("key-press-event", lambda _, event: log(Gdk.keyval_name(event.keyval) + " down", event))
window.connect("key-release-event", lambda _, event: log(Gdk.keyval_name(event.keyval) + " up", event))
button = Gtk.Button(label="Pad")
button.connect("button-press-event", lambda _, event: event.type == Gdk.EventType.BUTTON_PRESS and log("press", event))
window.add(button)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
