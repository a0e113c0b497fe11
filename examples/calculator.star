"""Multiplies two numbers in galculator (GTK 3), by mouse and then by keyboard."""

launch("galculator")
display = by.role("textbox")

for key in ["7", "*", "6", "="]:
    click(key)
expect(display, text = "42")

click("AC", expect = until(display, text = "0"))
type_text("111*9\n")
expect(display, text = "999")
screenshot("result")
