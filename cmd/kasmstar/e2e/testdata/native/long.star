"""Rows that are only scrolled out of view are found and reached."""

launch(json.decode(param("shop")), env = json.decode(param("env", default = "{}")))
for name in ["Item 140", "Item 3", "Item 149", "Apple"]:
    click(by.role("cell", name))
expect_equal(len(read_table(by.role("table"))), 153)
click("Row 59")
select(by.label("Size"), "Large")
click_menu("File", "Export", "As CSV...")
