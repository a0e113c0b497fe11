"""LibreOffice Calc, whose sheet claims over a billion cells."""

launch(["soffice", "--calc", "--norestore", "--nologo"], window = "*Calc", timeout = 120)
on_popup(by.window("Tip of the Day*"), lambda: click(by.role("dialog").role("button", "OK")))
click(by.role("cell", "B2"), timeout = 60)
type_text("6\n7\n=B2*B3\n")
expect(by.role("cell", "B4"), text = "42")
expect(by.role("cell", "B5"), text = "")
expect_equal(read_table(by.role("table"), rows = 4), [["", ""], ["", "6"], ["", "7"], ["", "42"]])
expect_equal(read_table(by.role("table"), rows = range(100000, 100002)), [[], []])

click(by.role("cell", "B4"))
click_menu("Format", "Cells...")
click(by.role("dialog").role("tab", "Numbers"))
click(by.role("dialog").role("cell", "Percent"))
click(by.role("dialog").role("button", "OK"))
expect(by.role("cell", "B4"), text = "4200%")
click(by.role("button", "Undo").first(), expect = until(by.role("cell", "B4"), text = "42"))
