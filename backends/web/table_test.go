package web

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"kasmstar/backends/ui"
)

// tableText reads the table with the id "t" as "a,b;c,d".
func (d testTab) tableText(rows ui.Span) string {
	cells, err := d.Table(d.ctx, d.one(id("t")), rows)
	d.must(err)
	var lines []string
	for _, row := range cells {
		lines = append(lines, strings.Join(row, ","))
	}
	return strings.Join(lines, ";")
}

func TestTableCellsKeepTheirColumns(t *testing.T) {
	const head = "<table id=t><tr><th>A<th>B<th>C"
	grid := strings.NewReplacer("<t>", "<div id=t role=grid>", "<r", "<div role=row", "</r>", "</div>", "<c", "<p role=gridcell").Replace
	for name, c := range map[string]struct{ html, want string }{
		"rowspan":            {head + "<tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e", "A,B,C;a,b,c;a,d,e"},
		"rowspan at the end": {head + "<tr><td>a<td>b<td rowspan=2>c<tr><td>d", "A,B,C;a,b,c;d,,c"},
		"colspan":            {head + "<tr><td colspan=2>a<td>b", "A,B,C;a,a,b"},
		"colspan at the end": {head + "<tr><td colspan=99>None", "A,B,C;None"},
		"colspan in all":     {"<table id=t><tr><td colspan=2>a<td>b<tr><td colspan=2>c<td>d", "a,b;c,d"},
		"both":               {head + "<tr><td rowspan=2 colspan=2>a<td>b<tr><td>c", "A,B,C;a,a,b;a,a,c"},
		"rowspan=0":          {"<table id=t><tr><td rowspan=0>a<td>b<tr><td>c<tr><td>d<tbody><tr><td>e<td>f", "a,b;a,c;a,d;e,f"},
		"end of a group":     {"<table id=t><thead><tr><th rowspan=9>a<th>b<tbody><tr><td>c<td>d", "a,b;c,d"},
		"invalid spans":      {"<table id=t><tr><td rowspan=-2 colspan=0>a<td rowspan=x>b<tr><td>c<td>d", "a,b;c,d"},
		"hidden row":         {"<table id=t><tr><td rowspan=2>a<td>b<tr hidden><td>c<tr><td>d", "a,b;a,d"},
		"row with no height": {"<table id=t cellspacing=0><tr><td rowspan=2>a<td>b<tr><tr><td>c<td>d", "a,b;c,d"},
		"nested table":       {"<table id=t><tr><td>a<td><table><tr><td rowspan=3>b</table><tr><td>c<td>d", "a,b;c,d"},
		"aria spans":         {grid("<t><r><c aria-rowspan=2>a<c aria-colspan=2>b<c>c</r><r><c>d<c>e<c>f</r>"), "a,b,b,c;a,d,e,f"},
		"aria-colindex":      {grid("<t><r><c>a<c>b<c>c</r><r><c aria-colindex=1>d<c aria-colindex=3>e</r>"), "a,b,c;d,,e"},
		"index of a row":     {grid("<t><r><c>a<c>b<c>c</r><r aria-colindex=2><c>d<c>e</r>"), "a,b,c;,d,e"},
		"some columns drawn": {grid("<t>" + strings.Repeat("<r><c aria-colindex=5>a<c aria-colindex=9>b</r>", 2)), "a,b;a,b"},
		"only body numbered": {grid("<t><r><c>a<c>b</r><r><c aria-colindex=5>c<c aria-colindex=6>d</r>"), "a,b;c,d"},
	} {
		t.Run(name, func(t *testing.T) {
			d := show(t, c.html)
			wantEqual(t, d.tableText(ui.Span{}), c.want)
			wantEqual(t, d.tableText(ui.Span{Start: 1, End: 2}), strings.Split(c.want, ";")[1])
		})
	}
}

// The browser's layout is the reference: each text that is read must be that of the cell drawn in its row and column.
func TestTableIsReadAsItIsDrawn(t *testing.T) {
	const columns = 14
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		html := "<style>td { height: 20px }</style><table id=t><tr>" + strings.Repeat("<td style='width: 40px'>h", columns)
		for row := range 6 {
			html += []string{"<tbody><tr>", "<tr>", "<tr>"}[random.IntN(3)] + fmt.Sprintf("<td>r%d", row)
			for cell := range random.IntN(3) {
				html += fmt.Sprintf("<td rowspan=%d>c%d%d", random.IntN(4), row, cell)
			}
		}
		d := show(t, html)
		drawn := eval[string](d, `[...t.rows].map((row) => [...t.rows[0].cells].map((head) =>
			document.elementFromPoint(head.getBoundingClientRect().x + 5, row.cells[0].getBoundingClientRect().y + 5).closest("td")
			?.textContent ?? "").join().replace(/,+$/, "")).join(";")`)
		wantEqual(t, d.tableText(ui.Span{}), drawn)
	}
}
