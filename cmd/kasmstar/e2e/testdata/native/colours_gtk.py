"""A GTK window with a label that names its own colour. Any key moves it to the next colour. Argument: GTK version."""

import itertools
import sys

import gi

V4 = sys.argv[1] == "4"
gi.require_version("Gtk", sys.argv[1] + ".0")
from gi.repository import GLib, Gtk

Gtk.init() if V4 else Gtk.init([])
colours, style = itertools.cycle(["red", "lime", "blue"]), Gtk.CssProvider()
label = Gtk.Label(width_request=200, height_request=100)
label.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)


def advance(*_):
    label.set_text(next(colours))
    style.load_from_data(b"label { background: %s }" % label.get_text().encode())
    return True


window = Gtk.Window(title="Colours")
advance()
if V4:
    keys = Gtk.EventControllerKey(propagation_phase=Gtk.PropagationPhase.CAPTURE)
    keys.connect("key-pressed", advance)
    window.add_controller(keys)
    window.set_child(label)
    window.present()
else:
    window.connect("key-press-event", advance)
    window.add(label)
    window.show_all()
GLib.MainLoop().run()
