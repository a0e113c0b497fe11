package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

// failedChecks returns the details of a run's failed checks, by name.
func failedChecks(r *result) map[string]string {
	failed := map[string]string{}
	for _, check := range r.Checks {
		if check.Outcome != report.Passed {
			failed[check.Name] = check.Detail
		}
	}
	return failed
}

func TestOtherThanNeedsEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Names["HALF"] = w.Serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/drop" {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.WriteString(out, "<!doctype html><title>Half</title><p id=state>So far</p>"+strings.Repeat(" ", 2000))
		_ = http.NewResponseController(out).Flush()
		<-r.Context().Done()
	}))
	w.Pages(map[string]string{"form": `<input id=pin type=password value=1234><canvas id=chart></canvas>
		<div id=box style="height: 9px"></div>
		<p id=state aria-busy=false>Done</p><select id=menu><option>Ein&shy;stellungen</select>
		<button onclick="document.body.append(Object.assign(document.createElement('iframe'), {src: '$HALF/'}))">Embed</button>
		<a href="$HALF/">Half</a> <a href="$HALF/drop">Drop</a>`})
	w.Write("kasmstar.yaml", `web: {base_url: "$URL"}`)
	r := w.Run(report.AppFailed, `
		browse("$URL/form")
		check("same path", url = other_than("/form"), timeout = 0)
		expect(by.id("state"), attrs = {"aria-busy": other_than("true")}, url = other_than("*/login"))
		expect(by.id("pin"), value = other_than(""))
		expect(by.id("menu"), value = "Einstellungen")
		check("same value", by.id("menu"), value = other_than(re.compile("^Ein")), timeout = 0)
		check("same url", url = other_than("*/form"), timeout = 0)
		check("masked value", by.id("pin"), value = other_than("1234"), timeout = 0)
		check("masked text", by.id("pin"), contains = other_than("1"), timeout = 0)
		check("canvas", by.id("chart"), contains = other_than("Error"), timeout = 0)
		check("no field", by.id("box"), value = other_than("1"), timeout = 0)
		click("Embed", expect = by.frame("iframe").id("state"))
		check("frame", by.frame("iframe").id("state"), text = other_than("Error"), timeout = 0)
		click("Half", expect = until(title = "Half"))
		check("page", by.id("state"), text = other_than("Error"), timeout = 0)
		check("title", title = other_than("Error"), timeout = 0)
		browse("$URL/form")
		click("Drop", expect = until(url = "*/drop"))
		check("unreachable", url = other_than("*/form"), timeout = 0)
	`)
	failed := failedChecks(r)
	for name, reason := range map[string]string{
		"same value": "has the value", "same url": "/form", "same path": "/form",
		"masked value": "cannot be read", "masked text": "cannot be read",
		"canvas": "cannot all be read", "no field": "because it is not a field", "frame": "still loading", "page": "still loading",
		"title": "still loading", "unreachable": "could not be loaded",
	} {
		has(t, name+": "+failed[name], reason)
	}
}

func TestOtherThanIsAToolArgumentAndReplays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"till": tillPage})
	c := startMCP(w)
	c.callOK("browse", `{"url": "$URL/till"}`)
	c.callOK("click", `{"target": "Pay", "expect": "until(by.id(\"out\"), text = other_than(\"\"))"}`)
	c.callFails("expect", `{"target": "by.id(\"out\")", "text": "other_than(\"Paid\")", "timeout": 0}`, `has the text "Paid"`)
	c.callOK("expect", `{"target": "by.role(\"button\").filter(not_text = \"7\", has_not = \"X\")", "count": "other_than(2)",
		"contains": "other_than(re.compile(\"^7\"))"}`)
	c.callOK("expect", `{"target": "by.id(\"out\")", "attrs": {"id": "other_than(\"in\")"}}`)
	c.callOK("finish", `{}`)
	c.server.Wait()

	replay := w.Read("out/replay.star")
	has(t, replay, `text = other_than("")`, `.filter(not_text = "7", has_not = by.name("X"))`, "count = other_than(2)",
		`contains = other_than(re.compile("^7"))`, `{"id": other_than("in")}`)
	w.Run(report.Pass, replay)
	same(t, "what the page saw", w.Events(), []string{"paid", "paid"})
}

