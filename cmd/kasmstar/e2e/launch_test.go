package e2e

import (
	"testing"

	"kasmstar/report"
)

func TestAnErrorDialogAtTheStartIsMetAsTheScenarioSays(t *testing.T) {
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
