"""A GTK 3 app that evaluates its first argument when its window is asked to close, and its second when Go is clicked."""
import os, signal, sys, time
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk


def compute(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


def ask():
    Gtk.MessageDialog(transient_for=window, modal=True, text="Save changes?").show()
    return True


window, button = Gtk.Window(title="Closer"), Gtk.Button(label="Go")
window.connect("delete-event", lambda *_: eval(sys.argv[1]))
button.connect("clicked", lambda *_: eval(sys.argv[2]))
window.add(button)
window.show_all()
Gtk.main()
if "--hang-at-exit" in sys.argv:
    time.sleep(1000)
