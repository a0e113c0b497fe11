"""A GTK window whose widgets are not added in reading order. Arguments: GTK version, log file, and "rtl" to mirror it."""

import sys

import gi

V4 = sys.argv[1] == "4"
gi.require_versions({"Gdk": sys.argv[1] + ".0", "Gtk": sys.argv[1] + ".0"})
from gi.repository import Gdk, Gio, GLib, Gtk


def log(text):
    with open(sys.argv[2], "a") as file:
        print(text, file=file)


def add(parent, child):
    parent.append(child) if V4 else parent.add(child)
    return child


def button(name, then=None):
    made = Gtk.Button(label=name)
    made.connect("clicked", lambda _: then() if then else log(name))
    return made


def add_grid(box):
    grid = add(box, Gtk.Grid())
    for name, column, row in (("Key 3", 0, 1), ("Key 2", 1, 0), ("Key 4", 1, 1), ("Key 1", 0, 0)):
        grid.attach(button(name), column, row, 1, 1)


def add_menu_buttons(box, app):
    action = Gio.SimpleAction.new("choose", GLib.VariantType("s"))
    action.connect("activate", lambda _, name: log(name.get_string()))
    app.add_action(action)
    more, menu = Gio.Menu(), Gio.Menu()
    more.append("Deep", "app.choose::Deep")
    menu.append("About", "app.choose::About")
    menu.append_submenu("More", more)
    add(box, Gtk.MenuButton(label="Popover", menu_model=menu))
    if not V4:
        add(box, Gtk.MenuButton(label="Plain", use_popover=False, menu_model=menu))


def add_late_list(box):
    """The row that New asks for arrives only after the next click, as one does from a slow disk."""
    rows, asked = Gtk.ListBox(), []

    def arrive(*_):
        while asked:
            label = Gtk.Label(label=asked.pop(), visible=True)
            rows.insert(label, 0)
            rows.select_row(label.get_parent())

    for name in ("notes", "todo"):
        add(rows, Gtk.Label(label=name))
    rows.connect("row-activated", arrive)
    add(box, button("New", lambda: asked.append("archive")))
    add(box, rows)


def add_rebuilt_drop_target(box):
    source, slot = add(box, button("Pear")), add(box, Gtk.Box())
    source.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, None, Gdk.DragAction.COPY)
    source.drag_source_add_text_targets()

    def rebuild(*_):
        for old in slot.get_children():
            old.destroy()
        target = add(slot, Gtk.Label(label="Basket", visible=True, width_request=200, height_request=40))
        target.drag_dest_set(Gtk.DestDefaults.ALL, None, Gdk.DragAction.COPY)
        target.drag_dest_add_text_targets()
        target.connect("drag-drop", lambda *_: log("dropped"))

    source.connect("drag-begin", rebuild)
    rebuild()


def add_grid_view(box):
    def bind(_, item):
        cell = Gtk.Box(accessible_role=Gtk.AccessibleRole.GRID_CELL)
        cell.update_property([Gtk.AccessibleProperty.LABEL], [item.get_item().get_string()])
        cell.append(Gtk.Label(label=item.get_item().get_string()))
        cell.append(Gtk.Label(label="1 kB"))
        item.set_child(cell)

    factory = Gtk.SignalListItemFactory()
    factory.connect("bind", bind)
    view = Gtk.GridView(model=Gtk.SingleSelection(model=Gtk.StringList.new(["a.txt", "b.txt"])), factory=factory)
    add(box, Gtk.ScrolledWindow(child=view, height_request=90))


def build(app):
    if "rtl" in sys.argv:
        Gtk.Widget.set_default_direction(Gtk.TextDirection.RTL)
    window, box = Gtk.ApplicationWindow(application=app, title="Layouts"), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    row = add(box, Gtk.Box())
    add(row, button("Help")).set_tooltip_text("Opens the manual")
    add(row, button("Quit"))
    add_grid(box)
    add_menu_buttons(box, app)
    add_late_list(box)
    if V4:
        add_grid_view(box)
        window.set_child(box)
    else:
        add_rebuilt_drop_target(box)
        window.add(box)
        box.show_all()
    window.present()


application = Gtk.Application(flags=Gio.ApplicationFlags.NON_UNIQUE)
application.connect("activate", build)
application.run()
