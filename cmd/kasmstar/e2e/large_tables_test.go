package e2e

import (
	"slices"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

func TestOnlyAPartialSearchOfRowsGivesAWarning(t *testing.T) {
	t.Parallel()
	for toolkit, want := range map[apptest.Toolkit][]int{apptest.GTK3: {6, 7}, apptest.GTK4: {2, 3, 6, 7}} {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			r := nativeWorld(t, toolkit, "--rows", "600").Run(report.Pass, `
				launch($SHOP)
				expect("Item 600", absent = True)
				click("Add", expect = ["Items: 1", until("Items: 0", absent = True)])
				expect(by.role("button", "Undo"), absent = True)
				expect("Add", count = 1)
				expect("Pear", count = 1)
				print(len(read_all(by.role("cell"))))
			`)
			var lines []int
			for _, warning := range r.Warnings {
				same(t, "code", warning.Code, report.AbsenceUnsure)
				lines = append(lines, warning.Line)
			}
			slices.Sort(lines)
			same(t, "the lines with a warning", lines, want)
		})
	}
}

func TestARowOffScreenThatAnActionRemovesGivesNoWarning(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	script := checkout("backends/native/testdata/rows.py")
	w.Names["ROWS"] = starlarkList([]string{apptest.Python(apptest.Qt6), script, "qt6", "table", "600"})
	r := w.Run(report.Pass, `
		launch($ROWS)
		click("Remove", expect = until("file 599", absent = True))
	`)
	same(t, "warnings", len(r.Warnings), 0)
}

func TestARowOffScreenIsNotAbsent(t *testing.T) {
	t.Parallel()
	for _, toolkit := range []apptest.Toolkit{apptest.GTK3, apptest.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			w := nativeWorld(t, toolkit, "--rows", "600")
			r := w.Run(report.AppFailed, `
				launch($SHOP)
				expect("Item 600", absent = True)
				expect("Item 580", timeout = 0)
				expect(exists("Item 590"))
				click("Item 590", timeout = 30)
				click("Item 100", timeout = 6)
				expect("Item 300", absent = True, timeout = 0)
			`)
			has(t, r.Why(), "still there", "Item 300")
			same(t, "what the app received", w.Events(), []string{"select Item 590", "select Item 100"})
		})
	}
}
