package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"kasmstar/report"
)

func TestTheCDPModuleAndItsRecord(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("up.txt", "sent up")
	w.Pages(map[string]string{
		"home": `<title>Home</title><button onclick="log(confirm('Sure?'))">Delete</button> <a href=/help target=_blank>Help</a>
			<a download=list.txt href="data:text/plain;base64,Y2FtZSBkb3du">Get</a>
			<input id=f type=file aria-label=Photo hidden onchange="log(f.files[0].name)"><button onclick="f.click()">Attach</button>
			<script>fetch("/api/user").then((r) => r.json()).then((user) => document.body.append("Hello " + user.name));
				console.warn("careful")</script>`,
		"help": `<title>Help</title><details><summary>More</summary>Text</details>`,
	})
	r := w.Run(report.Pass, `
		web.route("*/api/user", body = {"name": "Ann"})
		web.set_cookies([{"name": "session", "value": "s1", "url": "$URL"}])
		home = browse("$URL/home")
		expect(by.text("Hello Ann"))
		click("Delete", expect = until(dialog = "Sure*"))
		web.on_dialog(accept = True)
		click("Delete")
		expect_equal([(d.type, d.accepted) for d in web.dialogs()], [("confirm", False), ("confirm", True)])
		expect_equal([m.text for m in web.console("warning")], ["careful"])

		web.upload(by.label("Photo"), "up.txt")
		got = web.download("Get")
		expect(file = got, contains = "came down")
		web.upload("Attach", got)

		click("Help")
		web.switch_tab(url = "*/help")
		expect("More", state = "collapsed")
		click("More", expect = until(by.xpath("//summary"), state = "expanded"))
		expect_equal([(tab.title, tab.current) for tab in web.tabs()], [("Home", False), ("Help", True)])
		web.close_tab(expect = until(title = "Home"))

		web.unroute("*/api/user")
		web.navigate("/help")
		web.back(expect = until(url = "*/home"))
		web.forward(expect = by.css("details"))
		web.reload()
		cdp.call("Emulation.setTimezoneOverride", timezoneId = "Asia/Tokyo")
		expect_equal(web.eval("(text) => [new Date(0).getHours(), text]", "'\"\n"), [9, "'\"\n"])

		saved = web.cookies()
		browse("$URL/help", player = "bo")
		expect_equal(web.cookies(), [])
		web.set_cookies(saved)
		use(home)
		web.clear_cookies()
		expect_equal(web.eval("document.cookie"), "")
	`)
	same(t, "what the page saw", w.Events(), []string{"false", "true", "up.txt", "list.txt"})
	has(t, r.Row(`click("Delete", `).Result, `dismissed confirm "Sure?"`)
	same(t, "a row's address", r.Row(`click("More"`).URL, w.Names["URL"]+"/help")
	same(t, "a row's player", r.Row("web.set_cookies([{\"name\": \"session\", \"value\": [redacted], \"domain").Player, "bo")
	has(t, r.CDP.Browser, "Chrom")
	has(t, r.File("logs/1-browser-console.tail"), "[warning] careful")
	var sizes []string
	for _, transfer := range r.Transfers {
		size, _, _ := strings.Cut(transfer.Result, ", sha256:")
		sizes = append(sizes, fmt.Sprint(transfer.OK, " ", size))
	}
	same(t, "transfers", sizes, []string{"true 7 bytes", "true 9 bytes", "true 9 bytes"})
	r.NowhereHolds("sent up")
}

func TestPageAndBrowserFailures(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Names["MUTE"] = w.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	w.Env["KASM_RUNTIME_TIMING_HANG"] = "3s"
	w.Write("pages.star", `
		def test_frozen():
		    browse("data:text/html,<button onclick='setTimeout(() => { for (;;); })'>Spin</button>")
		    click("Spin", timeout = 5)
		    sleep(0.1)
		    expect("Nothing", absent = True, timeout = 0)

		def test_mute_server():
		    browse("$MUTE", timeout = 1)

		def test_killed_browser():
		    page = browse("data:text/html,Up")
		    shell.run("kill -KILL %d" % page.pid)
		    expect("Never", timeout = 60)
	`)
	r := w.RunPaths(report.AppFailed, "pages.star")
	for name, why := range map[string]string{
		"frozen": "has hung", "mute_server": "did not answer in time", "killed_browser": "the browser exited or was disconnected",
	} {
		ended := r.Reports["pages.test_"+name]
		has(t, strings.Join(ended.Reasons, "\n"), why)
		same(t, name, ended.Verdict, report.AppFailed)
	}

	w.Env["KASM_RUNTIME_RUNNER_BROWSER"] = "no-such-browser"
	r = w.Run(report.TestError, `browse("data:,")`)
	has(t, r.Why(), "apt-get install chromium")
	has(t, r.CDP.Error, "no-such-browser")
}

const browserFlags = "--no-sandbox --no-first-run --disable-background-networking " +
	"--disable-component-update --disable-sync --password-store=basic"

