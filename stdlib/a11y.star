"""Accessibility checks: finds the controls that a screen reader cannot announce."""

CONTROL_ROLES = [
    "button",
    "checkbox",
    "combobox",
    "link",
    "listbox",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
]

def audit_names(within = None, roles = CONTROL_ROLES, severity = "medium"):
    """Files a bug for each visible control that has no accessible name.

    Bugs do not change the verdict. To fail the scenario if there are any, write expect_equal(audit_names(), []).

    Args:
      within: A locator for the part of the app to check. The default is the whole app.
      roles: The roles that count as controls.
      severity: The severity of the bugs.

    Returns:
      The controls that have no name, as read returns them.
    """
    if within != None:
        expect(within)  # a part that is not there has no unnamed controls either
    unnamed = []
    for role in roles:
        controls = by.role(role) if within == None else within.role(role)
        for i, control in enumerate(read_all(controls)):
            if control.name.strip() or control.role != role:
                continue
            unnamed.append(control)
            bug(
                "A %s at %d,%d has no accessible name" % (role, control.rect.x, control.rect.y),
                severity = severity,
                detail = "A screen reader cannot say what %s is for." % controls.nth(i),
            )
    return unnamed
