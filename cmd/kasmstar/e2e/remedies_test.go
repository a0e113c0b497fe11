package e2e

import (
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

func TestAnAppWithoutElementsGetsItsRemedy(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		toolkit         apptest.Toolkit
		variable, value string
	}{{apptest.GTK3, "NO_AT_BRIDGE", "1"}, {apptest.GTK4, "GTK_A11Y", "none"}} {
		t.Run(c.variable, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.nameShop(c.toolkit)
			r := w.Run(report.TestError, `launch($SHOP, env = {"`+c.variable+`": "`+c.value+`"}); click("Add", timeout = "1h")`)
			has(t, r.Why(), c.variable+"="+c.value+" switches its accessibility off")
		})
	}
}
