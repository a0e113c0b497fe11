"""Reads tables by their column headers, in a native app or a page."""

def read_records(table, rows = None):
    """Reads a table whose first row names its columns.

    Args:
      table: The table, as a target.
      rows: Which rows below the header to read, as read_table counts them. Unset, all.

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
    cells = read_table(table)
    if not cells or name not in cells[0]:
        fail("the table has no column %r; its header is %r" % (name, cells[0] if cells else []))
    at = cells[0].index(name)
    return [row[at] for row in cells[1:] if at < len(row)]

def find_rows(table, cells):
    """Finds the rows that have some cells. It does not wait for one.

    Args:
      table: The table, as a target.
      cells: A dict from column names to what the cell's text must be.

    Returns:
      The rows that agree, as read_records gives them.
    """
    records = read_records(table)
    for name in cells:
        if records and name not in records[0]:
            fail("the table has no column %r; its columns are %r" % (name, records[0].keys()))
    return [row for row in records if all([row.get(name) == str(text) for name, text in cells.items()])]

def expect_row(table, cells, timeout = None):
    """Waits until a row has some cells, or fails the scenario.

    Args:
      table: The table, as a target.
      cells: A dict from column names to what the cell's text must be.
      timeout: How long to wait, if not the usual time.

    Returns:
      The first row that agrees.
    """
    def look():
        found = find_rows(table, cells)
        if not found:
            fail("no row has %r among %r" % (cells, read_records(table)[:10]))
        return found[0]

    return eventually(look, timeout = timeout)

def expect_table(table, want, timeout = None):
    """Waits until a table's cells are exactly as given, or fails the scenario.

    Args:
      table: The table, as a target.
      want: A list of rows, each a list of texts, the header first.
      timeout: How long to wait, if not the usual time.
    """
    eventually(lambda: expect_equal(read_table(table), [list(row) for row in want]), timeout = timeout)
