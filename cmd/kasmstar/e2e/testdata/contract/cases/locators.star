"""Cases for locators."""

_FIELD_ROLES = {"Name": "textbox", "Password": "textbox", "Quantity": "spinbutton", "Agree": "checkbox"}
_ROWS = by.role("button", re.compile("^Row"))

def _names(target):
    return [element.name for element in read_all(target)]

def name_is_a_string_target():
    expect("Add", count = 1)
    expect(by.name("Add"), count = 1)

def name_matches_case():
    expect("add", absent = True)

def name_matches_whole():
    expect("Ad", absent = True)

def name_folds_white_space():
    expect("  Items:   0 ", text = "Items: 0")

def name_folds_punctuation():
    expect("It's loading...", count = 1)

def name_regexp():
    expect(re.compile("^Row 1\\d$"), count = 10)

def name_is_the_accessible_name():
    click("Close")

    # logs: Close

def name_falls_back_on_text():
    click("X")

    # logs: Close

def name_finds_a_field_by_its_label():
    for label, role in _FIELD_ROLES.items():
        expect_equal(read(label).role, role)

def name_finds_a_slider_by_its_label():
    expect_equal(read("Volume").role, "slider")

def name_finds_a_combo_box_by_its_label():
    expect_equal(read("Size").role, "combobox")

def name_skips_a_closed_menu():
    expect("Print", absent = True)

def name_skips_another_tab():
    expect("On first")
    expect("On second", absent = True)

def name_skips_a_hidden_control():
    expect("Late", absent = True)

def name_finds_what_is_scrolled_away():
    expect("Row 19")

def role_with_name():
    expect(by.role("button", "Twin"), count = 2)

def role_with_regexp():
    expect(by.role("button", re.compile("^Col [12]$")), text = ["Col 1", "Col 2"])

def role_in_atspi_spelling():
    # at-spi2-core has renamed this role, so each version must take both names.
    expect(by.role("push button", "Add"))
    expect(by.role("button", "Add"))

def role_must_agree():
    expect(by.role("checkbox", "Add"), absent = True)

def role_finds_a_field_by_its_label():
    for label, role in _FIELD_ROLES.items():
        expect_equal(read(by.role(role, label)).role, role)

def role_slider():
    expect_equal(read(by.role("slider", "Volume")).role, "slider")

def role_combobox():
    expect_equal(read(by.role("combobox", "Size")).role, "combobox")

def role_radio():
    expect(by.role("radio", "Post"))

def role_radio_skips_check_boxes():
    expect_equal(_names(by.role("radio")), ["Post", "Pickup"])
    expect(by.role("radio"), text = ["Post", "Pickup"])

def role_checkbox_skips_radio_buttons():
    expect(by.role("checkbox", "Post"), absent = True)

def role_button_finds_a_toggle_button():
    expect(by.role("button", "Bold"))

def role_button_skips_a_combo_box():
    # Country, a combo box, is disabled too.
    expect(by.role("button").filter(state = "disabled"), text = ["Off"])

def role_tab():
    expect_equal(_names(by.role("tab")), ["First", "Second"])

def role_menuitem():
    expect_equal(_names(by.role("menuitem")), ["File", "Edit"])

def role_table():
    expect(by.role("table").filter(text = "Pear"), count = 1)

def role_skips_a_hidden_table():
    expect(by.role("table"), count = 1)

def role_columnheader():
    expect(by.role("table").first().role("columnheader"), text = ["Fruit", "Stock"])

def role_row():
    expect(by.role("row").filter(text = "Pear"), count = 1)

def role_cell():
    expect(by.role("cell"), text = ["Apple", "3", "Pear", "5"])

def role_listbox():
    expect(by.role("listbox").filter(text = "Green"), count = 1)

def role_listbox_by_its_label():
    expect(by.role("listbox", "Colour"), count = 1)

def role_listbox_skips_a_table():
    expect(by.role("listbox"), count = 1)

def role_option():
    expect(by.role("option", "Green"), count = 1)

def role_progressbar():
    expect(by.role("progressbar"), count = 1)

def role_window():
    expect(by.role("window", "Shop").name("Add"))

def role_dialog():
    expect(by.role("dialog"), absent = True)
    click("Ask", expect = by.role("dialog", "Question"))

    # logs: Ask

def text_matches_a_part():
    expect(by.text("otal:"), text = "Total: 0")

def text_regexp():
    expect(by.text(re.compile("^Ord.*0$")), text = "Orders: 0")

def text_of_a_label_finds_its_control():
    expect_equal(read(by.text("gree")).role, "checkbox")

def text_finds_the_innermost():
    expect(by.text("Reveal"), count = 1)

def label_finds_a_field():
    for label, role in _FIELD_ROLES.items():
        expect_equal(read(by.label(label)).role, role)

