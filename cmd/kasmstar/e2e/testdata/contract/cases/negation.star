"""Cases for has_not, not_text and other_than."""

_ROWS = by.role("button", re.compile("^Row"))
_LINE = by.name("Add").parent()

def filter_not_text():
    expect(_ROWS.filter(text = "Row 1", not_text = re.compile("1[0-7]")), text = ["Row 1", "Row 18", "Row 19"])

def filter_not_text_looks_inside():
    expect(_LINE.filter(not_text = "Twin"))
    expect(_LINE.filter(not_text = "Total"), absent = True)

def filter_has_not():
    expect(_LINE.filter(has_not = "Off"))
    expect(_LINE.filter(has_not = by.role("button", "Reveal")), absent = True)

def filter_has_not_skips_what_is_hidden():
    expect(_LINE.filter(has_not = "Late"))

def filter_needs_both_negations():
    expect(_LINE.filter(has_not = "Off", not_text = "Total"), absent = True)
    expect(_LINE.filter(has_not = "Reveal", not_text = "Twin"), absent = True)

def other_than_waits_for_a_change():
    click("Add", expect = until(by.text("Items:"), text = other_than("Items: 0")))

    # logs: Add

def other_than_holds():
    expect(by.text("Items:"), contains = other_than("Total"), matches = other_than("[1-9]"))
    expect(by.text("Items:"), text = other_than(re.compile("^Total")))
    expect(by.role("textbox", "Name"), value = other_than(""))
    expect(by.role("spinbutton"), value = other_than(1))
    expect("Twin", count = other_than(1), text = other_than(["Twin"]))
    expect("Twin", text = ["Twin", other_than("Off")])
    expect(title = other_than("Till*"))

def other_than_the_same_text():
    expect(by.text("Items:"), text = other_than("Items:  0"), timeout = 0)

    # refused: app-failed: has the text "Items: 0"

def other_than_the_same_number():
    expect(by.role("spinbutton"), value = other_than(0.0), timeout = 0)

    # refused: app-failed: has the value "0"

def other_than_the_same_count():
    expect("Twin", count = other_than(2), timeout = 0)

    # refused: app-failed: 2 matches

def other_than_the_same_title():
    expect(title = other_than("Sh*"), timeout = 0)

    # refused: app-failed: Shop

def other_than_of_nothing():
    expect("Nothing", text = other_than("Something"), timeout = 0)

    # refused: app-failed: no match

def other_than_counts_something():
    expect("Nothing", count = other_than(2), timeout = 0)

    # refused: app-failed: no match

def other_than_of_no_field():
    expect(by.text("Items:"), value = other_than("7"), timeout = 0)

    # refused: app-failed: because it is not a field

def other_than_of_no_attribute():
    expect("Add", attrs = {"aria-bsuy": other_than("true")}, timeout = 0)

    # refused: app-failed: no attribute aria-bsuy

def invisible_characters_are_ignored():
    expect("Re\u00adveal\u200e", text = "\u2068Reveal\u2069", contains = "v\u200beal")
