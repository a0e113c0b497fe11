"""Handles the message boxes and file dialogs of GTK, Qt, KDE, Swing, LibreOffice and GIMP, and dialogs in web pages."""

_YES = ["Yes", "OK", "Ok", "Continue", "Confirm", "Accept", "Apply", "Save", "Replace", "Overwrite", "Delete", "Remove"]
_NO = ["Cancel", "No", "Close", "Dismiss", "Not now", "OK", "Ok"]
_SAVE = ["Save", "Save As", "Export", "OK"]
_OPEN = ["Open", "Select", "Choose", "Import", "OK"]
_REPLACE = ["Replace", "Overwrite", "Yes"]
_DIALOG_ROLES = ["alert", "alertdialog", "dialog"]
_DIALOGS = by.role("dialog")

_NAME_LABEL = re.compile("(?i)^(file ?)?name:?$")
_ASKS_TO_REPLACE = re.compile(r"(?i)\b(exists|replace|overwrite)\b")

# What a file dialog has, and an app's own dialog with a Save button does not.
_FILE_DIALOG_PARTS = [
    by.role("file chooser"),  # GTK 3 and Swing
    by.role("button", re.compile("^(Parent Directory|Parent Folder|Create Folder|Create New Folder)$")),  # Qt, KDE and LibreOffice
    by.role("table", "Places"),  # GTK 2
    by.name("GtkFileChooserWidget"),  # GTK 4
]

# The seconds that a file dialog gets to open before any other dialog with the right button is taken for it.
_OPENING_TIME = 2

# The seconds that an app gets to ask about an existing file once its file dialog has closed.
_ASKING_TIME = 0.5

def _wait(call, wanted, look):
    return eventually(_goal("%s: wait for %s" % (call, wanted), wanted, look))

def _seconds_since(start):
    return (time.now() - start) / time.second

def _buttons(names):
    return by.role("button", _one_of(names))

def _one_of(names):
    return re.compile("^(%s)$" % "|".join([re.escape(name) for name in names]))

def _first_button(dialog, names):
    """Returns the first of the names that a button of the dialog has, or None."""
    shown = [button.name for button in read_all(dialog.role("button", _one_of(names)))]
    if not shown:
        return None
    return ([name for name in names if name in shown] + (names if len(names) == 1 else shown))[0]

def _in_front(dialogs):
    """Narrows a locator of several dialogs to the one that has the keyboard."""
    if len(read_all(dialogs)) < 2:
        return dialogs
    for role in ["button", "textbox", "label"]:
        focused = dialogs.filter(has = by.role(role).filter(state = "focused"))
        if exists(focused):
            return focused.last()
    return dialogs.last()

def _shortest(dialog, role = "dialog"):
    """Returns a plainer locator of one dialog, if there is one, for the rows of the actions in it."""
    for found in read_all(dialog):
        if found.name.strip() and len(read_all(by.role(role, found.name))) == 1:
            return by.role(role, found.name)
    return dialog

def _describe_dialogs():
    if not exists(_DIALOGS):
        return "no dialog is open"
    dialog = _in_front(_DIALOGS)
    buttons = [button.name for button in read_all(dialog.role("button")) if button.name]
    labels = [label.text for label in read_all(dialog.role("label")) if label.text]
    return "the dialog %r%s has %s" % (
        "".join([found.name for found in read_all(dialog)]),
        " says %r and" % " ".join(labels) if 0 < len(labels) and len(labels) < 4 else "",
        "the buttons " + ", ".join(buttons) if buttons else "no button",
    )

def _answer(recipe, button, usual):
    names = [button] if button else usual

    def look():
        for role in _DIALOG_ROLES:
            dialog = by.role(role)
            name = _first_button(dialog, names)
            if name and len(read_all(dialog)) > 1:
                dialog = _shortest(_in_front(dialog.filter(has = _buttons(names))), role)
                name = _first_button(dialog, names)
            if name:
                return dialog, name
        fail("no dialog shows a button named %s; %s" % (" or ".join(names), _describe_dialogs()))

    dialog, name = _wait("%s(%s)" % (recipe, repr(button) if button else ""), "a dialog to answer", look)
    click(dialog.role("button", name))
    return name

def confirm(button = None):
    """Waits for a dialog, and accepts it by clicking a button such as Yes or OK.

    Args:
      button: The name of the button to click. The default is the first of these that the dialog has: Yes, OK,
        Continue, Confirm, Accept, Apply, Save, Replace, Overwrite, Delete and Remove.

    Returns:
      The name of the button that was clicked.
    """
    return _answer("confirm", button, _YES)

def dismiss(button = None):
    """Waits for a dialog, and cancels it. It also closes a dialog that only shows a message.

    Args:
      button: The name of the button to click. The default is the first of these that the dialog has: Cancel, No,
        Close, Dismiss, Not now and OK.

    Returns:
      The name of the button that was clicked.
    """
    return _answer("dismiss", button, _NO)

def _way_to_focus(dialog, focused):
    """Returns a function that puts the keyboard in a file dialog's field for the name, or None if it is there."""
    named = dialog.label(_NAME_LABEL).filter(state = "editable")
    if len(read_all(named)) == 1:
        return None if exists(named.filter(state = "focused")) else lambda: click(named)
    if exists(focused):
        return None

    # GTK hides the field of an Open dialog until a key asks for it. GTK 2 ignores that while it lists recent files.
    root = dialog.role("table", "Places").role("cell", "File System").first()

    def show_in_gtk2():
        click(root)
        press_key("/")

    return show_in_gtk2 if exists(root) else lambda: press_key("ctrl+l")

