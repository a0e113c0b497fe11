package e2e

import (
	"fmt"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// seededDefects gives, for each defect, the line at which the scenario must fail and a part of the reason.
var seededDefects = []struct {
	name       string
	line       int
	wantReason string
}{
	{"dead-button", 3, "Items: 0"},
	{"wrong-total", 4, "Total: 4"},
	{"double-submit", 6, "Orders: 2"},
	{"covered", 2, "Advert"},
	{"disabled", 2, "disabled"},
}

// defectivePage has the defect that its URL's fragment names.
const defectivePage = `<title>Shop</title><div style="position:relative; width:9em">
<button id=add>Add</button><button id=advert hidden style="position:absolute; inset:0">Advert</button></div>
<p id=items>Items: 0<p id=total>Total: 0<p id=orders>Orders: 0</p><button id=submit>Submit</button><script>
const is = name => location.hash === "#" + name
let n = 0
add.disabled = is("disabled"), advert.hidden = !is("covered")
add.onclick = () => {
	n += !is("dead-button")
	items.textContent = "Items: " + n
	total.textContent = "Total: " + (3 * n + is("wrong-total"))
}
submit.onclick = () => { orders.textContent = "Orders: " + (1 + is("double-submit")) }
advert.onclick = () => log("Advert")
</script>`

// checkDefect runs one scenario against an app with a defect. With a line of 0 the app has no defect, and the scenario must pass.
func checkDefect(t *testing.T, app apptest.Toolkit, defect string, line int, wantReason string) {
	w := newWorld(t)
	if w.isPage(app) {
		w.Pages(map[string]string{"shop": defectivePage})
		w.Names["START"] = fmt.Sprintf(`browse("%s/shop#%s")`, w.Names["URL"], defect)
	} else {
		argv := w.nameShop(app)
		if line > 0 {
			argv = append(argv, "--defect", defect)
		}
		w.Names["START"] = "launch(" + starlarkList(argv) + ")"
	}
	const purchase = `
		$START
		click("Add")
		expect(by.text("Items:"), text = "Items: 1")
		expect(by.text("Total:"), text = "Total: 3")
		click("Submit")
		expect(by.text("Orders:"), text = "Orders: 1")
	`
	if line == 0 {
		w.Run(report.Pass, purchase)
		return
	}
	// A short timeout on the line that must fail keeps the test fast.
	lines := strings.Split(dedent(purchase), "\n")
	lines[line-1] = strings.TrimSuffix(lines[line-1], ")") + ", timeout = 1)"
	r := w.Run(report.AppFailed, strings.Join(lines, "\n"))
	same(t, "where it failed", report.FileLine(r.Failure.Source), fmt.Sprint("case.star:", line))
	has(t, r.Why(), wantReason)
	lacks(t, fmt.Sprint(w.Events()), "Advert")
}

// This test runs each defect on one toolkit. TestMatrixOfDefects, behind the soak tag, runs each on all of them.
func TestSeededDefectsFailTheScenario(t *testing.T) {
	t.Parallel()
	t.Run("none", func(t *testing.T) {
		t.Parallel()
		checkDefect(t, apptest.GTK3, "none", 0, "")
	})
	for i, defect := range seededDefects {
		t.Run(defect.name, func(t *testing.T) {
			t.Parallel()
			checkDefect(t, apptest.Toolkits[i%len(apptest.Toolkits)], defect.name, defect.line, defect.wantReason)
		})
	}
}
