package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"kasmstar/report"
	"kasmstar/report/store/storetest"
	"kasmstar/report/testrail/testrailtest"
)

func storedRuns(w *world, flags ...string) []report.Run {
	w.t.Helper()
	c := w.Start(append([]string{"runs", "list", "--json", "--store", "store"}, flags...)...)
	same(w.t, "the exit code of runs list", c.Wait(), 0)
	var runs []report.Run
	must(w.t, json.Unmarshal([]byte(c.Stdout.String()), &runs))
	return runs
}

func importRuns(w *world, folder string, want int) {
	w.t.Helper()
	code, output := w.CLI("runs", "import", folder, "--store", "store")
	same(w.t, "the exit code of runs import", code, 0)
	has(w.t, output, fmt.Sprint(want, " imported"))
}

func serveTestRail(w *world) *testrailtest.Server {
	testRail := &testrailtest.Server{}
	w.Env["KASM_RUNTIME_TESTRAIL_URL"] = strings.TrimSuffix(w.Serve(testRail), "/") + "/testrail"
	w.Env["KASM_RUNTIME_TESTRAIL_USER"], w.Env["KASM_RUNTIME_TESTRAIL_API_KEY"] = testrailtest.User, testrailtest.Key
	return testRail
}

// fillStore stores 30 old passes, and then two builds in which every state and type occurs.
func fillStore(w *world) {
	add := func(name string, minute int, outcome report.Outcome, build string, change func(*report.Report)) {
		r := storetest.Run(name, minute, outcome)
		r.Run.Build, r.Run.Env = build, "linux"
		if change != nil {
			change(r)
		}
		files := storetest.Files(r)
		files["page.html"] = markup
		storetest.Write(w.t, w.Path("runs/"+string(r.Run.ID)), files)
	}
	for minute := range 30 {
		add("login", minute, report.Passed, "", nil)
	}
	add("pay", 40, report.Passed, "1.0", nil)
	add("login", 41, report.Failed, "1.0", nil)
	add("login", 42, report.Passed, "1.0", nil)
	add("pay", 50, report.Failed, "1.1", func(r *report.Report) {
		r.Run.TestRail, r.Run.Tags, r.Run.BuildURL, r.Reasons = []int{5}, []string{markup}, "https://ci.example.com/11", []string{markup}
		r.Groups, r.Checks[0].GroupID = []report.Group{{ID: 1, Name: "Paying", Outcome: report.Failed}}, 1
	})
	add("halted", 51, report.Blocked, "1.1", func(r *report.Report) {
		r.Run.State, r.Run.Result, r.Run.StoppedBy = report.Stopped, "", "SIGTERM"
	})
	add("sweep", 52, report.Passed, "1.1", func(r *report.Report) {
		r.Run.Type, r.Run.Result, r.Timings.Total = report.Discovery, report.Bugs, 90
		r.Bugs = []report.Bug{{Title: "A typo", Group: "Menus"}, {Title: "A crash"}}
		r.Agentic = report.Agentic{Enabled: true, Todo: []report.Todo{{Text: "Try the menus", Done: true}}, Knowledge: []string{"menus.md"}}
		r.Transcript = []report.Message{{From: "agent", Text: "Looking at the menus"}}
	})
	importRuns(w, "runs", 36)
}

