"""Fills in and reads whole forms, in a native app or a page."""

_CHECKABLE = ["checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"]

def _field(label, within):
    if type(label) == "locator":
        return label
    return by.label(label) if within == None else within.label(label)

def fill_form(fields, within = None):
    """Gives each field its value, in order.

    A bool checks or unchecks its control. Any other value is selected in a
    combo box or list, and typed into every other field.

    Args:
      fields: A dict from labels, or locators, to values.
      within: A locator of the form or dialog, if the labels alone are ambiguous.
    """
    for label, value in fields.items():
        field = _field(label, within)
        if type(value) == "bool":
            set_checked(field, value)
            continue
        control = read(field)
        if control.role in ["combobox", "listbox"] and "editable" not in control.states:
            select(field, value if type(value) == "regexp" else str(value))
        else:
            fill(field, value)

def read_form(labels, within = None):
    """Reads the value of each field.

    Args:
      labels: A list of labels or locators.
      within: A locator of the form or dialog.

    Returns:
      A dict from each label to a bool for a check box, switch or radio button, and else to its value.
    """
    values = {}
    for label in labels:
        control = read(_field(label, within))
        values[label] = "checked" in control.states if control.role in _CHECKABLE else control.value
    return values

def expect_form(fields, within = None):
    """Waits until each field has its value, or fails the scenario.

    Args:
      fields: A dict from labels, or locators, to values, as fill_form takes.
      within: A locator of the form or dialog.
    """
    if not fields:
        _warn("expect_form was given no fields, so it checks nothing", 'name the fields and their values, as in {"Name": "Ann"}')
    for label, value in fields.items():
        if type(value) == "bool":
            expect(_field(label, within), state = "checked" if value else "unchecked")
        else:
            expect(_field(label, within), value = value)
