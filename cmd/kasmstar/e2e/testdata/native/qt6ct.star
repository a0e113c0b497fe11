"""qt6ct, a Qt 6 app: what is chosen reaches its settings file."""

settings = files.scratch("config")
launch("qt6ct", env = {"XDG_CONFIG_HOME": settings})
select(by.role("combobox").right_of("Style:"), "Windows")
set_checked(by.role("radio", "Custom"))
select(by.role("combobox").right_of("Color scheme:"), "darker")
click(by.role("tab", "Interface"))
fill(by.role("spinbutton").right_of("Double click interval:"), 450)
click("Apply")
for line in ["style=Windows", "custom_palette=true", "darker.conf", "double_click_interval=450"]:
    expect(file = settings + "/qt6ct/qt6ct.conf", contains = line)
