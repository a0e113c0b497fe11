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

// The table has more cells than one read may have.
func TestExpectRowReadsALargeTableOnlyAsFarAsTheRow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"long": `<table id=long></table><script>
		long.innerHTML = "<tr><th>Name" + Array.from({ length: 799 }, (_, n) => "<tr><td>Item " + n).join("")</script>`})
	r := w.Run(report.AppFailed, "load(\"@std/tables.star\", \"expect_row\")\n"+launchLarge("table", 130_000)+dedent(`
		expect_equal(expect_row(by.role("table"), {"Name": "Item 900"})["Stock"], "4")
		browse("$URL/long")
		for n in [198, 199, 398, 399, 798]:
		    expect_row(by.role("table"), {"Name": "Item %d" % n})
		expect_row(by.role("table"), {"Name": "Item 799"}, timeout = 0)
	`))
	has(t, r.Why(), `none of 799 rows has {"Name": "Item 799"}`)
}

// The read takes several times timing.hang, and no answer takes long.
func TestAnAppThatKeepsAnsweringHasNotHung(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_TIMING_HANG"] = "1s"
	w.Run(report.Pass, launchLarge("slow", 700)+`expect_equal(len(read_table(by.role("table"), timeout = 0)), 701)`)
}
