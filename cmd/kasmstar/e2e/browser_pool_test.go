package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"kasmstar/report"
)

// browserOf returns the process id of the browser in which a test of case.star ran.
func browserOf(r *result, test string) string {
	r.t.Helper()
	found := regexp.MustCompile(`pid (\d+)`).FindStringSubmatch(readText(r.t, r.Out+"/case."+test+"/trace.jsonl"))
	if found == nil {
		r.t.Fatalf("%s names no browser", test)
	}
	return found[1]
}

// surveyPage logs all that a page can find of an earlier visit, and then leaves as much as it can.
const surveyPage = `<input aria-label=Field value=selected><input aria-label=Pasted><a href=/file download=a.txt>File</a><script>
addEventListener("pagehide", () => navigator.sendBeacon("/log", "unloaded"));
(async () => {
	log(JSON.stringify([
		document.cookie, localStorage.length, sessionStorage.length, await indexedDB.databases(), await caches.keys(),
		await navigator.serviceWorker.getRegistrations(), Notification.permission,
		(await navigator.permissions.query({name: "geolocation"})).state, history.length, innerWidth, devicePixelRatio,
		navigator.language, await (await fetch("/api")).text(), new Date().getFullYear() > 2001,
	]));
	document.cookie = "a=1; max-age=999"; localStorage.a = sessionStorage.a = 1; indexedDB.open("db"); await caches.open("c");
	await fetch("/cached"); await navigator.serviceWorker.register("/worker.js"); await navigator.serviceWorker.ready;
	document.body.insertAdjacentHTML("beforeend", "<p>Surveyed");
})()</script>`

func TestNothingCarriesOverInAKeptBrowser(t *testing.T) { inEachBrowser(t, checkNothingCarriesOver) }

func checkNothingCarriesOver(t *testing.T, w *world) {
	var fetched atomic.Int32
	seen := make(chan string, 20)
	w.Names["URL"] = w.Serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/log":
			text, _ := io.ReadAll(r.Body)
			seen <- string(text)
		case "/cached":
			fetched.Add(1)
			out.Header().Set("Cache-Control", "max-age=999")
		case "/worker.js":
			out.Header().Set("Content-Type", "text/javascript")
		case "/":
			fmt.Fprint(out, `<!doctype html><script>const log = body => fetch("/log", {method: "POST", body})</script>`, surveyPage)
		default:
			fmt.Fprint(out, "from the server")
		}
	}))
	const visit = `
		def visit(_ = None):
			browse("$URL/", expect = "Surveyed")
			click("Pasted")
			press_key("ctrl+v")
			expect("Pasted", value = "")
			expect(file = web.download("File"), contains = "from the server")
			click("Field")
			press_key("ctrl+a")
			press_key("ctrl+c")
			web.route("*/api", body = "routed")
			web.eval("fetch('/api')")
		`
	w.Run(report.Pass, visit+"visit()")
	alone := <-seen
	has(t, alone, "from the server", `"default"`)

	r := w.Run(report.Pass, visit+`test(visit, cases = [1, 2, 3])`)
	same(t, "what each page found", []string{<-seen, <-seen, <-seen}, slices.Repeat([]string{alone}, 3))
	same(t, "how many pages ran their unload handlers", len(seen), 0)
	same(t, "how often the cacheable file was fetched", fetched.Load(), 4)
	same(t, "the browser of the last test", browserOf(r, "visit-3"), browserOf(r, "visit-1"))
}

func TestABrokenBrowserIsChargedToItsTestAndReplaced(t *testing.T) {
	t.Parallel()
	for name, harm := range map[string]string{
		"hang":  `click("Hang")`,
		"crash": `web.navigate("chrome://crash")`,
		"death": `shell.run(["kill", "-9", str(app.pid)]); expect("Hang")`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Pages(map[string]string{"p": `<button onclick="for (;;);">Hang</button><button onclick="log('ok')">OK</button>`})
			w.Env["KASM_RUNTIME_TIMING_HANG"], w.Env["KASM_RUNTIME_TIMING_WAIT"] = "3s", "3s"
			r := w.Run(report.AppFailed, `
				def test_before():
					browse("$URL/p")

				def test_harm():
					app = browse("$URL/p")
					`+harm+`

				def test_after():
					browse("$URL/p")
					click("OK", timeout = 30)
			`)
			same(t, "the verdict of the test that did it", r.Reports["case.test_harm"].Verdict, report.AppFailed)
			same(t, "the next verdict", r.Reports["case.test_after"].Verdict, report.Pass)
			same(t, "what the page saw", w.Events(), []string{"ok"})
			same(t, "whether the harm was done to the kept browser", browserOf(r, "test_harm") == browserOf(r, "test_before"), true)
			same(t, "whether it was used again", browserOf(r, "test_after") == browserOf(r, "test_harm"), false)
		})
	}
}

