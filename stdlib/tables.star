"""Reads tables by their column headers, in a native app or a page."""

def _read_with(table, names):
    """Returns the records of a table that must have some columns."""
    cells = read_table(table)
    header = cells[0] if cells else []
    for name in names:
        if len([other for other in header if other == name]) != 1:
            fail("the table has %s column %r; its header is %r" % ("more than one" if name in header else "no", name, header))
    return [dict(zip(header, row)) for row in cells[1:]]

def _agrees(text, want):
    if text == None:
        return False
    return want.search(text) != None if type(want) == "regexp" else text == str(want)

def read_records(table, rows = None):
    """Reads a table whose first row names its columns.

    Args:
      table: The table, as a target.
      rows: Which rows to read, as read_table takes them: the header is row 0. Unset, all.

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
    return [dict(zip(header, row)) for row in body]

def column(table, name):
    """Reads one column of a table.

    Args:
      table: The table, as a target.
      name: The column's header.

    Returns:
      The text of its cells, from the top.
    """
    return [row[name] for row in _read_with(table, [name]) if name in row]

def find_rows(table, cells):
    """Finds the rows that have some cells. It does not wait for one.

    Args:
      table: The table, as a target.
      cells: A dict from column names to the cell's text, or to a regular expression.

    Returns:
      The rows that agree, as read_records gives them.
    """
    return [row for row in _read_with(table, cells) if all([_agrees(row.get(name), want) for name, want in cells.items()])]

def expect_row(table, cells, timeout = None):
    """Waits until a row has some cells, or fails the scenario.

    Args:
      table: The table, as a target.
      cells: A dict from column names to the cell's text, or to a regular expression.
      timeout: How long to wait, if not the usual time.

    Returns:
      The first row that agrees.
    """
    if not cells:
        _warn("expect_row was given no cells, so any row agrees", 'name the cells that the row must have, as in {"Name": "Ann"}')

    def look():
        found = find_rows(table, cells)
        if not found:
            fail("no row has %r among %r" % (cells, read_records(table)[:10]))
        return found[0]

    return eventually(_goal("expect_row(%r, %r)" % (table, cells), "a row with %r" % cells, look), timeout = timeout)

def expect_table(table, want, timeout = None):
    """Waits until a table's cells are exactly as given, or fails the scenario.

    Args:
      table: The table, as a target.
      want: A list of rows, each a list of texts, the header first.
      timeout: How long to wait, if not the usual time.
    """

    def look():
        expect_equal(read_table(table), [list(row) for row in want])

    eventually(_goal("expect_table(%r, %r)" % (table, want), "those cells", look), timeout = timeout)
