package e2e

import (
	"testing"

	"kasmstar/report"
)

func TestDialogRecipesWorkInEachToolkit(t *testing.T) {
	for _, toolkit := range []string{"gtk3", "gtk4", "qt5"} {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Names["CHOOSER"], w.Names["TOOLKIT"] = checkout("cmd/kasmstar/e2e/testdata/chooser.py"), toolkit
			w.Write("my nöte.txt.old", "a longer name, which completion would offer")
			w.Run(report.Pass, `
				load("@std/dialogs.star", "confirm", "dismiss", "open_file", "save_as")
				launch(["/usr/bin/python3", "$CHOOSER", "$TOOLKIT", "$LOG"], cwd = "/")
				click("Write")
				save_as("my nöte.txt")
				click("Write")
				save_as("my nöte.txt.old")
				click("Read")
				open_file("$DIR/my nöte.txt.old")
				click("Ask")
				expect_equal(confirm(), "Yes")
				click("Ask")
				expect_equal(dismiss(), "No")
			`)
			same(t, "answers", w.Events(), []string{
				"write " + w.Path("my nöte.txt"), "write " + w.Path("my nöte.txt.old"), "read " + w.Path("my nöte.txt.old"), "ask True", "ask False",
			})
		})
	}
}
