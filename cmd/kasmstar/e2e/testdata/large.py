"""large.py LAYOUT COUNT [LOG]: a GTK 3 window with so many buttons in a pane, or with a table of so many rows.

LAYOUT is rows, grid, uneven, reversed, table, or slow for a table whose cells take time. The log gets a line for each click and each scroll.
"""

import sys
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

COLUMNS = 20
layout, count = sys.argv[1], int(sys.argv[2])
status = Gtk.Label(label="Ready")


def log(line: str) -> None:
    if sys.argv[3:]:
        with open(sys.argv[3], "a", encoding="utf-8") as file:
            print(line, file=file)


def clicked(widget: Gtk.Button) -> None:
    log(widget.get_label())
    status.set_text("Clicked " + widget.get_label())


def button(n: int) -> Gtk.Widget:
    widget = Gtk.Button(label=f"Item {n}")
    widget.connect("clicked", clicked)
    return widget


def rows() -> Gtk.Widget:
    sheet = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for first in range(0, count, COLUMNS):
        row = Gtk.Box()
        for n in range(first, first + COLUMNS):
            row.add(button(n))
        sheet.add(row)
    return sheet


def grid() -> Gtk.Widget:
    sheet = Gtk.Grid()
    for n in range(count):
        sheet.attach(button(n), n % COLUMNS, n // COLUMNS, 1, 1)
    return sheet


def column() -> Gtk.Widget:
    sheet = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for n in range(count):
        widget = button(n)
        if layout == "uneven" and n // 50 % 2 == 0:
            widget.set_size_request(-1, 120)
        (sheet.pack_end if layout == "reversed" else sheet.pack_start)(widget, False, False, 0)
    return sheet


def table() -> Gtk.Widget:
    store = Gtk.ListStore(str, str)
    for n in range(count):
        store.insert_with_valuesv(-1, [0, 1], [f"Item {n}", str(n % 7)])
    view = Gtk.TreeView(model=store, fixed_height_mode=True)
    for index, title in enumerate(("Name", "Stock")):
        renderer = Gtk.CellRendererText()
        header = Gtk.TreeViewColumn(title, renderer, text=index)
        if layout == "slow":
            header.set_cell_data_func(renderer, lambda *_: time.sleep(0.002))
        header.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
        header.set_fixed_width(150)
        view.append_column(header)
    return view


pane = Gtk.ScrolledWindow(child={"rows": rows, "grid": grid, "table": table, "slow": table}.get(layout, column)())
for adjustment in pane.get_hadjustment(), pane.get_vadjustment():
    adjustment.connect("value-changed", lambda _: log("scroll"))
content = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
content.add(status)
content.pack_start(pane, True, True, 0)
window = Gtk.Window(title="Large", default_width=600, default_height=300, child=content)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
