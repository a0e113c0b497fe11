package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"kasmstar/report"
	"kasmstar/report/har"
)

const trafficPage = `<!doctype html><meta charset=utf-8><link rel=icon href=data:,><p id=said></p>
<button onclick="signIn()">Sign in</button> <button onclick="buy()">Buy</button>
<script>
const say = (text) => document.getElementById('said').textContent = text;
async function signIn() {
  console.log('signing in');
  const note = btoa('named ' + location.hash.slice(1));
  const headers = {Authorization: 'Bearer short-bearer', 'Content-Type': 'application/json', 'X-Note': note};
  await (await fetch('/moved?api_key=query-key', {method: 'POST', headers, body: '{"user":"ann","password":"body pass"}'})).text();
  say('Signed in');
}
async function buy() {
  fetch('/never');
  await fetch('/cut').catch(() => {});
  await (await fetch('/pay', {method: 'POST', body: new URLSearchParams({item: 42, cvv: 'form-cvv'})})).text();
  console.error(%q);
  say('Refused');
}
</script>`

func serveTrafficPage(w *world) {
	mux := http.NewServeMux()
	mux.HandleFunc("/shop", func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(out, trafficPage, strings.ReplaceAll(markup, "</", "<"))
	})
	mux.Handle("/moved", http.RedirectHandler("/login", http.StatusTemporaryRedirect))
	mux.HandleFunc("/login", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Set-Cookie", "sid=cookie-0123456789; HttpOnly")
		_, _ = io.WriteString(out, `{"access_token":"reply-token","echo":"cookie-0123456789"}`)
	})
	mux.HandleFunc("/pay", func(out http.ResponseWriter, _ *http.Request) {
		http.Error(out, "the ledger is locked", http.StatusConflict)
	})
	mux.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	w.Names["URL"] = w.Serve(mux)
}

// checkHAR checks that an archive has each field that version 1.2 of the format requires.
func checkHAR(t *testing.T, path string) {
	t.Helper()
	var archive struct {
		Log struct {
			Version string
			Creator map[string]string
			Entries []map[string]any
		}
	}
	readJSON(t, path, &archive)
	same(t, "the version", archive.Log.Version, "1.2")
	same(t, "the creator has a version", archive.Log.Creator["version"] != "", true)
	for _, entry := range archive.Log.Entries {
		for path := range strings.FieldsSeq(`startedDateTime time cache timings.send timings.wait timings.receive
			request.method request.url request.httpVersion request.cookies request.headers request.queryString request.headersSize
			request.bodySize response.status response.statusText response.httpVersion response.cookies response.headers
			response.content.size response.content.mimeType response.redirectURL response.headersSize response.bodySize`) {
			var value any = entry
			for name := range strings.SplitSeq(path, ".") {
				fields, _ := value.(map[string]any)
				value = fields[name]
			}
			if value == nil {
				t.Errorf("%s is missing from %v", path, entry)
			}
		}
	}
}

