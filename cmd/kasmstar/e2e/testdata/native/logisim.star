"""Logisim, a Swing app: its menus, a tree, an option pane and a dialog with tabs."""

launch(["java", "-jar", "/usr/bin/logisim"], window = "Logisim*", timeout = 60)
click_menu("Project", "Add Circuit...")
prompt = by.window("Input Circuit Name")
fill(prompt.role("textbox"), "adder")
click(prompt.role("button", "OK"), expect = until(window = "*adder of*"))

double_click(by.role("treeitem", "Gates"))
click(by.role("treeitem", "AND Gate"))
expect(by.role("cell", "Number Of Inputs"))

click_menu("File", "Preferences...")
preferences = by.window("*Preferences")
click(preferences.role("tab", "Layout"))
set_checked(preferences.name("Printer view"))
