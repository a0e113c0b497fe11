package e2e

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"kasmstar/backends/apptest"
	"kasmstar/backends/model/modeltest"
)

// Serve starts a server on loopback for the rest of the test, and returns its URL.
func (w *world) Serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	w.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// Pages serves each page at $URL/<name>, and as another site at $OTHER/<name>.
// In a page, log(text) adds a line to Events before it returns.
func (w *world) Pages(pages map[string]string) {
	const head = `<!doctype html><meta charset=utf-8><script>
function log(text) { const r = new XMLHttpRequest(); r.open("POST", "/log", false); r.send(String(text)) }
</script>`
	mux := http.NewServeMux()
	w.Names["URL"] = w.Serve(mux)
	w.Names["OTHER"] = strings.Replace(w.Names["URL"], "127.0.0.1", "localhost", 1)
	names := maps.Clone(w.Names)

	mux.HandleFunc("POST /log", func(_ http.ResponseWriter, r *http.Request) {
		event, _ := io.ReadAll(r.Body)
		if log, err := os.OpenFile(names["LOG"], os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644); err == nil {
			_, _ = log.Write(append(event, '\n'))
			_ = log.Close()
		}
	})
	mux.HandleFunc("/", func(out http.ResponseWriter, r *http.Request) {
		page, ok := pages[strings.TrimPrefix(r.URL.Path, "/")]
		if !ok {
			http.NotFound(out, r)
			return
		}
		out.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(out, head+expand(page, names))
	})
}

// Desktop starts an X server, a session bus and a window manager outside kasmstar,
// with accessibility off, and puts their addresses in Env. Later runs attach to
// this desktop, and Spawn starts apps on it. It returns the X server.
func (w *world) Desktop() *child {
	w.t.Helper()
	firstLine := func(c *child) string {
		w.t.Helper()
		w.Await(c.Cmd.Path, func() bool { return strings.Contains(c.Stdout.String(), "\n") || c.Ended() })
		if c.Ended() {
			w.t.Fatalf("%s ended: %s", c.Cmd.Path, &c.Console)
		}
		return strings.TrimSpace(c.Stdout.String())
	}
	runtime := filepath.Join(filepath.Dir(w.Dir), "run")
	must(w.t, os.Mkdir(runtime, 0o700))
	maps.Copy(w.Env, map[string]string{
		"XDG_RUNTIME_DIR": runtime, "GSETTINGS_BACKEND": "memory", "GIO_USE_VFS": "local", "GSK_RENDERER": "cairo",
	})

	delete(w.Env, displaySetting)
	x := w.Spawn(w.Command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x900x24"))
	w.Env["DISPLAY"] = ":" + firstLine(x)
	bus := w.Spawn(w.Command("dbus-daemon", "--session", "--nofork", "--print-address", "--address=unix:path="+runtime+"/bus"))
	w.Env["DBUS_SESSION_BUS_ADDRESS"] = firstLine(bus)
	firstLine(w.Spawn(w.Command("openbox", "--sm-disable", "--startup", "echo ready")))
	return x
}

// nameShop makes $SHOP stand for the command of the fixture app, and returns that command.
func (w *world) nameShop(toolkit apptest.Toolkit, flags ...string) []string {
	w.t.Helper()
	argv, err := apptest.Shop(w.Dir, toolkit, w.Names["LOG"], flags...)
	must(w.t, err)
	w.Names["SHOP"] = starlarkList(argv)
	return argv
}

func starlarkList(words []string) string {
	list, _ := json.Marshal(words)
	return string(list)
}

// useModel points the world's runs at a model server.
func (w *world) useModel(endpoint, name string) {
	w.Env["KASM_RUNTIME_MODEL_ENDPOINT"], w.Env["KASM_RUNTIME_MODEL_NAME"] = endpoint, name
}

// withModel serves a mock model. It answers the question about the screen at launch itself, and passes the other requests to answer.
func withModel(w *world, answer func(modeltest.Request) modeltest.Reply) *modeltest.Server {
	server := modeltest.Serve(w.t, func(r modeltest.Request) modeltest.Reply {
		if r.Asks("rendered") {
			return modeltest.Say(`{"rendered": true, "error_dialog": false, "description": "a game"}`)
		}
		return answer(r)
	})
	w.useModel(server.URL, "scripted")
	w.Env["KASM_RUNTIME_MODEL_ANSWER_CONVENTION"] = "pixel"
	return server
}