def label_finds_a_slider():
    expect_equal(read(by.label("Volume")).role, "slider")

def label_finds_a_combo_box():
    expect_equal(read(by.label("Size")).role, "combobox")

def label_regexp():
    expect(by.label(re.compile("^Ser")), value = "A-1")

def label_matches_a_placeholder():
    expect(by.label("Your name"), value = "nobody")

def label_skips_plain_text():
    expect(by.label("Items: 0"), absent = True)

def id_matches():
    expect_equal(read(by.id("close-button")).name, "Close")

def id_regexp():
    expect_equal(read(by.id(re.compile("close-b.tton$"))).name, "Close")

def id_must_agree():
    expect(by.id("nothing"), absent = True)

def description_matches():
    expect_equal(read(by.description("Discards the order")).name, "Close")

def description_regexp():
    expect_equal(read(by.description(re.compile("^Discards"))).name, "Close")

def description_matches_a_tooltip():
    expect_equal(read(by.description("The terms")).name, "Agree")

def window_glob():
    expect(by.window("Sh*").role("button", "Add"))

def window_regexp():
    expect(by.window(re.compile("^Sh.p$")).name("Add"))

def window_must_agree():
    expect(by.window("Elsewhere"), absent = True)

def window_scopes_to_a_dialog():
    click("Ask")
    expect(by.window("Question").text("Go on"))
    expect(by.window("Question").name("Add"), absent = True)

    # logs: Ask

def chain_searches_inside():
    expect_equal(_names(by.name("Off").parent().role("button", "Twin")), ["Twin", "Twin"])

def chain_skips_what_is_outside():
    expect(by.name("Off").parent().name("Add"), absent = True)

def chain_text():
    expect(by.name("Add").parent().text(": 0"), text = ["Items: 0", "Total: 0"])

def chain_label():
    expect(by.window("Shop").label("Name"), value = "nobody")

def chain_id():
    expect(by.window("Shop").id("close-button"))

def chain_description():
    expect(by.window("Shop").description("Discards the order"))

def first():
    expect_equal(read(_ROWS.first()).name, "Row 0")

def last():
    expect_equal(read(_ROWS.last()).name, "Row 19")

def nth():
    expect_equal(read(_ROWS.nth(7)).name, "Row 7")

def nth_from_the_end():
    expect_equal(read(_ROWS.nth(-2)).name, "Row 18")

def nth_beyond_the_end():
    expect(_ROWS.nth(20), absent = True)

def nth_resolves_ambiguity():
    click(by.name("Twin").nth(1))

    # logs: Twin

def parent_is_shared():
    expect(by.name("Twin").parent(), count = 1)

def filter_text():
    expect(_ROWS.filter(text = "w 12"), text = "Row 12")

def filter_text_regexp():
    expect(_ROWS.filter(text = re.compile(" 1[12]$")), text = ["Row 11", "Row 12"])

def filter_text_looks_inside():
    expect(by.name("Add").parent().filter(text = "Total"))

def filter_has():
    expect(by.name("Add").parent().filter(has = by.name("Reveal")))
    expect(by.name("Add").parent().filter(has = by.name("Off")), absent = True)

def filter_state_disabled():
    expect(by.name("Off").parent().role("button").filter(state = "disabled"), text = "Off")

def filter_state_checked():
    expect(by.name(re.compile("^(Agree|Gift)$")).filter(state = "checked"), text = "Gift")

def near():
    expect_equal(read(by.name("Twin").near("Off")).rect, read(by.name("Twin").last()).rect)

def right_of_a_control():
    expect_equal(read(by.role("button").right_of(by.name("Twin").last())).name, "Off")

def right_of_a_label():
    expect(by.role("textbox").right_of("Name"), value = "nobody")

def right_of_skips_the_left():
    expect(by.name("Twin").right_of("Off"), absent = True)

def below_a_control():
    expect_equal(read(_ROWS.below("Row 0")).name, "Row 1")

def below_a_header():
    expect(by.role("cell").below("Stock"), text = "3")

def below_skips_what_is_above():
    expect(by.name("Add").below("Ask"), absent = True)

def include_hidden_control():
    expect(by.name("Late").include_hidden(), count = 1)

def include_hidden_tab_page():
    expect(by.name("On second").include_hidden(), count = 1)

def include_hidden_menu_item():
    expect(by.role("menuitem", "Print").include_hidden(), count = 1)

def at_from_the_top_left():
    click(by.name("Map").at(15, 25))

    # logs: Map 1,2

def at_from_the_far_edges():
    click(by.name("Map").at(-5, -25))

    # logs: Map 8,0

def at_the_edge_of_a_button():
    click(by.name("Add").at(-4, 4))

    # logs: Add

def point():
    box = read("Map").rect
    click(by.point(box.x + 65, box.y + 5))

    # logs: Map 6,0
