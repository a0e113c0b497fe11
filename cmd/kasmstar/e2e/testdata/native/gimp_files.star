"""GIMP's file dialogs, after which a plug-in asks for the format's options."""

load("@std/dialogs.star", "dismiss", "open_file", "save_as")

drawing, picture = files.scratch("blåbär 図.svg"), files.scratch("blåbär 図.ppm")
files.write(drawing, '<svg xmlns="http://www.w3.org/2000/svg" width="31" height="17"><rect width="31" height="17"/></svg>')
launch(["gimp", "--no-splash", "--new-instance"], timeout = 120)
press_key("ctrl+o")
open_file(drawing)
click(by.window("Render Scalable Vector Graphics").role("button", "OK"), expect = until(window = "*31x17*"), timeout = 20)

def export():
    press_key("ctrl+shift+e")
    save_as(picture)
    options = by.window("Export Image as P*")
    set_checked(options.role("radio", "ASCII"), timeout = 20)
    click(options.role("button", "Export"))
    expect(file = picture, contains = "31 17")

export()
files.write(picture, "old")
export()

press_key("ctrl+s")
save_as(files.scratch("blåbär 図.xcf"))
expect(file = files.scratch("blåbär 図.xcf"), contains = "gimp xcf")
press_key("ctrl+.", expect = until(window = re.compile("^[*]")))
press_key("ctrl+w")
expect_equal(dismiss(), "Cancel")
