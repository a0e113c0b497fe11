package e2e

import (
	"os"
	"strings"
	"testing"
)

// checkWebControls runs each call in the section of testdata/web_controls.html that its first word names. The rest of its
// line, after "=>", is what the page must have received.
func checkWebControls(t *testing.T, cases []readBackCase) {
	page, err := os.ReadFile("testdata/web_controls.html")
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t)
	w.Pages(map[string]string{"controls": string(page)})
	for i, c := range cases {
		section, rest, _ := strings.Cut(c.code, " ")
		call, received, _ := strings.Cut(rest, " =>")
		cases[i].code = `check_in("` + section + `", lambda: [` + call + `], "` + strings.TrimSpace(received) + `")`
	}
	checkReadBacks(w, `
browse("$URL/controls")
LONG = "\n".join(["  call(%d)" % i for i in range(80)])
def check_in(section, calls, received):
    web.eval("name => show(name)", section)
    calls()
    expect_equal(web.eval("got.join(', ')"), received)`, cases)
}

func TestSelectAndClickMenuKeepToWhatTheyOpened(t *testing.T) {
	t.Parallel()
	checkWebControls(t, []readBackCase{
		{`late select("Send to", "Files") => chose Files`, `selected "Files"`, false},
		{`late click_menu("New", "Files") => new Files`, "clicked", false},
		{`late click_menu("Fade", "Files") => faded Files`, "clicked", false},
		{`late click_menu("Dead", "Files", timeout = 0.5)`, `fails: button "Dead" has opened no list or menu`, false},
		{`late select("Send to", "Mail", timeout = 1)`, `fails: no such option among ["Files", "Printer"]`, false},
		{`open click("Size"), select("Size", "Large") => toggled, chose Large`, "selected", false},
		{`open click("Tools"), click_menu("Tools", "Files") => tool Files`, "clicked", false},
		{`open hover("Share"), click_menu("Share", "Files", timeout = 1) => shared Files`, "clicked", false},
		{`open select("Command", "Files", timeout = 1) => ran Files`, "selected", false},
		{`side click_menu("Admin", "Keys"), click_menu("Admin", "Keys") => Keys, Keys`, "clicked", false},
		{`side click_menu("Help", "About") => About`, "clicked", false},
		{`side click_menu("View", "Zoom", "In") => In`, "clicked", false},
	})
}

func TestSelectTakesSeveralOptions(t *testing.T) {
	t.Parallel()
	checkWebControls(t, []readBackCase{
		{`native select("Days", ["Mon", "Wed"]), expect("Days", value = "Mon, Tue, Wed") => 3 days`, `selected "Mon", "Wed"`, false},
		{`native select("Days", "Mon"), expect("Days", value = "Mon") => 1 days`, `selected "Mon"`, false},
		{`native select("Files", ["a", "c"]), expect("Files", value = "a, c")`, "selected", false},
		{`native select("Land", "Chad") => Chad`, `selected "Chad"`, false},
		{`native select("Align", "Left")`, "was selected already", false},
		{`chips select("Tags", ["Red", "Blue"]), expect("Tags", value = "Red, Blue", state = "collapsed") => +Blue`, "already", false},
		{`chips select("Owners", ["Ann", "Bo"]), fill("Owners", ""), expect("Owners", value = "Ann, Bo") => +Bo`, "already", false},
		{`chips select("Hover", ["Red", "Green"]) => +Red, +Green`, `selected "Red", "Green"`, false},
		{`chips expect("Empty", value = ""), select("Empty", "Red"), expect("Empty", value = "Red") => +Red`, "selected", false},
		{`chips select("Pick", "Red"), select("Pick", "Blue"), expect(by.label("Pick"), value = "Blue")`, "selected", false},
		{`chips select("Pick", ["Red", "Blue"], timeout = 0.5)`, "fails: the control may take only one option", false},
		{`dialogs click("Native"), select("In native", "Red"), expect(by.role("listbox"), absent = True), click("Save") => +Red, saved`,
			"selected", false},
		{`dialogs click("Custom"), select("In custom", "Red"), expect(by.role("listbox"), absent = True), click("Keep") => +Red, kept`,
			"selected", false},
		{`dialogs select("Filter", "Red"), click("Apply") => +Red, applied`, "its list is still open", false},
	})
}

func TestFieldsThatAreDrawnAroundTheirInput(t *testing.T) {
	t.Parallel()
	checkWebControls(t, []readBackCase{
		{`framed select("Deaf", ["Red", "Blue"]), expect("Deaf", value = "Red, Blue", state = "collapsed") => Blue`, "already", false},
		{`framed select("Under", ["Red", "Blue"]) => Blue`, "already", false},
		{`framed click("Off", timeout = 0.3)`, "fails: it ignores the mouse", false},
		{`framed select("Team", "QA") => QA`, "selected", false},
		{`framed select("Remote", "Town 412") => Town 412`, "selected", false},
		{`framed fill("Price", 1200)`, `not read back: it holds "$1,200", which may be that number, formatted`, true},
		{`toggles set_checked("Alerts"), set_checked("Best") => true, true`, "now checked", false},
	})
}

func TestSelectSearchesLongLists(t *testing.T) {
	t.Parallel()
	checkWebControls(t, []readBackCase{
		{`long select("Rows", "Row 90"), select("Rows", "Row 2") => Row 90, Row 2`, `selected "Row 2"`, false},
		{`long select("Feed", "Row 35") => Row 35`, "selected", false},
		{`long select("Town", "Town 412"), expect("Town", value = "Town 412") => Town 412`, "selected", false},
		{`long web.eval("finish()"), select("Late", "Done") => true`, `selected "Done"`, false},
		{`long select("Broken", "Town 412", timeout = 3)`, "fails: it shows only what was typed", false},
		{`long select("Grey", "Gold")`, `tried to select "Gold"; not read back`, true},
	})
}

func TestEditorsSpinButtonsAndStyledToggles(t *testing.T) {
	t.Parallel()
	checkWebControls(t, []readBackCase{
		{`editors fill("Area", LONG), type_text("!"), expect_equal(web.eval("area.text"), LONG + "!")`, "filled", false},
		{`editors fill(by.id("area"), "("), expect_equal(web.eval("area.text"), "("), fill("Area", "")`, "filled", false},
		{`editors fill("Context", LONG), expect_equal(web.eval("context.text"), LONG)`, "filled", false},
		{`editors fill("Lossy", LONG, timeout = 0.5)`, `fails: its line 41 is "  call(41)", not "  call(40)"`, false},
		{`editors fill("Window", LONG)`, "not read back: the editor shows only 2 of the 80 lines", true},
		{`editors web.eval("veil.hidden = false"), fill("Area", "x", timeout = 0.5)`, "fails: covered by div#veil", false},
		{`toggles set_checked("Dark"), set_checked("2 stars"), set_checked("2 stars") => true, 2 stars`, "now checked", false},
		{`editors expect("Notes", absent = True)`, "", false},
		{`editors fill("Hour", 9), expect("Minute", value = 30)`, "filled", false},
	})
}
