package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"kasmstar/report"
	"kasmstar/report/store"
	"kasmstar/report/store/storetest"
	"kasmstar/report/testrail/testrailtest"
)

// runsViewHelpers begins each script.
const runsViewHelpers = `
		table = by.role("table", "Runs")
		names = table.css("td.test .name")
		def go(path):
		    web.navigate("$PAGE" + path)
		def figure(label):
		    return by.css(".figures > div").filter(text = label).css("dd")
		def act(test, item):
		    click(table.role("row").filter(has = by.role("link", test)).first().role("button", "More actions"))
		    click(by.role("menuitem", item))
`

// storeFake stores a run that was never run, as a job of its own.
func storeFake(w *world, name string, minute int, outcome report.Outcome, change func(*report.Report)) {
	r := storetest.Run(name, minute, outcome)
	change(r)
	s, err := store.Create(w.Path("store"))
	must(w.t, err)
	defer s.Close()
	_, err = s.Add(storetest.Folder(w.t, r), store.Labels{})
	must(w.t, err)
}

func TestHistoryAgreesWithTheRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("tests/admin/login.star", "expect(True)")
	w.Write("tests/shop/login.star", "expect(False)")
	w.Write("more/first.star", `expect(param("broken", "") == "")`)
	w.Write("more/second.star", `expect(param("broken", "") == "")`)
	w.Write("more/sweep.star", `
		scenario(type = "discovery")
		for title in ["a", "b", "c"] if param("broken", "") else []:
		    bug(title)
	`)
	w.Write("retried.star", `
		again = files.exists("tried")
		files.write("tried", "")
		step("Open", lambda: bug("In the first step"))
		step("Open", lambda: bug("Seen once") if not again else print("fine"))
		expect(again)
	`)
	run := func(verdict report.Verdict, args ...string) { w.RunPaths(verdict, append(args, "--store", "store")...) }
	run(report.AppFailed, "tests", "more", "--build", "9", "--env", "debian")
	run(report.Pass, "tests/admin", "--build", "10", "--env", "debian-12")
	run(report.AppFailed, w.Path("tests/shop/login.star"), "more", "--build", "10", "--env", "debian-12", "--param", "broken=yes")
	run(report.AppFailed, "more", "--fail-fast", "--build", "10", "--env", "debian-12", "--param", "broken=yes")
	run(report.AppFailed, "retried.star", "--retries", "1", "--strict", "--build", "8")
	has(t, readText(t, filepath.Join(w.Out, "summary.json")), `"bugs": 2`)
	for minute := range 5 {
		storeFake(w, "slow", minute, []report.Outcome{report.Passed, report.Blocked}[minute%2], func(r *report.Report) {
			if minute%2 == 1 {
				r.Run.State, r.Run.Result = report.TimedOut, ""
			}
		})
	}

	drivePage(t, announcedURL(w, w.Start("serve", "--store", "store", "--addr", "0")), runsViewHelpers+`
		go("tests?q=login")
		tests = by.role("table", "Tests")
		expect(tests.css("td.test .remark"), text = ["tests/admin/login.star", "tests/shop/login.star"])
		click(tests.role("link", "login").first())
		expect(figure("Passed"), text = "100%")
		expect(names, count = 2)
		go("test?name=login")  # as the first release linked to a history
		expect(figure("Failed"), text = "100%")
		click(by.role("link", "tests/admin/login.star"))
		expect(figure("Passed"), text = "100%")

		go("compare?base=9&head=10")
		for kind, members in {"Newly failing": ["first", "second"], "More bugs": ["sweep"], "Still not passing": ["login"]}.items():
		    expect(by.role("table", kind).css(".name"), text = members)
		expect(by.role("table", "Still not passing"), contains = "debian → debian-12")
		expect(by.role("table", "No longer run"), absent = True)
		screenshot("compare")

		go("test?name=slow")
		expect(figure("Flaky"), text = "80%")
		go("test?name=retried")
		expect(figure("Flaky"), text = "100%")

		go("build?name=8")
		expect(figure("Bugs reviewed"), text = "0/2")
		click("Steps of retried")
		expect(table.css(".expansion"), matches = "(?s)Open.*In the first step.*Open.*Seen once.*in attempt 1, step Open")
		set_checked("Reviewed: Seen once")
		expect(figure("Bugs reviewed"), text = "1/2")
		act("retried", "Mark bugs reviewed")
		expect(figure("Bugs reviewed"), text = "2/2")
		click("Export all")
		exported = json.decode(files.read(web.download(by.role("menuitem", "Export as JSON"))))
		bugs = [(b["title"], b.get("attempt")) for b in exported[0]["report"]["bugs"]]
		expect_equal(bugs, [("In the first step", None), ("Seen once", 1)])

		go("build?name=9")
		expect(figure("Failed"), text = "1")
		act("shop.login", "Delete…")
		double_click(by.role("button", "Delete"))
		expect(figure("Failed"), text = "0")
		expect(by.role("status"), text = "Deleted the run")
		expect(url = "*build?name=9")

		go("?test=first&test=retried")
		click(by.role("button", "Build"))
		expect(table.role("link", re.compile("^[0-9]+$")), text = ["10", "10", "9", "8"])
	`)
	same(t, "runs of the deleted one's test", len(storedRuns(w, "--test", "tests/shop/login.star")), 1)
}

