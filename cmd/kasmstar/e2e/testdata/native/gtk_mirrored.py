"""GTK controls in a right-to-left layout. Usage: gtk_mirrored.py 3|4 LOG"""

import sys

import gi

gi.require_version("Gtk", sys.argv[1] + ".0")
from gi.repository import GLib, Gtk  # noqa: E402

GTK4 = sys.argv[1] == "4"


def log(event):
    with open(sys.argv[2], "a", encoding="utf-8") as file:
        print(event, file=file)


def add(parent, child):
    (parent.add if not GTK4 else parent.append if isinstance(parent, Gtk.Box) else parent.set_child)(child)
    return child


Gtk.init() if GTK4 else Gtk.init([])
Gtk.Widget.set_default_direction(Gtk.TextDirection.RTL)
window = Gtk.Window(title="Mirrored")
form = add(window, Gtk.Box(orientation=Gtk.Orientation.VERTICAL))
add(form, Gtk.Entry())
add(form, Gtk.CheckButton(label="Agree")).connect("toggled", lambda box: log(f"Agree {box.get_active()}"))
count = add(form, Gtk.SpinButton.new_with_range(0, 9, 1))
count.set_value(5)
count.set_halign(Gtk.Align.START)
count.connect("value-changed", lambda _: log(f"Count {count.get_value_as_int()}"))
details = add(form, Gtk.Expander(label="Details"))
add(details, Gtk.Label(label="Inside"))
details.connect("activate", lambda _: log("Details"))
if not GTK4:
    size = add(form, Gtk.ComboBoxText.new_with_entry())
    for text in ("Small", "Large"):
        size.append_text(text)
    size.connect("changed", lambda _: log(f"Size {size.get_active()}"))
row = add(add(form, Gtk.ScrolledWindow(width_request=300, height_request=80)), Gtk.Box())
for i in range(30):
    add(row, Gtk.Button(label=f"B{i}")).connect("clicked", lambda button: log(button.get_label()))
window.present() if GTK4 else window.show_all()
GLib.MainLoop().run()
