"""print_input.py: a GTK window that prints the input that reaches it, a line for each event.

It is a text box above a red pad. F12 prints the box's text as JSON and empties it, and F11 opens a modal dialog.
"""

import json

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402

window = Gtk.Window(title="Input é中", default_width=400, default_height=300)
view = Gtk.TextView()
scroller = Gtk.ScrolledWindow(child=view)
pad = Gtk.EventBox()
pad.add_events(Gdk.EventMask.SCROLL_MASK)
style = Gtk.CssProvider()
style.load_from_data(b"* { background: #ff2000 }")
pad.get_style_context().add_provider(style, 900)
menu = Gtk.Menu(child=Gtk.MenuItem(label="Item", visible=True))


def log(*words):
    print(*words, flush=True)


def modifiers(event):
    return Gtk.accelerator_name(0, event.state & Gtk.accelerator_get_default_mod_mask())


def on_key(_widget, event):
    name = Gdk.keyval_name(event.keyval)
    if name == "F12":
        log("text", json.dumps(view.get_buffer().props.text))
        view.get_buffer().set_text("")
    elif name == "F11":
        Gtk.Dialog(title="Modal", transient_for=window, modal=True).show()
    elif name == "F10":
        menu.popup_at_pointer(event)
        return True
    elif not name.endswith("_L") and (modifiers(event) not in ("", "<Shift>") or name.startswith("F2")):
        log("key", modifiers(event) + name)
    return False


def on_pointer(_widget, event):
    kind = event.type.value_nick
    what = event.direction.value_nick if kind == "scroll" else event.button
    log(kind, modifiers(event) + str(what), int(event.x_root), int(event.y_root))


window.connect("key-press-event", on_key)
window.connect("destroy", Gtk.main_quit)
for signal in ("button-press-event", "button-release-event", "scroll-event"):
    pad.connect(signal, on_pointer)
column = Gtk.Box(orientation="vertical", homogeneous=True)
column.add(scroller)
column.add(pad)
window.add(column)
window.show_all()
Gtk.main()
