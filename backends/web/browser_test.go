package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

func TestEval(t *testing.T) {
	d := show(t, `<p id=p>Hi</p>`)
	for source, want := range map[string]string{
		"let n = 2; n * 3": "6", "undefined": "null", "NaN": "null", "2n ** 70n": "1180591620717411303424",
		`"a"`: `"a"`, "[]": "[]", `""`: `""`,
		"Promise.resolve({ a: [true] })": `{"a":[true]}`, "await 1": "1", "new Date(0)": `"1970-01-01T00:00:00.000Z"`, "() => p.id": `"p"`,
	} {
		got, err := d.Eval(d.ctx, source, nil)
		d.must(err)
		wantEqual(t, string(got), want)
	}
	got, err := d.Eval(d.ctx, "(a, b) => [a, b]", []json.RawMessage{[]byte(`""`), []byte(`"'); x"`)})
	d.must(err)
	wantEqual(t, string(got), `["","'); x"]`)
	for source, kind := range map[string]fault.Kind{
		"1 +": fault.Scenario, "JSON.parse('{')": fault.Failed, "Promise.reject(new Error('no'))": fault.Failed,
	} {
		_, err := d.Eval(d.ctx, source, nil)
		wantEqual(t, fault.Is(err, kind), true)
	}
}

func TestConsole(t *testing.T) {
	d := show(t, `<script>console.warn("%c%d items", "color: red", 3, { a: 1 }, [2]); throw new Error("boom")</script>`)
	lines := d.Console()
	wantEqual(t, lines[len(lines)-2], ConsoleLine{"warning", "3 items {a: 1} [2]"})
	wantEqual(t, strings.Contains(d.Output(), "[error] Uncaught Error: boom"), true)
	eval[any](d, "for (let i = 0; i < 1100; i++) console.log(i)")
	lines = d.Console()
	wantEqual(t, []any{len(lines), lines[len(lines)-1].Text}, []any{maxConsoleLines, "1099"})
	wantEqual(t, strings.Contains(d.Output(), "[error] Uncaught Error: boom"), true)

	eval[any](d, `new Promise((done) => {
		onunhandledrejection = (event) => { if (event.reason === "late") setTimeout(() => event.promise.catch(() => {})) };
		onrejectionhandled = () => setTimeout(done);
		Promise.reject("never");
		Promise.reject("late");
	})`)
	wantEqual(t, []bool{strings.Contains(d.Output(), "Uncaught never"), strings.Contains(d.Output(), "Uncaught late")}, []bool{true, false})
}

func TestWorkersRun(t *testing.T) {
	worker := func(source string) string {
		return fmt.Sprintf(`new Worker(URL.createObjectURL(new Blob([%q])))`, source)
	}
	d := show(t, fmt.Sprintf(`<iframe src=%q></iframe>`,
		crossSite(serveHTML(`<script>`+worker("postMessage(1)")+`.onmessage = () => document.write("<p>Framed")</script>`))))
	d.one(by(frame("iframe"), link(ui.ByText, "Framed")))
	nested := worker(worker("postMessage(7)") + ".onmessage = (event) => postMessage(event.data)")
	wantEqual(t, eval[int](d, "new Promise((done) => { "+nested+".onmessage = (event) => done(event.data) })"), 7)
	wantEqual(t, eval[bool](d,
		`new OfflineAudioContext(1, 1, 44100).audioWorklet.addModule("data:text/javascript,").then(() => true)`), true)
}

func TestRouteOverridesCachedResponse(t *testing.T) {
	script := serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=1000")
		fmt.Fprint(w, `log("real")`)
	})
	html := fmt.Sprintf("<script src=%q></script>", script)
	d := show(t, html)
	d.wantLogged("real")
	d.must(sharedBrowser.SetRules(d.ctx, Rules{Routes: []Route{{URL: ui.Plain(script), Status: 200, Body: []byte(`log("stub")`)}}}))
	d.load(html)
	d.must(sharedBrowser.SetRules(d.ctx, Rules{}))
	d.wantLogged("stub")
}

func TestRoutes(t *testing.T) {
	api := serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "real") })
	d := show(t, "")
	fetch := func(address, options string) string {
		return eval[string](d, fmt.Sprintf(`fetch(%q, %s).then(async (r) => r.status + " " + await r.text(), () => "failed")`,
			address, options))
	}
	d.must(sharedBrowser.SetRules(d.ctx, Rules{Routes: []Route{
		{URL: ui.Plain("*/stub*"), Status: 200, Body: []byte("first")},
		{URL: ui.Plain("*/stub*"), Method: "put", Status: 599},
		{URL: ui.Plain("*/down"), Abort: true},
	}}))
	wantEqual(t, fetch("/stub?x=1", "{}"), "200 first")
	wantEqual(t, fetch(crossSite(server.URL)+"/stub", `{ method: "PUT", headers: { "X-Mine": "1" } }`), "599 ")
	wantEqual(t, fetch("/down", "{}"), "failed")
	wantEqual(t, fetch(api, "{}"), "200 real")
	d.must(sharedBrowser.SetRules(d.ctx, Rules{}))
	wantEqual(t, strings.HasPrefix(fetch("/stub", "{}"), "404"), true)
}

