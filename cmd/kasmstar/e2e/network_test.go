package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"kasmstar/report"
)

// serveAPI adds $API, which allows every origin. /status/N answers with that status, /to/N redirects there, /items fails a
// POST, and /echo answers with the request's method, X-Role header and body.
func serveAPI(w *world) {
	mux := http.NewServeMux()
	mux.HandleFunc("/status/{code}", func(out http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		out.WriteHeader(code)
	})
	mux.HandleFunc("/to/{code}", func(out http.ResponseWriter, r *http.Request) {
		http.Redirect(out, r, "/status/"+r.PathValue("code"), http.StatusFound)
	})
	mux.HandleFunc("GET /items", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/echo", func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		out.Header().Set("X-Served-By", "echo")
		fmt.Fprintf(out, "%s %s %s", r.Method, r.Header.Get("X-Role"), body)
	})
	w.Names["API"] = w.Serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Access-Control-Allow-Origin", "*")
		out.Header().Set("Access-Control-Allow-Headers", "*")
		if r.Method != http.MethodOptions {
			mux.ServeHTTP(out, r)
		}
	}))
}

const requestsPage = `<script>
	const post = (path) => fetch("$API" + path, {method: "POST", body: "tea", headers: {"X-Role": "guest"}}).then((r) => r.text());
	</script>
	<button onclick="post('/status/201')">Pay</button> <button onclick="post('/status/500')">Break</button> <button>Dead</button>
	<button onclick="post('/to/200')">Moved</button> <button onclick="post('/to/404')">Lost</button>
	<button onclick="post('/items').then(() => fetch('$API/items'))">Add</button>
	<button onclick="post('/echo').then((text) => out.textContent = text, () => {})">Echo</button> <output id=out></output>
	<button onclick="setTimeout(() => post('/status/202').then(() => late.disabled = false), 200)">Prepare</button>
	<button id=late disabled>Late</button>`

func TestResponseConditions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	serveAPI(w)
	w.Pages(map[string]string{"p": requestsPage})
	r := w.Run(report.AppFailed, `
		ann = browse("$URL/p", expect = until(response = "*/p", status = 200))
		click("Pay", expect = until(response = "*/status/201"))
		web.on_dialog()
		expect(response = "*/status/*", status = 201)
		click("Moved", expect = [until(response = "*/to/200"), until(response = "*/to/*", status = 302)])
		click("Dead", expect = until(response = "*/status/*", absent = True, hold = 0.1))
		check("old", response = "*/to/200", timeout = 0)

		click("Break", expect = until(response = "*/status/*", status = 500))
		check("error", response = "*/status/*", timeout = 0)
		check("status", response = "*/status/*", status = 200, timeout = 0)
		check("other", response = "*/nothing", timeout = 0)
		check("absent", response = "*/status/*", absent = True, timeout = 0)
		click("Lost", expect = until(response = "*/status/404", status = 404))
		check("redirect", response = "*/to/404", timeout = 0)
		click("Add", expect = until(response = "*/items", status = 405))
		eventually(lambda: web.requests("*/items")[-1].status == 200)
		check("read", response = "*/items", timeout = 0)

		web.route("*/echo", abort = True, method = "POST")
		click("Echo")
		eventually(lambda: web.requests("*/echo")[0].error)
		check("lost", response = "*/echo", timeout = 0)

		click("Prepare")
		click("Late")
		check("waiting", response = "*/status/202", timeout = 0)

		browse("$URL/p", player = "bo")
		click("Pay", expect = until(response = "*/status/201"))
		use(ann)
		check("player", response = "*/status/201", timeout = 0)
	`)
	for name, seen := range map[string]string{
		"old":      "a match from before it does not count: POST $API/to/200: 302",
		"error":    "POST $API/status/500: 500",
		"status":   "POST $API/status/500: 500",
		"other":    "only other requests since the last action began: POST $API/status/500: 500",
		"absent":   "POST $API/status/500: 500",
		"redirect": "POST $API/to/404: 302, then GET $API/status/404: 404",
		"read":     "POST $API/items: 405; GET $API/items: 200",
		"lost":     "POST $API/echo: failed with net::ERR_",
		"waiting":  "a match from before it does not count",
		"player":   "no request since the last action began",
	} {
		row := r.Row(`check("` + name)
		same(t, name+": whether it passed", row.OK, false)
		has(t, row.Result, w.expand(seen))
	}
}

func TestRequestLogAndRoutes(t *testing.T) { inEachBrowser(t, checkRequestLogAndRoutes) }

