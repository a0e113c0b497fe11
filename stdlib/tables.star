"""Reads and edits tables by their column headers, and expands trees, in a native app or a web page."""

# The time that a page gets to show a cell's editor. GTK 3 and Qt never list theirs.
_EDITOR_TIME = 300 * time.millisecond

# expect_row reads this many rows first, and then as many again each time, within read_table's limits.
_FIRST_ROWS = 200
_MAX_ROWS = 5000
_MAX_CELLS = 200000

def _header(row, names):
    """Returns a table's first row, with the caller's spelling of each name that differs only in invisible characters."""
    spellings = {_shown(name): name for name in names}
    return [text if text in names else spellings.get(_shown(text), text) for text in row]

def _check_columns(header, names):
    for name in names:
        if len([other for other in header if other == name]) != 1:
            fail("the table has %s column %r; its header is %r" % ("more than one" if name in header else "no", name, header))

def _read_with(table, names):
    """Returns the records of a table that must have some columns."""
    cells = read_table(table)
    header = _header(cells[0], names) if cells else []
    _check_columns(header, names)
    return _records(header, cells[1:])

def _agrees(text, want):
    if text == None:
        return False
    if type(want) == "regexp":
        return want.search(text) != None or want.search(_shown(text)) != None
    return _shown(text) == _shown(str(want))

def _shown_cells(rows):
    return [[_shown(text) for text in row] for row in rows]

def _has_cells(row, cells):
    return all([_agrees(row.get(name), want) for name, want in cells.items()])

def _first_match(header, rows, cells):
    """Returns the first of some rows that has some cells, as a record, or None."""
    if all([len([other for other in header if other == name]) == 1 for name in cells]):
        for row in rows:
            record = dict(zip(header, row))
            if _has_cells(record, cells):
                return record
    return None

def _records(header, rows):
    return [dict(zip(header, row)) for row in rows]

def _closest(records, cells):
    """Returns a list of the first record that has the most of some cells, or an empty list if none has any."""

    def score(record):
        # In a tie the cells that are named first count, since they usually identify the row.
        agreeing = [_agrees(record.get(name), want) for name, want in cells.items()]
        return len([one for one in agreeing if one]), agreeing

    best = max(records, key = score) if records else None
    return [best] if best and score(best)[0] > 0 else []

def _describe_closest(records, cells):
    """Returns a message suffix that says how the closest record differs from some cells."""
    for record in _closest(records, cells):
        differences = ["%r is %r" % (name, record.get(name)) for name, want in cells.items() if not _agrees(record.get(name), want)]
        return "; the closest is %r, where %s" % (record, " and ".join(differences))
    return ""

