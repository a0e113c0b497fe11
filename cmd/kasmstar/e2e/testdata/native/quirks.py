"""A GTK 3 app whose button moves the last row of a box and of a table to the top. GTK sends no event for that.

It also has two controls with a part that ignores clicks: a wide expander, and a spin button that starts with an icon.
"""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

NAMES = ["Ada", "Bob", "Cyd"]
people = Gtk.Box(orientation="vertical")
people.get_accessible().set_name("People")
store = Gtk.ListStore(str)
for name in NAMES:
    people.add(Gtk.CheckButton(label=name))
    store.append([name.upper()])
table = Gtk.TreeView(model=store, headers_visible=False)
table.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))


def rotate(_):
    people.reorder_child(people.get_children()[-1], 0)
    store.reorder([2, 0, 1])


button = Gtk.Button(label="Rotate")
button.connect("clicked", rotate)
column = Gtk.Box(orientation="vertical")
details = Gtk.Expander(label="Details", child=Gtk.Label(label="Inside"), width_request=500)
width = Gtk.SpinButton.new_with_range(1, 9, 1)
width.set_icon_from_icon_name(Gtk.EntryIconPosition.PRIMARY, "edit-find")
for widget in (button, people, table, details, width):
    column.add(widget)
window = Gtk.Window(title="Quirks", child=column)
window.show_all()
Gtk.main()
