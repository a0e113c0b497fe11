package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/native/crash"
	"kasmstar/report"
)

func TestACrashHasABacktrace(t *testing.T) {
	t.Parallel()
	_, err := proc.Find("gdb", "gdb", "")
	must(t, err)
	w := newWorld(t)
	w.Env["LEDGER_TOKEN"] = "a-secret-folder-name"
	shell, err := os.ReadFile("/bin/sh")
	must(t, err)
	must(t, os.Chmod(w.WriteBytes("apps/a-secret-folder-name/ledger", shell), 0o755))
	w.Write("start.sh", `
		cd apps/a-secret-folder-name
		./ledger -c 'kill -ABRT $$'
		exit 3
	`)
	w.Write("wrapped.star", `launch(["sh", "start.sh"])`)
	w.Write("ledger.py", `
		import ctypes, gi, threading
		threading.Thread(target=threading.Event().wait, daemon=True).start()
		gi.require_version("Gtk", "3.0")
		from gi.repository import Gtk
		window, button = Gtk.Window(), Gtk.Button(label="Save")
		button.connect("clicked", lambda _: ctypes.string_at(0))
		window.add(button)
		window.show_all()
		Gtk.main()
	`)
	w.Write("last.star", `launch(["/usr/bin/python3", "ledger.py"]); click("Save")`)
	w.Write("killed.star", `launch(["sh", "-c", "kill -KILL $$"])`)
	w.Write("kept/core", "the user's own")
	w.Write("kept.star", `launch(["sh", "-c", "kill -SEGV $$"], cwd = "kept")`)
	r := w.RunPaths(report.AppFailed, ".", "--jobs", "1")

	has(t, r.Reports["killed"].Failure.Backtrace, "no backtrace: SIGKILL writes no core file")
	same(t, "the user's file", w.Read("kept/core"), "the user's own")
	for _, path := range filesBelow(w.Dir) {
		if strings.HasPrefix(filepath.Base(path), "core") && path != w.Path("kept/core") {
			t.Errorf("%s is left", path)
		}
	}
	if _, obstacle := crash.Check(); obstacle != nil {
		has(t, r.Reports["last"].Failure.Backtrace, "has no backtrace: "+obstacle.Error()) // this machine's kernel gives no core files
		return
	}
	has(t, r.Reports["last"].Failure.Backtrace, "got SIGSEGV", "#0 ", "ffi_call")
	has(t, w.Read("out/last/backtrace.txt"), "g_signal_emit", "Thread 2")
	for _, text := range []string{r.Console, w.Read("out/wrapped/report.md"), w.Read("out/junit.xml"), w.Read("out/wrapped/report.html")} {
		has(t, text, "[redacted]/ledger got SIGABRT")
	}
	lacks(t, w.Read("out/wrapped/backtrace.txt"), "a-secret-folder-name")
}
