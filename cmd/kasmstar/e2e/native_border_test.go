package e2e

import (
	"fmt"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// With no compositor, a window that has a header bar draws a border of 5 pixels.
func TestNativeGTK4AimsInsideAWindowsOwnBorder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("border.py", `
		import gi
		gi.require_version("Gtk", "4.0")
		from gi.repository import GLib, Gtk

		Gtk.init()
		target, press = Gtk.Label(label="Target", width_request=100, height_request=100, halign="start", valign="start"), Gtk.GestureClick()
		press.connect("pressed", lambda _, count, x, y: print(round(x), round(y), file=open("$LOG", "a"), flush=True))
		target.add_controller(press)
		Gtk.Window(title="Border", titlebar=Gtk.HeaderBar(), child=target).present()
		GLib.MainLoop().run()
	`)
	w.Run(report.Pass, fmt.Sprintf(`
		launch([%q, "$DIR/border.py"])
		click("Target")
		expect(file = "$LOG", matches = r"\d \d")
	`, apptest.Python(apptest.GTK4)))
	want := "50 50"
	if version := apptest.InstalledVersion(t, apptest.GTK4); !version.Before("4.14") && version.Before("4.16") {
		want = "45 45" // this version does not report the border
	}
	same(t, "where the press landed", w.Events(), []string{want})
}
