"""Works the standard dialogs of GTK 3, GTK 4 and Qt apps, and dialogs in pages."""

_YES = ["Yes", "OK", "Ok", "Continue", "Confirm", "Accept", "Apply", "Save", "Replace", "Overwrite", "Delete", "Remove"]
_NO = ["Cancel", "No", "Close", "Dismiss", "Not now", "OK", "Ok"]
_DIALOG_ROLES = ["alert", "alertdialog", "dialog"]

def _dialog_with(names):
    """Waits for a dialog that has a button with one of the names, and returns a locator of such dialogs and that name."""

    any_name = re.compile("^(%s)$" % "|".join([re.escape(name) for name in names]))

    def look():
        for role in _DIALOG_ROLES:
            if exists(by.role(role).role("button", any_name)):
                for name in names:
                    if exists(by.role(role).role("button", name)):
                        return role, name
        fail("no dialog shows a button named", " or ".join(names))

    role, name = eventually(look)
    return by.role(role).filter(has = by.role("button", name)), name

def _answer(names):
    dialogs, name = _dialog_with(names)
    click(dialogs.last().role("button", name))
    return name

def confirm(button = None):
    """Waits for a dialog and agrees to it.

    Args:
      button: The name of the button to click. Unset, the first there is of Yes, OK, Continue, Confirm,
        Accept, Apply, Save, Replace, Overwrite, Delete and Remove.

    Returns:
      The name of the button that was clicked.
    """
    return _answer([button] if button else _YES)

def dismiss(button = None):
    """Waits for a dialog and declines it, or closes one that only informs.

    Args:
      button: The name of the button to click. Unset, the first there is of Cancel, No, Close, Dismiss, Not now and OK.

    Returns:
      The name of the button that was clicked.
    """
    return _answer([button] if button else _NO)

def _choose(path, buttons):
    """Enters a path in a file dialog and accepts it. Returns the locator of the dialog's accepting button."""
    path = files.absolute(path)
    dialogs, name = _dialog_with(buttons)
    accept = dialogs.role("button", name)
    field = dialogs.role("textbox").filter(state = "focused")
    if not exists(field):
        # GTK keeps the field of an Open dialog hidden until this key.
        press_key("ctrl+l")

    # Typing would race with the field's completion of each partial name.
    atspi.set_text(field, path)
    expect(accept, state = "enabled")
    if name == "Open" and exists(by.role("document")):
        # In the dialog that a page opens, Chromium makes Enter cancel.
        atspi.press(accept)
    else:
        press_key("enter")
    return accept

def _await_closing(accept):
    """Waits until a file dialog has closed or has asked something. Returns the question's button, if any."""
    questions = [by.role(role).role("button", re.compile("^(Replace|Overwrite|Yes)$")) for role in _DIALOG_ROLES]

    def settled():
        for question in questions:
            if exists(question):
                return [question]
        if exists(accept):
            fail("the file dialog is still open")
        return None

    asked = eventually(settled)
    return asked[0] if asked else None

def save_as(path, overwrite = True):
    """Waits for a Save dialog, and saves under a path.

    The dialog has closed when it returns. The app may still be writing: follow it with expect(file = path).

    Args:
      path: Where to save. A relative path starts at the working folder.
      overwrite: Whether to agree when the dialog asks to replace a file. If not, that question fails the scenario.
    """
    accept = _choose(path, ["Save", "Save As", "Export", "OK"])
    replace = _await_closing(accept)
    if replace != None:
        if not overwrite:
            fail("%s exists, and overwrite is False" % path)
        click(replace)
        _await_closing(accept)

def open_file(path):
    """Waits for an Open dialog, and opens a file. The dialog has closed when it returns.

    Args:
      path: The file, which must exist. A relative path starts at the working folder.
    """
    expect(file = path, timeout = 0)
    _await_closing(_choose(path, ["Open", "Select", "Choose", "Import", "OK"]))
