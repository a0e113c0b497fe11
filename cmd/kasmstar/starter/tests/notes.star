load("//lib/notes.star", "NOTES", "add_note", "open_notes")

scenario(tags = ["smoke"])

open_notes()
add_note("Buy tea")
add_note("Water the plants")
expect(NOTES, text = ["Buy tea", "Water the plants"])
screenshot("two notes")
