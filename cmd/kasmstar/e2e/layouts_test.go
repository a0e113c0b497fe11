package e2e

import (
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

var bothGTKs = []apptest.Toolkit{apptest.GTK3, apptest.GTK4}

func TestReadingOrderAndTooltips(t *testing.T) {
	test := func(t *testing.T, w *world, _ apptest.Toolkit) {
		w.Run(report.Pass, `
			for direction in ["ltr", "rtl"]:
			    app = launch($APP + [direction])
			    keys = by.role("button", re.compile("Key .*"))
			    expect(keys, text = ["Key 1", "Key 2", "Key 3", "Key 4"])
			    expect_equal(read(keys.first()).rect.x > read(keys.last()).rect.x, direction == "rtl")
			    click(keys.nth(1))
			    click(keys.last())
			    app.close()
			launch($APP)
			hover("Help", expect = until(by.role("tooltip").filter(text = "Opens the manual")))
			click("Key 1", expect = until(by.role("tooltip"), absent = True))
		`)
		same(t, "what the app received", w.Events(), []string{"Key 2", "Key 4", "Key 2", "Key 4", "Key 1"})
	}
	t.Run("gtk", func(t *testing.T) { inToolkits(t, bothGTKs, "layouts_gtk.py", test) })
	t.Run("qt", func(t *testing.T) { inToolkits(t, bothQts, "layouts_qt.py", test) })
}

func TestMenuButtonsGridCellsAndRebuiltDropTargets(t *testing.T) {
	inToolkits(t, bothGTKs, "layouts_gtk.py", func(t *testing.T, w *world, toolkit apptest.Toolkit) {
		want, own := []string{"About", "Deep"}, `
			click("b.txt", expect = until(by.role("cell", "b.txt"), state = "selected"))
			expect(by.role("cell").filter(state = "selected"), text = ["b.txt"])
		`
		if toolkit == apptest.GTK3 {
			want, own = append(want, "About", "Deep", "dropped"), `
			click_menu("Plain", "About")
			click_menu("Plain", "More", "Deep")
			drag("Pear", "Basket")
			`
		}
		w.Run(report.Pass, `
			launch($APP)
			click_menu("Popover", "About")
			click_menu("Popover", "More", "Deep")`+own)
		same(t, "what the app received", w.Events(), want)
	})
}

func TestAMenuThatClosedIsOpenedAgain(t *testing.T) {
	inToolkits(t, bothQts, "layouts_qt.py", func(t *testing.T, w *world, _ apptest.Toolkit) {
		w.Run(report.Pass, "launch($APP)\nclick_menu(\"File\", \"Deep\")")
		same(t, "what the app received", w.Events(), []string{"Deep"})
	})
}

func TestATargetThatMovesAfterItsClickIsReported(t *testing.T) {
	inToolkits(t, bothGTKs, "layouts_gtk.py", func(t *testing.T, w *world, _ apptest.Toolkit) {
		r := w.Run(report.AppFailed, `
			launch($APP)
			click("todo")
			click("New")
			click("notes", expect = "archive")
			sleep(0.1)
			click("Key 1")
			expect("notes", state = "selected", timeout = 0.1)
		`)
		has(t, r.Row(`click("notes"`).Result, `"notes" moved`, `"archive" took its place`, "expect=")
		has(t, r.Why(), "just after row 4", `"notes" moved`, "--pace")
		lacks(t, r.Row(`click("todo"`).Result+r.Row(`click("New"`).Result, "moved")
	})
}

func TestUntiedLabelsWrappedFieldsAndDots(t *testing.T) {
	inToolkits(t, bothQts, "layouts_qt.py", func(t *testing.T, w *world, _ apptest.Toolkit) {
		w.Run(report.Pass, `
			for direction in ["ltr", "rtl"]:
			    app = launch($APP + [direction])
			    fill(by.label("Town"), "Oslo")
			    fill(by.label("Street"), "Kai 1")
			    fill("Wrapped", "x")
			    fill(by.label("Card"), "7")
			    fill(by.label("Door"), "B")
			    fill(by.label("Floor"), "2")
			    expect_equal(exists(by.label("Optional")), False)
			    click_menu("Form", "Send")
			    app.close()
		`)
		same(t, "what the app received", w.Events(), []string{"Oslo,Kai 1,x,7,2,B", "Oslo,Kai 1,x,7,2,B"})
	})
}