func checkRequestLogAndRoutes(t *testing.T, w *world) {
	serveAPI(w)
	w.Pages(map[string]string{"p": requestsPage})
	r := w.Run(report.Pass, `
		browse("$URL/p")
		click("Echo", expect = until(response = "*/echo"))
		web.navigate("$OTHER/p")
		[sent] = web.requests("*/echo")
		expect_equal([sent.method, sent.url, sent.status, sent.error], ["POST", "$API/echo", 200, ""])
		expect_equal([sent.request_headers["x-role"], sent.request_body], ["guest", "tea"])
		expect_equal([sent.response_headers["x-served-by"], sent.response_body], ["echo", "POST guest tea"])

		web.route("*/echo", forward = {"method": "put", "headers": {"X-Role": "admin"}, "body": {"a": 1}}, delay = 0.05)
		click("Echo", expect = until(by.id("out"), text = 'PUT admin {"a":1}'))
		web.route("*/echo", body = "stub")
		click("Echo", expect = until(response = "*/echo"))
		expect_equal(web.requests("*/echo")[-1].response_body, "stub")

		click("Break", expect = until(response = "*/status/*", status = 500))
		web.route("*/echo", forward = True, delay = "1h")
		click("Echo")
		click("Pay", expect = until(response = "*/status/201"))
		expect_equal(web.requests("*/echo")[-1].status, None)
	`)
	lacks(t, r.Console, "warning[")
}

func TestNetworkMistakes(t *testing.T) {
	t.Parallel()
	for call, want := range map[string]string{
		`expect(status = 200)`:                                   "status= needs response=",
		`expect(response = "*/pay", status = 42)`:                "want an int from 100 to 599",
		`web.route("*", forward = {"header": {}})`:               `did you mean "headers"`,
		`web.route("*", forward = {"url": "example"})`:           "want an address that starts with",
		`web.route("*", forward = {"headers": {"cookie": "a"}})`: "use web.set_cookies",
		`web.route("*", forward = True, status = 500)`:           "does not go with status=",
		`browse("about:blank", state = "state.json")`:            "pass files.read(path)",
	} {
		has(t, newWorld(t).Run(report.TestError, call).Console, want)
	}
}

func TestSignInIsSharedAndHidden(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cookie, stored, token := "q7Rk2mZx9PbT", "eyJh.b0dy-5ecret.s1gn", "t0k3n-in-4-header"
	w.Pages(map[string]string{
		"login": `<script>document.cookie = "visitor=` + cookie + `"; document.cookie = "theme=dark"; document.cookie = "a=b%20%22c";
			localStorage.user = JSON.stringify({access: "` + stored + `", city: "Trondheim <&>"})</script>`,
		"home": `<script>log(document.cookie.includes("visitor=") + " " + JSON.parse(localStorage.user ?? "{}").city);
			console.log(document.cookie, localStorage.user)</script>
			<button onclick="localStorage.clear(); location.reload()">Sign out</button>
			<button onclick="fetch('/login', {headers: {Authorization: 'Bearer ` + token + `'}})">Call</button>`,
	})
	w.Names["STATE"] = w.Path("state.json")
	r := w.Run(report.Pass, `
		def sign_in():
		    browse("$URL/login")
		    print(web.state())
		    return {"state": web.state(), "cookies": web.cookies()}

		signed_in = setup(sign_in)

		def test_state():
		    print(signed_in())
		    files.write("$STATE", signed_in()["state"])
		    browse("$URL/home", state = signed_in()["state"])
		    click("Call", expect = until(response = "*/login"))
		    print(web.requests("*/login"))
		    click("Sign out", expect = until(response = "*/home"))
		    expect("Call")
		    print("a dark night in Trondheim")
	`)
	same(t, "what the pages saw", w.Events(), []string{"true Trondheim <&>", "true undefined"})
	r.NowhereHolds(cookie, stored, token, "localStorage\\")
	var everything strings.Builder
	for _, path := range filesBelow(r.Out) {
		everything.WriteString(readText(t, path))
	}
	has(t, everything.String(), "a dark night in Trondheim")

	w.Out = w.Path("again")
	r = w.Run(report.Pass, `
		state = files.read("$STATE")
		print(state)
		browse("$URL/home", state = state)
	`)
	same(t, "what the page saw in another run", w.Events()[2:], []string{"true Trondheim <&>"})
	r.NowhereHolds(cookie, stored, "localStorage\\")
}

func TestCookieValuesStayOutOfTheRecord(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.Run(report.AppFailed, `
		web.route("http://localhost/*", body = "Hi", headers = {"Set-Cookie": "id=r0uted-c00kie; HttpOnly"})
		browse("http://localhost/")
		web.set_cookies([{"name": "sid", "value": "ab1"}, {"name": "lang", "value": "en"}, {"name": "x", "value": "wr1tten-0ut"}])
		expect_equal([cookie["value"] for cookie in web.cookies()][1], "en")
		expect(web.cookies()[0]["value"] == "r0uted" + "-c00kie")
		print("then 1 green hen")
		expect_equal(web.cookies(), [])
	`)
	r.NowhereHolds("r0uted-c00kie", "wr1tten-0ut", "ab1\"", "ab1\\")
	same(t, "the printed text", r.Row("print(").Result, "then 1 green hen")
	lacks(t, r.Row("web.set_cookies(").Action, `"en"`)
}
