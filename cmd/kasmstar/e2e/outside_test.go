package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"kasmstar/report"
)

// mishap is some code, and how a test that runs it must end.
type mishap struct {
	code    string
	verdict report.Verdict
	says    string
}

// checkMishaps runs each piece of code as a test of one suite, and checks how it ends.
func checkMishaps(w *world, cases []mishap) {
	w.t.Helper()
	var suite strings.Builder
	worst := report.AppFailed
	for i, c := range cases {
		fmt.Fprintf(&suite, "def test_%d():\n    %s\n", i, strings.ReplaceAll(c.code, "\n", "\n    "))
		if c.verdict == report.TestError {
			worst = report.TestError
		}
	}
	r := w.Run(worst, suite.String(), "--jobs", "4")
	for i, c := range cases {
		got := r.Reports[fmt.Sprintf("case.test_%d", i)]
		if got == nil {
			w.t.Fatalf("the suite did not run:\n%s", r.Console)
		}
		same(w.t, c.code, got.Verdict, c.verdict)
		has(w.t, strings.Join(got.Reasons, "\n"), c.says)
	}
}

func TestCommands(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("sub/here.txt", "")
	r := w.Run(report.Pass, `
		expect_equal(shell.run(["echo", "$HOME; x"]).stdout, "$HOME; x\n")
		done = shell.run("cat; ls; echo $WORD >&2; exit 3", stdin = "in\n", cwd = "sub", env = {"WORD": "é"}, check = False)
		expect_equal((done.code, done.stdout, done.stderr), (3, "in\nhere.txt\n", "é\n"))
		expect_equal(shell.run("kill -9 $$", check = False).code, 137)
		expect_equal(shell.run("cat").stdout, "")
		expect_equal(len(shell.run("head -c 3000000 /dev/zero", stdin = "x" * 3000000).stdout), 3000000)

		# Children that hold the pipes, or leave the session, live on until the scenario ends.
		pids = shell.run("sleep 600 & echo $!; setsid sleep 600 & echo $!").stdout.split()
		shell.run(["kill", "-0"] + pids)

		server = shell.start("echo listening; sleep 600")
		eventually(lambda: "listening" in server.output())
		expect(server.alive())
		server.close()
		expect_equal(server.wait().code, 143)
		shell.start("sleep 0.2; touch late")
		eventually(lambda: shell.run("test -e late"))
	`)
	same(t, "the backend", r.Row("shell.run").Backend, report.ViaShell)
	has(t, r.File(string(r.Logs[0].File)), "listening")
}

func TestCommandsThatGoWrong(t *testing.T) {
	t.Parallel()
	checkMishaps(newWorld(t), []mishap{
		{`shell.run("echo out; echo cause >&2; exit 2")`, report.AppFailed, "cause"},
		{`shell.run("trap '' TERM; sleep 600", timeout = 0.2)`, report.AppFailed, "still running after 200ms"},
		{`shell.start("sleep 600").wait(timeout = 0.1)`, report.AppFailed, "still running after 100ms"},
		{`shell.run("yes")`, report.TestError, "printed more than 16 MiB"},
		{`shell.run(["ls -l"])`, report.TestError, "a list has one item for each word"},
		{`shell.run([])`, report.TestError, "the command is empty"},
		{`shell.run("true", cwd = "nowhere")`, report.TestError, "nowhere does not exist"},
		{`shell.run("true", env = {"A=B": ""})`, report.TestError, "not the name of a variable"},
	})
}

func TestFilesAndTransfers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	table := []byte("name;city\r\nZo\xeb;K\xf6ln\r\n;\r\n")
	w.WriteBytes("tests/people.csv", table)
	w.WriteBytes("tests/wide.json", []byte("\xff\xfe[\x001\x00]\x00"))
	w.Write("tests/a.star", `
		people = files.path("people.csv")
		expect_equal(files.read_csv(people), [{"name": "Zoë", "city": "Köln"}])
		expect_equal(files.read_csv(people, header = False, skip_rows = 1), [["Zoë", "Köln"]])
		expect_equal(files.read_json(files.path("//tests/wide.json")), [1])
		expect_equal(files.read("tests/wide.json", encoding = "utf-16"), "[1]")

		note = files.scratch("deep/note.txt")
		expect_equal(note, files.scratch("deep/note.txt"))
		files.write(note, "a\r\n")
		files.write(note, b"b", append = True)
		expect_equal((files.read(note), files.size(note), files.exists(note + "/x")), ("a\r\nb", 4, False))

		copy = files.put(people, files.scratch())
		expect_equal(files.glob(files.scratch("**/*.{csv,txt}")), [note, copy])
		files.get(copy)
		files.put(copy, copy)
		files.get(copy)
		files.remove(copy)
		files.remove(copy)
		expect(not files.exists(copy))
	`)
	r := w.RunPaths(report.Pass, "tests")
	same(t, "transfers", len(r.Transfers), 4)
	for _, transfer := range r.Transfers {
		same(t, transfer.Action, transfer.Result, fmt.Sprintf("%d bytes, sha256:%x", len(table), sha256.Sum256(table)))
	}
	same(t, "the kept copies", r.File("files/people.csv")+r.File("files/people-2.csv"), string(table)+string(table))

	w.Write("tests/a.star", "pass")
	w.RunPaths(report.Pass, "tests")
	same(t, "whether a rerun left the copies", w.Exists("out/a/files"), false)
}

func TestFilesThatCannotBeRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("people.csv", "a,b\n1,2\n1,5,2\n")
	w.Write("bad.json", "[\n1,\n]")
	must(t, syscall.Mkfifo(w.Path("pipe"), 0o644))
	must(t, os.Truncate(w.Write("huge", ""), 17<<20))
	checkMishaps(w, []mishap{
		{`files.read("peple.csv")`, report.TestError, `there is no file peple.csv; did you mean "people.csv"?`},
		{"shell.run(\"true\")\nfiles.read(\"export.txt\")", report.AppFailed, "there is no file export.txt"},
		{`eventually(lambda: files.size("export.txt") > 0, timeout = 0.1)`, report.AppFailed, "there is no file export.txt"},
		{`files.read_csv("people.csv")`, report.TestError, "people.csv:3: column 3 has no name"},
		{`files.read_json("bad.json")`, report.TestError, "bad.json:3: JSON allows no comma"},
		{`files.read("pipe")`, report.TestError, "not a regular file"},
		{`files.write("pipe", "x")`, report.TestError, "pipe"},
		{`files.get("pipe")`, report.TestError, "not a regular file"},
		{`files.read("huge")`, report.TestError, "over the limit"},
		{`files.put("absent", "x")`, report.TestError, "there is no file absent"},
		{`files.scratch("../" + "up")`, report.TestError, "not a name inside the folder"},
		{`files.write("~/" + ".profile", "")`, report.TestError, `files.home(".profile")`},
		{`files.glob("[")`, report.TestError, "not closed"},
	})
}

// api answers /echo with what it was sent.
func api() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("X-Request-ID", "7")
		_ = json.NewEncoder(w).Encode(map[string]string{
			"method": r.Method, "query": r.URL.RawQuery, "body": string(body),
			"type": r.Header.Get("Content-Type"), "auth": r.Header.Get("Authorization"),
		})
	})
	mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "s1"})
		http.Redirect(w, r, "/latin", http.StatusSeeOther)
	})
	mux.HandleFunc("/latin", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=iso-8859-1")
		_, _ = io.WriteString(w, "Zo\xeb")
	})
	mux.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no such table", http.StatusInternalServerError)
	})
	mux.HandleFunc("/loop", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/loop", http.StatusFound) })
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") })
	mux.HandleFunc("/huge", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 17<<20)) })
	mux.HandleFunc("/stalled", func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	return mux
}

func TestHTTP(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	selfSigned := httptest.NewUnstartedServer(api())
	selfSigned.Config.ErrorLog = log.New(io.Discard, "", 0)
	selfSigned.StartTLS()
	defer selfSigned.Close()
	w.Names["API"], w.Names["TLS"] = w.Serve(api()), selfSigned.URL
	w.Run(report.Pass, `
		r = http.post("$API/echo?a=b c", params = {"n": [1, "é&"]}, json = {"k": [1.5, None]}, auth = "tok")
		expect_equal(r.json, {
		    "method": "POST", "query": "a=b%20c&n=1&n=%C3%A9%26", "body": '{"k":[1.5,null]}',
		    "type": "application/json", "auth": "Bearer tok",
		})
		expect_equal((r.status, r.headers["x-request-id"], r.headers.get("X-REQUEST-ID"), "X-Other" in r.headers), (200, "7", "7", False))
		expect_contains(json.encode(r), '"X-Request-Id":"7"')
		sent = http.put("$API/echo", form = {"q": "a b"}, auth = ("me", "pw")).json
		expect_equal((sent["body"], sent["type"], sent["auth"]), ("q=a+b", "application/x-www-form-urlencoded", "Basic bWU6cHc="))
		sent = http.patch("$API/echo", body = "<a/>", headers = {"content-type": "text/xml"}).json
		expect_equal((sent["method"], sent["body"], sent["type"]), ("PATCH", "<a/>", "text/xml"))
		expect_equal(http.delete("$TLS/echo", verify = False).json["method"], "DELETE")

		r = http.get("$API/login")
		expect_equal((r.text, r.json, r.cookies, r.url), ("Zoë", None, {"session": "s1"}, "$API/latin"))
		expect_equal(http.get("$API/login", follow_redirects = False).status, 303)
		expect_equal(http.get("$API/broken", check = False).status, 500)
	`)
	checkMishaps(w, []mishap{
		{`http.get("$API/broken")`, report.AppFailed, "no such table"},
		{`http.get("$API/stalled", timeout = 0.2)`, report.AppFailed, "no whole answer after 200ms"},
		{`http.get("$API/cut")`, report.AppFailed, "unexpected EOF"},
		{`http.get("$API/loop")`, report.AppFailed, "10 redirects"},
		{`http.get("$TLS/echo")`, report.AppFailed, "verify = False"},
		{`http.get("$API/huge")`, report.TestError, "larger than 16 MiB"},
		{`http.get("/echo")`, report.TestError, "starts with http://"},
		{`http.post("$API/echo", json = 1, body = "")`, report.TestError, "one body"},
		{`http.get("$API/echo", headers = {"A": "b\nC: d"})`, report.TestError, "line break"},
		{`eventually(lambda: http.post("$API/echo"))`, report.TestError, "would act again"},
	})
}