func TestRunsViewInABrowser(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	fillStore(w)
	testRail := serveTestRail(w)
	server := w.Start("serve", "--store", "store", "--addr", "0")
	url := announcedURL(w, server)

	drivePage(t, url+"?size=25", `
		table = by.role("table", "Runs")
		names = table.css("td.test .name")
		def row(test):
		    return table.role("row").filter(has = by.role("link", test)).first()
		def act(test, item):
		    click(row(test).role("button", "More actions"))
		    click(by.role("menuitem", item))

		expect(table.role("columnheader"), text = [
		    "Steps", "Actions", "Test", "Review", "State", "Result",
		    "Started", "Env", "Build", "Started by", "Duration", "Tags", "Export",
		])
		expect(names, count = 25)
		click("Next page")
		expect(by.text("26–36 of 36"))
		web.reload()
		expect(names, count = 11)
		select(by.role("combobox", "Build"), "1.1")
		expect(names, text = ["sweep", "halted", "pay"])
		click(by.role("button", "Test"))
		expect(names, text = ["halted", "pay", "sweep"])
		expect(url = "*size=25&build=1.1&sort=test")
		fill(by.role("searchbox"), "onerror")
		expect(names, text = ["pay"])
		web.back()
		expect(names, count = 3)

		hover(row("halted").role("img", "Why"))
		expect(by.role("tooltip"), contains = "Stopped by SIGTERM")
		hover(row("sweep").role("img", "2 bugs"))
		expect(by.role("tooltip"), contains = "Menus: 1 bug")
		expect(row("pay").role("img", "Checks: 1 failed"))
		expect(row("pay").role("link", "Open build 1.1"), attrs = {"href": "https://ci.example.com/11"})
		click("Steps of pay")
		expect(table.css(".expansion"), matches = "(?s)onerror.*Paying.*it works")
		click("Steps of sweep")
		set_checked("Reviewed: A crash")
		expect(row("sweep").css(".review"), text = "1/2")
		act("sweep", "Mark bugs reviewed")
		expect(row("sweep").css(".review"), text = "2/2")

		for button, text in {"Summary": "pay: app-failed (completed, failed)", "Details": "pay-50"}.items():
		    click(row("pay").role("button", button))
		    expect(by.role("dialog", button), contains = text)
		    screenshot(button)
		    press_key("Escape")
		expect(by.css("img").include_hidden(), absent = True)
		click(row("pay").role("button", "More actions"))
		press_key("Down")
		expect(by.role("menuitem", "Copy job id"), state = "focused")
		press_key("Up")
		press_key("Enter")
		expect(by.text(re.compile("Cop(ied|y) the run id")))
		press_key("Escape")
		click(row("pay").role("button", "Export"))
		expect_contains(files.read(web.download(by.role("menuitem", "Export as CSV"))), "pay-50,")
		act("pay", "Export to TestRail…")
		fill(by.role("textbox", "TestRail run"), "R7")
		click("Send", expect = "results sent: 1")
		click("Close")
		act("halted", "Delete…")
		click("Cancel")
		act("halted", "Delete…")
		click(by.role("button", "Delete"))
		expect(names, text = ["pay", "sweep"])

		click(row("sweep").role("link", "Recording"))
		expect(by.role("slider", "Timeline").css(".marker.chat"))
		for tab, text in {"To-do": "Try the menus", "Files": "menus.md", "Chat": "Looking at the menus", "Functions": "Pointer"}.items():
		    click(by.role("tab", tab))
		    expect(by.role("tabpanel"), contains = text)
		click("Runs")
		click("Tests")
		expect(by.role("table", "Tests").role("row").nth(1), matches = "(?s)login.*3%")
		screenshot("tests")
		click(by.role("link", "login"))
		expect(by.role("region", "History").role("link"), count = 32)
		expect(by.role("region", "History"), contains = "1 flaky")
		click("Builds")
		expect(by.role("table", "Builds"))
		screenshot("builds")
		click(by.role("link", "1.1"))
		expect(names, text = ["sweep", "pay"])
		screenshot("build")
		click("Compare with 1.0")
		expect(by.role("table", "Newly failing"), contains = "pay")
		expect(by.role("table", "No longer run"), contains = "login")
	`)
	sent := testRail.Results()
	same(t, "what TestRail got", []int{len(sent), sent[0].CaseID, sent[0].StatusID}, []int{1, 5, 5})
	same(t, "runs left, and with bugs to review", []int{len(storedRuns(w)), len(storedRuns(w, "--bugs", "unreviewed"))}, []int{35, 0})

	status, _, _ := send(t, "DELETE", url+"api/runs/pay-50", nil, "Origin", "http://elsewhere.example")
	same(t, "a delete from another origin", status, http.StatusForbidden)
	_, header, _ := send(t, "GET", url+"runs/pay-50/files/page.html", nil)
	has(t, header.Get("Content-Type")+header.Get("Content-Disposition")+header.Get("Content-Security-Policy"),
		"octet-stream", "attachment", "sandbox")
	for path, want := range map[string]int{
		"api/runs?page=0": 400, "api/runs?size=501": 400, "api/runs?page=99": 200, "api/runs?sort=x": 400, "api/tests?sort=x": 400,
		"api/build?name=x": 404, "api/test?name=x": 404, "runs/x/": 404, "export/xml": 404, "runs/pay-50/files/..%2f..%2f..%2fruns.db": 404,
	} {
		status, _, _ := send(t, "GET", url+path, nil)
		same(t, path, status, want)
	}
	status, _, _ = send(t, "POST", url+"api/runs/pay-50/review", strings.NewReader(`{"bugs": "all"}`))
	same(t, "a malformed review", status, http.StatusBadRequest)
	server.Signal(syscall.SIGTERM)
	same(t, "the exit code after a signal", server.Wait(), 0)
}
