package web

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/ui"
)

var gridMarkup = strings.NewReplacer("<r", "<div role=row", "</r>", "</div>", "<c", "<span role=gridcell", "</c>", "</span>",
	"<H", "<span role=columnheader", " n=", " aria-rowindex=", " c=", " aria-colindex=").Replace

func TestRowsAreOrderedAndJoined(t *testing.T) {
	const sides = "<div id=t role=grid style='display: flex'><div>%s</div><div>%s</div></div>"
	for name, c := range map[string]struct{ html, want string }{
		"by index":        {"<div id=t role=grid><r n=3><c>c</c></r><r n=1><c>a</c></r><r n=2><c>b</c></r>", "a;b;c"},
		"index on a cell": {"<div id=t role=grid><r><c n=2>b</c></r><r><c n=1>a</c></r>", "a;b"},
		"details":         {"<div id=t role=grid><r n=2><c>b</c></r><r><c>more</c></r><r n=1><c>a</c></r>", "a;b;more"},
		"repeated index":  {"<div id=t role=grid><div><r n=1><H>A</c></r></div><div><r n=1><c>a</c></r></div>", "A;a"},
		"two tables": {"<div id=t><div role=table><r n=1><c>a</c></r><r n=2><c>b</c></r></div>" +
			"<div role=table><r n=1><c>c</c></r></div>", "a;b;c"},
		"a pager": {"<div id=t><table><tr><th colspan=1>A<tr><td>a</table><ul><li>Next</ul>", "A;a;Next"},
		"pinned": {fmt.Sprintf(sides, "<r n=1><c c=2>b</c></r><r n=2><c c=2>d</c></r>", "<r n=1><c c=1>a</c></r><r n=2><c c=1>c</c></r>"),
			"a,b;c,d"},
		"pinned, no index": {fmt.Sprintf(sides, "<r><c>a</c></r><r><c>c</c></r>", "<r><c>b</c></r><r><c>d</c></r>"), "a,b;c,d"},
		"owned rows":       {"<div id=t role=grid aria-owns=rest><r><H>A</c></r></div><div id=rest><r><c>a</c></r></div>", "A;a"},
		"header table": {"<div id=t><table><tr><th>A<th>B<th style='width: 15px'></table>" +
			"<table><tr aria-hidden=true><td>&nbsp;<td><tr><td>a<td>b</table>", "A,B;a,b"},
	} {
		t.Run(name, func(t *testing.T) {
			d := show(t, gridMarkup(c.html))
			wantEqual(t, d.tableText(ui.Span{}), c.want)
			wantEqual(t, d.one(cellOf(ui.CellAddress{Row: 1})).Text, strings.Split(strings.Split(c.want, ";")[1], ",")[0])
		})
	}
}

func cellOf(at ui.CellAddress) ui.Locator { return id("t").Then(ui.Link{Kind: ui.Cell, Cell: &at}) }

// virtualGrid is a grid that draws only the cells in view, and a few more rows until it is scrolled sideways.
// Its cells read "row.column", and its headers "Hcolumn".
type virtualGrid struct {
	rows, columns, height int
	// count is its aria-rowcount. With 0 it has no indexes either.
	count int
	// skipped is the number of rows on earlier pages.
	skipped int
	// loadMS is how long a row stays blank when it is first drawn.
	loadMS int
	// stuckAt is the first row that it never draws, if not 0.
	stuckAt int
}