def _search_on(table, header, start, cells):
    """Returns the first row from start on that has some cells, or None, how many rows were read, and the closest of them."""
    closest = []
    while True:
        count = min(start, _MAX_ROWS, _MAX_CELLS // max(1, len(header)))
        rows = read_table(table, rows = (start, start + count))
        found = _first_match(header, rows, cells)
        start += len(rows)
        if found == None and len(cells) > 1:
            closest = _closest(closest + _records(header, rows), cells)

        # Beyond its data, a spreadsheet has rows with no cells.
        if found != None or len(rows) < count or not any(rows):
            return found, start, closest

def read_records(table, rows = None):
    """Reads a table as a list of dicts. The first row must have the column names.

    Args:
      table: The table's locator or name.
      rows: The rows to read, as for read_table, where the header is row 0. The default is all rows.

    Returns:
      A list with a dict for each row, from column names to the cells' text.
    """
    if rows == None:
        cells = read_table(table)
        header, body = cells[0] if cells else [], cells[1:]
    else:
        header = read_table(table, rows = 1)[0]
        starts_at_header = type(rows) == "int" or rows[0] == 0
        body = read_table(table, rows = rows)[1 if starts_at_header else 0:]
    return _records(header, body)

def column(table, name):
    """Reads one column of a table.

    Args:
      table: The table's locator or name.
      name: The column's header.

    Returns:
      The texts of the column's cells, from top to bottom.
    """
    return [row[name] for row in _read_with(table, [name]) if name in row]

def find_rows(table, cells):
    """Returns the table rows that have the given cell values. It does not wait for a matching row.

    Args:
      table: The table's locator or name.
      cells: A dict from column names to the expected text, or to a regular expression.

    Returns:
      The matching rows, as read_records returns them.
    """
    return [row for row in _read_with(table, cells) if _has_cells(row, cells)]

def expect_row(table, cells, timeout = None):
    """Asserts that a table has a row with the given cell values.

    It waits for the row, and fails the scenario on a timeout. It reads a large table only as far as that row.

    Args:
      table: The table's locator or name.
      cells: A dict from column names to the expected text, or to a regular expression.
      timeout: How long to wait. The default is the setting timing.wait.

    Returns:
      The first matching row.
    """
    if not cells:
        _warn("expect_row was given no cells, so any row matches", 'name the cells that the row must have, as in {"Name": "Ann"}')

    def look():
        # A row that is drawn is proof enough, so a grid is scrolled through only if there is none.
        top = read_table(table, rows = _FIRST_ROWS, timeout = 0)  # kasmstar: ignore absence-unsure
        header = _header(top[0], cells) if top else []
        found = _first_match(header, top[1:], cells)
        if found == None and len(top) == _FIRST_ROWS:
            _check_columns(header, cells)
            found, count, closest = _search_on(table, header, len(top), cells)
            if found == None:
                records = _records(header, top[1:])
                hint = _describe_closest(records + closest, cells)
                fail("none of %d rows has %r; they begin with %r%s" % (count - 1, cells, records[:10], hint))
        if found == None:
            drawn = read_table(table, timeout = 0)  # kasmstar: ignore absence-unsure
            found = _first_match(_header(drawn[0], cells), drawn[1:], cells) if drawn else None
        if found != None:
            return found
        rows = _read_with(table, cells)
        for row in rows:
            if _has_cells(row, cells):
                return row
        rest = " and %d more" % (len(rows) - 10) if len(rows) > 10 else ""
        fail("no row has %r among %r%s%s" % (cells, rows[:10], rest, _describe_closest(rows, cells)))

    return eventually(_goal("expect_row(%r, %r)" % (table, cells), "a row with %r" % cells, look), timeout = timeout)

def expect_table(table, want, timeout = None):
    """Asserts the exact content of a table. It waits until every cell matches, and fails the scenario on a timeout.

    Args:
      table: The table's locator or name.
      want: The expected rows, with the header first. Each row is a list of texts.
      timeout: How long to wait. The default is the setting timing.wait.
    """

    def look():
        expect_equal(_shown_cells(read_table(table)), _shown_cells(want))

    eventually(_goal("expect_table(%r, %r)" % (table, want), "those cells", look), timeout = timeout)

def _as_locator(target):
    return target if type(target) == "locator" else by.name(target)

def _count_windows():
    return len(read_all(by.role("window"))) + len(read_all(by.role("dialog")))

def _field_in(cell, value):
    """Returns the role and a locator of the control in a cell, or two Nones."""
    for role in ["checkbox", "switch"] if type(value) == "bool" else ["combobox", "spinbutton", "textbox"]:
        if exists(cell.role(role)):
            return role, cell.role(role)
    return None, None

def _shows(text, value):
    """Compares numbers by value, as a cell may show 7 as 7.00."""
    number = re.compile(r"^-?\d+(\.\d+)?$")
    if type(value) in ["int", "float"] and number.search(text) != None:
        return float(text) == value
    return _shown(text).split() == _shown(str(value)).split()

def _type_in_editor(call, cell, value, window_count):
    double_click(cell)
    start = time.now()

    def look():
        editors = [by.role(role).filter(state = "focused").filter(state = "editable") for role in ["textbox", "spinbutton"]]
        if _count_windows() > window_count:
            fail("the double click opened a dialog or a window, and no editor in the cell")
        for editor in editors:
            if exists(editor):
                return [editor]
        if time.now() - start < _EDITOR_TIME:
            fail("it has only just been double-clicked")
        return [None]

    editor = eventually(_goal(call + ": wait for its editor", "an editor in the cell", look))[0]
    text = str(value)
    if editor != None:
        fill(editor, value, verify = False)
    else:
        # If no editor has opened, Delete would act on the rows that ctrl+a selects.
        press_key("ctrl+a")
        type_text(text or " ")
        if not text:
            press_key("BackSpace")
    press_key("enter")

def edit_cell(table, row, column, value, verify = True, timeout = None):
    """Edits a table cell, and waits until the cell shows the new value.

    It uses the field, combo box or check box in the cell, if there is one. Otherwise it double-clicks the cell, types the
    value and presses Enter.

    Args:
      table: The table's locator or name.
      row: The row, as for locator.cell. If the table sorts itself, give a cell's text instead of an index.
      column: The column's index or header.
      value: The new text or number, or a bool for a check box.
      verify: Whether to verify the new value. Use False for a cell that reformats its input.
      timeout: How long to wait for the cell, and then for its new value. The default is the setting timing.wait.
    """
    call = "edit_cell(%r, %r, %r, %r)" % (table, row, column, value)
    table = _as_locator(table)
    cell = table.cell(row, column)

    def look():
        if not exists(cell):
            read(table)
            if not exists(table.cell(0, column)):
                fail("the table has no column %r; its first row is %r" % (column, read_table(table, rows = 1)[:1]))
            fail("no row %r was found" % (row,))
        return read(cell), _field_in(cell, value), _count_windows()

    before, (role, field), window_count = eventually(_goal(call + ": wait for the cell", "the cell %s" % cell, look), timeout = timeout)
    if type(value) == "bool":
        set_checked(field or cell, value)
        return
    if role == "combobox":
        select(field, str(value))
        return
    if field != None or "contenteditable" in before.attrs:
        fill(field or cell, value, verify = verify)
        press_key("tab")  # Enter could submit a form
        return
    _type_in_editor(call, cell, value, window_count)

    # The row may have been given by the text that has just been replaced.
    is_path = type(row) in ["list", "tuple"]
    if type(row) != "int" and _agrees(before.text, row[-1] if is_path else row):
        cell = table.cell(list(row[:-1]) + [str(value)] if is_path else str(value), column).first()

    def check_cell():
        if not exists(cell):
            fail("the table has no cell %s" % cell)
        text = read(cell).text
        if not _shows(text, value):
            fail("it shows %r" % text + (", as it did before, so it may not be editable" if text == before.text else ""))

    if verify:
        eventually(_goal(call + ": read it back", "the cell to show %r" % value, check_cell), timeout = timeout)

def expand(tree, *path, timeout = None):
    """Expands the items along a path in a tree, including the last item if it has children.

    It clicks each item that it expands. To act on an item afterwards, locate it by its path, as in click(tree.cell(["src", "main.c"])).

    Args:
      tree: The tree's locator or name.
      *path: The texts of the items from the top level down. Each is a string or a regular expression.
      timeout: How long to wait for each item. The default is the setting timing.wait.
    """
    call = "expand(%s)" % ", ".join([repr(argument) for argument in (tree,) + path])
    tree = _as_locator(tree)
    if not path:
        _warn("expand was given no path, so it does nothing", 'name the items from the top, as in expand(tree, "src", "docs")')
    for depth in range(1, len(path) + 1):
        _expand_item(call, tree, path[:depth], timeout)

def _expand_item(call, tree, path, timeout):
    item = tree.cell(path)

    def describe():
        if not exists(item):
            read(tree)
            fail("there is no %r %s" % (path[-1], "below %r" % path[-2] if len(path) > 1 else "at the top level"))
        found = read(item)

        # In a page's tree table, the row has the state. In GTK, Right moves to the next column.
        if found.role != "treeitem" and "collapsed" not in found.states and exists(item.parent().filter(state = "collapsed")):
            return struct(is_collapsed = True, key = "Right")
        return struct(is_collapsed = "collapsed" in found.states, key = "Right" if found.role == "treeitem" else "+")

    def wait(stage, wanted, look):
        return eventually(_goal("%s: %s %r" % (call, stage, path[-1]), wanted, look), timeout = timeout)

    def is_open():
        if describe().is_collapsed:
            fail("it is still collapsed")

    found = wait("wait for", "the item %s" % item, describe)
    if not found.is_collapsed:
        return
    click(item)

    # The key does nothing to an item that the click has expanded, apart from moving to its first child.
    press_key(found.key)
    wait("wait for the children of", "it to be expanded", is_open)
