package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// ownPlayer opens a page for a new player, with rules that last until the test ends.
func ownPlayer(t *testing.T, rules Rules) testTab {
	t.Helper()
	d := openTab(t, sharedBrowser, t.Name()+time.Now().String())
	d.must(sharedBrowser.SetRules(d.ctx, rules))
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), testTimeout)
		defer cancel()
		d.must(sharedBrowser.SetRules(ctx, Rules{}))
		d.must(d.Close(ctx))
	})
	d.load("")
	return d
}

func serveAs(contentType, content string) string {
	return serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, content)
	})
}

// serveEcho answers with the request's method, its X-A and X-B headers, and its body.
func serveEcho() string {
	return serve(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", "*")
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprintf(w, "%s|%s|%s|%s", r.Method, r.Header.Get("X-A"), r.Header.Get("X-B"), body)
	})
}

// awaitExchanges waits until a request matches, and each that does has its response.
func (d testTab) awaitExchanges(glob string) (all []ui.Exchange) {
	d.t.Helper()
	d.retry(func() error {
		var arriving bool
		var err error
		all, arriving, err = d.browser.ExchangesInFull(d.ctx, d.player, ui.Plain(glob))
		waits := func(e ui.Exchange) bool { return e.Status == 0 && e.Failure == "" }
		if err == nil && (arriving || len(all) == 0 || slices.ContainsFunc(all, waits)) {
			return ui.Obstructed("the log has %+v", all)
		}
		return err
	})
	return all
}

func outline(all []ui.Exchange) (lines []string) {
	text := func(body *string) string {
		if body == nil {
			return "?"
		}
		return *body
	}
	for _, e := range all {
		lines = append(lines, fmt.Sprintf("%s %s: %d %s", e.Method, text(e.RequestBody), e.Status, text(e.ResponseBody)))
	}
	return lines
}

func TestTrafficOfEverySource(t *testing.T) {
	d := ownPlayer(t, Rules{KeepContent: true})
	worker := func(source string) string { return serveAs("text/javascript", source) }
	for name, start := range map[string]func(post string) string{
		"unread": func(post string) string { return post },
		"frame": func(post string) string {
			address := crossSite(serveHTML("<script>" + post + "</script>"))
			return fmt.Sprintf(`document.body.appendChild(document.createElement("iframe")).src = %q`, address)
		},
		"pop-up": func(post string) string {
			return fmt.Sprintf(`window.popup = open(%q)`, serveHTML("<script>"+post+"</script>"))
		},
		"worker": func(post string) string { return fmt.Sprintf(`window.a = new Worker(%q)`, worker(post)) },
		"nested worker": func(post string) string {
			return fmt.Sprintf(`window.b = new Worker(%q)`, worker(fmt.Sprintf(`self.inner = new Worker(%q)`, worker(post))))
		},
		"shared worker": func(post string) string { return fmt.Sprintf(`window.c = new SharedWorker(%q)`, worker(post)) },
	} {
		if name == "shared worker" && inFirefox() {
			continue // see TestHiddenRequestsMakeRoutesAnError
		}
		api := serveEcho()
		post := fmt.Sprintf(`fetch(%q, {method: "POST", body: %q, headers: {"X-A": "a"}})`, api, name)
		if name != "unread" {
			post += ".then((r) => r.text())"
		}
		eval[int](d, start(post)+"; 0")
		t.Log(name)
		wantEqual(t, outline(d.awaitExchanges(api)), []string{"POST " + name + ": 200 POST|a||" + name})
		wantEqual(t, len(sharedBrowser.Exchanges("", ui.Plain(api))), 0)
	}
	eval[int](d, "popup.close(); 0")
}

// registerWorker starts a service worker, and waits until it controls the page.
func (d testTab) registerWorker(source string) {
	d.t.Helper()
	script := serveAs("text/javascript", "onactivate = (e) => e.waitUntil(clients.claim());"+source)
	eval[bool](d, fmt.Sprintf(`new Promise((done) => {
		navigator.serviceWorker.oncontrollerchange = () => done(true); navigator.serviceWorker.register(%q) })`,
		strings.TrimPrefix(script, server.URL)))
}

func TestTrafficPassedOnByServiceWorkerIsListedOnce(t *testing.T) {
	d, api := ownPlayer(t, Rules{KeepContent: true}), serveEcho()
	d.registerWorker(`onfetch = (e) => e.respondWith(fetch(e.request))`)
	eval[string](d, fmt.Sprintf(`fetch(%q, {method: "PUT", body: "x"}).then((r) => r.text())`, api))
	wantEqual(t, outline(d.awaitExchanges(api)), []string{"PUT x: 200 PUT|||x"})
}

func TestTrafficThatNeverReachesTheNetwork(t *testing.T) {
	d := ownPlayer(t, Rules{KeepContent: true, Routes: []Route{{URL: ui.Plain("*/stubbed"), Status: 200, Body: []byte("stub")}}})
	eval[int](d, `fetch("/stubbed").then(() => 0)`)
	wantEqual(t, outline(d.awaitExchanges("*/stubbed")), []string{"GET : 200 stub"})
	d.must(sharedBrowser.SetRules(d.ctx, Rules{KeepContent: true}))
	d.registerWorker(`onfetch = (e) => e.respondWith(new Response("made"))`)
	eval[string](d, `fetch("/made").then((r) => r.text())`)
	wantEqual(t, outline(d.awaitExchanges("*/made")), []string{"GET : 200 made"})
}

