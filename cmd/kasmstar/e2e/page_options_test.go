package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"kasmstar/engine/config"
	"kasmstar/report"
)

func TestOptionsComeFromSettingsAndKeywords(t *testing.T) {
	t.Parallel()
	for _, headless := range []string{"True", "False"} {
		t.Run("headless "+headless, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Pages(map[string]string{
				"first": `<a href=/second target=_blank style="position: fixed; right: 0; bottom: 0">Next</a>`,
				"second": `<title>Second</title><script>log([navigator.language, new Date(0).getHours(), innerWidth, innerHeight,
					devicePixelRatio, matchMedia("(prefers-color-scheme: dark)").matches, Notification.permission,
					navigator.userAgentData.brands.length > 0].join(" "))</script>`,
			})
			w.Write("kasmstar.yaml", "web:\n  locale: fr-FR\n  timezone: Asia/Tokyo\n  viewport: 700x500\n  color_scheme: dark\n"+
				"  permissions: ["+strings.Join(config.Permissions, ", ")+"]\n")
			w.Run(report.Pass, fmt.Sprintf(`
				browse("$URL/first", headless = %s, locale = "de-DE", viewport = "2000x1500", pixel_ratio = 1.5)
				click("Next")
				web.switch_tab(title = "Second")
				browse("$URL/second", player = "bo")
				browse("$URL/second", timezone = "Africa/Lagos", color_scheme = "light")
			`, headless))
			same(t, "what the pages saw", w.Events(), []string{
				"de-DE 9 2000 1500 1.5 true granted true", "fr-FR 9 700 500 1 true granted true",
				"de-DE 1 2000 1500 1.5 false granted true",
			})
		})
	}
}

func TestCredentialsAndHeadersStayOutOfTheRecord(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_WEB_BASE_URL"] = w.Serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ann" || password != "open-sesame" {
			out.Header().Set("WWW-Authenticate", `Basic realm="staff"`)
			out.WriteHeader(http.StatusUnauthorized)
			return
		}
		fmt.Fprintf(out, "<!doctype html><h1>Hello %s</h1><p>%s</p>", r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"))
	}))
	w.Write("kasmstar.yaml", "web:\n  credentials: ann:open-sesame\n  headers:\n    X-Api-Key: first-key\n")
	r := w.Run(report.AppFailed, `
		browse("/", expect = "Hello " + "first" + "-key")
		browse("/", player = "bo", headers = {"x-api-key": "second" + "-key"}, expect = "Hello " + "second" + "-key")
		browse("/", player = "cy", credentials = ("ann", "wrong" + "-guess"))
	`)
	same(t, "the rows that passed", len(r.Rows("browse(")), 3)
	if want := "refused the credentials"; !strings.Contains(r.Why(), want) {
		t.Errorf("the failure is %q, want one that says %q", r.Why(), want)
	}
	r.NowhereHolds("open-sesame", "first-key", "second-key", "wrong-guess")
}

func TestBaseURL(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{
		"app/home": `<a href=/login target=_blank>Sign in</a>`,
		"login":    `<script>fetch("/api").then(reply => reply.text()).then(text => { log(text); document.title = "Ready" })</script>`,
	})
	w.Env["KASM_RUNTIME_WEB_BASE_URL"] = w.Names["URL"] + "/app/"
	w.Run(report.Pass, `
		web.route("/api", body = "stubbed")
		web.navigate("home", expect = until(url = "/app/*"))
		click("Sign in")
		web.switch_tab(url = "/login", expect = until(title = "Ready"))
		browse("$OTHER/app/home")
		web.navigate("/app/home?again", expect = until(url = "$OTHER/app/home?again"))
		expect(url = "/app/*", absent = True)
		browse("/app/home", expect = until(url = "$URL/app/home"))
		web.unroute("/api")
		expect_contains(http.get("/app/home").text, "Sign in")
	`)
	same(t, "what the page saw", w.Events(), []string{"stubbed"})
}

func TestClockIsSetBeforeAndAfterBrowse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"p": `<button onclick="setTimeout(() => log('expired ' + new Date().toJSON()), 30 * 60000)">Start</button>
		<script>log(new Date().toJSON())</script>`})
	w.Run(report.Pass, `
		web.set_clock("2031-12-24 18:00", frozen = True)
		web.advance_clock(5)
		ann = browse("$URL/p", timezone = "Asia/Tokyo")
		click("Start")
		browse("$URL/p", player = "bo", timezone = "UTC")
		web.advance_clock("1h")
		web.reload()
		use(ann)
		web.advance_clock("29m")
		web.set_clock(time.from_timestamp(0), frozen = True)
		web.advance_clock("1m")
	`)
	same(t, "what the pages saw", w.Events(), []string{
		"2031-12-24T09:00:05.000Z", "2031-12-24T18:00:05.000Z", "2031-12-24T19:00:05.000Z", "expired 1970-01-01T00:01:00.000Z",
	})
}
