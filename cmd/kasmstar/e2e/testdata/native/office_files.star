"""LibreOffice's two kinds of file dialog: GTK's, and its own."""

load("@std/dialogs.star", "confirm", "dismiss", "open_file", "save_as")

SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="UseSystemFileDialog"><value>%s</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>"""

def open_and_save(system_dialogs):
    files.write(files.home(".config/libreoffice/4/user/registrymodifications.xcu"), SETTINGS % system_dialogs)
    note, new, old = [files.scratch(name) for name in ["my nöte.rtf", "図 100% #1.rtf", "öld one.rtf"]]
    files.write(note, r"{\rtf1 Tea for two}")
    files.write(old, "old")
    launch(["soffice", "--writer", "--norestore", "--nologo"], env = {"SAL_USE_VCLPLUGIN": "gtk3"}, window = "*Writer", timeout = 120)
    press_key("ctrl+o")
    open_file(note)
    expect(window = "my nöte.rtf*", timeout = 20)
    for path in [new, old]:
        press_key("ctrl+shift+s")
        save_as(path)
        if path == new:
            # This question is not about replacing the file, so save_as leaves it.
            confirm("Use Rich Text Format")
        expect(file = path, contains = "Tea for two", timeout = 20)
    type_text("More ")
    press_key("ctrl+w")
    expect_equal(dismiss(), "Cancel")
    press_key("ctrl+shift+s")
    expect_equal(dismiss(), "Cancel")

def test_gtk():
    open_and_save("true")

def test_own():
    open_and_save("false")
