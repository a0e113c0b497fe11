package web

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"kasmstar/backends/ui"
)

// openWith opens a tab for a player that is the test's own.
func openWith(t *testing.T, options PageOptions) testTab {
	t.Helper()
	options.ColorScheme = either(options.ColorScheme, "") // Firefox has one for all its pages
	if err := sharedBrowser.SetOptions(testContext(t), t.Name(), options); err != nil {
		t.Fatal(err)
	}
	return openClosing(t, t.Name())
}

func openClosing(t *testing.T, player string) testTab {
	t.Helper()
	d := openTab(t, sharedBrowser, player)
	t.Cleanup(func() {
		sharedBrowser.mu.Lock()
		defer sharedBrowser.mu.Unlock()
		for _, tab := range sharedBrowser.tabs {
			if tab.player == player {
				sharedBrowser.driver.CloseTab(tab.id)
			}
		}
	})
	return d
}

// reporter serves documents and scripts that report what their first request carried and their first script saw.
type reporter struct {
	address string
	reports chan string
}

func newReporter() reporter {
	r := reporter{reports: make(chan string, 20)}
	headers := func(request *http.Request) string {
		return request.Header.Get("Accept-Language") + " " + request.Header.Get("X-Tenant")
	}
	r.address = serve(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			body, _ := io.ReadAll(request.Body)
			r.reports <- string(body) + ", then " + headers(request)
			return
		}
		script := fmt.Sprintf(`fetch(location.pathname, {method: "POST", body: [%q, navigator.language, (1234.5).toLocaleString(),
			Intl.DateTimeFormat().resolvedOptions().timeZone,
			...self.document ? [matchMedia("(prefers-color-scheme: dark)").matches, devicePixelRatio] : []].join(" ")})`, headers(request))
		if request.URL.Query().Has("worker") {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, script)
		} else {
			fmt.Fprint(w, "<!doctype html><script>"+script+"</script>")
		}
	})
	return r
}

func (r reporter) next(d testTab) string {
	d.t.Helper()
	select {
	case report := <-r.reports:
		return report
	case <-d.ctx.Done():
		d.t.Fatal("nothing reported")
		return ""
	}
}

var german = PageOptions{
	Locale: "de-DE", Timezone: "Asia/Tokyo", ColorScheme: "dark", Width: 500, Height: 400, PixelRatio: 2,
	Headers: map[string]string{"X-Tenant": "north"},
}

