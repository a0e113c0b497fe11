"""JXplorer, a Swing app with a start script and a splash screen, which lays out its window in its main thread."""

launch("jxplorer", window = "JXplorer*", timeout = 60)
click_menu("File", "Connect")
connection = by.window("Open LDAP*")
fill(connection.role("textbox").right_of("Host:"), "example")
select(connection.role("combobox").right_of("Protocol:"), "LDAP v2")
select(connection.role("combobox").right_of("Level:"), "User + Password")
expect(connection.role("textbox").right_of("User DN:"), state = "enabled")
click(connection.role("button", "Cancel"), expect = until(connection, absent = True))
click(by.role("tab", "Schema"), expect = until(by.role("tab", "Schema"), state = "selected"))