func TestNegationsGiveWarnings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"list": `<button>Save</button><p role=status>Saved</p>
		<div role=listbox aria-label=Files style="height: 40px; overflow: auto">
		<div role=option aria-setsize=500 aria-posinset=1>One</div><div role=option aria-setsize=500 aria-posinset=2>Two</div>
		<div role=option aria-setsize=500 aria-posinset=3>Three</div><div style="height: 9000px"></div></div>`})
	source := w.expand(dedent(`
		browse("$URL/list")
		click("Save", expect = until(by.role("status"), text = other_than("Idle"))) ### warns postcondition-already-held:
		expect(by.role("listbox").filter(not_text = "Nine")) ### warns absence-unsure: 500 rows
		expect(by.role("listbox").filter(has_not = "Nine")) ### warns absence-unsure: 500 rows
		expect(by.role("listbox"), contains = other_than("Nine")) ### warns absence-unsure: 500 rows
		expect(by.role("option").filter(not_text = "One"))
		expect(by.role("status").filter(has_not = "span.error")) ### warns absence-unsure: looks like a selector
	`))
	w.WriteBytes("case.star", []byte(source))
	checkWarnings(t, source, w.RunPaths(report.Pass, "case.star").Warnings)
}

func TestWhatIsBehindADialogStillShows(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"ask": `<p id=total>Total: 3</p><button onclick="log('page')">Delete</button>
		<dialog id=ask><button onclick="log('dialog')">Delete</button></dialog><script>ask.showModal()</script>`})
	r := w.Run(report.AppFailed, `
		browse("$URL/ask")
		expect("Total: 3")
		expect(by.role("button").include_hidden(), count = 2)
		click("Delete")
		check("absent", "Total: 3", absent = True, timeout = 0)
		check("text", by.id("total"), text = "Total: 4", timeout = 0)
		check("count", "Delete", count = 2, timeout = 0)
	`)
	same(t, "what the page saw", w.Events(), []string{"dialog"})
	for _, name := range []string{"absent", "text", "count"} {
		has(t, name+": "+failedChecks(r)[name], "behind", "modal")
	}
}

func TestNearMissesKeepToTheScope(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"bars": `<button>Saves</button><div class=bar><span><button>Undo</button></span></div>
		<nav><a href=#>Home</a><ul aria-label=Pages></ul></nav><ul aria-label=Pagers><li>x</ul>
		<iframe srcdoc="<button>Pay</button>"></iframe>`})
	c := startMCP(w)
	c.callOK("browse", `{"url": "$URL/bars"}`)
	near := func(target string) string {
		text := c.call("click", `{"timeout": 0, "target": "`+target+`"}`, true).Content[0].(*mcp.TextContent).Text
		_, line, _ := strings.Cut(text, "near: ")
		line, _, _ = strings.Cut(line, "\n")
		return line
	}
	same(t, "in a plain container", near("by.css('.bar').role('button', 'Save')"), `button "Undo"`)
	same(t, "in a frame", near("by.frame('iframe').role('button', 'Save')"), `button "Pay"`)
	same(t, "in a scope with none", near("by.role('navigation').role('button', 'Save')"), "")
	same(t, "of a missing scope", near("by.role('navigation').role('link', 'Hone').role('img')"), `link "Home"`)
	c.callOK("finish", `{}`)
	c.server.Wait()
}

func TestNearMissesKeepToTheScopeInANativeApp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.Run(report.AppFailed, launchContractShop(apptest.GTK3)(w)+`
expect("Off")
click(by.name("Off").parent().role("button", "Reveal"), timeout = 0)`)
	has(t, r.Console, `near:   button "Twin", button "Off" (disabled)`)
}
