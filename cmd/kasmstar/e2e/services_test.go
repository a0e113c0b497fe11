package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"syscall"
	"testing"

	"kasmstar/report"
)

// nameFreePort makes $PORT stand for a port on which nothing listens.
func nameFreePort(w *world) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(w.t, err)
	w.Names["PORT"] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	must(w.t, listener.Close())
}

func TestTestsWaitForAServicesAddress(t *testing.T) {
	t.Parallel()
	for name, ready := range map[string]string{"port": "$PORT", "URL": "http://127.0.0.1:$PORT/up"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			nameFreePort(w)
			// The first answers are errors, and the command outlives its server.
			w.Write("server.py", `
				import http.server, os
				class Handler(http.server.BaseHTTPRequestHandler):
				    asked = 0
				    def do_GET(self):
				        Handler.asked += self.path == "/up"
				        if self.path == "/crash":
				            self.server.socket.close()
				            os._exit(1)
				        self.send_response(503 if 0 < Handler.asked < 3 else 200)
				        self.end_headers()
				http.server.HTTPServer(("127.0.0.1", $PORT), Handler).serve_forever()
			`)
			w.Write("kasmstar.yaml", "services:\n  web: {command: 'python3 server.py; sleep 600', ready: '"+ready+"'}\n")
			r := w.Run(report.AppFailed, `
				def test_up():
				    expect_equal(http.get("http://127.0.0.1:$PORT/").status, 200)
				def test_crash():
				    http.get("http://127.0.0.1:$PORT/crash")
			`)
			same(t, "the first test", r.Reports["case.test_up"].Verdict, report.Pass)
			has(t, r.Reports["case.test_crash"].Reasons[0], `the service "web" no longer accepts connections`)
		})
	}
}

func TestAServerThatIsAlreadyUpIsUsedOnlyWithReuse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	w.Names["SERVER"] = server.URL
	const scenario = `expect_equal(http.get("$SERVER").status, 200)`
	const settings = "services:\n  web:\n    command: echo started >> $LOG\n    ready: $SERVER\n"

	w.Write("kasmstar.yaml", settings)
	has(t, w.Run(report.TestError, scenario).Why(), "kasmstar.yaml:2", "something already answers at "+server.URL, "reuse: true")
	code, output := runWithInput(w, scenario, "repl")
	same(t, "the REPL's exit code", code, 0)
	has(t, output, "service web: reusing")

	w.Write("kasmstar.yaml", settings+"    reuse: true\n")
	has(t, w.Run(report.Pass, scenario).Console, "service web: reusing")
	same(t, "what was started", w.Events(), nil)

	server.Close()
	has(t, w.Run(report.TestError, scenario).Why(), "it exited with code 0; its command must keep running")
	same(t, "what was started", w.Events(), []string{"started"})
}

func TestASecondInterruptEndsATeardownAndAServiceThatIgnoresSignals(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("kasmstar.yaml", `services: {web: {command: "trap '' TERM; echo up; sleep 600", ready: up}}`)
	c := w.StartRun(`
		def wait(what):
		    shell.run("echo %s >> $LOG" % what)
		    sleep(600)
		data = setup(lambda: "teardown", teardown = wait)
		def test_waits():
		    data()
		    wait("test")
	`)
	for _, event := range []string{"test", "teardown"} {
		w.AwaitEvent(event)
		c.Signal(syscall.SIGINT)
	}
	same(t, "the teardown's outcome", c.Finish(report.TestError).Reports["case.setup-1.teardown"].Outcome, "interrupted")
}

func TestAServicesLogHoldsNoCookieThatATestHasSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	nameFreePort(w)
	w.Write("server.py", `
		import http.server
		class Handler(http.server.BaseHTTPRequestHandler):
		    def do_GET(self):
		        print("got", self.headers["Cookie"])
		        self.send_response(200)
		        self.send_header("Set-Cookie", "session=f3b9c1d7e5a24680; HttpOnly")
		        self.send_header("Content-Type", "text/html")
		        self.end_headers()
		        self.wfile.write(b"Hello")
		http.server.ThreadingHTTPServer(("127.0.0.1", $PORT), Handler).serve_forever()
	`)
	w.Write("kasmstar.yaml", "services:\n  web: {command: python3 server.py, ready: $PORT}\n")
	r := w.Run(report.AppFailed, `
		browse("http://127.0.0.1:$PORT/")
		state = web.state()
		web.navigate("http://127.0.0.1:$PORT/again")
		fail("wrong")
	`)
	has(t, w.Read("out/service-web.log"), "got session=[redacted]")
	r.NowhereHolds("f3b9c1d7e5a24680")
}

func TestEachTestStartsFromTheHomeTemplate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("kasmstar.yaml", "runner: {home_template: home}")
	has(t, w.Run(report.TestError, "expect(True)").Why(), "kasmstar.yaml:1: runner.home_template: there is no folder")

	w.Write("home/.config/app.ini", "welcomed\n")
	w.Write("home/.config/glib-2.0/settings/keyfile", "[org/xfce/mousepad/preferences/window]\nmenubar-visible=false\n")
	w.Run(report.Pass, `
		def starts(_):
		    launch("mousepad")
		    expect(by.role("textbox"))
		    expect(by.role("menubar"), absent = True)
		    shell.run("cat ~/.config/app.ini >> $LOG; echo changed > ~/.config/app.ini")
		test(starts, cases = [1, 2])
	`)
	same(t, "what the tests read", w.Events(), []string{"welcomed", "welcomed"})
	same(t, "the template", w.Read("home/.config/app.ini"), "welcomed\n")
}
