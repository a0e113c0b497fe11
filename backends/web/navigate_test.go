package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

func TestALookAfterAClickSeesTheNextPage(t *testing.T) {
	next := serveHTML("<h1>Next</h1>")
	d := show(t, "")
	for _, way := range []string{
		`<a href=%q>Go</a>`, `<form action=%q method=post><button>Go</button></form>`, `<button onclick='location = %q'>Go</button>`,
	} {
		for _, address := range []string{next, crossSite(next)} {
			d.load(fmt.Sprintf(way, address))
			d.click(name("Go"))
			wantEqual(t, d.find(by(role("heading", "Next"))).Count, 1)
			wantEqual(t, d.URL(), address)
		}
	}
}

func TestNavigationsThatKeepTheDocument(t *testing.T) {
	empty := serve(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	d := show(t, fmt.Sprintf(`<a href=%q>Empty</a> <a href=#part>Part</a> <a href="javascript:log('js')">Script</a> `+
		`<a href=/caught>Caught</a>
		<script>navigation.onnavigate = (e) => e.destination.url.endsWith("caught") && e.intercept()</script>`, empty))
	for _, target := range []string{"Empty", "Part", "Script", "Caught"} {
		d.click(name(target))
		wantEqual(t, d.find(name(target)).Count, 1)
	}
	wantEqual(t, d.URL(), server.URL+"/caught")
	d.wantLogged("js")
}

func TestLoadingPageIsNeitherEmptyNorHung(t *testing.T) {
	answer, finish := make(chan struct{}), make(chan struct{})
	slow := serve(func(w http.ResponseWriter, _ *http.Request) {
		<-answer
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, "<p>Early</p>")
		w.(http.Flusher).Flush()
		<-finish
		fmt.Fprint(w, "<p>Late</p>")
	})
	d := show(t, fmt.Sprintf(`<a href=%q>Go</a>`, slow))
	findWithShortTimeout := func() error {
		shortCtx, cancel := context.WithTimeout(d.ctx, 300*time.Millisecond)
		defer cancel()
		_, err := d.Find(shortCtx, name("Late"), 1)
		return err
	}
	d.click(name("Go"))
	wantError(t, findWithShortTimeout(), "waiting for "+slow)
	close(answer)
	d.one(name("Early"))
	if findWithShortTimeout() == nil {
		t.Error("half a document passed for all of it")
	}
	close(finish)
	wantEqual(t, d.find(name("Late")).Count, 1)
}

func TestUnloadedPageOrFrameIsNotAnEmptyResult(t *testing.T) {
	answer := make(chan struct{})
	slow := serve(func(w http.ResponseWriter, _ *http.Request) {
		<-answer
		fmt.Fprint(w, "<p>Late</p>")
	})
	closed := httptest.NewServer(nil)
	closed.Close()
	d := show(t, fmt.Sprintf(`<a href=%q>Broken</a><iframe id=slow></iframe><div style=height:20000px></div>
		<iframe id=lazy loading=lazy src=%q></iframe>`, closed.URL, crossSite(serveHTML("<p>Woken</p>"))))
	wantEqual(t, d.find(by(frame("#lazy"), link(ui.ByName, "Woken"))).Count, 1)

	eval[any](d, fmt.Sprintf("slow.src = %q; await fetch('/'); null", crossSite(slow)))
	late := by(frame("#slow"), link(ui.ByName, "Late"))
	shortCtx, cancel := context.WithTimeout(d.ctx, 300*time.Millisecond)
	defer cancel()
	if _, err := d.Find(shortCtx, late, 1); err == nil {
		t.Error("a frame that was on its way passed for an empty one")
	}
	close(answer)
	wantEqual(t, d.find(late).Count, 1)

	d.click(name("Broken"))
	_, err := d.Find(d.ctx, name("Anything"), 1)
	wantError(t, err, "could not be loaded")
}

