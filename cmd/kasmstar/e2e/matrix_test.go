package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/model/modeltest"
	"kasmstar/report"
	"kasmstar/report/folder"
)

// This test runs one cell for most faults. TestMatrixOfFaults, behind the soak tag, runs the whole matrix.
func TestFaultMatrixDiagonal(t *testing.T) {
	t.Parallel()
	for _, name := range []string{
		"gtk3/absent/app-crashes", "qt5/outside/app-hangs", "gtk3/long-sleep/app-exits", "gtk3/retry/app-restarts",
		"gtk3/soft/x-dies", "qt5/ask/accessibility-bus-dies", "gtk3/pointer/screen-resized", "gtk3/keys/worker-killed",
		"gtk3/screenshot/disk-full-for-a-while", "qt5/read/read-only", "page/long-expect/browser-dies", "page/long-command/parent-killed",
		"wayland-gtk3/absent/compositor-dies", "wayland-qt5/keys/app-hangs", "wayland-gtk4/pointer/app-crashes",
		"wayland-gtk3/screenshot/worker-killed", "firefox/pointer/app-crashes",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			parts := strings.Split(name, "/")
			kind := builtinKinds[slices.IndexFunc(builtinKinds, func(k builtinKind) bool { return k.name == parts[1] })]
			fault := matrixFaults[slices.IndexFunc(matrixFaults, func(m matrixFault) bool { return m.name == parts[2] })]
			runCell(t, apptest.Toolkit(parts[0]), kind, fault)
		})
	}
}

// webPage takes the place of a toolkit, for the shop in a browser.
const webPage apptest.Toolkit = "page"

const shopPage = `<title>Shop</title><label>Name <input></label>
<button onclick="log('Add')">Add</button> <button disabled>Off</button>`

// exitOnSignal runs a Python app, and makes it exit with 0 on SIGUSR1.
const exitOnSignal = `
	import os, runpy, signal, sys, threading
	signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
	threading.Thread(target=lambda: (signal.sigwait([signal.SIGUSR1]), os._exit(0)), daemon=True).start()
	del sys.argv[0]
	sys.path.insert(0, os.path.dirname(sys.argv[0]))
	runpy.run_path(sys.argv[0], run_name="__main__")
`

// cell is one run of the matrix.
type cell struct {
	t     *testing.T
	w     *world
	on    surface
	run   *child
	model *httptest.Server
}

