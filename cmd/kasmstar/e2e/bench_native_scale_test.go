//go:build bench

package e2e

import (
	"fmt"
	"testing"

	"kasmstar/report"
)

// TestBenchScaleOfNativeSteps times only the step, because the app's own start would hide how that grows.
func TestBenchScaleOfNativeSteps(t *testing.T) {
	w := benchWorld(t, false)
	for _, c := range []struct {
		what, layout string
		usual        int
		// call takes the index of the last item.
		call string
	}{
		{"buttons, clicking the last", "rows", 1000, `click("Item %d", expect = "Clicked Item %[1]d")`},
		{"rows, expecting the last", "table", 10_000, `expect_row(by.role("table"), {"Name": "Item %d"})`},
	} {
		measure := func(size int) func() float64 {
			return func() float64 {
				start := "load(\"@std/tables.star\", \"expect_row\")\n" + launchLarge(c.layout, size)
				r := w.Run(report.Pass, start+fmt.Sprintf(c.call, size-1))
				return float64(r.Steps[1].DurationMS) / 1000
			}
		}
		seconds := medians(measure(c.usual), measure(10*c.usual))
		what := fmt.Sprintf("%d to %d %s: %.2f to %.2f s", c.usual, 10*c.usual, c.what, seconds[0], seconds[1])
		// Linear work takes ten times as long. These steps are little else, so the limit allows for more noise than a whole run's.
		expectUnder(t, what, seconds[1]/seconds[0], 13, "x")
	}
}
