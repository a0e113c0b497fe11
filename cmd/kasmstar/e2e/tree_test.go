package e2e

import (
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

const orderPage = `<title>Order</title><main>
	<h2>Order <span id=number></span></h2><p>Ships <strong>today</strong>, <a href=#>terms</a></p>
	<div hidden>Gone</div><div aria-hidden=true>★</div>
	<div style="visibility: hidden">Unseen <b style="visibility: visible">Seen</b></div>
	<label>Token <input></label><input type=password aria-label=Pin value=1234>
	<label><input type=checkbox id=all> All</label><select aria-label=Size><option>S<option selected>M</select>
	<table><tr><th>Item<td><button disabled>Remove</button></table><details><summary>More</summary>Closed</details>
	<iframe title=Help srcdoc="<button>Call</button>"></iframe><button onclick="this.after('Paid')">Pay</button></main>
	<script>number.textContent = location.hash.slice(1); all.indeterminate = true</script>`

const orderTree = `- main
  - heading "Order 17" [level=2]
  - paragraph
    - text: "Ships today,"
    - link "terms"
  - text: "Seen"
  - textbox "Token": "[redacted]"
  - textbox "Pin"
  - checkbox "All" [mixed]
  - combobox "Size": "M"
  - table
    - row
      - rowheader "Item"
      - cell
        - button "Remove" [disabled]
  - button "More" [collapsed]
  - iframe "Help"
    - document
      - button "Call"
  - button "Pay"
`

func TestATreeIsWrittenEditedComparedAndUpdated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["TOKEN"] = "quokka-kqvj"
	w.Pages(map[string]string{"order": orderPage})
	script := func(number, last string) string {
		return "browse(\"$URL/order#" + number + "\")\nfill(\"Token\", secret(\"TOKEN\"))\n" + last
	}
	const compare, pay = `expect(by.role("main"), tree = "trees/order.txt")`, `
click("Pay", expect = until(by.role("main"), tree = "trees/order.txt", timeout = 0))`
	has(t, w.Run(report.TestError, script("17", compare)).Why(), "trees/order.txt does not exist", "--update-images")
	w.Run(report.Pass, script("17", compare), "--update-images")
	same(t, "the reference", w.Read("trees/order.txt"), orderTree)

	edited := "# An order\n" + strings.Replace(orderTree, `"Order 17"`, `/^Order \d+$/`, 1)
	w.WriteBytes("trees/order.txt", []byte("\ufeff"+strings.ReplaceAll(edited, "\n", "\r\n")))
	r := w.Run(report.AppFailed, script("204", compare+pay))
	has(t, r.Row("click").Failure.Seen, `21 |   - button "Pay"`, `+     |   - text: "Paid"`, "trees/row-4-actual.txt")
	has(t, r.File("trees/row-4-actual.txt"), `"Order 204"`, `"Paid"`)
	r.NowhereHolds("quokka")

	w.Run(report.Pass, script("204", pay), "--update-images")
	same(t, "the updated reference", w.Read("trees/order.txt"), edited+"  - text: \"Paid\"\n")
}

func TestATreeThatCannotBeComparedIsAnError(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ page, stored, want string }{
		"malformed": {`<ul id=it><li>A</ul>`, "- list\n  listitem", "it.txt: line 2: want a dash"},
		"virtual":   {`<ul id=it><li aria-setsize=90>A</ul>`, "- list\n  - listitem: \"A\"", "draws 1 of its 90 rows"},
		"huge":      {`<div id=it>` + strings.Repeat("<p>a", 20000), "- generic", "more than 20000 elements"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Pages(map[string]string{"page": c.page})
			w.Write("it.txt", c.stored)
			r := w.Run(report.TestError, `
				browse("$URL/page")
				expect(by.id("it"), tree = "it.txt", timeout = 0)
			`, "--update-images")
			has(t, r.Why(), c.want)
		})
	}
}

func TestTheTreeOfAWindowIsTheSameInTheNextRun(t *testing.T) {
	t.Parallel()
	for _, toolkit := range []apptest.Toolkit{apptest.GTK3, apptest.GTK4, apptest.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			script := "launch(" + starlarkList(w.nameShop(toolkit)) + ")\nexpect(tree = \"shop.txt\")\n"
			w.Run(report.Pass, script, "--update-images")
			has(t, w.Read("shop.txt"), `- window "Shop"`, `- textbox "Name": "nobody"`, `- button "Off" [disabled]`)
			lacks(t, w.Read("shop.txt"), "Late", "On second", "Print")
			r := w.Run(report.AppFailed, script+"click(\"Add\", expect = \"Items: 1\")\nexpect(tree = \"shop.txt\", timeout = 0)")
			has(t, r.Why(), `- text: "Items: 0"`, `- text: "Items: 1"`)
		})
	}
}
