package e2e

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// checkDialogRecipes uses the dialog recipes on chooser.py, or on a program like it. launch is the statement that starts it.
func checkDialogRecipes(t *testing.T, launch string) {
	t.Helper()
	w := newWorld(t)
	w.Names["CHOOSER"], w.Names["SWING"] = testdataPath("chooser.py"), testdataPath("Chooser.java")
	w.Write("my nöte.txt.old", "a longer name, which completion would offer")
	r := w.Run(report.Pass, `
		load("@std/dialogs.star", "confirm", "dismiss", "open_file", "save_as")
		`+launch+`
		click("Write")
		save_as("my nöte.txt")
		click("Write")
		save_as("my nöte.txt.old")
		click("Read")
		open_file("$DIR/my nöte.txt.old")
		click("Ask")
		expect_equal(confirm(), "Yes")
		click("Export")
		save_as("図 100% #1.txt")
		expect_equal(dismiss(), "No")
		expect(by.role("dialog"), absent = True)
	`)
	same(t, "answers", w.Events(), []string{
		"write " + w.Path("my nöte.txt"), "write " + w.Path("my nöte.txt.old"), "read " + w.Path("my nöte.txt.old"),
		"ask True", "write " + w.Path("図 100% #1.txt"), "ask False",
	})
	same(t, "warnings", len(r.Warnings), 0)
}

func launchChooser(toolkit, env string) string {
	return `launch(["/usr/bin/python3", "$CHOOSER", "` + toolkit + `", "$LOG"], cwd = "/", env = {` + env + `})`
}

func TestDialogRecipesWorkInEachToolkit(t *testing.T) {
	t.Parallel()
	for _, toolkit := range []string{"gtk3", "gtk4", "qt5", "qt6"} {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			checkDialogRecipes(t, launchChooser(toolkit, ""))
		})
	}
}

func TestARecipeRecordsItsOwnStepsAtTheUsersLine(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Names["CHOOSER"] = testdataPath("chooser.py")
	r := w.Run(report.AppFailed, `
		load("@std/dialogs.star", "save_as")
		def save(name):
		    click("Write")
		    save_as(name)
		`+launchChooser("gtk3", "")+`
		save("a.txt")
		save("no such folder/b.txt")
	`)
	var calls []string
	for i, row := range r.Steps {
		same(t, "the row's number", row.N, i+1)
		if strings.Contains(row.Source+strings.Join(row.Stack, ""), "@std") {
			t.Errorf("%s is at %s, called from %q", row.Action, row.Source, row.Stack)
		}
		if name, _, _ := strings.Cut(row.Action, "("); row.Code == "save_as(name)" {
			calls = append(calls, name)
		}
	}
	once := []string{"save_as", "atspi.set_text", "expect", "press_key", "save_as"}
	same(t, "the rows of save_as", calls, slices.Concat(once, once))
	same(t, "the failure's row", r.Failure.Row, len(r.Steps))
	same(t, "the failure's stack", len(r.Failure.Stack), 2)
	same(t, "wanted", r.Failure.Wanted, "the file dialog to close")
	has(t, r.Failure.Source, "case.star:4:")
	has(t, r.Failure.Seen, "it is still open")
}

// recipes uses the form, table and accessibility recipes on the shop that is already open.
const recipes = `
load("@std/a11y.star", "audit_names")
load("@std/forms.star", "expect_form", "fill_form", "read_form")
load("@std/tables.star", "column", "expect_row", "expect_table", "find_rows", "read_records")

order = {"Name": "Zoë", "Quantity": 4, "Agree": True, "Size": "Large"}
fill_form(order)
expect_form(order)
expect_equal(read_form(["Name", "Agree", "Size"]), {"Name": "Zoë", "Agree": True, "Size": "Large"})
click("Submit")

table = by.role("table")
expect_table(table, [("Fruit", "Stock"), ("Apple", "3"), ("Pear", "5")])
expect_equal(read_records(table, rows = (2, 3)), [{"Fruit": "Pear", "Stock": "5"}])
expect_equal(read_records(table, rows = 2), [{"Fruit": "Apple", "Stock": "3"}])
expect_equal(column(table, "Stock"), ["3", "5"])
expect_equal(expect_row(table, {"Stock": 5})["Fruit"], "Pear")
expect_equal(find_rows(table, {"Fruit": "Plum"}), [])
expect_equal(len(find_rows(table, {"Fruit": re.compile("^P")})), 1)
print(len(audit_names()))
expect_row(table, {"Fruit": "Plum"}, timeout = 0)
`

func TestRecipesWorkInAnAppAndInAPage(t *testing.T) {
	t.Parallel()
	for name, opening := range map[string]string{"app": "launch($SHOP)", "page": `browse("$URL/shop")`} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.nameShop(apptest.GTK3)
			w.Pages(map[string]string{"shop": `
				<label>Name <input id=n></label> <label>Quantity <input type=number></label> <label><input type=checkbox id=a> Agree</label>
				<label for=s>Size</label><select id=s><option>Small<option>Large</select> <button><img width=9 height=9 alt=""></button>
				<button onclick="log(JSON.stringify([n.value, a.checked, s.value]))">Submit</button>
				<table><tr><th>Fruit<th>Stock<tr><td>Apple<td>3<tr><td>Pear<td>5</table>`})
			r := w.Run(report.AppFailed, opening+recipes)
			has(t, r.Why(), "case.star:21: ", `no row has {"Fruit": "Plum"}`)
			has(t, strings.Join(w.Events(), "\n"), "Zoë", "true", "Large")
			same(t, "bugs", strconv.Itoa(len(r.Bugs)), r.Row("print(").Result)
			if name == "page" {
				same(t, "unnamed controls", len(r.Bugs), 1)
			}
		})
	}
}

func TestSmokeTellsAWorkingAppFromABlankOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_TIMING_WAIT"] = "1s"
	const blank = `import gi; gi.require_version('Gtk', '3.0'); from gi.repository import Gtk; Gtk.Window().show(); Gtk.main()`
	r := w.Run(report.AppFailed, `
		load("@std/smoke.star", "smoke")
		smoke("galculator", stay = 0.1).close()
		smoke(["/usr/bin/python3", "-c", "`+blank+`"])
	`)
	has(t, r.Why(), "case.star:3", "its window is blank")
}