// runCell repeats the call while the fault is injected, and makes it once more afterwards.
// The scenario then ends at once, so it would pass if kasmstar missed the fault.
func runCell(t *testing.T, app apptest.Toolkit, kind builtinKind, fault matrixFault) {
	c := &cell{t: t, w: newWorld(t), on: onX11}
	w := c.w
	if toolkit, isOnWayland := strings.CutPrefix(string(app), waylandPrefix); isOnWayland {
		c.on, app, w.Env[displaySetting] = onSway, apptest.Toolkit(toolkit), "wayland"
	}
	w.Pages(map[string]string{"shop": shopPage})
	w.Names["START"] = w.expand(`browse("$URL/shop")`)
	if w.isPage(app) {
		c.on = inBrowser
	} else {
		w.Names["START"] = c.launchLine(app, fault)
	}
	if kind.withoutModel != "" {
		c.serveModel()
	}
	w.Names["CALL"] = w.expand(kind.call)
	w.Write("case.star", `
		$START
		click(by.label("Name"))
		files.write("$DIR/ready", "")
		while not files.exists("$DIR/injected"):
		    $CALL
		    sleep(0.01)
		$CALL
	`)
	command := []string{w.Binary, "run", "case.star", "--out", w.Out, "--quiet"}
	if fault.name == "read-only" && os.Geteuid() == 0 {
		command = append([]string{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"}, command...)
	}
	c.run = w.Spawn(w.Command(command[0], command[1:]...))
	w.Await("the first call", func() bool { return c.run.Ended() || w.Exists("ready") && c.hasCalled() })
	if c.run.Ended() {
		t.Fatalf("the run ended before the fault:\n%s", &c.run.Console)
	}

	before := c.descendants()
	shared := c.sharedFiles()
	injectedAt := time.Now()
	fault.inject(c)
	w.Write("injected", "")
	c.run.Wait()
	if took := time.Since(injectedAt); took > 90*time.Second {
		t.Errorf("the run took %s to end", took)
	}
	c.checkEnding(kind, fault)
	c.checkAllGone(before, shared)
}

func (c *cell) launchLine(app apptest.Toolkit, fault matrixFault) string {
	argv := c.w.nameShop(app)
	argv = slices.Insert(argv, slices.Index(argv, "-B")+1, c.w.Write("exit_on_signal.py", exitOnSignal))
	if fault.name == "app-restarts" {
		argv = append([]string{"sh", "-c", `while :; do "$@"; done`, "sh"}, argv...)
	}
	return "launch(" + starlarkList(argv) + ")"
}

func (c *cell) serveModel() {
	c.model = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := modeltest.Say(`{"found": true, "x": 500, "y": 500, "holds": true, "reason": "seen", ` +
			`"rendered": true, "error_dialog": false, "description": "a shop"}`)
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"tools":`) {
			reply = modeltest.Call("finish", `{"verdict": "goal-met", "summary": "looked"}`)
		}
		_, _ = io.WriteString(w, reply.Body)
	}))
	c.t.Cleanup(c.model.Close)
	c.w.useModel(c.model.URL+"/v1", "scripted")
}

// hasCalled reports whether the loop's call has started.
func (c *cell) hasCalled() bool {
	trace, _ := os.ReadFile(filepath.Join(c.w.Out, "case", folder.TraceFile))
	return strings.Contains(string(trace), `case.star:5:`)
}

func (c *cell) checkEnding(kind builtinKind, fault matrixFault) {
	t, want := c.t, fault.ending
	switch want {
	case noVerdict:
		c.checkNoVerdict(fault)
		return
	case byBuiltin:
		want = kind.withoutModel
	}
	verdict := report.Verdict(strings.Fields(want)[0])
	if want == stoppedRun {
		verdict = report.TestError
	}
	r := c.run.Finish(verdict)
	same(t, "the ending of "+r.Why(), fmt.Sprint(r.Outcome, " ", r.Run.State), want)
	if fault.code != "" {
		same(t, "the code of "+r.Why(), string(r.Run.StateCode), fault.code)
	}
	sent := len(r.Rows(`click("Add"`)) + len(r.Rows(`atspi.press("Add"`))
	got := len(slices.DeleteFunc(c.w.Events(), func(event string) bool { return event != "Add" }))
	if got > sent || got < sent && verdict == report.Pass {
		t.Errorf("the app got %d clicks of %d", got, sent)
	}
}

func (c *cell) checkNoVerdict(fault matrixFault) {
	if fault.name != "parent-killed" {
		same(c.t, "the exit code", c.run.Wait(), 2)
		has(c.t, c.run.Console.String(), "DONE is not written")
	}
	c.run.LeftNothing()
	same(c.t, "whether there is a DONE", c.w.Exists("out/DONE") || c.w.Exists("out/case/DONE"), false)
	r, err := folder.Read(filepath.Join(c.w.Out, "case"))
	if err != nil || len(r.Steps) < 4 {
		c.t.Errorf("the trace does not show how far the run came: %v", err)
	}
}

// sharedFiles lists the run's X sockets, lock files and shared memory files, which are outside its temporary folder.
func (c *cell) sharedFiles() map[string]os.FileInfo {
	files := map[string]os.FileInfo{}
	note := func(path string) {
		if info, err := os.Lstat(path); err == nil {
			files[path] = info
		}
	}
	for pid := range c.descendants() {
		if display := strings.TrimPrefix(proc.Getenv(proc.Environ(pid), "DISPLAY"), ":"); display != "" {
			note("/tmp/.X11-unix/X" + display)
			note("/tmp/.X" + display + "-lock")
		}
		maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
		for word := range strings.FieldsSeq(string(maps)) {
			if strings.HasPrefix(word, "/dev/shm/") {
				note(word)
			}
		}
	}
	return files
}

func (c *cell) checkAllGone(processes map[int]processInfo, files map[string]os.FileInfo) {
	for pid, m := range processes {
		if info, found := proc.Inspect(pid); found && info.StartTime == m.startTime && !info.Dead && !info.Dying {
			c.t.Errorf("%s is still running", m.commandLine)
		}
	}
	for path, before := range files {
		if now, err := os.Lstat(path); err == nil && os.SameFile(before, now) && now.ModTime().Equal(before.ModTime()) {
			c.t.Errorf("%s is left behind", path)
		}
	}
	// The kernel frees a shared memory segment a moment after the last process that used it has exited.
	var left []string
	pollUntil(20*time.Second, func() bool {
		const creatorColumn = 4
		segments, _ := os.ReadFile("/proc/sysvipc/shm")
		left = slices.DeleteFunc(slices.Collect(strings.Lines(string(segments))), func(line string) bool {
			creator, _ := strconv.Atoi(strings.Fields(line)[creatorColumn])
			return processes[creator].commandLine == ""
		})
		return len(left) == 0
	})
	if len(left) > 0 {
		c.t.Errorf("shared memory is left behind: %q", left)
	}
}
