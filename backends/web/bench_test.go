package web

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"kasmstar/backends/ui"
)

func longTable(rows int) string {
	return fmt.Sprintf(`<button onclick="count.textContent++">Add</button> <span id=count role=status>0</span> <span>Ready</span>
		<table><tbody id=rows></table><script>
		rows.innerHTML = Array.from({ length: %d }, (_, i) => `+
		`"<tr><td>Item " + i + "<td><button>Open " + i + "</button>").join("")</script>`, rows)
}

// reportPageTime returns a function that reports the CPU time of the page's thread, which a busy machine does not inflate.
func reportPageTime(b *testing.B, d testTab) func() {
	type metric struct {
		Name  string  `json:"name"`
		Value float64 `json:"value"`
	}
	devTools[struct{}](d, "Performance.enable", `{"timeDomain": "threadTicks"}`)
	seconds := func() float64 {
		metrics := devTools[map[string][]metric](d, "Performance.getMetrics", "{}")["metrics"]
		return metrics[slices.IndexFunc(metrics, func(m metric) bool { return m.Name == "TaskDuration" })].Value
	}
	before := seconds()
	return func() { b.ReportMetric((seconds()-before)*1000/float64(b.N), "page-ms/op") }
}

// BenchmarkFind looks at a page that has changed since the last look.
func BenchmarkFind(b *testing.B) {
	for _, rows := range []int{2000, 20000} {
		for _, target := range []ui.Locator{
			by(role("button", "Open 1999")), by(role("status")), name("Ready"), by(link(ui.ByText, "Missing")), id("count"),
			by(link(ui.ByLabel, "None")), by(role("button", "/^Open 1999$/")),
			by(role("row"), ui.Link{Kind: ui.Filter, Pattern: pattern("Item 1999")}),
		} {
			b.Run(fmt.Sprint(rows, "/", target), func(b *testing.B) {
				d := show(b, longTable(rows))
				d.find(target)
				defer reportPageTime(b, d)()
				for b.Loop() {
					eval[any](d, "count.dataset.n = Math.random()")
					d.find(target)
				}
			})
		}
	}
}

func BenchmarkClickAndCheck(b *testing.B) {
	d := show(b, longTable(2000))
	defer reportPageTime(b, d)()
	for clicks := 1; b.Loop(); clicks++ {
		d.click(by(role("button", "Add")))
		wantEqual(b, d.one(by(role("status"))).Text, strconv.Itoa(clicks))
	}
}