func (g virtualGrid) html() string {
	return fmt.Sprintf(`<style>[role=row], [role=row] > * { position: absolute; height: %[3]dpx; width: 100px }</style>
		<div id=t role=grid aria-colcount=%[2]d style="height: 300px; width: 420px; overflow: auto; position: relative">
		<div id=body style="height: calc((%[1]d + 1) * %[3]dpx); width: calc(%[2]d * 100px)"></div></div><script>
		const [rows, columns, height, count, skipped, loadMS, stuckAt] = [%[1]d, %[2]d, %[3]d, %[4]d, %[5]d, %[6]d, %[7]d];
		const loaded = new Set([0]);
		if (count) t.ariaRowCount = count;
		const range = (from, to) => Array.from({length: Math.max(0, to - from)}, (_, i) => from + i);
		function draw() {
			const top = Math.floor(t.scrollTop / height), left = Math.floor(t.scrollLeft / 100);
			const drawn = range(Math.max(1, top), Math.min(stuckAt || rows + 1, top + Math.ceil(300 / height) + (left ? 1 : 4)));
			if (drawn.some((r) => loadMS && !loaded.has(r))) setTimeout(() => (drawn.forEach((r) => loaded.add(r)), draw()), loadMS);
			body.innerHTML = [0, ...drawn].map((r) => '<div role=row ' + (count ? 'aria-rowindex=' + (r && r + skipped) * 1 : '') +
				' style="top: ' + r * height + 'px">' + range(left, Math.min(columns, left + 6)).map((c) =>
				'<div role=' + (r ? 'gridcell' : 'columnheader') + ' aria-colindex=' + (c + 1) + ' style="left: ' + c * 100 + 'px">' +
				(r ? (loadMS && !loaded.has(r) ? '' : r + '.' + c) : 'H' + c) + '</div>').join('') + '</div>').join('');
			for (const row of body.querySelectorAll('[aria-rowindex]')) row.ariaRowIndex++;
		}
		t.onscroll = draw;
		draw();
		</script>`, g.rows, g.columns, g.height, g.count, g.skipped, g.loadMS, g.stuckAt)
}

func (g virtualGrid) cells() [][]string {
	cells := make([][]string, g.rows+1)
	for column := range g.columns {
		cells[0] = append(cells[0], fmt.Sprint("H", column))
		for row := 1; row <= g.rows; row++ {
			cells[row] = append(cells[row], fmt.Sprintf("%d.%d", row, column))
		}
	}
	return cells
}

// readAllRows reads the table with the id "t" as read_table does. It also returns what could not be read.
func (d testTab) readAllRows(span ui.Span) ([][]string, string) {
	d.t.Helper()
	return d.scrollThrough(d.Table(d.ctx, d.one(id("t")), span))
}

// seek looks for a cell as the engine's exhaustive look does, and returns what could not be searched.
func (d testTab) seek(at ui.CellAddress) string {
	d.t.Helper()
	_, err := d.Find(d.ctx, cellOf(at).Exhaustively(), 1)
	_, missing := d.scrollThrough(nil, err)
	return missing
}

func (d testTab) scrollThrough(rows [][]string, err error) ([][]string, string) {
	d.t.Helper()
	for {
		partly, ok := errors.AsType[*ui.PartlyRead](err)
		if !ok {
			d.must(err)
			return rows, ""
		}
		if partly.Continue == nil {
			return rows, partly.Reason
		}
		rows, err = partly.Continue(d.ctx, time.Minute)
	}
}

func (d testTab) scrollGrid(left, top int) []int {
	return eval[[]int](d, fmt.Sprintf("t.scrollTo(%d, %d), draw(), [t.scrollLeft, t.scrollTop]", left, top))
}

const pager = "<button>Next page</button>"

func TestVirtualGridIsReadWholeFromAnyPosition(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 6 {
		g := virtualGrid{rows: 25 + random.IntN(20), columns: []int{2, 8}[i%2], height: 20 + random.IntN(15)}
		extra := ""
		switch i / 2 {
		case 0:
			g.count = g.rows + 1
		case 1:
			g.count, g.skipped, extra = 5000, 200, pager
		}
		d := show(t, g.html()+extra)
		before := d.scrollGrid(random.IntN(400), random.IntN(600))
		start := random.IntN(g.rows - 3)
		for span, want := range map[ui.Span][][]string{{}: g.cells(), {Start: start, End: start + 3}: g.cells()[start : start+3]} {
			rows, missing := d.readAllRows(span)
			wantEqual(t, missing, "")
			wantEqual(t, rows, want)
			wantEqual(t, eval[[]int](d, "[t.scrollLeft, t.scrollTop]"), before)
		}
	}
}

