"""Cases for reads and for the clauses of expect."""

_TABLE = by.role("table").first()

def exists_answers_at_once():
    expect_equal([exists("Add"), exists("Nothing"), exists("Late")], [True, False, False])

def exists_allows_several_matches():
    expect(exists("Twin"))

def exists_waits():
    click("Reveal")
    expect(exists("Late", timeout = "1m"))

    # logs: Reveal

def read_a_button():
    add = read("Add")
    expect_equal([add.role, add.name, add.text, add.value], ["button", "Add", "Add", ""])

def read_a_label():
    expect_equal(read(by.text("Items")).text, "Items: 0")

def read_a_field():
    name = read(by.label("Name"))
    expect_equal([name.name, name.text, name.value], ["Name", "nobody", "nobody"])

def read_an_empty_field():
    code = read(by.label("Code"))
    expect_equal([code.text, code.value], ["", ""])

def read_text_apart_from_name():
    expect_equal(read("Close").text, "X")

def read_role_of_a_radio_button():
    expect_equal(read("Post").role, "radio")

def read_value_of_a_combo_box():
    expect_equal(read("Size").value, "Small")

def read_value_of_a_spin_button():
    expect_equal(read(by.role("spinbutton")).value, "0")

def read_value_of_a_slider():
    expect_equal(read(by.role("slider")).value, "0")

def read_value_of_a_progress_bar():
    expect_contains(["40", "0.4"], read(by.role("progressbar")).value)

def read_value_of_a_list():
    click("Blue", expect = until(by.role("listbox").last(), value = "Blue"))

    # state: {"colour": "Blue"}

def read_description():
    expect_equal(read("Close").description, "Discards the order")

def read_description_from_a_tooltip():
    expect_equal(read("Agree").description, "The terms")

def read_states_of_a_button():
    expect_equal([read("Reveal").states, read("Off").states], [["enabled"], ["disabled"]])

def read_states_of_a_check_box():
    expect_equal([read("Gift").states, read("Agree").states], [["enabled", "checked"], ["enabled", "unchecked"]])

def read_attrs():
    expect_equal(type(read("Add").attrs), "dict")

def read_rect_order():
    add = read("Add").rect
    expect(add.w > 10 and add.h > 10 and add.x < read("Reveal").rect.x and add.y < read("Ask").rect.y)

def read_rect_size():
    box = read("Map").rect
    expect_equal([box.w, box.h], [90, 30])

def read_waits():
    click("Reveal")
    expect_equal(read("Late").name, "Late")

    # logs: Reveal

def read_all_in_reading_order():
    expect_equal([each.text for each in read_all(re.compile("^Col \\d"))], ["Col %d" % i for i in range(10)])

def read_all_of_nothing():
    expect_equal(read_all("Nothing"), [])

def read_table_whole():
    expect_equal(read_table(_TABLE), [["Fruit", "Stock"], ["Apple", "3"], ["Pear", "5"]])

def read_table_row_count():
    expect_equal(read_table(_TABLE, rows = 2), [["Fruit", "Stock"], ["Apple", "3"]])

def read_table_row_range():
    expect_equal(read_table(_TABLE, rows = range(1, 2)), [["Apple", "3"]])

def read_table_rows_beyond_the_end():
    expect_equal(read_table(_TABLE, rows = (2, 9)), [["Pear", "5"]])

def read_table_rows_scrolled_away():
    click("Restock", expect = "Item 0")
    expect_equal(read_table(_TABLE, rows = (41, 43)), [["Item 38", "3"], ["Item 39", "4"]])
    expect_equal(len(read_table(_TABLE)), 43)

    # logs: Restock

def wait_any_returns_the_index():
    expect_equal(wait_any("Nothing", until("Off", state = "disabled")), 1)

def wait_any_prefers_the_first():
    expect_equal(wait_any("Add", "Off"), 0)

def wait_any_waits():
    click("Reveal")
    expect_equal(wait_any("Nothing", until("Late", state = "enabled")), 1)

    # logs: Reveal

def expect_text():
    expect(by.text("Items"), text = "Items: 0")

def expect_text_regexp():
    expect(by.text("Items"), text = re.compile("^Items: \\d$"))

def expect_text_list():
    expect(by.text(": 0"), text = ["Items: 0", "Total: 0", "Orders: 0"])

def expect_contains_a_part():
    expect(by.text("Items"), contains = "ms: 0")

def expect_matches():
    expect(by.text("Items"), matches = "s: \\d$")

def expect_value():
    expect("Name", value = "nobody")

def expect_value_as_a_number():
    expect("Quantity", value = 0.0)

def expect_count():
    expect("Twin", count = 2)
    expect("Nothing", count = 0)

def expect_state_enabled():
    expect("Add", state = "enabled")

def expect_state_disabled():
    for name in ["Off", "Locked", "Coupon"]:
        expect(name, state = "disabled")

def expect_state_checked():
    expect("Gift", state = ["checked", "enabled"])
    expect("Post", state = "checked")

def expect_state_unchecked():
    expect("Agree", state = "unchecked")
    expect("Pickup", state = "unchecked")

def expect_state_unchecked_toggle_button():
    expect("Bold", state = "unchecked")

def expect_state_editable():
    expect("Name", state = "editable")

def expect_state_not_editable():
    expect_equal(read("Serial").states, ["enabled"])

def expect_state_selected_tab():
    expect("First", state = "selected")
    click("Second", expect = until("Second", state = "selected"))
    expect(by.role("tab").filter(state = "selected"), count = 1)

    # state: {"tab": 1}

def expect_state_selected_option():
    click("Green", expect = until("Green", state = "selected"))

    # state: {"colour": "Green"}

def expect_state_collapsed():
    click("More", expect = until("Details", state = "collapsed"))

    # logs: More

def expect_state_expanded():
    click("More")
    click(by.name("Details").at(8, 8), expect = until("Details", state = "expanded"))

    # logs: More
    # logs: toggle Details

def expect_absent_waits():
    click("Cover", expect = "Blind")
    click("Blind", expect = until("Blind", absent = True))

    # logs: Cover
    # logs: Blind

def expect_title():
    expect(title = "Shop")
    expect(title = "Elsewhere", absent = True)

def expect_window():
    expect(window = "Sh?p")
    expect(window = "Question", absent = True)

def expect_window_of_a_dialog():
    click("Ask")
    expect(window = "Question")
    click("No")
    expect(window = "Question", absent = True)

    # logs: Ask
    # logs: answer No
