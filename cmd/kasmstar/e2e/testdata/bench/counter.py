"""counter.py [LABELS]: a GTK 3 window with a counter, a button that answers late, and so many labels."""

import sys
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

GLib.set_prgname("counter")
total, stamp = Gtk.Label(label="Total 0"), Gtk.Label()


def count(_):
    total.set_text(f"Total {int(total.get_text().split()[1]) + 1}")


def answer_late(_):
    stamp.set_text("")
    GLib.timeout_add(137, lambda: stamp.set_text(f"Shown at {time.time() * 1000:.1f}"))


column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for name, handler in ("Add", count), ("Later", answer_late):
    button = Gtk.Button(label=name)
    button.connect("clicked", handler)
    column.add(button)
column.add(total)
column.add(stamp)

sheet = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for first in range(0, int(sys.argv[1]) if sys.argv[1:] else 0, 20):
    row = Gtk.Box(spacing=4)
    for n in range(first, first + 20):
        row.add(Gtk.Label(label=f"N{n}"))
    sheet.add(row)
column.pack_start(Gtk.ScrolledWindow(child=sheet), True, True, 0)

window = Gtk.Window(title="Counter", default_width=500, default_height=400, child=column)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