func TestGridWithRowsThatLoadOrAnUnknownCount(t *testing.T) {
	for _, g := range []virtualGrid{{count: 26, loadMS: 150}, {count: -1}} {
		g.rows, g.columns, g.height = 25, 2, 20
		rows, missing := show(t, g.html()).readAllRows(ui.Span{})
		wantEqual(t, missing, "")
		wantEqual(t, rows, g.cells())
	}
}

func TestGridSaysWhatCouldNotBeRead(t *testing.T) {
	fixed := func(attributes string) string {
		return gridMarkup("<div id=t role=grid " + attributes + "><r n=1><H>A</c></r><r n=2><c>a</c></r></div>")
	}
	for _, c := range []struct {
		html, want string
		rows       int
	}{
		{fixed("aria-rowcount=90"), "it draws 2 of its 90 rows, and no scrolling reaches the others", 2},
		{fixed("aria-rowcount=-1"), "it draws 2 of an unknown number of rows, and no scrolling reaches the others", 2},
		{fixed("aria-colcount=9"), "it draws 1 of its 9 columns, and no scrolling reaches the others", 2},
		{fixed("aria-rowcount=90") + pager, "", 2},
		{fixed("aria-rowcount=90") + "<a href=/1 aria-current=page>1</a> <a href=/2>Weiter</a>", "", 2},
		{virtualGrid{rows: 90, columns: 1, height: 20, count: 91, stuckAt: 20}.html(),
			"it draws 19 of its 91 rows, and scrolling did not draw row 20", 20},
		{virtualGrid{rows: 90, columns: 1, height: 20, count: 91}.html() +
			"<script>t.onscroll = null; body.lastChild.ariaRowIndex = 2</script>",
			"it draws 19 of its 91 rows, and several of its rows have the same aria-rowindex", 19},
		{virtualGrid{rows: 50_000, columns: 1, height: 20, count: 50_001}.html(),
			"it draws 19 of its 50001 rows, and one read scrolls through at most 20000", 19},
	} {
		rows, missing := show(t, c.html).readAllRows(ui.Span{})
		wantEqual(t, missing, c.want)
		wantEqual(t, len(rows), c.rows)
	}
}

func TestFarRowsOfAHugeGrid(t *testing.T) {
	d := show(t, virtualGrid{rows: 500_000, columns: 1, height: 20, count: 500_001}.html())
	rows, missing := d.readAllRows(ui.Span{Start: 400_000, End: 400_002})
	wantEqual(t, missing, "")
	wantEqual(t, rows, [][]string{{"400000.0"}, {"400001.0"}})
}

func TestCellIsFoundByScrolling(t *testing.T) {
	for _, g := range []virtualGrid{{count: 31}, {count: 900, skipped: 60}, {}} {
		g.rows, g.columns, g.height = 30, 8, 20
		html := g.html()
		if g.skipped > 0 {
			html += pager
		}
		d := show(t, html)
		for want, at := range map[string]ui.CellAddress{
			"28.7": {RowText: pattern("28.0"), Header: pattern("H7")},
			"2.0":  {Row: 2},
			"25.6": {Row: 25, Column: 6},
		} {
			wantEqual(t, d.seek(at), "")
			wantEqual(t, d.one(cellOf(at)).Text, want)
		}
		before := d.scrollGrid(100, 100)
		wantEqual(t, d.seek(ui.CellAddress{RowText: pattern("99.0")}), "")
		wantEqual(t, eval[[]int](d, "[t.scrollLeft, t.scrollTop]"), before)
	}
}