def _await_file_dialog(call, path, verbs):
    """Waits for a file dialog, and describes it."""
    start = time.now()

    def telling_part():
        if not exists(_DIALOGS):
            return None
        for part in _FILE_DIALOG_PARTS + ([_buttons(verbs)] if _seconds_since(start) > _OPENING_TIME else []):
            if exists(_DIALOGS.filter(has = part)):
                return part
        return None

    def look():
        part = telling_part()
        if part == None:
            fail(_describe_dialogs())
        dialog = _shortest(_in_front(_DIALOGS.filter(has = part)))
        title = read(dialog).name.strip()
        field = dialog.role("textbox").filter(state = "focused")
        verb = _first_button(dialog, verbs)
        return struct(
            # The question that a file dialog asks may have its title.
            locator = (by.role("dialog", title) if title else _DIALOGS).filter(has = part),
            file_existed = files.exists(path),
            dialog_count = len(read_all(_DIALOGS)),
            field = field,
            focus = _way_to_focus(dialog, field),
            accept = dialog.role("button", verb) if verb else None,
            # In the dialog that a page opens, Chromium makes Enter cancel.
            takes_enter = verb != "Open" or not exists(by.role("document")),
        )

    return _wait(call, "a file dialog", look)

def _choose(call, path, verbs):
    """Enters a path in a file dialog and accepts it. Returns the dialog's description."""
    dialog = _await_file_dialog(call, path, verbs)
    if dialog.focus != None:
        dialog.focus()

    # Typing would race with the field's completion of each partial name.
    atspi.set_text(dialog.field, path)

    # GTK ignores Enter until it has looked at the new name.
    if dialog.accept != None:
        expect(dialog.accept, state = "enabled")
    else:
        expect(dialog.field, value = path, hold = 0.4)
    if dialog.takes_enter:
        press_key("enter")
    else:
        atspi.press(dialog.accept)
    return dialog

def _is_done(dialog, path):
    """Tells whether a file dialog has given its path to the app."""
    if not exists(dialog.locator):
        return True
    fields = read_all(dialog.locator.role("textbox"))
    if len(read_all(_DIALOGS)) > dialog.dialog_count:
        # GIMP leaves its file dialog on the screen, disabled, while it asks for a format's options.
        return len(fields) > 0 and all(["disabled" in field.states for field in fields])

    # The app may have opened the same dialog again, for another file. Entering a folder empties the field too.
    name = path.split("/")[-1]
    return not files.exists(path + "/.") and not any([name in field.value for field in fields])

def _replace_button(is_done):
    """Returns the button that agrees to replace a file, if a dialog asks that."""
    asking = _DIALOGS.filter(has = _buttons(_REPLACE))
    if is_done:
        # Any other question is the app's next step, which the scenario answers.
        asking = asking.filter(has = by.role("label", _ASKS_TO_REPLACE))
    if not exists(asking):
        return None
    dialog = _shortest(_in_front(asking))
    name = _first_button(dialog, _REPLACE)

    # An editor's Find and Replace dialog may be open too.
    return dialog.role("button", name) if name and not exists(dialog.role("textbox")) else None

def _await_closing(call, dialog, path, may_ask = False):
    """Waits until a file dialog has closed, or there is a question about replacing the file. Returns the button that agrees."""
    done_at = []

    def look():
        is_done = _is_done(dialog, path)
        replace = _replace_button(is_done) if may_ask else None
        if replace != None:
            # The file dialog may have closed since it was looked at, and then the question may be the app's next step.
            if not is_done and _is_done(dialog, path):
                fail("it has only just closed")
            return [replace]
        if not is_done:
            asks = len(read_all(_DIALOGS)) > dialog.dialog_count
            fail("it is still open" + (", and " + _describe_dialogs() if asks else ""))
        done_at.append(time.now())
        if may_ask and dialog.file_existed and _seconds_since(done_at[0]) < _ASKING_TIME:
            fail("it has only just closed, and the app may yet ask about the file")
        return [None]

    return _wait(call, "the file dialog to close", look)[0]

def save_as(path, overwrite = True):
    """Waits for a Save or Export dialog, and saves the file to a path.

    It returns once the dialog has closed. If the app then opens another dialog, such as one for format options, the scenario
    must answer it. The app may still be writing the file, so follow the call with expect(file = path).

    Args:
      path: The path to save to. A relative path starts at the working folder.
      overwrite: Whether to confirm if the dialog asks to replace an existing file. If False, that question fails the scenario.
    """
    call, target = "save_as(%r)" % path, files.absolute(path)
    dialog = _choose(call, target, _SAVE)
    replace = _await_closing(call, dialog, target, may_ask = True)
    if replace != None:
        if not overwrite:
            fail("%s exists, and overwrite is False" % path)
        click(replace)
        _await_closing(call, dialog, target)

def open_file(path):
    """Waits for an Open or Import dialog, and opens a file. It returns once the dialog has closed.

    Args:
      path: The file to open, which must exist. A relative path starts at the working folder.
    """
    call, target = "open_file(%r)" % path, files.absolute(path)
    expect(file = path, timeout = 0)
    _await_closing(call, _choose(call, target, _OPEN), target)
