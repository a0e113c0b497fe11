package web

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"kasmstar/backends/ui"
)

func TestServiceWorkerRoutesAndConsole(t *testing.T) {
	api := serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "real") })
	var version atomic.Int32
	script := serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, `oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim())
			onfetch = (event) => event.respondWith(fetch(event.request).then(async (r) => new Response("%d " + await r.text())))
			onmessage = () => { throw new Error("worker broke") }`, version.Load())
	})
	// A separate player keeps the worker away from the other tests' pages.
	d := openTab(t, sharedBrowser, t.Name())
	d.load("")
	const takesOver = `new Promise((done) => { navigator.serviceWorker.oncontrollerchange = () => done(true); %s })`
	fetched := func() string { return eval[string](d, fmt.Sprintf(`fetch(%q).then((r) => r.text())`, api)) }
	stub := Rules{Routes: []Route{{URL: ui.Plain(api), Status: 200, Body: []byte("stub")}}}
	stop := func() {
		for _, method := range []string{"ServiceWorker.enable", "ServiceWorker.stopAllWorkers"} {
			_, err := d.Call(d.ctx, method, []byte("{}"))
			d.must(err)
		}
	}

	eval[bool](d, fmt.Sprintf(takesOver, fmt.Sprintf("navigator.serviceWorker.register(%q)", script)))
	wantEqual(t, fetched(), "0 real")
	d.must(sharedBrowser.SetRules(d.ctx, stub))
	wantEqual(t, fetched(), "0 stub")
	stop()
	wantEqual(t, fetched(), "0 stub")

	version.Store(1)
	eval[bool](d, fmt.Sprintf(takesOver, "navigator.serviceWorker.ready.then((registration) => registration.update())"))
	wantEqual(t, fetched(), "1 stub")
	stop()
	d.must(sharedBrowser.SetRules(d.ctx, Rules{}))
	wantEqual(t, fetched(), "1 real")

	eval[bool](d, `navigator.serviceWorker.controller.postMessage(0); true`)
	d.awaitConsole("[error] Uncaught Error: worker broke")
	d.must(d.Close(d.ctx))
}

func TestSharedWorkerRoutesAndConsole(t *testing.T) {
	api := serve(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "real") })
	script := serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, `onconnect = async () => console.warn("worker got", await (await fetch(%q)).text())`, api)
	})
	d := show(t, "")
	d.must(sharedBrowser.SetRules(d.ctx, Rules{Routes: []Route{{URL: ui.Plain(api), Status: 200, Body: []byte("stub")}}}))
	d.load(fmt.Sprintf(`<script>var worker = new SharedWorker(%q)</script>`, script))
	d.awaitConsole("[warning] worker got stub")
	d.must(sharedBrowser.SetRules(d.ctx, Rules{}))
}

func (d testTab) awaitConsole(line string) {
	d.t.Helper()
	d.retry(func() error {
		if !strings.Contains(d.Output(), line) {
			return ui.Obstructed("the console has %q", d.Output())
		}
		return nil
	})
}