func TestAnAttachedBrowserIsLeftAsItWasFound(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{
		"mine": `<title>Mine</title><button onclick="log('mine')">Go</button>`,
		"new":  `<a href=/mine target=_blank>Pop</a>`,
	})
	args := append(strings.Fields(browserFlags), "--headless", "--remote-debugging-port=0", "--user-data-dir="+w.Path("profile"),
		w.Names["URL"]+"/mine")
	command := w.Command("chromium", args...)
	command.Env = append(command.Env, "TMPDIR="+os.TempDir(), "CHROME_CONFIG_HOME="+w.Path("config"))
	browser := w.Spawn(command)
	w.Await("the DevTools port", func() bool {
		return w.Exists("profile/DevToolsActivePort") && strings.Contains(w.Read("profile/DevToolsActivePort"), "\n")
	})
	endpoint := "http://127.0.0.1:" + strings.Fields(w.Read("profile/DevToolsActivePort"))[0]

	r := w.Run(report.Pass, `
		web.switch_tab(title = "Mine", timeout = 30)
		click("Go")
		screenshot("mine")
		browse("$URL/new")
		click("Pop")
		eventually(lambda: len(web.tabs()) == 3)
		browse("$URL/new", player = "guest")
	`, "--cdp", endpoint)
	same(t, "what the page saw", w.Events(), []string{"mine"})
	same(t, "endpoint", r.CDP.Endpoint, endpoint)
	_, listed := w.CLI("inspect", "--cdp", endpoint, "--window", "Mine")
	has(t, listed, `by.role("button", "Go")`)
	same(t, "the browser has ended", browser.Ended(), false)

	response, err := http.Get(endpoint + "/json/list")
	must(t, err)
	defer response.Body.Close()
	var targets []struct{ Type, Title string }
	must(t, json.NewDecoder(response.Body).Decode(&targets))
	var tabs []string
	for _, target := range targets {
		if target.Type == "page" {
			tabs = append(tabs, target.Title)
		}
	}
	same(t, "the tabs that are left", tabs, []string{"Mine"})
}

func TestAHeadedBrowsersNativeDialogsAndLaunchWithCDP(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("up.txt", "sent up")
	w.Names["FLAGS"] = browserFlags
	w.Pages(map[string]string{"form": `<title>Form</title><input type=file aria-label=Photo
		onchange="log(this.files[0].name); done.hidden = false">
		<button id=done hidden onclick="log('done')">Done</button> <button onclick="log('plain')">Plain</button>`})
	r := w.Run(report.Pass, `
		load("@std/dialogs.star", "open_file")
		browse("$URL/form", headless = False)
		web.eval("print()")
		click("Photo", expect = by.window("Open File"), timeout = 30)
		expect("Plain")
		click(by.window("Open File").role("button", "Cancel"), expect = until(window = "Open File", absent = True))
		click("Photo", expect = until(window = "Open File"), timeout = 30)
		open_file("up.txt")
		click("Done")

		app = launch("chromium $FLAGS --user-data-dir=$DIR/profile --app=$URL/form", cdp = True)
		click("Plain")
		app.close()
		expect(not app.alive())
	`)
	same(t, "what the page saw", w.Events(), []string{"up.txt", "done", "plain"})
	var backends []report.Backend
	for _, row := range r.Rows("click(") {
		backends = append(backends, row.Backend)
	}
	same(t, "backends", backends, []report.Backend{"cdp", "xtest", "cdp", "cdp", "cdp"})
}

func TestTheSwaggerUIExample(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.RunPaths(report.Pass, checkout("examples", "swagger"), "--param", "dist="+checkout("node_modules", "swagger-ui-dist"))
	same(t, "scenarios", len(r.Reports), 2)
	for name, ended := range r.Reports {
		// The example skips itself where the package is missing, which here is a failure.
		same(t, name, string(ended.Run.Result), "passed")
	}
}

func TestSelectChecksTheSelectionWhereAListReportsIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"lists": `
		<ul id=live role=listbox onclick="setTimeout(() => event.target.ariaSelected = true, 50)"><li role=option
			aria-selected=false>Blue</ul>
		<ul id=mute role=listbox onclick="log('mute')"><li role=option>Blue</ul>
		<ul id=moves role=listbox onclick="event.target.remove()"><li role=option aria-selected=false>Blue<li role=option
			aria-selected=false>Red</ul>
		<select id=plain size=2><option>Red<option>Blue</select>
		<ul id=dead role=listbox><li role=option aria-selected=false>Blue</ul>
		<ul id=stuck role=listbox><li role=option aria-selected=true>Red<li role=option>Blue</ul>
		<select id=resets size=2 onchange="this.selectedIndex = 0"><option>Red<option>Blue</select>
		<div id=radios role=radiogroup onclick="return false"><label><input type=radio>Blue</label></div>`})
	w.Write("lists.star", `
		def pick(*lists, **how):
		    browse("$URL/lists")
		    for each in lists:
		        select(by.id(each), "Blue", **how)

		def test_working():
		    pick("live", "mute", "moves", "plain")

		def test_dead():
		    pick("dead", timeout = 2)

		def test_stuck():
		    pick("stuck", timeout = 2)

		def test_resets():
		    pick("resets", timeout = 2)

		def test_radios():
		    pick("radios", timeout = 2)
	`)
	r := w.RunPaths(report.AppFailed, "lists.star")
	same(t, "the working lists", r.Reports["lists.test_working"].Verdict, report.Pass)
	for name, seen := range map[string]string{
		"dead": "it is not selected", "stuck": `"Red" is selected`, "resets": `it shows "Red"`, "radios": "it is not selected",
	} {
		has(t, strings.Join(r.Reports["lists.test_"+name].Reasons, "\n"), seen)
	}
}
