"""app.py TITLE [FLAG...]: a window that ends as a key tells it to.

c crashes, q quits, f fails with code 3, r restarts, and h hands over to a process whose window is "Successor".
--single joins a running instance, --stubborn asks before it closes, and --brittle crashes when closed.
"""

import os
import subprocess
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gio, Gtk  # noqa: E402

FLAGS = sys.argv[2:]


def on_key(_window, event):
    key = event.string
    if key == "c":
        os.abort()
    if key in ("r", "h"):
        subprocess.Popen([sys.executable, sys.argv[0], *(sys.argv[1:] if key == "r" else ["Successor"])], start_new_session=True)
    print("bye", flush=True)
    os._exit(3 if key == "f" else 0)


def on_close(window, _event):
    if "--brittle" in FLAGS:
        os.abort()
    if "--stubborn" in FLAGS:
        Gtk.MessageDialog(transient_for=window, modal=True, text="Save?").show()
    return "--stubborn" in FLAGS


def on_command_line(app, command):
    window = Gtk.ApplicationWindow(application=app, title=command.get_arguments()[1])
    window.connect("key-press-event", on_key)
    window.connect("delete-event", on_close)
    window.show()
    return 0


unique = 0 if "--single" in FLAGS else Gio.ApplicationFlags.NON_UNIQUE
application = Gtk.Application(application_id="test.App", flags=Gio.ApplicationFlags.HANDLES_COMMAND_LINE | unique)
application.connect("command-line", on_command_line)
application.run(sys.argv)