func TestTrafficOutlastsItsPage(t *testing.T) {
	d, api, next := ownPlayer(t, Rules{KeepContent: true}), serveEcho(), crossSite(serveHTML(""))
	eval[int](d, fmt.Sprintf(`fetch(%q, {method: "POST", body: new Blob(["Zoë"])})
		.then((r) => r.text()).then(() => location = %q); 0`, api, next))
	d.awaitExchanges(next)
	d.load("")
	wantEqual(t, outline(d.awaitExchanges(api)), []string{"POST Zoë: 200 POST|||Zoë"})
}

func TestTrafficOfRedirect(t *testing.T) {
	d, end := ownPlayer(t, Rules{KeepContent: true}), serveEcho()
	login := serve(func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
		http.Redirect(w, r, end, http.StatusSeeOther)
	})
	began := time.Now()
	d.load(fmt.Sprintf(`<form method=post action=%q><input name=user value=ann><button>Go</button></form>`, login))
	d.click(name("Go"))
	last, first := d.awaitExchanges(end)[0], d.awaitExchanges(login)[0]
	wantEqual(t, outline([]ui.Exchange{first, last}), []string{"POST user=ann: 303 ", "GET : 200 GET|||"})
	wantEqual(t, first.ResponseHeaders["Set-Cookie"], []string{"a=1", "b=2"})
	wantEqual(t, []string{first.RequestHeaders.Get("Cookie"), last.RequestHeaders.Get("Cookie")}, []string{"", "a=1; b=2"})
	wantEqual(t, first.Succeeded(), true)
	times := []time.Time{began, first.Started, first.Answered, last.Started, last.Answered, time.Now()}
	wantEqual(t, slices.IsSortedFunc(times, time.Time.Compare), true)
}

func TestTrafficNeverHasPartOfABody(t *testing.T) {
	d, release := ownPlayer(t, Rules{KeepContent: true}), make(chan struct{})
	api := serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, "[1,")
		_ = http.NewResponseController(w).Flush()
		<-release
		fmt.Fprint(w, "2]")
	})
	eval[int](d, fmt.Sprintf(`var reader = (await fetch(%q)).body.getReader(); await reader.read(); 0`, api))
	all, arriving, err := sharedBrowser.ExchangesInFull(d.ctx, d.player, ui.Plain(api))
	close(release)
	d.must(err)
	wantEqual(t, []any{outline(all), arriving}, []any{[]string{"GET : 200 ?"}, true})
	wantEqual(t, outline(d.awaitExchanges(api)), []string{"GET : 200 [1,2]"})
}

func TestTrafficWithoutContentHasOnlyShortBodies(t *testing.T) {
	d, api := ownPlayer(t, Rules{}), serveEcho()
	for _, body := range []string{`"sent"`, fmt.Sprintf(`"x".repeat(%d)`, maxShortBodyBytes+1)} {
		eval[int](d, fmt.Sprintf(`fetch(%q, {method: "POST", body: %s}).then((r) => r.text()).then(() => 0)`, api, body))
	}
	wantEqual(t, outline(d.awaitExchanges(api)), []string{"POST sent: 200 POST|||sent", "POST ?: 200 ?"})
}

func TestTrafficLimits(t *testing.T) {
	log, large := &traffic{chains: map[string]*requestChain{}}, make([]byte, MaxBodyBytes)
	for i := range MaxExchanges + 5 {
		x := log.begin(driver.RequestSent{Step: driver.Step{ID: fmt.Sprint(i)}})
		if i%500 == 0 {
			log.store(&x.responseBody, large)
		}
	}
	wantEqual(t, []int{len(log.exchanges), len(log.chains), log.bodyBytes}, []int{MaxExchanges, MaxExchanges, maxKeptBytes})
	wantEqual(t, []bool{log.latest("500").responseBody.known, log.latest("10000").responseBody.known}, []bool{false, true})
}

func TestForward(t *testing.T) {
	api, other := serveEcho(), serveEcho()
	d := ownPlayer(t, Rules{})
	path := &url.URL{Path: strings.TrimPrefix(other, server.URL)}
	for want, forward := range map[string]Forward{
		"POST|a|b|own": {},
		"PUT|new||Zoë": {Method: "PUT", Headers: map[string]*string{"x-a": new("new"), "X-B": nil}, Body: new([]byte("Zoë"))},
		"POST|a|b|":    {Body: &[]byte{}},
		"PUT|a|b|own":  {URL: path, Method: "PUT"},
	} {
		address := api
		if forward.URL != nil {
			address = server.URL + "/missing"
		}
		stub := Route{URL: ui.Plain("*"), Status: 200}
		err := sharedBrowser.SetRules(d.ctx, Rules{Routes: []Route{stub, {URL: ui.Plain(address), Forward: &forward}}})
		if forward.URL != nil && inFirefox() {
			wantError(t, err, "Firefox cannot forward")
			continue
		}
		d.must(err)
		const post = `fetch(%q, {method: "POST", body: "own", headers: {"X-A": "a", "X-B": "b"}}).then((r) => r.text())`
		wantEqual(t, eval[string](d, fmt.Sprintf(post, address)), want)
	}
}

func TestDelayHoldsOnlyItsOwnRequest(t *testing.T) {
	slow, fast := serveEcho(), serveEcho()
	d := ownPlayer(t, Rules{Routes: []Route{{URL: ui.Plain(slow), Status: 200, Body: []byte("stub"), Delay: 300 * time.Millisecond}}})
	eval[int](d, fmt.Sprintf(`window.held = fetch(%q).then((r) => r.text()); fetch(%q).then(() => 0)`, slow, fast))
	// The request keeps its route.
	d.must(sharedBrowser.SetRules(d.ctx, Rules{}))
	wantEqual(t, eval[string](d, "held"), "stub")
	held := d.awaitExchanges(slow)[0]
	wantEqual(t, held.Answered.Sub(held.Started) >= 300*time.Millisecond, true)
}
