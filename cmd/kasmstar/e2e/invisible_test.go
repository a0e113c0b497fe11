package e2e

import (
	"testing"

	"kasmstar/report"
)

func TestInvisibleCharactersInTablesAndOptions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"prices": `<table><tr><th>Be&shy;zeichnung<th>Preis
		<tr><td>Kugel&shy;schreiber<td onclick="log('price')">&lrm;3<tr><td>Stift<td>👩&zwj;💻
		<tr><td>Tisch<td>1&#x202f;310</table>
		<select aria-label=Art onchange="log('chosen')"><option>Keine<option>Schreib&shy;waren</select>`})
	w.Run(report.Pass, `
		load("@std/tables.star", "column", "expect_row", "expect_table", "find_rows")
		browse("$URL/prices")
		table = by.role("table")
		click(table.cell("Kugelschreiber", "Pre\u00adis"))
		expect_row(table, {"Bezeichnung": "Kugelschreiber", "Preis": re.compile("^3$")})
		expect_row(table, {"Be\u00adzeichnung": "Stift\u200f"})
		expect_equal(len(column(table, "Bezeichnung")), 3)
		expect_row(table, {"Preis": "1 310"})
		expect_equal(find_rows(table, {"Preis": "👩💻"}), [])
		expect_table(table, [["Bezeichnung", "Preis"], ["Kugel\u00adschreiber", "3"], ["Stift", "👩\u200d💻"], ["Tisch", "1 310"]])
		select("Art", "Schreibwaren")
	`)
	same(t, "what the page saw", w.Events(), []string{"price", "chosen"})
}
