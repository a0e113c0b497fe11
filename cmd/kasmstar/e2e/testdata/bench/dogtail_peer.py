"""dogtail_peer.py usual|tuned WORKLOAD TEXT: the native workloads in dogtail.

"usual" keeps dogtail's settings. "tuned" has no delay, and polls often instead.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

mode, workload, text = sys.argv[1:]
os.environ["GTK_MODULES"] = "gail:atk-bridge"  # dogtail takes this as proof that accessibility is on

from dogtail.config import config

config.load({"logDebugToFile": False, "logDebugToStdOut": False})
if mode == "tuned":
    config.load(dict.fromkeys(["actionDelay", "defaultDelay", "runInterval", "searchBackoffDuration", "typingDelay"], 0.0))

from dogtail import rawinput, tree, utils
from gi.repository import GLib


def eventually(look):
    give_up = time.monotonic() + 30
    while time.monotonic() < give_up:
        try:
            if seen := look():
                return seen
        except GLib.Error:
            pass  # an app that is starting cannot answer yet
        time.sleep(0.004)
    raise TimeoutError(workload)


def calc(app):
    for name in "9*8=":
        key = app.child(name=name, roleName="toggle button")
        key.doActionNamed("click")
    display = app.child(roleName="text")
    eventually(lambda: display.text.strip() == "72")


def clicks(app):
    for n in range(1, 201):
        app.button("Add").click()
        app.child(name=f"Total {n}", roleName="label")


def find(app):
    for _ in range(50):
        app.child(name="Company", roleName="table cell")


def typing(app):
    field = app.child(roleName="text")
    eventually(lambda: field.focused)
    rawinput.typeText(text)
    eventually(lambda: field.text == text)


work, name, *command = {
    "calc": (calc, "galculator", "galculator"),
    "clicks": (clicks, "counter", sys.executable, str(Path(__file__).with_name("counter.py"))),
    "find": (find, "gtk3-widget-factory", "gtk3-widget-factory"),
    "type": (typing, "mousepad", "mousepad"),
}[workload]
pid = utils.run(" ".join(command), appName=name) if mode == "usual" else subprocess.Popen(command).pid
try:
    work(eventually(lambda: next((a for a in tree.root.applications() if a.name == name and a.children and a[0].showing), None)))
finally:
    os.kill(pid, 15)
