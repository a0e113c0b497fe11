"""Writes a note in mousepad (GTK 3), replaces a word in it, and checks the saved file."""

load("@std/dialogs.star", "save_as")

note = files.scratch("note.txt")
launch("mousepad")
editor = by.window("*Mousepad").role("textbox")
type_text("Grüße from the first draft\n")

click_menu("Search", "Find and Replace...")
dialog = by.role("dialog")
fill(dialog.label("Search for:"), "first")
fill(dialog.label("Replace with:"), "final")
set_checked(dialog.role("checkbox", "Replace all in:"))
click(dialog.role("button", "Replace All"))
click(dialog.role("button", "Close"))
expect(editor, text = "Grüße from the final draft")

click_menu("File", "Save As...")
save_as(note)
expect(file = note, contains = "final draft")
