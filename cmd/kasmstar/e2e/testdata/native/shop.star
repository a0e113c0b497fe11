"""Everything that must work alike in each toolkit. The test compares the app's own log."""

launch(json.decode(param("shop")), env = json.decode(param("env", default = "{}")))

def counting():
    for i in range(1, 21):
        click("Add", expect = "Items: %d" % i)
    for _ in range(3):
        click("Flash")
    expect(by.text("Total:"), text = "Total: 60")

def finding():
    expect(by.role("button", "Add"), count = 1)
    expect(by.role("push button", "Add"), state = "enabled")
    expect("Twin", count = 2)
    expect("Off", state = "disabled")
    expect("Late", absent = True)
    expect("On second", absent = True)
    expect("Row 59")
    expect(by.window("Sh*").role("tab", "Second"))
    expect(by.role("window"), count = 1)
    expect(by.role("button").right_of("Ask"), text = "Oops")
    expect(by.role("checkbox", "Agree"), state = "unchecked", text = "Agree")
    expect(by.role("radio").filter(state = "checked"), text = "Post")
    expect(by.role("textbox", "Name"), value = "nobody", state = "editable")
    expect(by.role("combobox"), value = "Small")
    expect_equal(read(by.role("button", "Add")).name, "Add")
    expect_equal(read("Name").role, "textbox")

def waiting():
    click("Reveal")
    click("Late")
    click("Slide")
    click("Runner")
    click("Cover", expect = "Blind")
    click("Blind")
    click("Under")

def form():
    fill(by.label("Name"), "Zoë 中文 😀 @€")
    fill(by.label("Password"), "s3cr{t}")
    fill(by.label("Quantity"), 12)
    atspi.set_value(by.label("Volume"), 75)
    set_checked("Agree")
    set_checked("Agree")
    set_checked("Pickup")
    select(by.label("Size"), "Large")
    select(by.label("Size"), "Medium")
    click("Submit", expect = "Orders: 1")
    fill(by.label("Name"), "")
    atspi.set_text(by.label("Name"), "Ada")
    atspi.press("Agree", expect_state = "unchecked")
    atspi.press("Submit", expect = "Orders: 2")

def menus():
    click_menu("File", "Export", "As CSV...")
    click_menu("File", "Print")
    right_click("Context")
    click_menu("Inspect")

def tabs():
    click(by.role("tab", "Second"))
    click("On second")
    expect("On first", absent = True)

def scrolling():
    for row in ["Row 55", "Row 2", "Row 30"]:
        click(row)

def table():
    expect_equal(read_table(by.role("table")), [["Fruit", "Stock"], ["Apple", "3"], ["Pear", "5"]])
    click(by.role("cell", "Pear"))
    click(by.role("cell", "Pear"))
    double_click(by.role("cell", "Apple"))

def dialogs():
    click("Ask")
    click(by.role("dialog").role("button", "No"))
    expect(by.role("dialog"), absent = True)
    for _ in range(2):
        atspi.press("Ask")
        expect(by.window("Question").text("Go on?"))
        atspi.press("Yes")
        expect(by.window("Question"), absent = True)
    click("Oops")
    click(by.window("Error").role("button", "OK"))
    atspi.press("Add")
    atspi.press("Add", expect = "Items: 22")

for name, part in [
    ("counting", counting),
    ("finding", finding),
    ("waiting", waiting),
    ("form", form),
    ("menus", menus),
    ("tabs", tabs),
    ("scrolling", scrolling),
    ("table", table),
    ("dialogs", dialogs),
]:
    step(name, part, keep_going = True)
