"""Cases for the keyboard and for form controls."""

_SIZE = by.name("Size")
_COLOUR = by.role("listbox").last()

def type_text_at_the_cursor():
    fill("Name", "Zoë")
    type_text(" 中文!")
    press_key("backspace")
    expect("Name", value = "Zoë 中文")

    # state: {"name": "Zoë 中文"}

def type_text_unicode():
    click("Notes")
    type_text("aA ß€ 😀 {@}")

    # state: {"notes": "aA ß€ 😀 {@}"}

def type_text_line_break_is_enter():
    click("Notes")
    type_text("a\nb")

    # state: {"notes": "a\nb"}

def type_text_tab_moves_the_focus():
    fill("Name", "a")
    type_text("\tb")

    # state: {"name": "a", "password": "b"}

def press_key_by_name():
    press_key("F5")

    # logs: key F5

def press_key_with_modifiers():
    press_key("ctrl+shift+k")

    # logs: key ctrl+shift+k

def press_key_edits():
    fill("Name", "abc")
    for key in ["Home", "Delete", "Right", "X"]:
        press_key(key)

    # state: {"name": "bXc"}

def press_key_tab_moves_the_focus():
    click("Name", expect = until("Name", state = "focused"))
    press_key("tab", expect = until("Password", state = "focused"))
    type_text("p")

    # state: {"password": "p"}

def press_key_goes_to_a_dialog():
    click("Ask", expect = "Yes")
    press_key("Escape", expect = until("Yes", absent = True))

    # logs: Ask
    # logs: answer No

def fill_replaces():
    fill("Name", "Zoë 中文 😀")
    expect("Name", state = "focused")

    # state: {"name": "Zoë 中文 😀"}

def fill_clears():
    fill("Name", "")

    # state: {"name": ""}

def fill_a_password():
    fill("Password", "hunter2")
    expect("Password", matches = "^[^a-z0-9]{7}$")

    # state: {"password": "hunter2"}

def fill_a_number():
    fill("Quantity", 12)
    press_key("tab")

    # state: {"quantity": 12}

def fill_several_lines():
    fill("Notes", "one\ntwo")

    # state: {"notes": "one\ntwo"}

def fill_without_verify():
    fill("Code", "abcdef", verify = False)

    # state: {"code": "abc"}

def select_in_a_combo_box():
    select(_SIZE, "Large")
    expect(_SIZE, value = "Large", text = "Large")

    # state: {"size": "Large"}

def select_twice_by_regexp():
    select(_SIZE, re.compile("^L"))
    select(_SIZE, re.compile("^M"))

    # state: {"size": "Medium"}

def select_in_a_list():
    select(_COLOUR, "Blue")

    # state: {"colour": "Blue"}

def select_a_tab():
    select(by.role("tablist"), "Second")

    # state: {"tab": 1}

def set_checked_on():
    set_checked("Agree")
    set_checked("Agree")

    # state: {"agree": true}

def set_checked_off():
    set_checked("Gift", False)

    # state: {"gift": false}

def set_checked_sends_nothing_if_already_so():
    set_checked("Gift")
    set_checked("Agree", False)

def set_checked_a_radio_button():
    set_checked("Pickup", expect = until("Post", state = "unchecked"))

    # state: {"pickup": true}

def set_checked_a_toggle_button():
    set_checked("Bold")

    # state: {"bold": true}

def submit_a_whole_form():
    fill("Name", "Zoë 中文")
    fill("Password", "hunter2")
    fill("Quantity", 12)
    set_checked("Agree")
    set_checked("Pickup")
    select(_SIZE, "Large")
    click("Submit", expect = "Orders: 1")

    # logs: Submit
    # logs: {"name": "Zoë 中文", "password": "hunter2", "quantity": 12, "volume": 0, "agree": true, "pickup": true, "size": "Large"}
    # state: {"name": "Zoë 中文", "password": "hunter2", "quantity": 12, "agree": true, "pickup": true, "size": "Large"}
