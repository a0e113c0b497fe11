package e2e

import (
	"testing"

	"kasmstar/report"
)

func TestTheOlderNamesOfWebBuiltinsWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"first": `First`})
	r := w.Run(report.Pass, `
		cdp.route("*/second", body = "<script>console.log('hello')</script>Second")
		browse("$URL/first")
		cdp.navigate("/second", expect = "Second")
		expect_equal(cdp.console("log")[0].text, "hello")
		web.unroute("*/second")
		cdp.back(expect = "First")
		cdp.eval("log('seen')")
	`)
	same(t, "what the page saw", w.Events(), []string{"seen"})
	same(t, "rows that keep the name that was called", len(r.Rows("cdp.")), 5)
}
