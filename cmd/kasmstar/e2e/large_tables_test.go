package e2e

import (
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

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