func TestABrowserThatDiesBetweenTestsFailsNone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"p": `<script>log("shown")</script>Hello`})
	w.Run(report.Pass, `
		def test_first():
			files.write("pid", str(browse("$URL/p").pid))

		def test_second():
			shell.run(["kill", "-9", files.read("pid")])
			browse("$URL/p", expect = "Hello")
	`)
	same(t, "what the page saw", w.Events(), []string{"shown", "shown"})
}

func TestTheNextTestsTabIsUnseenAndMayDie(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"p": `<script>log("shown")</script>Hello`})
	w.Env["KASM_RUNTIME_TIMING_GRACE"] = "1s"
	w.Run(report.Pass, `
		def test_first():
			files.write("pid", str(browse("$URL/p").pid))
			defer(lambda: expect_equal(len(web.tabs()), 1))

		def test_second():
			# The renderers are the grandchildren of the browser.
			shell.run("pkill -9 -f type=renderer -P $(pgrep -d, -P %s)" % files.read("pid"))
			browse("$URL/p", expect = "Hello")

		def test_third():
			browse("$URL/p", player = "ann", expect = "Hello")
			browse("$URL/p", expect = "Hello")
			expect_equal(len(web.tabs()), 1)
	`)
	same(t, "what the page saw", w.Events(), slices.Repeat([]string{"shown"}, 4))
}

func TestAScenarioThatCouldTellGetsItsOwnBrowser(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"p": `<input aria-label=Field value=selected><input aria-label=Pasted>`})
	w.Write("b.star", `
		def visit(_):
			browse("$URL/p")
			click("Pasted", button = "middle")
			expect("Pasted", value = "")
			double_click("Field")
			press_key("ctrl+a")

		test(visit, cases = [1, 2])
	`)
	w.Write("a.star", `
		def visit(_):
			browse("$URL/p")
			expect_equal(cdp.call("Browser.getVersion")["protocolVersion"], "1.3")
			cdp.call("Browser.grantPermissions", permissions = ["geolocation"])
			expect_equal(web.eval("navigator.permissions.query({name: 'geolocation'}).then(p => p.state)"), "granted")

		test(visit, cases = [1, 2])
	`)
	w.RunPaths(report.Pass, "a.star", "b.star")

	r := w.Run(report.Pass, `
		def visit(_):
			browse("$URL/p")
			getattr(cdp, "call")("Browser.getVersion")

		test(visit, cases = [1, 2])
	`)
	same(t, "whether a browser was kept after a hidden cdp.call", browserOf(r, "visit-1") == browserOf(r, "visit-2"), false)

	w.Env["KASM_RUNTIME_RUNNER_REUSE_BROWSER"] = "false"
	r = w.Run(report.Pass, `test(lambda _: browse("$URL/p"), name = "visit", cases = [1, 2])`)
	same(t, "whether a browser was kept against the setting", browserOf(r, "visit-1") == browserOf(r, "visit-2"), false)
}

func TestKeptBrowsersEndWhenTheRunnerIsKilled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"p": `Hello`})
	run := w.StartRun(`
		def test_first():
			browse("$URL/p")

		def test_second():
			files.write("$LOG", "waiting\n")
			sleep(60)
	`)
	w.AwaitEvent("waiting")
	same(t, "whether a browser is kept", len(run.Processes("--remote-debugging-p")) > 0, true)
	run.Signal(syscall.SIGKILL)
	run.Wait()
	w.Await("the processes to end", func() bool { return len(run.Processes("")) == 0 })
	run.LeftNothing()
}

func TestTheNextDesktopStartsWhileATestRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	run := w.StartRun(`
		def test_first():
			files.write(files.home("mark"), "first")
			files.write("$LOG", "waiting\n")
			expect(file = "go", timeout = 60)

		def test_second():
			expect(not files.exists(files.home("mark")))
			files.write("$LOG", "second\n")
			expect(file = "end", timeout = 60)

		def test_without_a_desktop():
			expect(file = "end")
	`, "--desktop", "private")
	w.AwaitEvent("waiting")
	w.Await("a second X server", func() bool { return len(run.Processes("Xvfb")) == 2 })
	early := run.Processes("Xvfb")
	w.Write("go", "")
	w.AwaitEvent("second")
	kept := 0
	for pid := range run.Processes("Xvfb") {
		if early[pid] != "" {
			kept++
		}
	}
	same(t, "how many of the two X servers the second test has", kept, 1)
	w.Write("end", "")
	run.Finish(report.Pass)
}
