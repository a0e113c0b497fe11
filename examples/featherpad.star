"""Edits in two tabs of FeatherPad (Qt 5), and saves one of them."""

load("@std/dialogs.star", "save_as")

letter = files.scratch("letter.txt")
launch("featherpad")
editor = by.role("textbox").filter(state = "focused")
fill(editor, "dear reader, 你好")

click_menu("Edit", "Select All")
click_menu("Edit", "To Upper Case")
expect(editor, text = "DEAR READER, 你好")

click_menu("File", "Save As")
save_as(letter)
expect(file = letter, contains = "DEAR READER")

click(by.role("button", "New"))
expect(by.role("tab"), text = ["letter.txt", "Untitled"])
expect(editor, text = "")
