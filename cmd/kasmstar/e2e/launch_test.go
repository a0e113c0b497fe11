package e2e

import (
	"testing"

	"kasmstar/report"
)

func TestOnErrorDialogDecidesWhatADialogAtLaunchDoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.Run(report.AppFailed, `
		complain = ["zenity", "--error", "--text", "No profile"]
		expect_equal(launch(complain, on_error_dialog = "dismiss").wait().code, 1)
		kept = launch(complain, on_error_dialog = "continue")
		click("OK")
		expect("OK", absent = True)
		expect_equal(kept.wait().code, 0)
		launch(complain)
	`)
	has(t, r.Why(), "case.star:7", "No profile")
	same(t, "title", r.Visual.ErrorDialogTitle, "Error")
}

func TestCloseFailsOnlyWhenTheAppCrashes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.WriteBytes("app.py", []byte(`import gi, os, sys
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window = Gtk.Window(title="Closer")
window.connect("delete-event", lambda *_: eval(sys.argv[1]))
window.show_all()
Gtk.main()
`))
	r := w.Run(report.AppFailed, `
		launch(["/usr/bin/python3", "app.py", "Gtk.main_quit()"]).close()
		launch(["/usr/bin/python3", "app.py", "True"]).close()
		launch(["/usr/bin/python3", "app.py", "os.abort()"]).close()
	`)
	has(t, r.Why(), "case.star:3", "crashed when it was asked to close: SIGABRT")
}
