package e2e

import (
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// inToolkits runs a test on each toolkit, in a world where $APP is the command of a script of testdata/native.
func inToolkits(t *testing.T, toolkits []apptest.Toolkit, script string, test func(*testing.T, *world, apptest.Toolkit)) {
	t.Parallel()
	for _, toolkit := range toolkits {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			w, version := newWorld(t), string(toolkit[len(toolkit)-1:])
			w.Names["APP"] = starlarkList([]string{apptest.Python(toolkit), testdataPath("native", script), version, w.Names["LOG"]})
			test(t, w, toolkit)
		})
	}
}

var bothQts = []apptest.Toolkit{apptest.Qt5, apptest.Qt6}

func TestQtDocksAndSharedMenuItems(t *testing.T) {
	inToolkits(t, bothQts, "qt_widgets.py", func(t *testing.T, w *world, _ apptest.Toolkit) {
		w.Run(report.Pass, `
			launch($APP)
			expect("In Log")
			expect("In Plot", absent = True)
			click(by.role("tab", "Plot"), expect = until("In Log", absent = True))
			click("In Plot")
			click_menu("Edit", "Cut")
			right_click("Area")
			expect(by.role("menu").role("menuitem"), text = ["Inspect", "Paste", "Wrap", "Cut", "More"])
			click_menu("Paste")
			right_click("Area")
			set_checked("Wrap")
			right_click("Area")
			expect("Wrap", state = "checked")
			click_menu("More", "Deep")
			click_menu("Edit", "Copy")
			expect_equal(clipboard.get(), "copied")
			click_menu("Edit", "Paste")
		`)
		same(t, "what the app received", w.Events(), []string{"In Plot", "Cut", "Paste", "Wrap True", "Deep", "Copy", "Paste"})
	})
}

func TestQtControlsInEachDirection(t *testing.T) {
	inToolkits(t, bothQts, "qt_widgets.py", func(t *testing.T, w *world, _ apptest.Toolkit) {
		w.Run(report.Pass, `
			for direction in ["ltr", "rtl"]:
			    app = launch($APP + [direction])
			    expect("Pear", state = "unchecked")
			    set_checked("Pear")
			    set_checked("Plums of every kind")
			    set_checked("Agree")
			    fill("Count", 7)
			    select(by.role("combobox"), "Large")
			    for name in ["B1", "B28", "B14", "B20", "B0"]:
			        click(name)
			    app.close()
		`)
		const once = "Pear True,Plums of every kind True,Agree True,Count 7,Size 1,B1,B28,B14,B20,B0"
		same(t, "what the app received", strings.Join(w.Events(), ","), once+","+once)
	})
}

func TestGTKControlsFromRightToLeft(t *testing.T) {
	inToolkits(t, []apptest.Toolkit{apptest.GTK3, apptest.GTK4}, "gtk_mirrored.py", func(t *testing.T, w *world, toolkit apptest.Toolkit) {
		w.Run(report.Pass, `
			launch($APP)
			set_checked("Agree")
			fill(by.role("spinbutton"), 7)
			click("Details", expect = "Inside")
			for name in ["B1", "B28", "B14", "B0"]:
			    click(name)
			if exists(by.role("combobox")):
			    select(by.role("combobox"), "Large")
		`)
		want := []string{"Agree True", "Details", "Count 7", "B1", "B28", "B14", "B0"}
		if toolkit == apptest.GTK3 {
			want = append(want, "Size 1")
		}
		same(t, "what the app received", w.Events(), want)
	})
}

func TestScaledAppOnASecondMonitor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Desktop()
	for _, monitor := range []string{"left 200/50x900/240+0+0 screen", "right 1080/280x860/230+200+40 none"} {
		must(t, w.Command("xrandr", append([]string{"--setmonitor"}, strings.Fields(monitor)...)...).Run())
	}
	w.Names["QT"], w.Names["GTK"] = testdataPath("native", "qt_widgets.py"), testdataPath("native", "gtk_mirrored.py")
	w.Run(report.Pass, `
		def start(script, version, title):
		    app = launch(["/usr/bin/python3", script, version, "$LOG"], env = {"QT_SCALE_FACTOR": "1.5", "GDK_SCALE": "2"})
		    desktop.move_window(title, 500, 70)
		    set_checked("Agree")
		    return app

		for version in ["5", "6"]:
		    app = start("$QT", version, "Widgets")
		    right_click("Area")
		    click_menu("More", "Deep")
		    app.close()
		start("$GTK", "3", "Mirrored")
	`)
	same(t, "what the apps received", w.Events(), []string{"Agree True", "Deep", "Agree True", "Deep", "Agree True"})
}