func TestHistoryAndBadAddresses(t *testing.T) {
	d := openTab(t, sharedBrowser, "")
	title := func() string {
		windows, err := d.Windows(d.ctx)
		d.must(err)
		return windows[0].Title
	}
	d.load("<title>One</title>")
	_, err := d.NavigateHistory(d.ctx, -1, Loaded)
	wantError(t, err, "no page in that direction")
	d.load(fmt.Sprintf("<script>location.replace(%q)</script>", serveHTML("<title>Two</title>")))
	wantEqual(t, title(), "Two")
	_, err = d.Navigate(d.ctx, "#part", Loaded)
	d.must(err)
	for _, step := range []struct {
		by   int
		want string
	}{{-1, "Two"}, {-1, "One"}, {1, "Two"}} {
		_, err := d.NavigateHistory(d.ctx, step.by, Loaded)
		d.must(err)
		wantEqual(t, title(), step.want)
	}
	eval[any](d, "document.title = 'Changed'")
	_, err = d.Reload(d.ctx, Loaded)
	d.must(err)
	wantEqual(t, title(), "Two")

	status, err := d.Navigate(d.ctx, "/missing", Loaded)
	d.must(err)
	wantEqual(t, status, http.StatusNotFound)
	status, err = d.Navigate(d.ctx, serve(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }), Loaded)
	d.must(err)
	wantEqual(t, status, http.StatusBadGateway)
	_, err = d.Find(d.ctx, name("Anything"), 1)
	wantError(t, err, "could not be loaded")
	closed := httptest.NewServer(nil)
	closed.Close()
	_, err = d.Navigate(d.ctx, closed.URL, Loaded)
	wantEqual(t, fault.Of(err).Code, fault.NotLaunched)
	wantError(t, err, "_CONNECTION_REFUSED")
	_, err = d.Navigate(d.ctx, "http://", Loaded)
	wantEqual(t, fault.Is(err, fault.Scenario), true)
	d.must(d.Close(d.ctx)) // while the browser's error page is still on its way
}

func TestAReloadWaitsForTheNewDocument(t *testing.T) {
	slow := serve(func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) })
	d := show(t, fmt.Sprintf(`<script>onbeforeunload = () => { history.replaceState(1, "") }</script><img src=%q>`, slow))
	_, err := d.Reload(d.ctx, Loaded)
	d.must(err)
	wantEqual(t, eval[string](d, "document.readyState"), "complete")
}

func TestGoingBackInAFrame(t *testing.T) {
	d := show(t, fmt.Sprintf("<iframe src=%q></iframe>", serveHTML(fmt.Sprintf("<a href=%q>On</a>", serveHTML("<p>There")))))
	on := by(frame("iframe"), link(ui.ByName, "On"))
	d.click(on)
	d.one(by(frame("iframe"), link(ui.ByText, "There")))
	_, err := d.NavigateHistory(d.ctx, -1, Loaded)
	d.must(err)
	wantEqual(t, d.find(on).Count, 1)
}

func TestDialogsAreAnswered(t *testing.T) {
	d := show(t, fmt.Sprintf(`<script>alert("Early")</script>`+
		`<button onclick="log(confirm('Sure?')); log(prompt('Name?', 'usual'))">Ask</button>
		<a href=%q>Leave</a><script>onbeforeunload = (e) => e.preventDefault()</script>`, serveHTML("<h1>Gone</h1>")))
	earlier := len(d.Dialogs()) - 1
	d.click(name("Ask"))
	d.wantLogged("false", "null")
	for text, answer := range map[string]DialogAnswer{"usual": {Accept: true}, "Ann": {true, new("Ann")}, "": {true, new("")}} {
		d.must(sharedBrowser.SetRules(d.ctx, Rules{Dialog: &answer}))
		d.click(name("Ask"))
		d.wantLogged("true", text)
	}
	d.must(sharedBrowser.SetRules(d.ctx, Rules{Dialog: &DialogAnswer{}}))
	d.click(name("Leave"))
	wantEqual(t, d.find(name("Leave")).Count, 1)
	d.must(sharedBrowser.SetRules(d.ctx, Rules{}))
	d.click(name("Leave"))
	wantEqual(t, d.find(name("Gone")).Count, 1)
	dialogs := slices.Clone(d.Dialogs()[earlier:])
	for i := range dialogs {
		wantEqual(t, dialogs[i].At.IsZero(), false)
		dialogs[i].At = time.Time{}
	}
	wantEqual(t, dialogs[:2], []ui.PageDialog{{Kind: "alert", Message: "Early"}, {Kind: "confirm", Message: "Sure?"}})
	last := dialogs[len(dialogs)-1]
	wantEqual(t, []any{last.Kind, last.Accepted, last.Message == ""}, []any{"beforeunload", true, !inFirefox()})
}