func TestTheAddressPicksWhatThePageShows(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	fillStore(w)
	long := strings.Repeat("long-", 40)
	storeFake(w, "wide", 60, report.Passed, func(r *report.Report) {
		r.Run.Tags, r.Run.Env, r.Run.Build, r.Run.StartedBy = []string{long, "second"}, long, long, long
		r.Bugs = []report.Bug{{Title: "Too wide", Detail: long}}
	})
	folders, _ := filepath.Glob(w.Path("store/artifacts/*/*/report.json"))
	for _, path := range folders {
		if strings.Contains(readText(t, path), `"halted-51"`) {
			must(t, os.RemoveAll(filepath.Dir(path)))
		}
	}
	w.Env["KASM_RUNTIME_TESTRAIL_URL"], w.Env["KASM_RUNTIME_TESTRAIL_USER"] = w.Serve(&testrailtest.Server{}), testrailtest.User
	server := w.Start("serve", "--store", "store", "--addr", "0")
	url := announcedURL(w, server)
	has(t, server.Console.String(), "The export to TestRail is disabled", "KASM_RUNTIME_TESTRAIL_API_KEY")

	drivePage(t, url, runsViewHelpers+`
		click("Export all")
		expect(by.role("menuitem", "Export to TestRail…"), attrs = {"aria-disabled": "true"})
		exported = json.decode(files.read(web.download(by.role("menuitem", "Export as JSON"))))
		expect_equal([run["run"]["id"] for run in exported if not run["report"]], ["halted-51"])
		expect_equal(len(exported), 37)

		go("?build=1.0&build=1.1")
		expect(names, count = 6)
		expect_equal(web.eval("document.querySelector('[data-key=build]').selectedOptions[0].text"), "1.0 or 1.1")
		fill(by.role("searchbox"), "pay")
		expect(names, count = 2)
		select(by.role("combobox", "Result"), "failed")
		expect(names, count = 1)
		fill(by.role("searchbox"), "login")
		expect(names, text = ["login"])
		for listed in [["pay"], ["pay", "pay"], ["sweep", "halted", "pay", "login", "login", "pay"]]:
		    web.back()
		    expect(names, text = listed)

		# The browser logs each refusal, so these have a tab of their own.
		browse("$PAGE?status=failed&build=1.1", player = "lost", viewport = "1280x800")
		expect(by.role("alert"), contains = 'there is no filter "status"')
		expect(by.role("button", "Export all"), absent = True)
		screenshot("refused")
		click("Remove status=failed")
		expect(names, count = 3)
		for path, problem in {
		    "?build=": "build is empty", "?state=done": "state must be one of", "tests?sort=x": "sort must be one of",
			"build?name=x": "no run has",
		    "runs/x/": "no such run", "runs/halted-51/": "run halted-51", "export/csv?status=failed": "no filter",
		}.items():
		    web.eval("(url) => { location = url }", "$PAGE" + path)
		    expect(by.role("alert"), contains = problem)
		    click("Show all runs")
		    expect(names, count = 37)

		click("Steps of wide")
		expect(by.label("Reviewed: Too wide"))
		screenshot("wide")
		expect_equal(web.eval("""[...document.querySelectorAll('.review-box, [aria-label=Export], .push-right')]
		    .filter((each) => each.getBoundingClientRect().right > innerWidth).length"""), 0)
		expect_equal(web.eval("document.documentElement.scrollWidth <= innerWidth"), True)
		browse("$PAGE")
	`)
	for _, query := range []string{"status=failed", "build=", "build=1.0&build=", "since=", "build=%zz", "build=1.0;env=x"} {
		for _, route := range []string{"export/json?", "export/csv?", "api/ids?"} {
			status, _, _ := send(t, "GET", url+route+query, nil)
			same(t, route+query, status, 400)
		}
	}
}

func TestEachResultReachesTestRailOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	testRail := serveTestRail(w)
	// Each run names 60 cases of its own, so that the second is split over two requests.
	withCases := func(n int) func(*report.Report) {
		return func(r *report.Report) {
			for id := range 60 {
				r.Run.TestRail = append(r.Run.TestRail, n*60+id+1)
			}
		}
	}
	storeFake(w, "first", 0, report.Passed, withCases(0))
	storeFake(w, "second", 1, report.Passed, withCases(1))
	late := storetest.Run("late", 2, report.Passed)
	withCases(2)(late)
	storetest.Write(t, w.Path("late"), storetest.Files(late))
	onceEach := func(want int) {
		t.Helper()
		cases := map[int]bool{}
		for _, r := range testRail.Results() {
			cases[r.CaseID] = true
		}
		same(t, "results and cases in TestRail", []int{len(testRail.Results()), len(cases)}, []int{want, want})
	}

	testRail.Fail(testrailtest.Fault{Stores: 100, Status: 504}, testrailtest.Fault{Stores: 5, Status: 400})
	importLate := []string{w.Binary, "runs", "import", w.Path("late"), "--store", w.Path("store")}
	drivePage(t, announcedURL(w, w.Start("serve", "--store", "store", "--addr", "0")), runsViewHelpers+fmt.Sprintf(`
		def sent_mark(test, absent):
		    click(table.role("row").filter(has = by.role("link", test)).role("button", "Details"))
		    expect(by.role("dialog", "Details"))
		    expect(by.text("run R7"), absent = absent)
		    click("Close")
		def export():
		    click("Export all")
		    click(by.role("menuitem", "Export to TestRail…"))
		    fill(by.role("textbox", "TestRail run"), "7")

		export()
		expect(by.role("dialog"), contains = "these 2 runs")
		shell.run([%s])
		double_click("Send")
		expect(by.role("alert"), contains = "results sent: 105; did not arrive: 15 (C106 to C120)")
		screenshot("part")
		click("Close")
		expect(names, count = 3)
		sent_mark("first", False)
		sent_mark("second", True)
		go("?until=2026-01-01T00:02:00Z")
		export()
		click("Send", expect = "results sent: 15; already in TestRail, and not sent again: 105")
		browse("$PAGE")  # a tab that has not logged the failed request
	`, `"`+strings.Join(importLate, `", "`)+`"`))
	onceEach(120)

	exportFlags := []string{"runs", "export", "--store", "store", "--format", "testrail", "--testrail-run", "7"}
	killed := make(chan struct{})
	testRail.Fail(testrailtest.Fault{Stores: 60, Late: true, Then: func() { <-killed }})
	export := w.Start(exportFlags...)
	w.Await("the request", func() bool { return len(testRail.Results()) == 180 || export.Ended() })
	export.Signal(syscall.SIGKILL)
	export.Wait()
	close(killed)
	code, output := w.CLI(exportFlags...)
	same(t, "the export after a kill", fmt.Sprint(code, " ", output), "0 results sent: 0; already in TestRail, and not sent again: 180\n")
	onceEach(180)
}
