"""What --controls shows in place of Shop's usual content: one control of each kind, all live, all dead or all wrong.
The matrix's controls.html has the same controls and writes the same log.

A control that has a state logs "NAME=VALUE" after each change. A dead one has then gone back to its first value, and a wrong
one has taken another value. The choices are Small, Large and Extra Large.

Any other control logs "NAME=used". A live one then shows "Got NAME", and a wrong one "Got another".
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from options import log, options

CHOICES = ("Small", "Large", "Extra Large")
NO_CHOICE = -1
WRONG_CHOICE = 2
MIXED = "mixed"


@dataclass
class State:
    """A widget, and how to read, write and watch its state."""

    widget: Any
    get: Callable[[], object]
    set: Callable[[Any], object]
    watch: Callable[[Callable[..., object]], object]


class Controls:
    def __init__(self, shop: Any) -> None:
        self.shop = shop
        self.status = shop.label("Got nothing")
        self.states: list[State] = []  # PyQt crashes on a signal whose handler Python has collected

    def build(self) -> None:
        shop = self.shop
        shop.menu_item_chosen = self.used
        shop.shortcut("F5", lambda: self.used("F5"))
        keys = shop.text_state(shop.field(""))
        keys.watch(lambda *_: self.used("Keys"))
        lines = [
            self.choice("Combo", shop.combo_state(CHOICES)) + self.choice("Blank", shop.combo_state(CHOICES), NO_CHOICE),
            self.choice("Named", shop.combo_state(CHOICES), named=True) + self.choice("Radios", shop.radios_state(CHOICES), named=True),
            self.choice("List", shop.list_state(CHOICES), NO_CHOICE) + self.choice("Table", shop.table_state(CHOICES), named=True)
            + self.choice("Tabs", shop.tabs_state(CHOICES), named=True),
            [self.guard("Check", shop.check_state(shop.check_box("Check", False)), MIXED),
             self.guard("Checked", shop.check_state(shop.check_box("Checked", True)), MIXED),
             self.guard("Asked", shop.check_state(shop.check_box("Asked", False)), MIXED),
             self.guard("Toggle", shop.toggle_state(shop.toggle_button("Toggle")), False)],
            self.text("Field", shop.field("old")) + self.text("Password", shop.password_field()),
            self.text("Notes", shop.text_area()) + self.text("Text", shop.field("old")),
            self.number("Spin", shop.spin_state()) + self.number("Stepper", shop.spin_state()) + self.number("Slider", shop.slider_state()),
            [self.button(name) for name in ("Button", "Pressed", "Point", "Held")] + shop.labelled("Keys", keys.widget),
            [self.area("Double", press=lambda *_: None, double=lambda: self.used("Double")),
             self.area("Right", press=lambda held, *_: held == ["right"] and self.used("Right")),
             self.area("Wheel", wheel=lambda *_: self.used("Wheel")),
             self.area("Hover", enter=lambda: self.used("Hover")), self.area("Move", enter=lambda: self.used("Move"))],
            [shop.drag_source("Token"), shop.drop_target("Basket", lambda _: self.used("Basket")), self.status],
        ]
        wrap = self.guard("Wrap", shop.check_item_state("Wrap"), False)
        lines.append([shop.menu_button("View", wrap)])
        shop.fill_window({"File": {"Print": None}}, shop.column([shop.row(line) for line in lines]))

    def used(self, name: str) -> None:
        log(name + "=used")
        if options.controls != "dead":
            self.shop.set_text(self.status, "Got " + (name if options.controls == "live" else "another"))

    def button(self, name: str) -> Any:
        return self.shop.button(name, lambda *_: self.used(name))

    def area(self, name: str, **handlers: Callable[..., object]) -> Any:
        return self.shop.pointer_area(name, (90, 30), **handlers)

    def choice(self, name: str, state: State, first: int = 0, named: bool = False) -> list[Any]:
        state.set(first)
        widget = self.guard(name, state, WRONG_CHOICE)
        if not named:
            return self.shop.labelled(name, widget)
        self.shop.set_name(widget, name)
        return self.shop.labelled(name, widget) if name == "Named" else [widget]

    def text(self, name: str, field: Any) -> list[Any]:
        return self.shop.labelled(name, self.guard(name, self.shop.text_state(field), "garbled"))

    def number(self, name: str, state: State) -> list[Any]:
        return self.shop.labelled(name, self.guard(name, state, 70))

    def guard(self, name: str, state: State, wrong: object) -> Any:
        """Makes a control behave as --controls says, and returns its widget."""
        self.states.append(state)
        first, correcting = state.get(), False

        def correct():
            nonlocal correcting
            if options.controls != "live":
                correcting = True
                state.set(first if options.controls == "dead" else wrong)
                correcting = False
            log(f"{name}={state.get()}")

        # A toolkit may not have finished with a change when it announces it.
        state.watch(lambda *_: correcting or self.shop.after(0, correct))
        return state.widget