func TestPopUps(t *testing.T) {
	popUp := serveHTML(`<title>Pop</title><script>alert("Hello")</script><button onclick="window.close()">Done</button>`)
	d := show(t, fmt.Sprintf(`<button onclick='window.open(%q, "", "width=400")'>Open</button> <a target=_blank href=%q>Link</a>`,
		popUp, crossSite(popUp)))
	for _, opener := range []string{"Open", "Link"} {
		d.click(name(opener))
		pop := d
		d.retry(func() error {
			tabs, err := sharedBrowser.Tabs(d.ctx, "")
			if err != nil || tabs[len(tabs)-1].Title != "Pop" {
				return errors.Join(err, ui.Obstructed("the tabs are %v", tabs))
			}
			pop.Tab, err = sharedBrowser.Drive(d.ctx, tabs[len(tabs)-1])
			return err
		})
		wantEqual(t, pop.Opener(), d.Tab)
		pop.click(name("Done"))
		<-pop.Ended()
		wantEqual(t, pop.Exit(), ui.Exit{Normal: true})
		wantEqual(t, len(pop.Dialogs()), 1)
	}
}

func TestACrashedRendererEndsItsTab(t *testing.T) {
	d := openTab(t, sharedBrowser, "crash")
	d.load("<p>Up</p>")
	_, err := d.Call(d.ctx, "Page.crash", []byte("{}"))
	wantEqual(t, fault.Of(err).Code, fault.Crashed)
	<-d.Ended()
	_, err = d.Find(d.ctx, name("Up"), 1)
	wantError(t, err, "the renderer crashed")
}

// serveSlowly sends a page's head at once, and its rest after a delay.
func serveSlowly(head string, delay time.Duration, rest string) string {
	return serve(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, head)
		if head != "" {
			w.(http.Flusher).Flush()
		}
		select {
		case <-time.After(delay):
			fmt.Fprint(w, rest)
		case <-r.Context().Done():
		}
	})
}

func TestANavigationThatReplacesAnotherIsAwaited(t *testing.T) {
	first, second := serveSlowly("", time.Minute, ""), serveSlowly("", 200*time.Millisecond, "<title>Second</title>")
	for _, between := range []string{"", "await new Promise(done => setTimeout(done, 50));"} {
		d := show(t, fmt.Sprintf(`<title>Old</title><button onclick='(async () => { location = %q; %s location = %q })()'>Go</button>`,
			first, between, second))
		d.click(name("Go"))
		wantEqual(t, eval[string](d, "document.title"), "Second")
	}
}

func TestTheLastMatchWaitsForTheRestOfTheDocument(t *testing.T) {
	head := "<!doctype html><button>First</button><p>" + strings.Repeat("text ", 500)
	d, last, sendRest := show(t, ""), by(css("button"), nth(-1)), make(chan struct{})
	_, err := d.Navigate(d.ctx, serve(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, head)
		w.(http.Flusher).Flush()
		select {
		case <-sendRest:
			fmt.Fprint(w, "<button>Second</button>")
		case <-r.Context().Done():
		}
	}), Committed)
	d.must(err)
	d.one(name("First"))
	time.AfterFunc(300*time.Millisecond, func() { close(sendRest) })
	wantEqual(t, d.one(last).Name, "Second")

	// A document that never ends is searched as far as it has arrived.
	_, err = d.Navigate(d.ctx, serveSlowly(head, time.Minute, ""), Committed)
	d.must(err)
	wantEqual(t, d.one(last).Name, "First")
	d.load("")
}

func TestAScriptWaitsForTheRestOfTheDocument(t *testing.T) {
	head := "<!doctype html><title>Next</title><p>" + strings.Repeat("text ", 500)
	d := show(t, fmt.Sprintf(`<a href=%q>Next</a>`, serveSlowly(head, 200*time.Millisecond, "<script>var total = 42</script>")))
	d.click(name("Next"))
	wantEqual(t, eval[int](d, "total"), 42)

	_, err := d.Navigate(d.ctx, serveSlowly(head, time.Minute, ""), Committed)
	d.must(err)
	wantEqual(t, eval[string](d, "document.readyState"), "loading")
	d.load("")
}
