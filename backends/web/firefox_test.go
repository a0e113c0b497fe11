package web

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// notRepeated has the tests that TestInFirefox leaves out.
var notRepeated = []string{
	"TestACrashedRendererEndsItsTab", "TestRolesAndNamesMatchTheBrowser", // they send DevTools commands
	"TestServiceWorkerRoutesAndConsole", "TestSharedWorkerRoutesAndConsole", // see TestHiddenRequestsMakeRoutesAnError
	"TestStartAndAttachErrorsSuggestAFix", "TestLongTemporaryFolder", "TestProtocolOf", "Fuzz", // they do not use the shared browser
	"TestFirefoxMakesNoRequestsOfItsOwn",
}

func inFirefox() bool { return sharedBrowser.Protocol() == "bidi" }

// either returns what a test expects of the browser that it runs in.
func either[T any](chromium, firefox T) T {
	if inFirefox() {
		return firefox
	}
	return chromium
}

// TestInFirefox runs this package's tests again. To run one of them, pass -args -browser firefox-esr to go test.
func TestInFirefox(t *testing.T) {
	skipped := strings.Join(append(notRepeated, t.Name()), "|")
	timeout := flag.Lookup("test.timeout").Value.String()
	again := exec.Command(os.Args[0], "-browser=firefox-esr", "-test.skip="+skipped, "-test.timeout="+timeout)
	if output, err := again.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func startOwn(t *testing.T, options Options) *Browser {
	t.Helper()
	options.Program = cmp.Or(options.Program, *program)
	b, err := Start(testContext(t), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

func TestAKilledPageIsACrashEvenBehindAnotherTab(t *testing.T) {
	b := startOwn(t, Options{ColorScheme: "dark"})
	behind, front := openTab(t, b, ""), openTab(t, b, "")
	behind.load("<button>Go</button>")
	front.load("<button>Go</button>")
	spot, err := front.reach(name("Go"))
	front.must(err)
	for _, pid := range proc.Descendants(b.PID()) {
		if argv := strings.Join(proc.Argv(pid), " "); strings.Contains(argv, "--type=renderer") || strings.HasSuffix(argv, " tab") {
			front.must(syscall.Kill(pid, syscall.SIGKILL))
		}
	}
	for _, d := range []testTab{front, behind} {
		_, err := d.Find(d.ctx, name("Never"), 1)
		wantEqual(t, fault.Of(err).Code, fault.Crashed)
	}
	wantEqual(t, fault.Of(front.Click(front.ctx, spot, ui.Click{})).Code, fault.Crashed)
}

func TestAScriptThatANavigationCutsOffRunsOnce(t *testing.T) {
	var runs atomic.Int32
	count, d := serve(func(http.ResponseWriter, *http.Request) { runs.Add(1) }), show(t, "")
	_, err := d.Eval(d.ctx, fmt.Sprintf(`fetch(%q).then(() => new Promise(() => location = %q))`, count, serveHTML("<p>Next")), nil)
	wantError(t, err, "the page was replaced")
	d.one(name("Next"))
	wantEqual(t, runs.Load(), 1)
}

func TestKeysAndButtonsComeUpAfterInputThatNavigates(t *testing.T) {
	next := serveHTML(`<button onclick="log(event.ctrlKey)">Go</button>`)
	d := show(t, fmt.Sprintf(`<script>onkeydown = (e) => { if (e.key == "Enter") location = %q }</script>`, next))
	d.must(d.Press(d.ctx, ui.Chord{Modifiers: []ui.Key{ui.Control}, Key: "Enter"}))
	d.click(name("Go"))
	d.wantLogged("false")
	d.load(fmt.Sprintf(`<button onmousedown='location = %q'>Leave</button>`, next))
	d.click(name("Leave"))
	d.click(name("Go"))
	d.wantLogged("false")
}

func TestInputLandsOnceWhileAPageMakesSynchronousRequests(t *testing.T) {
	slow := serve(func(http.ResponseWriter, *http.Request) { time.Sleep(10 * time.Millisecond) })
	d := show(t, fmt.Sprintf(`<input id=field><button onclick="log(1)">Add</button><script>
		(function poll() {
			const [request, start] = [new XMLHttpRequest(), Date.now()];
			request.open("POST", %q, false);
			request.send();
			setTimeout(poll, 2 * (Date.now() - start)); // with a fixed interval, a slow machine would leave no time for input
		})()</script>`, slow))
	const clicks, text = 15, "The quick brown fox, aa 11"
	for range clicks {
		d.click(name("Add"))
	}
	d.click(id("field"))
	d.must(d.Type(d.ctx, text))
	wantEqual(t, eval[string](d, "seen.length + field.value"), fmt.Sprint(clicks, text))
	d.load("")
}

func TestInputReachesNestedFramesOfOtherSites(t *testing.T) {
	inner := serveHTML(`<input id=i style="margin:30px" onclick="top.postMessage('click ' + event.shiftKey, '*')"
		oninput="top.postMessage(value, '*')">`)
	middle := serveHTML(fmt.Sprintf(`<iframe style="margin:20px;border:9px solid" src=%q></iframe>`, inner))
	d := show(t, fmt.Sprintf(`<script>onmessage = (e) => log(e.data)</script><button onclick="log('top ' + event.shiftKey)">Top</button>
		<iframe style="margin:40px;scale:0.8" width=500 height=300 src=%q></iframe>`, crossSite(middle)))
	field := by(frame("iframe"), frame("iframe"), css("#i"))
	awaitLogged := func(want ...string) {
		t.Helper()
		eval[bool](d, fmt.Sprintf("new Promise((done) => setInterval(() => seen.length >= %d && done(true), 5))", len(want)))
		d.wantLogged(want...)
	}
	d.act(field, func(at ui.Spot) error { return d.Click(d.ctx, at, ui.Click{Modifiers: []ui.Key{ui.Shift}}) })
	d.must(d.Type(d.ctx, "a"))
	awaitLogged("click true", "a")
	d.click(name("Top"))
	d.wantLogged("top false")
	d.act(field, func(at ui.Spot) error { return d.Click(d.ctx, ui.Spot{Point: at.Point}, ui.Click{}) })
	awaitLogged("click false")

	// The parent covers the frame between the reach and the click.
	spot, err := d.reach(field)
	d.must(err)
	eval[int](d, `document.body.insertAdjacentHTML("beforeend", '<p onclick="log(1)" style="position:fixed;inset:0;margin:0">Ad'); 0`)
	d.must(d.awaitAnimationFrames(d.ctx))
	_, isObstacle := errors.AsType[*ui.Obstacle](d.Click(d.ctx, spot, ui.Click{}))
	wantEqual(t, isObstacle, true)
	d.wantLogged()
}

func TestEachPlayersPageIsVisibleAndTakesKeys(t *testing.T) {
	first, second := openClosing(t, t.Name()), openClosing(t, t.Name()+" other")
	for _, d := range []testTab{first, second} {
		d.load(`<input id=field><script>field.focus()</script>`)
	}
	for _, d := range []testTab{first, second, first} {
		d.must(d.Type(d.ctx, "a"))
		wantEqual(t, eval[[]bool](d, "[document.hasFocus(), document.hidden]"), []bool{true, false})
	}
	wantEqual(t, eval[string](first, "field.value"), "aa")
	wantEqual(t, eval[string](second, "field.value + document.hidden"), "afalse")
}

func TestThePageKeepsTheFocusPastItsLastElement(t *testing.T) {
	d := ownPlayer(t, Rules{})
	d.load(`<input id=field>`)
	for range 5 {
		d.must(d.Press(d.ctx, ui.Chord{Key: "Tab"}))
	}
	d.must(d.awaitAnimationFrames(d.ctx))
	d.click(id("field"))
	eval[bool](d, `new Promise((done) => setInterval(() => document.hasFocus() && field.matches(":focus") && done(true), 5))`)
}

func TestThePointerLeavesAFrameOfAnotherSite(t *testing.T) {
	menu := serveHTML(`<style>a { display: none } div:hover a { display: inline }</style><div id=menu>Menu <a href=#>Item</a></div>`)
	d := show(t, fmt.Sprintf(`<p id=away>Away</p><iframe src=%q></iframe>`, crossSite(menu)))
	hover, item := func(at ui.Spot) error { return d.Move(d.ctx, at) }, by(frame("iframe"), role("link"))
	d.act(by(frame("iframe"), css("#menu")), hover)
	d.one(item)
	if inFirefox() { // a headless Chromium does not tell the frame
		d.act(id("away"), hover)
		wantEqual(t, d.find(item).Count, 0)
	}
}

func TestKeysChooseInASelectThatWasClicked(t *testing.T) {
	d := show(t, `<select id=size><option>S<option>L</select>`)
	d.click(id("size"))
	d.must(errors.Join(d.Press(d.ctx, ui.Chord{Key: "ArrowDown"}), d.Press(d.ctx, ui.Chord{Key: "Enter"})))
	eval[bool](d, `new Promise((done) => setInterval(() => size.value == "L" && done(true), 5))`)
}

func TestAnHTMLDragHasEveryEvent(t *testing.T) {
	d := show(t, `<body style=margin:0><div id=card draggable=true style=width:80px
		ondragstart="event.stopPropagation(); event.dataTransfer.setData('a/b', 'ace'); event.dataTransfer.effectAllowed = 'copy'"
		ondragend="log('end ' + event.dataTransfer.dropEffect)">Card</div>
		<div id=wall style="height:50px;margin-top:50px" ondrop="log('wall')">Wall</div>
		<div id=pile style="position:absolute;left:600px;top:0;width:200px;height:40px" ondragenter="log('enter')"
			ondragover="event.preventDefault()"
			ondrop="event.preventDefault(); log(event.dataTransfer.getData('a/b') + ' ' + event.x)"></div>`)
	drag := func(destination ui.Locator) {
		d.act(id("card"), func(from ui.Spot) error {
			to, err := d.reach(destination)
			d.must(err)
			return d.Drag(d.ctx, from, to)
		})
	}
	drag(id("wall"))
	d.wantLogged("end none")
	pile := id("pile")
	pile.Offset = &ui.Point{X: 10, Y: 10}
	drag(pile)
	d.wantLogged("enter", "ace 610", "end copy")
	wantEqual(t, d.dragNote() != "", inFirefox())
}

func TestALinkToAnotherAppLeavesThePage(t *testing.T) {
	d := ownPlayer(t, Rules{})
	d.load(`<a href="mailto:ann@example.test">Mail</a> <a href="shop:open">App</a> <button onclick="log(confirm(''))">Ask</button>`)
	d.click(name("App"))
	wantEqual(t, d.find(name("App")).Count, 1)
	if inFirefox() { // Chromium's prompt now keeps input from the page
		d.click(name("Mail"))
		d.click(name("Ask"))
		d.wantLogged("false")
	}
}

func TestHiddenRequestsMakeRoutesAnError(t *testing.T) {
	for kind, start := range map[string]func(testTab){
		"service": func(d testTab) { d.registerWorker("onfetch = () => {}") },
		"shared": func(d testTab) {
			worker := serveAs("text/javascript", "onconnect = (e) => e.ports[0].postMessage(1)")
			eval[int](d, fmt.Sprintf(`new Promise((done) => new SharedWorker(%q).port.onmessage = () => done(0))`, worker))
		},
	} {
		t.Run(kind, func(t *testing.T) {
			d := ownPlayer(t, Rules{})
			start(d)
			d.must(d.Settle(d.ctx))
			d.must(sharedBrowser.SetRules(d.ctx, Rules{Routes: []Route{{URL: ui.Plain("*/api"), Status: 200}}}))
			if err := d.Settle(d.ctx); !inFirefox() {
				d.must(err)
			} else if wantError(t, err, kind+" worker"); !fault.Is(err, fault.Scenario) {
				t.Errorf("%v is not blamed on the scenario", err)
			}
		})
	}
}

func TestFirefoxMakesNoRequestsOfItsOwn(t *testing.T) {
	requests := make(chan string, 100)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r.Host
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer proxy.Close()
	env := proc.With(os.Environ(), "http_proxy="+proxy.URL, "https_proxy="+proxy.URL)
	d := openTab(t, startOwn(t, Options{Program: "firefox-esr", Env: env}), "")
	d.load("<input type=password>")
	time.Sleep(*quietTime)
	// The page's own request shows that the proxy is in use, and must be the first.
	eval[bool](d, `fetch("http://page.test/").then(() => true, () => true)`)
	wantEqual(t, <-requests, "page.test")
}

var quietTime = flag.Duration("quiet", time.Second, "how long to watch for the browser's own requests")

func TestProtocolOf(t *testing.T) {
	folder := t.TempDir()
	firefox, err := exec.LookPath("firefox-esr")
	if err == nil {
		err = errors.Join(os.Symlink(firefox, filepath.Join(folder, "link")),
			os.WriteFile(filepath.Join(folder, "wrapper"), []byte("#!/bin/sh\nexec firefox-esr \"$@\"\n"), 0o700),
			os.WriteFile(filepath.Join(folder, "other"), []byte("#!/bin/sh\n# not Firefox\nexec chromium \"$@\"\n"), 0o700))
	}
	if err != nil {
		t.Fatal(err)
	}
	for program, want := range map[string]string{
		"": "cdp", "chromium": "cdp", folder + "/other": "cdp", "missing": "cdp",
		"firefox-esr": "bidi", "/opt/Firefox-Nightly": "bidi", folder + "/link": "bidi", folder + "/wrapper": "bidi",
	} {
		wantEqual(t, program+": "+ProtocolOf(program), program+": "+want)
	}
}
