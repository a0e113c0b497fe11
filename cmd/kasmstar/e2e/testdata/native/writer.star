"""LibreOffice Writer: its own combo boxes, a table in the text, and the objects that it frees when a dialog closes."""

load("@std/dialogs.star", "save_as")

# With freed memory overwritten, a read of a freed object is sure to crash the app.
SCRIBBLE = {"MALLOC_PERTURB_": "165", "G_SLICE": "always-malloc", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}

launch(["soffice", "--writer", "--norestore", "--nologo"], env = SCRIBBLE, window = "*Writer", timeout = 120)
on_popup(by.window("Tip of the Day*"), lambda: click(by.role("dialog").role("button", "OK")))
type_text("Milk for one\n")
click_menu("Format", "Paragraph...")
paragraph = by.window("Paragraph")
click(paragraph.role("tab", "Indents & Spacing"))
select(paragraph.role("group", "Line Spacing").role("combobox"), "Double")
click(paragraph.role("button", "OK"))

press_key("ctrl+h")
search = by.window("Find and Replace")
fill(search.label("Find:"), "one")
fill(search.label("Replace:"), "two")
click(search.role("button", "Replace All"))
click(search.role("button", "Close"))

press_key("ctrl+End")
click_menu("Table", "Insert Table...")
click(by.window("Insert Table").role("button", "Insert"))
type_text("Fruit\tStock\tPear")
table = by.role("document").role("table")
expect(table.role("cell", "A2"), text = "Pear")
expect(table.role("cell", "B2"), text = "")
expect_equal(read_table(table), [["Fruit", "Stock"], ["Pear", ""]])

letter = files.scratch("letter.fodt")
press_key("ctrl+s")
save_as(letter)
for part in ["Pear", 'line-height="200%"', "Milk for two"]:
    expect(file = letter, contains = part, timeout = 20)
expect(table.role("cell", "A1"), text = "Fruit", hold = 1)