func TestPlayersHaveSeparateCookies(t *testing.T) {
	d := show(t, `<script>document.cookie = "who=host"</script>`)
	cookies, err := sharedBrowser.Cookies(d.ctx, "")
	d.must(err)
	guest := openTab(t, sharedBrowser, "guest")
	guest.load("")
	wantEqual(t, eval[string](guest, "document.cookie"), "")
	d.must(sharedBrowser.SetCookies(d.ctx, "guest", cookies))
	d.must(sharedBrowser.ClearCookies(d.ctx, ""))
	wantEqual(t, []string{eval[string](d, "document.cookie"), eval[string](guest, "document.cookie")}, []string{"", "who=host"})
	wantEqual(t, fault.Is(sharedBrowser.SetCookies(d.ctx, "", []Cookie{{Name: "nowhere"}}), fault.Scenario), true)
	wantError(t, sharedBrowser.SetCookies(d.ctx, "", []Cookie{{Name: "a", URL: server.URL, SameSite: "None"}}), "needs secure")
	wantError(t, sharedBrowser.SetCookies(d.ctx, "", []Cookie{{Name: "a", URL: server.URL, SameSite: "loose"}}),
		`"Strict", "Lax" or "None"`)
	d.must(sharedBrowser.SetCookies(d.ctx, "", []Cookie{{Name: "a", URL: server.URL, SameSite: "strict"}}))
	cookies, err = sharedBrowser.Cookies(d.ctx, "")
	d.must(errors.Join(err, sharedBrowser.ClearCookies(d.ctx, "")))
	wantEqual(t, cookies[0].SameSite, "Strict")
}

func TestDownloadAndUpload(t *testing.T) {
	report := serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="../report.csv"`)
		fmt.Fprint(w, "a,b")
	})
	d := show(t, fmt.Sprintf(`<a href=%q>Get</a> <input id=one type=file><input id=many type=file multiple hidden>
		<button onclick="many.click()">Attach</button>`, report))
	clicking := func(target string) func() error { return func() error { d.click(name(target)); return nil } }
	path, err := d.Download(d.ctx, clicking("Get"))
	d.must(err)
	content, err := os.ReadFile(path)
	d.must(err)
	wantEqual(t, []any{string(content), strings.HasSuffix(path, "report.csv"), strings.HasPrefix(path, sharedBrowser.folder)},
		[]any{"a,b", true, true})

	_, err = d.SetFiles(d.ctx, d.one(id("one")), []string{path, path})
	wantError(t, err, "takes one file")
	_, err = d.SetFiles(d.ctx, d.one(id("one")), []string{path})
	d.must(err)
	_, err = d.ChooseFiles(d.ctx, ui.Element{}, []string{path, path}, clicking("Attach"))
	d.must(err)
	wantEqual(t, eval[[]any](d, "[await one.files[0].text(), many.files.length]"), []any{"a,b", 2.0})
}

func TestStartAndAttachErrorsSuggestAFix(t *testing.T) {
	ctx := testContext(t)
	_, err := Start(ctx, Options{Program: "no-such-browser"})
	wantError(t, err, "apt-get install chromium")

	failingBrowser := filepath.Join(t.TempDir(), "browser")
	if err := os.WriteFile(failingBrowser, []byte("#!/bin/sh\necho 'FATAL: No usable sandbox' >&2; exit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err = Start(ctx, Options{Program: failingBrowser})
	wantError(t, err, "runner.")
	wantEqual(t, []any{fault.Of(err).Kind, fault.Of(err).Seen}, []any{fault.Environment, "FATAL: No usable sandbox"})

	closed := httptest.NewServer(nil)
	closed.Close()
	for _, address := range []string{closed.URL + "?token=hush", strings.Replace(closed.URL, "http", "ws", 1) + "/hush", server.URL} {
		_, err = Attach(ctx, address, false)
		wantError(t, err, "--remote-debugging-port")
		wantEqual(t, []any{fault.Of(err).Kind, strings.Contains(err.Error(), "hush")}, []any{fault.Environment, false})
	}
}

func FuzzAddresses(f *testing.F) {
	for _, seed := range []string{"9222", "localhost:80/a", "ws://[::1]:1", "../x?y:1", "data:,a", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if whole, err := AbsoluteURL("http://localhost/a/b", address); err == nil && !strings.Contains(whole, ":") {
			t.Errorf("%q became %q", address, whole)
		}
	})
}
