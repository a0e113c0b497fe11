"""Works the standard dialogs of GTK 3, GTK 4 and Qt apps, and dialogs in pages."""

_YES = ["Yes", "OK", "Ok", "Continue", "Confirm", "Accept", "Apply", "Save", "Replace", "Overwrite", "Delete", "Remove"]
_NO = ["Cancel", "No", "Close", "Dismiss", "Not now", "OK", "Ok"]
_DIALOG_ROLES = ["alert", "alertdialog", "dialog"]

def _dialog_with(names):
    """Waits for a dialog that has a button with one of the names, and returns the dialog and that button."""
    def look():
        for role in _DIALOG_ROLES:
            offered = [button.name for button in read_all(by.role(role).last().role("button"))]
            for name in names:
                if name in offered:
                    return role, name
        fail("no dialog shows a button named", " or ".join(names))

    role, name = eventually(look)
    return by.role(role), name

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
