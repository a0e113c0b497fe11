package e2e

import (
	"fmt"
	"slices"
	"testing"

	"kasmstar/report"
)

func launchLarge(layout string, count int) string {
	return fmt.Sprintf("launch([\"/usr/bin/python3\", %q, %q, \"%d\", \"$LOG\"], timeout = 120)\n", testdataPath("large.py"), layout, count)
}

// Each pane is over 20 pages long, and each scroll makes GTK 3 lay all of it out again.
func TestAFarButtonIsReachedInAFewScrolls(t *testing.T) {
	t.Parallel()
	const maxScrolls = 20
	for layout, count := range map[string]int{"rows": 3000, "grid": 3000, "uneven": 300, "reversed": 300} {
		t.Run(layout, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			script, want := launchLarge(layout, count), []string{}
			for _, n := range []int{count - 1, count/2 + 9, 0} {
				script += fmt.Sprintf("click(\"Item %d\", expect = \"Clicked Item %[1]d\", timeout = 60)\n", n)
				want = append(want, fmt.Sprint("Item ", n))
			}
			w.Run(report.Pass, script)
			clicks := slices.DeleteFunc(w.Events(), func(event string) bool { return event == "scroll" })
			same(t, "clicks", clicks, want)
			if scrolls := len(w.Events()) - len(clicks); scrolls > maxScrolls {
				t.Errorf("got %d scrolls, want at most %d", scrolls, maxScrolls)
			}
		})
	}
}
