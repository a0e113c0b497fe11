//go:build gtk4

package native

import (
	"testing"

	"kasmstar/backends/apptest"
)

// TestGTK4AlertDialogs needs GTK 4.10 and libadwaita 1.5, which are newer than Debian 12's.
func TestGTK4AlertDialogs(t *testing.T) {
	for toolkit, library := range map[apptest.Toolkit]string{apptest.GTK4: "Gtk", adwaita: "Adw"} {
		t.Run(library, func(t *testing.T) {
			app := newBoxShower(t, toolkit)
			if dialogs := app.show(boxCase{kind: "alert", text: "Report this error?", button: "No,Yes"}); len(dialogs) > 0 {
				t.Errorf("%s: a question gave %v", toolkit, dialogs)
			}
			app.show(boxCase{kind: "alert", text: "Saving failed", button: "OK"})
			await(t, "the error box", func() bool {
				dialogs := app.errors()
				return len(dialogs) == 1 && dialogs[0].Suspected && dialogs[0].Text == "Saving failed"
			})
			if find(t, app.App, named("OK")); toolkit == adwaita && len(app.errors()) > 0 {
				t.Error("a dialog inside the window is listed after a locator matched in it")
			}
		})
	}
}
