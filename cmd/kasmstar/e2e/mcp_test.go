package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image/jpeg"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"kasmstar/backends/apptest"
	"kasmstar/report"
)

const tillPage = `<h1>Till</h1>
<button style="position:absolute;left:100px;top:100px;width:200px;height:50px"
	onclick="log('paid'); out.textContent = 'Paid'"><b>Pay</b></button>
<canvas id=pad width=100 height=100 style="position:absolute;left:400px;top:100px"
	onclick="log('pad ' + event.offsetX + ',' + event.offsetY)"></canvas>
<label>Name <input onchange="log('name ' + this.value)"></label> <button onclick="log('7')">7</button> <p id=out></p>`

// mcpClient is the Go SDK's client, and the server that it talks to.
type mcpClient struct {
	*mcp.ClientSession
	t      *testing.T
	server *child
}

func connectMCP(t *testing.T, server *child, transport mcp.Transport) *mcpClient {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, &server.Console)
	}
	return &mcpClient{session, t, server}
}

func startMCP(w *world) *mcpClient {
	w.t.Helper()
	serverIn, clientOut, err := os.Pipe()
	must(w.t, err)
	clientIn, serverOut, err := os.Pipe()
	must(w.t, err)
	cmd := w.Command(w.Binary, "mcp", "--out", w.Out)
	cmd.Stdin, cmd.Stdout = serverIn, serverOut
	server := w.Spawn(cmd)
	serverIn.Close()
	serverOut.Close()
	return connectMCP(w.t, server, &mcp.IOTransport{Reader: clientIn, Writer: clientOut})
}

// startHTTPMCP returns the server and its URL, which ends in a slash.
func startHTTPMCP(w *world) (*child, string) {
	w.t.Helper()
	server, announced := w.Start("mcp", "--http", "0", "--out", w.Out), regexp.MustCompile(`(http://127\.0\.0\.1:\d+/)mcp`)
	w.Await("the address", func() bool { return announced.MatchString(server.Stderr.String()) || server.Ended() })
	found := announced.FindStringSubmatch(server.Stderr.String())
	if found == nil {
		w.t.Fatal(server.Console.String())
	}
	return server, found[1]
}

func (c *mcpClient) call(tool, arguments string, fails bool) *mcp.CallToolResult {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(c.server.w.expand(arguments))})
	must(c.t, err)
	if result.IsError != fails {
		c.t.Fatalf("%s %s: isError is %v: %s", tool, arguments, result.IsError, result.Content[0].(*mcp.TextContent).Text)
	}
	return result
}

func (c *mcpClient) callOK(tool, arguments string) string {
	c.t.Helper()
	return c.call(tool, arguments, false).Content[0].(*mcp.TextContent).Text
}

func (c *mcpClient) callFails(tool, arguments string, wantTexts ...string) {
	c.t.Helper()
	has(c.t, c.call(tool, arguments, true).Content[0].(*mcp.TextContent).Text, wantTexts...)
}

func (c *mcpClient) toolNames() []string {
	var names []string
	for tool, err := range c.Tools(c.t.Context(), nil) {
		must(c.t, err)
		names = append(names, tool.Name)
	}
	return names
}

func snippet(code string) string {
	arguments, _ := json.Marshal(map[string]string{"code": code})
	return string(arguments)
}

func TestMCPSessionReplaysWithoutTheClient(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"till": tillPage})
	c := startMCP(w)
	c.callFails("click", `{"target": "Pay"}`, "needs an app")
	has(t, c.callOK("browse", `{"url": "$URL/till"}`), `"app1"`)
	has(t, c.callOK("tree", `{}`), `by.role("button", "Pay")`, `by.role("textbox", "Name")`)
	lacks(t, c.callOK("tree", `{"contains": "name"}`), "Pay")
	c.callFails("click", `{"target": "Pya", "timeout": 0.1}`, `near: button "Pay"`)
	c.callFails("click", `{"target": "by.role(\"button\"", "timeout": 0.1}`, "column")
	c.callOK("click", `{"target": "by.point(200, 125)", "expect": "until(by.id(\"out\"), text = \"Paid\")"}`)
	c.callOK("click", `{"target": "by.point(430, 170)", "button": null}`)
	c.callFails("click", `{"target": 7, "count": "1", "expect": "Never", "timeout": "0.1"}`, "acted once")
	has(t, c.callOK("run_starlark", snippet("fill(by.label('Name'), 'Zoë')\npress_key('Tab')\nprint(6 * 7)")), "42")
	has(t, c.callOK("read", `{"target": "by.label(\"Name\")"}`), `"value":"Zoë"`)
	c.callOK("expect", `{"target": "by.id(\"out\")", "text": "Paid"}`)
	screenshot, err := jpeg.Decode(bytes.NewReader(c.call("screenshot", `{"label": "paid"}`, false).Content[1].(*mcp.ImageContent).Data))
	must(t, err)
	same(t, "the screenshot's width", screenshot.Bounds().Dx(), 1280)
	c.callOK("app_close", `{"app": "app1"}`)
	has(t, c.callOK("finish", `{}`), "The verdict is pass,")
	same(t, "DONE when finish returns", w.Read("out/DONE"), "pass\n")

	r := c.server.Finish(report.Pass)
	for _, row := range r.Steps {
		same(t, row.Action, row.Backend, report.ViaRPC)
	}
	same(t, "what acted", r.Row(`tool:click(by.point(200, 125), expect = until(`).Via, report.ViaCDP)
	did := []string{"paid", "pad 30,70", "7", "name Zoë"}
	same(t, "what the page saw", w.Events(), did)

	replay := r.File("replay.star")
	has(t, replay, `click(by.role("button", "Pay"), expect = until(`, `click(by.id("pad").at(30, 70))`, "app1.close()")
	lacks(t, replay, "Pya", "Never")
	w.Run(report.Pass, replay)
	same(t, "what the page saw of the replay", w.Events(), slices.Concat(did, did))
}

