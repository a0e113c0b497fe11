package e2e

import (
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// onlyQt6 keeps the modules of Qt Quick 5 out of what `make test` needs.
var onlyQt6 = []apptest.Toolkit{apptest.Qt6}

func TestQuickControlsAndClippedRows(t *testing.T) { inToolkits(t, onlyQt6, "quick.py", driveQuick) }

func driveQuick(t *testing.T, w *world, _ apptest.Toolkit) {
	r := w.Run(report.Pass, `
		launch($APP)
		click("Delete all")
		for name in ["Item 0", "Item 10", "Item 18"]:
		    click(name, timeout = 20)
		expect("Item 150", absent = True)
		set_checked("Option 6", timeout = 20)
		select(by.label("Size:"), "12", timeout = 20)
		fill("Count", 4)
		atspi.set_value(by.role("slider"), 7)
		click("Custom")
		click("Last", timeout = 20)
		click_menu("View", "Zoom", "In")
		click_menu("View")
		set_checked("Wrap")
	`)
	same(t, "what the app received", w.Events(), []string{
		"Delete all", "Item 0", "Item 10", "Item 18", "Option 6", "Size 12", "Count 4", "Level 7", "Custom", "Last", "In", "Wrap true",
	})
	same(t, "warnings", len(r.Warnings), 1)
	has(t, r.Warnings[0].Message, "creates its rows as it scrolls")
}

func TestQuickRefusesWhatAPersonCouldNotDo(t *testing.T) {
	inToolkits(t, onlyQt6, "quick.py", refuseInQuick)
}

func refuseInQuick(t *testing.T, w *world, _ apptest.Toolkit) {
	r := w.Run(report.AppFailed, `
		launch($APP)
		def attempt(name):
		    step(name, lambda: click(name, timeout = 1), keep_going = True)
		attempt("Off")
		for kind in ["Modal", "Modeless", "Undimmed"]:
		    click(kind, expect = by.window("Sure?"))
		    desktop.wait_still()
		    attempt("Send")
		    click("OK", expect = until("OK", absent = True))
		attempt("Off")
		click_menu("View")
		attempt("Undo")
	`)
	want := []string{"is disabled", `behind the modal dialog "Sure?"`, "", `behind the dialog "Sure?"`, "disabled", "disabled"}
	same(t, "steps", len(r.Groups), len(want))
	for i, group := range r.Groups {
		has(t, group.Reason, want[i])
	}
	same(t, "what the app received", w.Events(), []string{"Send"})
}

func TestQuickInsideWidgets(t *testing.T) {
	inToolkits(t, onlyQt6, "quick.py", func(t *testing.T, w *world, _ apptest.Toolkit) {
		w.Run(report.Pass, `
			launch($APP + ["widget"])
			set_checked("Classic")
			click("Item 0", timeout = 20)
			click_menu("View", "Zoom", "In")
			select(by.label("Size:"), "2")
		`)
		same(t, "what the app received", w.Events(), []string{"Classic", "Item 0", "In", "Size 2"})
	})
}

func TestQuickClickAvoidsAScrollBarThatIsNotDrawn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("quick.py", readText(t, testdataPath("native", "quick.py")))
	w.Write("quick.qml", `
		import QtQuick
		import QtQuick.Controls
		Item {
		    id: root; width: 300; height: 300
		    signal log(string event)
		    ScrollView {
		        width: 200; height: 150; clip: true; contentWidth: 400; contentHeight: 600
		        Text {
		            y: 135; width: 100; height: 24; text: "Edge"; Accessible.role: Accessible.StaticText; Accessible.name: text
		            MouseArea { anchors.fill: parent; onClicked: root.log("Edge") }
		        }
		    }
		}
	`)
	w.Run(report.Pass, `
		launch(["/usr/bin/python3", "quick.py", "6", "$LOG"])
		click("Edge", timeout = 20)
	`)
	same(t, "what the app received", w.Events(), []string{"Edge"})
}
