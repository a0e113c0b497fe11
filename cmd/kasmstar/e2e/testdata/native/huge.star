"""A table of 50,000 rows is read in any part, and never walked."""

launch(json.decode(param("shop")))
table = by.role("table")
click("Add", expect = "Items: 1")
expect("Item 40000", absent = True)
expect_equal(read_table(table, rows = range(2)), [["Fruit", "Stock"], ["Apple", "3"]])
expect_equal(read_table(table, rows = range(40003, 40103)), [["Item %d" % i, str(i % 7)] for i in range(40000, 40100)])
expect_equal(read_table(table, rows = range(50002, 50010)), [["Item 49999", "5"]])
click(by.role("cell", "Pear"))