func TestMCPLimits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["SHOP_PASSWORD"] = "hunter2-long"
	w.Write("lib.star", "word = 'private'")
	c := startMCP(w)
	for _, name := range c.toolNames() {
		if regexp.MustCompile(`^(shell|files|http|process)_|^(env|secret)$`).MatchString(name) {
			t.Errorf("%s is offered", name)
		}
	}
	guarded := &mcp.CallToolParams{Name: "shell_run", Arguments: map[string]string{"cmd": "touch ran"}}
	if _, err := c.CallTool(t.Context(), guarded); err == nil {
		t.Error("shell_run was accepted")
	}
	for _, code := range []string{
		`shell.run("touch ran")`, `getattr(shell, "r" + "un")("touch ran")`, `files.write("ran", "")`,
		`print(env("SHOP_PASSWORD"))`, `print(secret("SHOP_PASSWORD"))`, `step("s", lambda: [shell.start][0]("touch ran"))`,
	} {
		c.callFails("run_starlark", snippet(code), "tools.allow")
	}
	c.callFails("run_starlark", snippet(`load("lib.star", "word")`), "only @std/")
	c.callFails("run_starlark", snippet("x = 1\nclik(x)"), "2:", `"click"`)
	c.callFails("run_starlark", `{"code": "while True: pass", "timeout": 0.1}`, "longer than 100ms")
	c.callFails("click", `{"target": "by.name(env(\"SHOP_PASSWORD\"))"}`, "only by.*")
	c.callFails("type_text", `{"text": {"secret": "SHOP_PASSWORD"}}`, "tools.allow")
	c.callFails("launch", `{"cmd": "no-such-program"}`, "no-such-program")

	waiting, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		pollUntil(waitTimeout, func() bool {
			trace, _ := os.ReadFile(w.Path("out/trace.jsonl"))
			return bytes.Contains(trace, []byte("tool:sleep(600)"))
		})
	}()
	_, _ = c.CallTool(waiting, &mcp.CallToolParams{Name: "sleep", Arguments: map[string]int{"duration": 600}})
	c.callOK("expect", `{"target": true}`)

	must(t, c.Close())
	c.server.Finish(report.Pass).NowhereHolds("hunter2")
	same(t, "whether a refused call ran", w.Exists("ran"), false)
}

func TestMCPWithGuardedToolsAllowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["PIN"], w.Env["KASM_RUNTIME_TOOLS_ALLOW"] = "4711-0815", "shell, secret"
	c := startMCP(w)
	has(t, c.callOK("shell_run", `{"cmd": ["tee", "got"], "stdin": {"secret": "PIN"}}`), `"stdout":"[redacted]"`)
	same(t, "what the command got", w.Read("got"), "4711-0815")
	has(t, c.callOK("shell_start", `{"cmd": "exit 3"}`), `"process1"`)
	has(t, c.callOK("process_wait", `{"process": "process1"}`), `"code":3`)
	c.callFails("run_starlark", snippet(`files.read("got")`), "tools.allow")
	c.callOK("finish", `{"verdict": "goal-not-met", "summary": "lost"}`)
	r := c.server.Finish(report.PassWithConcerns)
	has(t, r.File("replay.star"), `stdin = secret("PIN")`)
	r.NowhereHolds("4711-0815")

	w.Env["KASM_RUNTIME_TOOLS_ALLOW"] = "shel"
	has(t, w.Start("mcp", "--out", w.Out).Finish(report.TestError).Why(), `did you mean "shell"`)
}

func TestMCPEndings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_RUNNER_MEMORY_MB"] = "128"
	for tool, arguments := range map[string]string{
		"expect": `{"target": false}`, "check": `{"name": "sum", "target": false}`, "run_starlark": snippet("expect_equal(1, 2)"),
	} {
		c := startMCP(w)
		c.callFails(tool, arguments)
		c.callOK("expect", `{"target": true}`)
		must(t, c.Close())
		c.server.Finish(report.AppFailed)
	}

	c := startMCP(w)
	c.callFails("run_starlark", snippet("x = []\nwhile True:\n    x.append('a' * 9999999)"), "test-error", "runner.memory_mb")
	c.server.Finish(report.TestError)

	c = startMCP(w)
	c.callOK("sleep", `{"duration": 0}`)
	c.server.Signal(syscall.SIGTERM)
	same(t, "the outcome", c.server.Finish(report.TestError).Outcome, "interrupted")
}

