"""Cases that must fail. Only the call that must fail has a short timeout."""

_COLOUR = by.role("listbox").last()

def click_missing():
    click("Nothing", timeout = 0)

    # refused: app-failed: no match

def click_hidden():
    click("Late", timeout = 0)

    # refused: app-failed: no match

def click_disabled():
    click("Off", timeout = 0)

    # refused: app-failed: disabled

def click_covered():
    click("Cover")
    hover("Blind")
    click("Under", timeout = 0)

    # logs: Cover
    # refused: app-failed: covered by button

def click_behind_a_modal():
    click("Ask")
    hover("Yes")
    click("Add", timeout = 0)

    # logs: Ask
    # refused: app-failed: behind the modal

def click_ambiguous():
    click("Twin", timeout = 0)

    # refused: test-error: 2 matches

def hover_covered():
    click("Cover")
    hover("Blind")
    hover("Under", timeout = 0)

    # logs: Cover
    # refused: app-failed: covered by button

def drag_to_missing():
    drag("Token", "Nothing", timeout = 0)

    # refused: app-failed: no match

def click_menu_missing():
    click_menu("Nothing", "Print", timeout = 0)

    # refused: app-failed: no match

def click_menu_disabled():
    click("Edit")
    hover("Redo")
    click_menu("Undo", timeout = 0)

    # fails: app-failed: disabled

def fill_a_button():
    fill("Add", "x", timeout = 0)

    # refused: app-failed: not editable

def fill_read_only():
    fill("Serial", "x", timeout = 0)

    # refused: app-failed: not editable

def fill_disabled():
    fill("Coupon", "x", timeout = 0)

    # refused: app-failed: disabled

def fill_behind_a_modal():
    click("Ask")
    hover("Yes")
    fill("Name", "x", timeout = 0)

    # logs: Ask
    # refused: app-failed: behind the modal

def fill_that_does_not_take():
    click("Code", expect = until("Code", state = "focused"))
    fill("Code", "abcdef", timeout = 0)

    # state: {"code": "abc"}
    # fails: app-failed: did not take

def select_disabled():
    select(by.label("Country"), "Peru", timeout = 0)

    # refused: app-failed: disabled

def select_missing_option():
    hover(_COLOUR)
    select(_COLOUR, "Pink", timeout = 0)

    # refused: app-failed: option

def select_disabled_option():
    hover(_COLOUR)
    select(_COLOUR, "Grey", timeout = 0)

    # refused: app-failed: disabled

def set_checked_disabled():
    set_checked("Locked", timeout = 0)

    # refused: app-failed: disabled

def set_checked_that_does_not_take():
    hover("Stuck")
    set_checked("Stuck", timeout = 0)

    # logs: Stuck
    # fails: app-failed: did not take

def set_checked_off_on_a_radio_button():
    set_checked("Post", False, timeout = 0)

    # refused: test-error: is a radio button

def postcondition_that_does_not_hold():
    click("Add", expect = until("Nothing", timeout = 0))

    # logs: Add
    # refused: app-failed: no match

def read_missing():
    read("Nothing", timeout = 0)

    # refused: app-failed: no match

def read_ambiguous():
    read("Twin", timeout = 0)

    # refused: test-error: 2 matches

def wait_any_of_none():
    wait_any("Nothing", until("Off", state = "enabled"), timeout = 0)

    # refused: app-failed: no match

def expect_missing():
    expect("Nothing", timeout = 0)

    # refused: app-failed: no match

def expect_wrong_text():
    expect(by.text("Items"), text = "Items", timeout = 0)

    # refused: app-failed: has the text "Items: 0"

def expect_wrong_order():
    expect(re.compile("^Col [01]$"), text = ["Col 1", "Col 0"], timeout = 0)

    # refused: app-failed: with the texts

def expect_wrong_part():
    expect(by.text("Items"), contains = "1", timeout = 0)

    # refused: app-failed: has the text "Items: 0"

def expect_wrong_pattern():
    expect(by.text("Items"), matches = "^0", timeout = 0)

    # refused: app-failed: has the text "Items: 0"

def expect_wrong_value():
    expect("Name", value = "nobod", timeout = 0)

    # refused: app-failed: has the value "nobody"

def expect_wrong_count():
    expect("Twin", count = 1, timeout = 0)

    # refused: app-failed: 2 matches

def expect_wrong_state():
    expect("Agree", state = "checked", timeout = 0)

    # refused: app-failed: has the states

def expect_absent_of_what_is_there():
    expect("Add", absent = True, timeout = 0)

    # refused: app-failed: still there

def expect_absent_in_a_missing_scope():
    expect(by.window("Elsewhere").name("Add"), absent = True, timeout = 0)

    # refused: app-failed: its scope has no match

def expect_wrong_title():
    expect(title = "Sho", timeout = 0)

    # refused: app-failed: "Shop"

def expect_wrong_window():
    expect(window = "Question", timeout = 0)

    # refused: app-failed: "Shop"
