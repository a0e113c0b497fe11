package cdp

import (
	"fmt"
	"strconv"
	"testing"

	"kasmstar/backends/ui"
)

func longTable(rows int) string {
	return fmt.Sprintf(`<button onclick="count.textContent++">Add</button> <span id=count role=status>0</span> <span>Ready</span>
		<table><tbody id=rows></table><script>
		rows.innerHTML = Array.from({ length: %d }, (_, i) => "<tr><td>Item " + i + "<td><button>Open " + i + "</button>").join("")</script>`, rows)
}

// BenchmarkFind looks at a page that has changed since the last look.
func BenchmarkFind(b *testing.B) {
	for _, rows := range []int{2000, 20000} {
		for _, target := range []ui.Locator{
			by(role("button", "Open 1999")), by(role("status")), name("Ready"), by(link(ui.ByText, "Missing")), id("count"),
			by(link(ui.ByLabel, "None")), by(role("button", "/^Open 1999$/")), by(role("row"), ui.Link{Kind: ui.Filter, Pattern: pattern("Item 1999")}),
		} {
			b.Run(fmt.Sprint(rows, "/", target), func(b *testing.B) {
				d := show(b, longTable(rows))
				d.find(target)
				for b.Loop() {
					b.StopTimer()
					eval[any](d, "count.className = Math.random()")
					b.StartTimer()
					d.find(target)
				}
			})
		}
	}
}

func BenchmarkClickAndCheck(b *testing.B) {
	d := show(b, longTable(2000))
	for clicks := 1; b.Loop(); clicks++ {
		d.click(by(role("button", "Add")))
		same(b, d.one(by(role("status"))).Text, strconv.Itoa(clicks))
	}
}
