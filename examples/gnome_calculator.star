"""A suite for GNOME Calculator (GTK 4): one test for each sum, and one for a menu."""

display = by.role("textbox").filter(state = "editable")

def calculate(case):
    keys, result = case
    launch("gnome-calculator")
    for key in keys.split(" "):
        click(by.role("button", key))
    expect(display, text = result)

test(calculate, cases = {
    "product": ("7 × 6 =", "42"),
    "quotient": ("1 1 ÷ 4 =", "2.75"),
})

def test_advanced_mode():
    launch("gnome-calculator")
    click_menu(by.description(re.compile("^Mode [Ss]election$")), "Advanced")
    desktop.resize_window("Calculator", 1000, 620)  # a narrow window may keep the advanced keys on a second page
    type_text("5")
    click(by.description("Factorial [!]"))
    press_key("Enter")
    expect(display, text = "120")
