"""What --contract adds to Shop. The contract suite's shop.html has the same controls and writes the same log.

More controls:

  Pad                 a label that logs each press, as "left" or "ctrl+shift+right", and "double" after a double click
  Map                 a label of 90 by 30 pixels that logs which square of 10 pixels was pressed, as "Map 4,1"
  Hotspot             a label that logs "hover" when the pointer enters it
  Token, Basket       a drag source and a drop target, which logs "drop Token"
  Close               a button with the text "X", the accessible name "Close", a description and the id "close-button"
  Bold                a toggle button
  Gift, Stuck, Locked check boxes: a checked one; one that logs its name and stays unchecked; a disabled one
  Code, Serial, Notes fields: one that takes three characters; a read-only one; one with several lines
  Coupon, Country     a disabled field and a disabled combo box
  Colour              a list of Red, Green, Grey (which is disabled) and Blue
  Progress            a progress bar at 40 of 100, and then the label "It’s loading…"
  Col 0 to Col 9      buttons in a pane that scrolls sideways
  More                shows "Details", an expander that is collapsed, holds "Inside", and is taller than its title
  Restock             rebuilds the window with 40 more rows in the table
  Edit                a menu: Undo (which is disabled) and Redo
  F5, ctrl+shift+k    shortcuts, which log "key F5"

More lines in the log:

  @press              the main window received a button press or a key press, whether or not a control took it
  @state JSON         the values that differ from their initial ones, whenever one changes
  @end, @ready        the start and the end of a reset

The test asks for a reset by creating the file LOG.reset. A reset takes a fraction of the time of a new launch.
"""

import json
import os
from typing import Any

from options import log, options

POLL_INTERVAL_MS = 10
MAP_SIZE = (90, 30)
MAP_SQUARE = 10
SHORTCUTS = ("F5", "ctrl+shift+k")


class Contract:
    """Adds the controls to a Shop, logs its state, and resets it on request."""

    def __init__(self, shop: Any) -> None:
        self.shop = shop
        self.ready_log_size = 0

    def start(self) -> None:
        self.shop.on_any_press(lambda: log("@press"))
        for keys in SHORTCUTS:
            self.shop.shortcut(keys, lambda keys=keys: log("key " + keys))
        self.initial, self.logged = self.values(), {}
        self.announce_ready()

    def controls(self) -> Any:
        shop = self.shop
        self.wheel = [0, 0]
        pad = shop.pointer_area("Pad", (90, 30), press=self.pad_pressed, double=lambda: log("double"), wheel=self.wheel_turned)
        grid = shop.pointer_area("Map", MAP_SIZE, press=lambda _, x, y: log(f"Map {int(x // MAP_SQUARE)},{int(y // MAP_SQUARE)}"))
        hotspot = shop.pointer_area("Hotspot", (90, 30), enter=lambda: log("hover"))
        close = shop.button("X", lambda *_: log("Close"))
        shop.describe(close, name="Close", description="Discards the order", identifier="close-button")
        self.toggles = {"bold": shop.toggle_button("Bold"), "gift": shop.check_box("Gift", True), "locked": shop.check_box("Locked", False)}
        self.fields = {
            "code": shop.field("", max_length=3), "serial": shop.field("A-1", editable=False), "coupon": shop.field(""),
            "notes": shop.text_area(),
        }
        self.colour, country = shop.list_box(("Red", "Green", "Grey", "Blue"), disabled="Grey"), shop.combo(("Chile", "Peru"))
        for widget in (self.toggles["locked"], self.fields["coupon"], country):
            shop.enable(widget, False)
        self.columns_pane = shop.scrolled(shop.row([shop.logging_button(f"Col {i}") for i in range(10)]), height=60)
        self.details = shop.expander("Details", "Inside")
        lines = [
            [pad, grid, hotspot],
            [shop.drag_source("Token"), close, shop.drop_target("Basket", lambda text: log("drop " + text))],
            [self.toggles["bold"], self.toggles["gift"], shop.stuck_check_box("Stuck"), self.toggles["locked"]],
            shop.labelled("Code", self.fields["code"]) + shop.labelled("Serial", self.fields["serial"]),
            shop.labelled("Coupon", self.fields["coupon"]) + shop.labelled("Country", country),
            shop.labelled("Notes", self.fields["notes"]) + shop.labelled("Colour", self.colour),
            shop.labelled("Progress", shop.progress_bar(40)) + [shop.label("It’s loading…")],
            [self.columns_pane],
            [shop.logging_button("Restock", lambda: shop.after(0, lambda: shop.build(extra_rows=40))),
             shop.logging_button("More", lambda: shop.show(self.details, True)), self.details],
        ]
        return shop.column([shop.row(line) for line in lines])

    def pad_pressed(self, keys: list[str], _x: float, _y: float) -> None:
        log("+".join(keys))

    def wheel_turned(self, dx: float, dy: float) -> None:
        self.wheel = [self.wheel[0] + round(dx), self.wheel[1] + round(dy)]

    def values(self) -> dict[str, object]:
        shop = self.shop
        panes = {"rows": shop.rows_pane, "columns": self.columns_pane, "table": shop.table_pane}
        return {
            **shop.form_values(),
            **{name: shop.is_checked(toggle) for name, toggle in self.toggles.items()},
            **{name: shop.field_text(field) for name, field in self.fields.items()},
            "colour": shop.selected_item(self.colour), "tab": shop.current_tab(shop.notebook), "wheel": self.wheel,
            "scrolled": [name for name, pane in panes.items() if shop.is_scrolled(pane)],
        }

    def poll(self) -> None:
        reset_requested = os.path.exists(options.log + ".reset")
        changed = {name: value for name, value in self.values().items() if value != self.initial[name]}
        if changed != self.logged:
            self.logged = changed
            log("@state " + json.dumps(changed))
        if not reset_requested:
            self.shop.after(POLL_INTERVAL_MS, self.poll)
            return
        os.remove(options.log + ".reset")
        unchanged = os.path.getsize(options.log) == self.ready_log_size
        log("@end")
        if unchanged:
            self.ready()
        else:
            self.shop.close_popups()
            self.shop.after(POLL_INTERVAL_MS, self.rebuild)  # a dialog's own event loop must return first

    def rebuild(self) -> None:
        self.shop.build(extra_rows=0)
        self.logged = {}
        self.announce_ready()

    def announce_ready(self) -> None:
        """Waits until the window has the keyboard focus, and has been laid out and drawn."""
        if self.shop.is_active():
            self.shop.after_paint(self.ready)
        else:
            self.shop.after(POLL_INTERVAL_MS, self.announce_ready)

    def ready(self) -> None:
        log("@ready")
        self.ready_log_size = os.path.getsize(options.log)
        self.shop.after(POLL_INTERVAL_MS, self.poll)
