package e2e

import (
	"testing"

	"kasmstar/report"
)

func TestRecipesOnGridsThatArePartlyDrawn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"grids": `
		<div id=long role=grid aria-rowcount=61 style="height: 200px; overflow: auto">
			<div role=row aria-rowindex=1 style="height: 20px"><span role=columnheader>Name</span></div>
			<div id=rows style="height: 1200px; position: relative"></div></div>
		<div id=stuck role=grid aria-rowcount=61>
			<div role=row aria-rowindex=1><span role=columnheader>Name</span></div>
			<div role=row aria-rowindex=2><span role=gridcell>n0</span></div></div>
		<script>
		long.onscroll = () => {
			const first = Math.max(0, Math.floor(long.scrollTop / 20) - 1);
			rows.innerHTML = Array.from({length: Math.min(12, 60 - first)}, (_, i) => first + i).map((n) =>
				'<div role=row aria-rowindex=' + (n + 2) + ' style="position: absolute; height: 20px; top: ' + 20 * n + 'px">' +
				'<span role=gridcell onclick="log(this.textContent)">n' + n + '</span></div>').join("");
		};
		long.onscroll();
		</script>`})
	r := w.Run(report.Pass, `
		load("@std/tables.star", "column", "expect_row", "find_rows")
		browse("$URL/grids")
		expect_equal(column(by.id("long"), "Name"), ["n%d" % n for n in range(60)])
		expect_row(by.id("long"), {"Name": "n55"})
		expect_equal(find_rows(by.id("long"), {"Name": "n60"}), [])
		expect(by.id("long").cell("n60"), absent = True)
		expect_equal(web.eval("long.scrollTop"), 0)
		click(by.id("long").cell("n50", "Name"), timeout = 1)
		expect_row(by.id("stuck"), {"Name": "n0"})
		expect_equal(find_rows(by.id("stuck"), {"Name": "n50"}), [])
	`)
	same(t, "clicks", w.Events(), []string{"n50"})
	var warnings []string
	for _, warning := range r.Warnings {
		warnings = append(warnings, warning.Message)
	}
	same(t, "warnings", warnings, []string{
		`by.id("stuck") was read only in part: it draws 2 of its 61 rows, and no scrolling reaches the others`,
	})
}
