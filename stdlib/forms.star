"""Fills in, reads and asserts on whole forms, in a native app or a web page."""

_CHECKABLE = ["checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"]

def _field(label, within):
    if type(label) == "locator":
        return label
    return by.label(label) if within == None else within.label(label)

def fill_form(fields, within = None):
    """Fills in several form fields, in order.

    A bool checks or unchecks the control. Any other value is selected if the field is a combo box or a list. Otherwise it is
    typed into the field.

    Args:
      fields: A dict from labels, or locators, to values.
      within: A locator for the form or dialog. Give it if the labels alone are ambiguous.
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
    """Reads the values of several form fields.

    Args:
      labels: A list of labels or locators.
      within: A locator for the form or dialog.

    Returns:
      A dict from each label to the field's value. The value of a check box, switch or radio button is a bool.
    """
    values = {}
    for label in labels:
        control = read(_field(label, within))
        values[label] = "checked" in control.states if control.role in _CHECKABLE else control.value
    return values

def expect_form(fields, within = None):
    """Asserts the values of several form fields. It waits for each value, and fails the scenario on a timeout.

    Args:
      fields: A dict from labels, or locators, to the expected values, in the same form as for fill_form.
      within: A locator for the form or dialog.
    """
    if not fields:
        _warn("expect_form was given no fields, so it checks nothing", 'name the fields and their values, as in {"Name": "Ann"}')
    for label, value in fields.items():
        if type(value) == "bool":
            expect(_field(label, within), state = "checked" if value else "unchecked")
        else:
            expect(_field(label, within), value = value)
