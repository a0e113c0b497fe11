"""Rows that are only scrolled out of view are found and reached."""

launch(json.decode(param("shop")), env = json.decode(param("env", default = "{}")))
table = by.role("table")
for name, way in [("Item 140", 1), ("Item 3", -1), ("Item 149", 1), ("Apple", -1)]:
    cell = by.role("cell", name)

    # From 4.12, GTK lists only the rows on screen.
    for _ in range(200 if param("lists_only_shown_rows", default = "") else 0):
        if exists(cell):
            break
        scroll(table, dy = 3 * way)
    click(cell)
expect_equal(len(read_table(table)), 153)
click("Row 59")
select(by.label("Size"), "Large")
click_menu("File", "Export", "As CSV...")
