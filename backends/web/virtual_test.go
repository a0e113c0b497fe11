package web

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"kasmstar/backends/ui"
)

// rowsOf repeats a row's HTML, with its index in place of # and its offset in pixels in place of @.
func rowsOf(first, count int, row string) string {
	var html strings.Builder
	for i := first; i < first+count; i++ {
		html.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(20*i)).Replace(row))
	}
	return html.String()
}

const (
	scroller  = `<div id=files style="height: 300px; overflow: auto; position: relative">`
	plainRow  = `<div style="height: 20px">file #</div>`
	placedRow = `<div class=row id=row-# data-n=# style="position: absolute; height: 20px; top: @px"><a href=/#>file #</a></div>`
	tableRow  = `<tr style="height: 20px"><td>file #`
)

func TestWhichListsArePartlyDrawn(t *testing.T) {
	ariaTable := `<table aria-label=Files aria-rowcount=600>` + rowsOf(0, 20, tableRow) + `</table>`
	for _, c := range []struct{ name, html, want string }{
		{"rowcount", ariaTable, `table "Files" draws 20 of its 600 rows`},
		{"setsize", `<ul aria-label=Files>` + rowsOf(0, 20, `<li aria-setsize=600>file #`), `list "Files" draws 20 of its 600 rows`},
		{"placed", scroller + `<div style="height: 12000px">` + rowsOf(0, 20, placedRow), `the list div#files draws 20 of about 600 rows`},
		{"at the end", scroller + rowsOf(580, 20, placedRow) + `</div><script>files.scrollTop = 1e6</script>`, `.* 20 of about 600 rows`},
		{"nearly whole", scroller + `<div style="height: 500px">` + rowsOf(0, 20, placedRow), `.* 20 of about 25 rows`},
		{"padded", scroller + `<div style="padding-bottom: 11600px">` + rowsOf(0, 20, plainRow), `.* 20 of about 600 rows`},
		{"spacer row", scroller + `<table><thead><th>A<tbody>` + rowsOf(0, 20, tableRow) + `<tr height=9000>`, `.* 20 of about \d+ rows`},
		{"window", `<h1>Files</h1><div style="position: relative; height: 12000px">` + rowsOf(0, 60, placedRow), `.* 60 of about 600 rows`},

		{"whole", `<table aria-rowcount=20>` + rowsOf(0, 20, tableRow), ""},
		{"whole and placed", scroller + rowsOf(0, 200, placedRow), ""},
		{"tree levels", `<ul role=tree>` + rowsOf(0, 3, `<li role=treeitem aria-setsize=3>file #`), ""},
		{"paginated", `<main>` + ariaTable + `<nav><a href=/1>1</a> <a href=/2>Next »</a></nav></main>`, ""},
		{"hidden", `<div hidden>` + ariaTable, ""},
		{"long page", `<main>` + rowsOf(0, 300, `<p>file #`) + `<div style="height: 3000px"></div></main><footer>End</footer>`, ""},
		{"long scroller", scroller + rowsOf(0, 300, plainRow), ""},
		{"scrolls past its end", scroller + `<div style="padding-bottom: 300px">` + rowsOf(0, 50, plainRow), ""},
		{"rows and a picture", scroller + rowsOf(0, 20, plainRow) + `<canvas height=3000></canvas>`, ""},
		{"side bar", scroller + `<div style="display: flex"><nav>` + rowsOf(0, 20, plainRow) + `</nav><p style="height: 5000px">Text`, ""},
		{"tall side bar", `<nav style="height: 5000px">` + rowsOf(0, 40, plainRow), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := show(t, c.html)
			if got := d.find(name("file 999").Exhaustively()).Partial; !regexp.MustCompile("^" + c.want + "$").MatchString(got) {
				t.Errorf("got %q, want %q", got, c.want)
			}
			wantEqual(t, d.find(by(link(ui.ByText, "file")).Exhaustively()).Partial, "")
		})
	}
}

func TestWhichLocatorsCouldMatchAnUndrawnRow(t *testing.T) {
	list := scroller + `<div style="height: 12000px">` + rowsOf(0, 20, placedRow) + `</div></div>`
	d := show(t, `<form id=form><label>Email <input></label></form>`+list+fmt.Sprintf(`<iframe src=%q></iframe>`, serveHTML(list)))
	text := link(ui.ByText, "file 500")
	for want, targets := range map[bool][]ui.Locator{
		true: {
			by(text), id("files").Then(text), by(role("link", "file 500")), id("row-500"), by(css(".row"), text),
			by(css(`[data-n="500"]`)), by(css("#row-500")), by(css(".row.failed")), by(css(".row:nth-child(500)")),
			by(ui.Link{Kind: ui.ByXPath, Source: `//a[text()="file 500"]`}), by(frame("iframe"), text),
			by(css(".row"), ui.Link{Kind: ui.Filter, Pattern: text.Pattern}),
			id("files").Then(ui.Link{Kind: ui.Filter, Other: new(by(text))}),
			by(role("link"), ui.Link{Kind: ui.RightOf, Other: new(by(text))}),
		},
		false: {
			by(role("button", "Undo")), by(role("dialog")), id("form").Then(text), id("spinner"), by(css(".spinner")),
			by(link(ui.ByLabel, "Phone")), id("row-3").Then(text), by(css(".row"), nth(3), text),
			by(link(ui.ByText, "Invalid"), ui.Link{Kind: ui.Near, Other: new(name("Email"))}),
		},
	} {
		for _, target := range targets {
			if found := d.find(target.Exhaustively()); found.Count > 0 || (found.Partial != "") != want {
				t.Errorf("%s gave %d matches and %q", target, found.Count, found.Partial)
			}
		}
	}
}
