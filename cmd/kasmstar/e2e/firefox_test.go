package e2e

import (
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

const (
	firefox         = "firefox-esr"
	browserVariable = "KASM_RUNTIME_RUNNER_BROWSER"
	// firefoxPage is webPage in Firefox.
	firefoxPage apptest.Toolkit = "firefox"
)

func (w *world) useFirefox()       { w.Env[browserVariable] = firefox }
func (w *world) usesFirefox() bool { return w.Env[browserVariable] == firefox }

// isPage reports whether an app is a page, and chooses its browser.
func (w *world) isPage(app apptest.Toolkit) bool {
	if app == firefoxPage {
		w.useFirefox()
	}
	return app == webPage || app == firefoxPage
}

func inEachBrowser(t *testing.T, check func(*testing.T, *world)) {
	t.Parallel()
	for _, browser := range []string{"chromium", firefox} {
		t.Run(browser, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Env[browserVariable] = browser
			check(t, w)
		})
	}
}

func TestATestInAKeptBrowserHasOnlyItsOwnTab(t *testing.T) {
	inEachBrowser(t, func(_ *testing.T, w *world) {
		w.Pages(map[string]string{"p": `<button>Go</button>`})
		w.Run(report.Pass, `
			def one(n):
				browse("$URL/p")
				click("Go")
				expect_equal([tab.url for tab in web.tabs()], ["$URL/p"])
			test(one, cases = range(3))
		`)
	})
}

func TestVariantsCoverBothBrowsers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"p": `<button onclick="log(/Firefox/.test(navigator.userAgent) + ' ' + event.isTrusted)">Go</button>`})
	w.Write("kasmstar.yaml", `
		variants:
		  chromium:
		    runner: {browser: chromium}
		  firefox:
		    runner: {browser: firefox-esr}
	`)
	r := w.Run(report.Pass, `
		def test_go():
			browse("$URL/p")
			click("Go")
	`)
	same(t, "what the pages saw", w.Events(), []string{"false true", "true true"})
	for variant, want := range map[string][2]string{"chromium": {"Chrome/", "cdp"}, "firefox": {"Firefox/", "bidi"}} {
		record := r.Reports["case.test_go@"+variant]
		has(t, record.CDP.Browser, want[0])
		for _, row := range record.Steps {
			same(t, "the backend of a row", string(row.Backend), want[1])
		}
	}
}

func TestWhatFirefoxCannotDoIsSaid(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"p": `<p draggable=true>Card</p><p ondragover="event.preventDefault()" ondrop="log('drop')">Done</p>`})
	r := w.Run(report.TestError, `
		def test_drag():
			browse("$URL/p")
			drag("Card", "Done")

		def test_key():
			browse("$URL/p")
			press_key("F13")

		def test_scheme():
			browse("$URL/p", color_scheme = "dark")
			expect(web.eval("matchMedia('(prefers-color-scheme: dark)').matches"))
			browse("$URL/p", color_scheme = "light")

		def test_call():
			browse("$URL/p")
			cdp.call("Page.reload")
	`, "--browser", firefox)
	same(t, "what the page saw", w.Events(), []string{"drop"})
	has(t, r.Reports["case.test_drag"].Steps[1].Result, "a script sent the events after dragstart")
	for test, reason := range map[string]string{"key": `press the key "F13"`, "scheme": "change its color scheme", "call": "run cdp.call"} {
		record := r.Reports["case.test_"+test]
		same(t, "the verdict of test_"+test, record.Verdict, report.TestError)
		has(t, record.Steps[len(record.Steps)-1].Result, "Firefox cannot "+reason)
	}
}

func TestFirefoxWithAWindow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"p": `<title>Shop</title><input type=file aria-label=Photo id=photo>
		<input aria-label=Name id=who autofocus><button onclick="log(who.value)">Save`})
	r := w.Run(report.TestError, `
		browse("$URL/p", headless = False)
		expect("Name", state = "focused")
		expect(web.eval("document.hasFocus()"))
		type_text("Zoë")
		click("Save")
		eventually(lambda: any(["Shop" in w.title and "Firefox" in w.title for w in desktop.windows()]))
		click("Photo", expect = by.window("*Upload*"))
	`, "--browser", firefox)
	has(t, r.Console, "Firefox cannot show the file dialog")
	same(t, "what the page saw", w.Events(), []string{"Zoë"})
}

func TestDoctorChecksFirefox(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, printed := w.CLI("doctor", "--browser", firefox)
	has(t, printed, "Firefox/", "desktop apps and web pages")
	_, printed = w.CLI("doctor", "--browser", "firefox-missing")
	has(t, printed, "apt-get install firefox-esr", "but not web pages")
}