func TestOptionsComeBeforeTheFirstScriptAndRequest(t *testing.T) {
	const inWorker = "de-DE north de-DE 1.234,5 Asia/Tokyo, then de-DE north"
	inDocument := "de-DE north de-DE 1.234,5 Asia/Tokyo " + either("true", "false") + " 2, then de-DE north"
	r := newReporter()
	for _, test := range []struct{ name, script, want string }{
		{"navigation", `location = "$OTHER"`, inDocument},
		{"pop-up", `open("$SAME")`, inDocument},
		{"cross-site pop-up", `open("$OTHER", "", "popup")`, inDocument},
		{"new tab", `Object.assign(document.createElement("a"), {href: "$SAME", target: "_blank"}).click()`, inDocument},
		{"cross-site frame", `document.body.innerHTML = '<iframe src="$OTHER"></iframe>'`, inDocument},
		{"worker", `new Worker("$SAME?worker")`, inWorker},
		{"shared worker", `new SharedWorker("$SAME?worker")`, inWorker},
		// The browser fetches this script before it lets anyone add a header.
		{"service worker", `navigator.serviceWorker.register("$SAME?worker")`, strings.TrimPrefix(inWorker, "de-DE north")},
	} {
		if inFirefox() && strings.HasSuffix(test.name, " worker") {
			continue // it keeps these two from its client
		} else if inFirefox() && test.name == "worker" {
			test.want = "de-DE 1.234,5 Asia/Tokyo, then en-US,en;q=0.9 north"
		}
		t.Run(test.name, func(t *testing.T) {
			d := openWith(t, german)
			d.load("<body>")
			wantEqual(t, eval[[]int](d, "[innerWidth, innerHeight]"), []int{500, 400})
			eval[bool](d, strings.NewReplacer("$SAME", r.address, "$OTHER", crossSite(r.address)).Replace(test.script)+"; true")
			if got := r.next(d); !strings.HasSuffix(got, test.want) {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

const readOptions = `[navigator.language, (1234.5).toLocaleString(), Intl.DateTimeFormat().resolvedOptions().timeZone,
	matchMedia("(prefers-color-scheme: dark)").matches, innerWidth, devicePixelRatio].join(" ")`

func TestOptionsBelongToOnePlayerAndMayChange(t *testing.T) {
	other := openClosing(t, t.Name()+" other")
	other.load("")
	usual := eval[string](other, readOptions)
	d := openWith(t, german)
	d.load("")
	other.load("")
	wantEqual(t, eval[string](other, readOptions), usual)
	d.must(sharedBrowser.SetOptions(d.ctx, t.Name(), PageOptions{Locale: "en-GB", Timezone: "Africa/Lagos", Width: 600, Height: 400}))
	d.load("")
	wantEqual(t, eval[string](d, readOptions), "en-GB 1,234.5 Africa/Lagos false 600 1")
}

// A pop-up shares its opener's process, whose time zone and locale belong to one session.
func TestPopupKeepsOptionsWhenItsOpenerLeaves(t *testing.T) {
	for how, leave := range map[string]func(testTab){
		"closes": func(d testTab) { d.must(d.Close(d.ctx)) },
		"navigates": func(d testTab) {
			_, err := d.Navigate(d.ctx, crossSite(serveHTML("")), Loaded)
			d.must(err)
		},
	} {
		t.Run(how, func(t *testing.T) {
			d, r := openWith(t, german), newReporter()
			d.load("")
			eval[bool](d, fmt.Sprintf("!open(%q)", r.address))
			want := r.next(d)
			tabs, err := sharedBrowser.Tabs(d.ctx, t.Name())
			d.must(err)
			popup := d
			popup.Tab, err = sharedBrowser.Drive(d.ctx, tabs[1])
			d.must(err)
			leave(d)
			popup.retry(func() error {
				const isRestored = `(() => { try { return !opener || opener.closed || !opener.document } catch { return true } })() &&
					new Date().getTimezoneOffset() === -540`
				if !eval[bool](popup, isRestored) {
					return ui.Obstructed("the pop-up has lost its time zone")
				}
				return nil
			})
			_, err = popup.Reload(d.ctx, Loaded)
			d.must(err)
			wantEqual(t, r.next(d), want)
		})
	}
}

func TestPermissionsAreGrantedAndTakenBack(t *testing.T) {
	const states = `Promise.all(["geolocation", "notifications"].map(async name => (await navigator.permissions.query({name})).state))`
	d, other := openWith(t, PageOptions{Permissions: []string{"geolocation"}}), openClosing(t, t.Name()+" other")
	d.load("")
	other.load("")
	wantEqual(t, eval[[]string](d, states), []string{"granted", "prompt"})
	wantEqual(t, eval[[]string](other, states), []string{"prompt", "prompt"})
	d.must(sharedBrowser.SetOptions(d.ctx, t.Name(), PageOptions{Permissions: []string{"notifications"}}))
	d.load("")
	wantEqual(t, eval[[]string](d, states), []string{"prompt", "granted"})
}

func TestCertificateErrorsAreIgnoredForOnePlayer(t *testing.T) {
	secure := httptest.NewUnstartedServer(server.Config.Handler)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	r := newReporter()
	address := strings.Replace(r.address, server.URL, secure.URL, 1)
	d := openWith(t, PageOptions{IgnoreCertificateErrors: true})
	d.load("<body>")
	for _, script := range []string{
		`document.body.innerHTML = '<iframe src="%s"></iframe>'`, `open("%s")`, `location = "%s"`, `new Worker("%s?worker")`,
		`new SharedWorker("%s?worker")`,
	} {
		eval[bool](d, fmt.Sprintf(script, crossSite(address))+"; true")
		r.next(d)
	}
	_, err := openClosing(t, t.Name()+" other").Navigate(d.ctx, address, Loaded)
	wantError(t, err, either("ERR_CERT", "SELF_SIGNED_CERT"))
}

func TestUnknownTimezoneIsRefused(t *testing.T) {
	d := openWith(t, PageOptions{Timezone: "Mars/Olympus"})
	wantError(t, d.CheckTimezone(d.ctx), `does not know the time zone "Mars/Olympus"`)
}

func TestCredentialsAnswerOnlyTheirOrigin(t *testing.T) {
	passwords := make(chan string, 20)
	address := serve(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		if passwords <- password; password != "sésame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="staff"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, "page")
	})
	with := func(password string) PageOptions {
		return PageOptions{Credentials: map[string]Credentials{ui.Origin(address): {User: "ann", Password: password}}}
	}
	visit := func(d testTab, address string, wantSent ...string) error {
		d.t.Helper()
		status, err := d.Navigate(d.ctx, address, Loaded)
		d.must(err)
		var sent []string
		for len(passwords) > 0 {
			sent = append(sent, <-passwords)
		}
		wantEqual(d.t, sent, wantSent)
		return d.CheckSignedIn(status)
	}
	t.Run("right", func(t *testing.T) {
		d := openWith(t, with("sésame"))
		d.must(visit(d, address, "", "sésame"))
		wantError(t, visit(d, crossSite(address), ""), "the credentials are only for "+server.URL)
		wantError(t, sharedBrowser.SetOptions(d.ctx, t.Name(), with("other")), "use another player")
	})
	t.Run("wrong", func(t *testing.T) {
		wantError(t, visit(openWith(t, with("guess")), address, "", "guess"), "refused the credentials")
	})
	t.Run("worker", func(t *testing.T) {
		d := openWith(t, with("sésame"))
		d.load("")
		wantEqual(t, eval[int](d, fmt.Sprintf(`new Promise(done => {
			const script = 'fetch("%s").then(reply => postMessage(reply.status))';
			new Worker(URL.createObjectURL(new Blob([script]))).onmessage = event => done(event.data);
		})`, address)), http.StatusOK)
	})
}