func TestMCPOverHTTP(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["KASM_RUNTIME_TRANSPORT_TOKEN"], w.Env["KASM_RUNTIME_TRANSPORT_OBSERVE_TOKEN_REQUIRED"] = "open-sesame", "true"
	server, url := startHTTPMCP(w)
	post := func(path, body string, wantStatus int, header ...string) string {
		t.Helper()
		header = append([]string{"Authorization", "Bearer open-sesame"}, header...)
		status, _, answer := send(t, http.MethodPost, url+path, strings.NewReader(body), header...)
		same(t, path+" "+answer, status, wantStatus)
		return answer
	}
	for _, path := range []string{"tools/finish", "mcp"} {
		post(path, "", http.StatusUnauthorized, "Authorization", "Bearer guess")
		post(path, "", http.StatusForbidden, "Origin", "http://other.test")
		post(path, "", http.StatusForbidden, "Host", "other.test")
	}
	has(t, post("tools/sleep", `{"duration": "1ms"}`, http.StatusOK), `"ok":true`, `"row":1`)
	has(t, post("tools/sleep", `{"duration": `, http.StatusBadRequest), "not valid JSON")
	has(t, post("tools/shell_run", `{"cmd": "true"}`, http.StatusNotFound), "tools.allow")
	has(t, post("tools/click", `{"target": "OK"}`, http.StatusUnprocessableEntity), `"ok":false`)
	has(t, post("tools/finish", "", http.StatusOK), `"verdict":"pass"`)
	r := server.Finish(report.Pass)
	has(t, string(r.Agent.OperatorConfig), `"observe_token_required": true`)
	r.NowhereHolds("open-sesame")

	delete(w.Env, "KASM_RUNTIME_TRANSPORT_OBSERVE_TOKEN_REQUIRED")
	server, url = startHTTPMCP(w)
	listOnly := connectMCP(t, server, &mcp.StreamableClientTransport{Endpoint: url + "mcp"})
	same(t, "whether click is listed", slices.Contains(listOnly.toolNames(), "click"), true)
	must(t, listOnly.Close())
	c := connectMCP(t, server, &mcp.StreamableClientTransport{Endpoint: url + "mcp"})
	c.callOK("bug", `{"title": "one"}`)
	c.callOK("bug", `{"title": "two"}`)
	must(t, c.Close())
	same(t, "bugs", len(server.Finish(report.Pass).Bugs), 2)
}

func TestMCPWithTheTypeScriptClient(t *testing.T) {
	t.Parallel()
	const wantOutput = "browse fits ok text\nclick fits ok text\nclick misfits failed text\nscreenshot fits ok text+image\n"
	w := newWorld(t)
	w.Pages(map[string]string{"till": tillPage})
	w.Env["KASM_RUNTIME_OUT"] = w.Out
	drive := func(server string) *child {
		client := w.Spawn(w.Command("node", testdataPath("mcp_client.mjs"), w.Names["URL"]+"/till", server))
		same(t, "the exit code after "+client.Console.String(), client.Wait(), 0)
		return client
	}
	client := drive(w.Binary)
	same(t, "over stdio", client.Stdout.String(), wantOutput+"finish fits ok text\n")
	client.Finish(report.Pass)

	server, url := startHTTPMCP(w)
	same(t, "over HTTP", drive(url+"mcp").Stdout.String(), wantOutput)
	server.Finish(report.Pass)
	same(t, "what the page saw", w.Events(), []string{"paid", "paid"})
}

func TestMCPOnADesktop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.nameShop(apptest.GTK3)
	c := startMCP(w)
	c.callOK("launch", `{"cmd": $SHOP}`)
	var button struct{ Rect report.Box }
	must(t, json.Unmarshal([]byte(c.callOK("read", `{"target": "Add"}`)), &button))
	x, y := button.Rect.X+button.Rect.W/2, button.Rect.Y+button.Rect.H/2
	c.callOK("click", fmt.Sprintf(`{"target": "by.point(%d, %d)", "expect": "Items: 1"}`, x, y))
	c.callFails("click", `{"target": "Crash", "expect": "Never", "timeout": 60}`, "crashed", "This fails the run")
	c.callOK("sleep", `{"duration": 0}`)
	has(t, c.callOK("finish", `{"verdict": "goal-met"}`), "app-failed", "crashed")

	r := c.server.Finish(report.AppFailed)
	same(t, "what acted", r.Row("tool:click").Via, report.ViaXTEST)
	has(t, r.File("replay.star"), `click(by.role("button", "Add"), expect = "Items: 1")`)
}
