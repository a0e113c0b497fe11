"""Cases for focus and hold_key."""

def focus_does_not_click():
    focus("Reveal")
    focus("Add")
    expect("Add", state = "focused")
    press_key("space", expect = "Items: 1")

    # logs: Add

def focus_sends_keys_to_a_field():
    click(by.label("Serial"))
    focus(by.label("Code"))
    focus(by.label("Code"))
    type_text("ab")

    # state: {"code": "ab"}

def focus_leaves_what_it_passes_unchanged():
    click(by.label("Notes"))
    focus("Gift")
    press_key("space")

    # state: {"gift": false}

def focus_a_combo_box_and_a_spin_button():
    click(by.label("Name"))
    focus(by.label("Size"))
    expect(by.label("Size"), state = "focused")
    focus(by.label("Quantity"))
    press_key("ctrl+a")
    type_text("7\t")

    # state: {"quantity": 7}

def focus_a_button_that_is_scrolled_away():
    click("Col 0")
    focus("Col 9")
    press_key("space")

    # logs: Col 0
    # logs: Col 9
    # state: {"scrolled": ["columns"]}

def focus_a_label():
    focus("Items: 0", timeout = 0)

    # refused: app-failed: it cannot take the focus

def focus_a_disabled_button():
    focus("Off", timeout = 0)

    # refused: app-failed: disabled

def hold_key_modifies_clicks():
    hold_key("shift", lambda: click("Pad"))
    hold_key("ctrl+shift", lambda: click("Pad", button = "middle"))
    click("Pad", button = "right")

    # logs: shift+left
    # logs: ctrl+shift+middle
    # logs: right

def hold_key_modifies_keys():
    hold_key(["ctrl", "shift"], lambda: press_key("k"))
    click(by.label("Code"))
    hold_key("shift", lambda: type_text("ab"))
    type_text("c")

    # logs: key ctrl+shift+k
    # state: {"code": "ABc"}

def hold_key_outlasts_the_same_key_inside():
    def inside():
        hold_key("ctrl+shift", lambda: click("Pad"))
        click("Pad", button = "middle", modifiers = "shift")
        press_key("shift")
        click("Pad", button = "right")

    hold_key("shift", inside)

    # logs: ctrl+shift+left
    # logs: shift+middle
    # logs: shift+right

def hold_key_does_not_repeat():
    click(by.label("Notes"))
    hold_key("a", lambda: expect(by.label("Notes"), value = "a", hold = 1))

    # state: {"notes": "a"}

def hold_key_is_lifted_for_fill():
    def inside():
        fill(by.label("Code"), "ab")
        click("Pad")

    hold_key("shift", inside)

    # logs: shift+left
    # state: {"code": "ab"}

def hold_key_is_lifted_to_scroll_to_a_target():
    hold_key("ctrl+shift", lambda: click("Row 19"))

    # logs: Row 19
    # state: {"scrolled": ["rows"]}

def hold_key_fails_with_its_function():
    hold_key("shift", lambda: click("Off", timeout = 0))

    # fails: app-failed: disabled
