"""The sample app, a page of notes. Replace it with the steps of your own app."""

NOTES = by.role("list", "Notes").role("listitem")

def open_notes():
    """Opens the app. For a desktop app this would be launch("your-app")."""
    browse("data:text/html," + files.read(files.path("notes.html")))

def add_note(text):
    """Adds a note, and waits until it shows."""
    fill(by.label("Note"), text)
    click(by.role("button", "Add"), expect = NOTES.filter(text = text))