func TestAFailedPageKeepsItsTrafficAndItsDiffs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	serveTrafficPage(w)
	w.Env["SHOP_TOKEN"] = "a-named-secret"
	w.Write("good.star", `browse("$URL/shop")`)
	w.Write("shop.star", `
		load("@std/tables.star", "expect_row")
		browse("$URL/shop", player = "bo")
		browse("$URL/shop#a-named-secret", player = "ann")
		click("Sign in", expect = "Signed in")
		click("Buy", expect = "Refused")
		web.eval("document.body.insertAdjacentHTML('beforeend', Array.from({length: 60}, (_, i) => '<li>Item ' + i).join(''))")
		items = ["Item %d" % i for i in range(60)]
		check("the list", by.role("listitem"), text = items[:45] + ["Item 4S"] + items[46:], timeout = 0)
		check("the text", by.id("said"), text = "Refus\u0435d", timeout = 0)
		web.eval("document.body.insertAdjacentHTML('beforeend', '<table><tr><td>Name<td>Price<tr><td>Fig<td>7<tr><td>Plum<td>3')")
		step("the row", lambda: expect_row(by.css("table"), {"Name": "Plum", "Price": "7"}, timeout = 0), keep_going = True)
		eventually(lambda: expect_equal("\n".join(items + ["a b"]), "\n".join(items + ["a\u00a0b"])), timeout = 0)
	`)
	r := w.RunPaths(report.AppFailed, ".", "--store", "store")

	has(t, r.Why(), `where "Price" is "3"`, `the first that differs is "Item 45"`)
	same(t, "a pass has an archive", w.Exists("out/good/network.har"), false)
	checkHAR(t, w.Path("out/shop/network.har"))
	var requests []string
	for _, e := range har.Read(w.Path("out/shop")).Entries {
		address, err := url.Parse(e.Request.URL)
		must(t, err)
		requests = append(requests, fmt.Sprint(e.Player, " ", e.Request.Method, " ", address.Path, " ", e.Response.Status))
	}
	slices.Sort(requests)
	same(t, "the requests", requests, []string{"ann GET /cut 0", "ann GET /never 0", "ann GET /shop 200", "ann POST /login 200",
		"ann POST /moved 307", "ann POST /pay 409", "bo GET /shop 200"})
	has(t, w.Read("out/shop/network.har"), `\"user\":\"ann\"`, "item=42&cvv=[redacted]", "sid=[redacted]")
	r.NowhereHolds("short-bearer", "query-key", "body pass", "form-cvv", "cookie-0123456789", "reply-token", "a-named-secret",
		"YS1uYW1lZC1zZWNyZXQ")
	for _, text := range []string{r.Console, w.Read("out/shop/report.md"), strings.ReplaceAll(w.Read("out/junit.xml"), "&#34;", `"`)} {
		has(t, text, `- [45] | "Item 4S"`, `+ [45] | "Item 45"`, "(wanted U+0435, seen ", `- 61 | "a\u00a0b"`, "the closest is")
	}

	must(t, os.CopyFS(w.Path("copy"), os.DirFS(w.Path("out/shop"))))
	w.Names["RUN"] = announcedURL(w, w.Start("serve", "--store", "store", "--addr", "0")) + "runs/" + string(r.Reports["shop"].Run.ID)
	drivePage(t, "file://"+w.Path("copy/report.html"), w.expand(`
		expect(by.role("region", "Reasons").css(".diff .wanted"), text = [re.compile(part) for part in ["Item 4S", "Refus", "u00a0"]])
		row = lambda text: click(by.role("option").filter(text = text))
		during, earlier = lambda n: by.role("region", "During row %d" % n), by.role("region", "Earlier, latest first")
		row('click("Sign in"')
		click(by.role("tab", "Network"))
		expect(during(3), contains = "POST /moved?api_key=[redacted]")
		expect(earlier.css(".event"), count = 2)
		expect(by.role("tabpanel"), contains = "3 requests came later")
		row('click("Buy"')
		expect(during(4).css(".event.bad"), text = [re.compile("GET /cut.*net::ERR_"), re.compile("409.*POST /pay")])
		expect(during(4).css(".event.warn"), contains = "unfinished")
		click(during(4).css("summary").filter(text = "/pay"))
		expect(during(4), contains = "the ledger is locked")
		click(by.role("tab", "Console"))
		expect(during(4).css(".event.bad").last(), contains = "<img")
		expect(earlier, contains = "signing in")
		expect(by.css("img[src=x]").include_hidden(), absent = True)

		# The arrow keys keep to the rows that pass the filter, even from a row that does not.
		fill("Filter rows", "check(")
		focus(by.role("slider", "Timeline"))
		for key, n in [("Right", 6), ("Right", 7), ("Right", 7), ("Home", 6), ("Left", 6), ("End", 7)]:
		    press_key(key)
		    expect(during(n))
		    expect(url = "*#row=%d" % n)

		web.navigate("$RUN/#row=4")
		click(by.role("tab", "Network"))
		expect(during(4), contains = "POST /pay")
	`))
}

func TestPagesSayWhichAttemptAndEnvironment(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("checkout_with_a_coupon.star", "scenario(tags = ['smoke'])\ncheck('paid', False)\nbug('No receipt')")
	for _, env := range []string{"staging", "production"} {
		w.Out = w.Path(env)
		w.RunPaths(report.AppFailed, "checkout_with_a_coupon.star", "--retries", "2", "--env", env)
	}
	w.CLI("merge", "staging", "production", "--out", "merged")
	has(t, w.Read("staging/checkout_with_a_coupon/attempts/2/report.md"), "This is attempt 2", "(<../1/report.md>)")
	drivePage(t, "file://"+w.Path("merged/report.html"), `
		expect(by.css(".meta"), contains = "on staging, production")
		browse("$PAGE", viewport = "390x800", player = "phone")
		expect(by.role("listitem"), text = [re.compile("on staging"), re.compile("on production")])
		expect(web.eval("[...document.querySelectorAll('a.name')].every((a) => a.offsetWidth > 100 && a.scrollWidth <= a.clientWidth)"))
		expect(web.eval("document.documentElement.scrollWidth <= innerWidth"))
		click(by.role("link", "checkout_with_a_coupon").first())
		heading = by.css("h1")
		expect(heading, contains = "attempt 3 of 3")
		for link, title in [("attempt 2: app-failed", "attempt 2, retried"), ("attempt 1: app-failed", "attempt 1, retried"),
		                    ("Last attempt", "attempt 3 of 3"), ("attempt 1: app-failed", "attempt 1"), ("All scenarios", "2 scenarios")]:
		    click(by.role("link", link))
		    expect(heading, contains = title)
	`)
}
