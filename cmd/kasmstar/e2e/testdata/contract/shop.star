"""What a page and a native app must do alike. The test runs this on both, and compares what they logged."""

def names(target):
    return [element.name for element in read_all(target)]

def finding():
    expect("Add", count = 1)
    expect("add", absent = True)
    expect("Ad", absent = True)
    expect("  Items:   0 ", text = "Items: 0")
    expect(re.compile("^Row 5\\d$"), count = 10)
    expect(by.role("button", "Twin"), count = 2)
    expect(by.role("push button", "Add"))
    expect(by.role("checkbox", "Add"), absent = True)
    expect_equal(names(by.role("radio")), ["Post", "Pickup"])
    expect_equal(names(by.role("tab")), ["First", "Second"])
    expect(by.text("otal:"), text = "Total: 0")
    expect_equal(read(by.text("gre")).role, "checkbox")
    expect_equal(read(by.description("The terms")).name, "Agree")
    expect(by.id("nothing"), absent = True)
    expect(by.window("Sh*").role("button", "Add"))
    expect(by.role("window", "Shop").name("Add"))
    expect(by.window("Elsewhere"), absent = True)

def labels():
    roles = {"Name": "textbox", "Password": "textbox", "Quantity": "spinbutton", "Volume": "slider", "Agree": "checkbox", "Size": "combobox"}
    for label, role in roles.items():
        expect_equal([read(label).role, read(by.label(label)).role, read(by.role(role, label)).role], [role] * 3)
    expect(by.label("Your name"), value = "nobody")

def refining():
    rows = by.role("button", re.compile("^Row"))
    expect_equal([read(row).name for row in [rows.first(), rows.nth(7), rows.last()]], ["Row 0", "Row 7", "Row 59"])
    expect(rows.nth(60), absent = True)
    expect(rows.filter(text = "w 42"), text = "Row 42")
    expect(by.role("button").filter(state = "disabled"), text = "Off")
    expect_equal(names(by.name("Off").parent().role("button", "Twin")), ["Twin", "Twin"])
    expect(by.name("Add").parent().filter(has = by.name("Reveal")))
    expect(by.name("Add").parent().filter(has = by.name("Off")), absent = True)
    expect(by.name("Add").parent().filter(text = "Total"))
    expect("Late", absent = True)
    expect(by.name("Late").include_hidden(), count = 1)
    expect(by.role("textbox").right_of("Name"), value = "nobody")
    expect_equal(read(by.role("button").right_of(by.name("Twin").last())).name, "Off")
    expect(by.role("cell").below("Stock"), text = "3")
    expect_equal(read(by.name("Twin").near("Off")).rect, read(by.name("Twin").last()).rect)

def reading():
    add = read("Add")
    expect_equal([add.role, add.name, add.text, add.value], ["button", "Add", "Add", ""])
    expect_equal(read("Reveal").states, ["enabled"])
    expect(add.rect.w > 10 and add.rect.h > 10 and add.rect.x < read("Reveal").rect.x)
    expect_equal(read("Agree").description, "The terms")
    expect_equal(read(by.label("Name")).text, "nobody")
    expect_equal(read_table(by.role("table")), [["Fruit", "Stock"], ["Apple", "3"], ["Pear", "5"]])
    expect(by.role("radio"), text = ["Post", "Pickup"])
    expect_equal([exists("Add"), exists("Nothing"), read_all("Nothing")], [True, False, []])
    expect_equal(wait_any("Nothing", until("Off", state = "disabled")), 1)
    expect(title = "Shop")
    expect(window = "Sh?p")

def pointing():
    click("Add", expect = "Items: 1")
    double_click("Add", expect = "Items: 3")
    click(by.name("Add").at(-4, 4))
    expect(by.text("Total"), matches = "12$")
    add = read("Add").rect
    click(by.point(add.x + add.w // 2, add.y + add.h // 2), expect = until(by.text("Items"), contains = "5"))
    hover("Reveal")
    click(by.name("Twin").nth(1))
    click("Second", expect = [until("Second", state = "selected"), until("On first", absent = True)])
    click("On second")
    click("Pear")
    double_click("Pear")
    top = read("Row 0").rect.y
    scroll("Row 1", dy = 1)
    eventually(lambda: read("Row 0").rect.y < top)
    click("Row 59")
    click("Row 0")

def waiting():
    click("Reveal")
    click("Late")
    click("Cover")
    click("Blind")
    click("Under")

def menus():
    click_menu("File", "Export", "As CSV...")
    click_menu("File", "Print")
    right_click("Context")
    click_menu("Inspect")

def forms():
    fill("Name", "Zoë")
    expect("Name", state = "focused")
    expect("Name", state = "editable")
    type_text(" 中文!")
    press_key("backspace")
    expect("Name", value = "Zoë 中文")
    press_key("tab")
    expect("Password", state = "focused")
    fill("Password", "hunter2")
    expect("Password", matches = "^[^a-z0-9]{7}$")
    fill("Quantity", 12)
    drag(by.name("Volume").at(8, read("Volume").rect.h - 9), by.name("Volume").at(-1, read("Volume").rect.h - 9))
    expect("Volume", value = "100")
    expect("Agree", state = "unchecked")
    set_checked("Agree")
    set_checked("Agree")
    set_checked("Pickup", expect = until("Post", state = "unchecked"))
    select("Size", "Large")
    expect("Size", value = "Large", text = "Large")
    click("Submit", expect = "Orders: 1")

def dialogs():
    click("Ask", expect = by.role("dialog", "Question"))
    expect(window = "Question")
    expect(by.window("Question").text("Go on"))
    click(by.window("Quest*").name("Yes"))
    expect(by.window("Question"), absent = True)
    expect(window = "Question", absent = True)

def refusing():
    """Each of these steps must fail, and send nothing."""
    def refused(name, action):
        step("refuses " + name, action, keep_going = True)

    refused("what is missing", lambda: click("Nothing", timeout = 0))
    refused("what is disabled", lambda: click("Off", timeout = 0))
    refused("to fill a button", lambda: fill("Add", "x", timeout = 0))
    refused("absence in a missing scope", lambda: expect(by.window("Elsewhere").name("Add"), absent = True, timeout = 0))
    click("Cover")
    refused("what is covered", lambda: click("Under", timeout = 0))
    click("Ask", expect = "Yes")
    refused("what is behind a modal", lambda: click("Add", timeout = 0))
    click("No")

if param("page", default = ""):
    browse(param("page"))
else:
    launch(json.decode(param("command")))
step("finding", finding, keep_going = True)
step("labels", labels, keep_going = True)
step("refining", refining, keep_going = True)
step("reading", reading, keep_going = True)
step("pointing", pointing, keep_going = True)
step("waiting", waiting, keep_going = True)
step("menus", menus, keep_going = True)
step("forms", forms, keep_going = True)
step("dialogs", dialogs, keep_going = True)
refusing()
