"""A GTK 4 stack whose pages have wide margins. Each holds a button that turns the page."""

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

Gtk.init()
stack, said = Gtk.Stack(), Gtk.Label(label="Nothing yet")


def turn(button, to):
    said.set_text("Left " + button.get_label())
    stack.set_visible_child_name(to)


for name, other in [("Front", "Back"), ("Back", "Front")]:
    button = Gtk.Button(label=name, margin_start=150, margin_top=100)
    button.connect("clicked", turn, other)
    stack.add_named(button, name)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
column.append(stack)
column.append(said)
Gtk.Window(title="Stack", child=column).present()
GLib.MainLoop().run()
