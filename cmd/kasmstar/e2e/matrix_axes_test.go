package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"kasmstar/backends/host/proc"
)

// surface is what a cell of the fault matrix drives.
type surface int

const (
	onX11 surface = 1 << iota
	onSway
	inBrowser
	onDesktop = onX11 | onSway
	onEither  = onDesktop | inBrowser
)

// builtinKind is one axis of the matrix: a kind of builtin, and a call of it that
// passes until a fault is injected.
type builtinKind struct {
	name string
	on   surface
	call string
	// waits is set for a call that would outlast the test, so the fault must interrupt it.
	waits bool
	// withoutModel is the ending once the model has died, for a call that uses it.
	withoutModel string
}

var builtinKinds = []builtinKind{
	{name: "pointer", on: onEither, call: `click("Add")`},
	{name: "keys", on: onEither, call: `press_key("ctrl+a"); type_text("Zoë")`},
	{name: "form", on: onEither, call: `fill(by.label("Name"), "x")`},
	{name: "menu", on: onDesktop, call: `click_menu("File", "Print")`},
	{name: "read", on: onEither, call: `x = [read("Add"), read_all("Twin")]`},
	{name: "ask", on: onEither, call: `expect(not exists("Nothing"))`},
	{name: "absent", on: onEither, call: `expect("Nothing", absent = True)`},
	{name: "soft", on: onEither, call: `step("s", lambda: check("c", "Add"), keep_going = True)`},
	{name: "retry", on: onEither, call: `retry(lambda: eventually(lambda: exists("Add")), times = 2)`},
	{name: "screenshot", on: onEither, call: `screenshot("now")`},
	{name: "atspi", on: onDesktop, call: `atspi.press("Add")`},
	{name: "xtest", on: onDesktop, call: `xtest.move(5, 5); xtest.move(9, 9)`},
	{name: "desktop", on: onDesktop, call: `clipboard.set("x"); x = [desktop.windows(), clipboard.get()]`},
	{name: "cdp", on: inBrowser, call: `web.eval("1")`},
	{name: "outside", on: onEither, call: `shell.run("true"); http.get("$URL/shop"); files.write(files.scratch("a"), "a")`},
	{name: "sight", on: onEither, call: `x = vision.find("the button")`, withoutModel: "test-error error"},
	{name: "judge", on: onEither, call: `expect(screen = "a shop")`, withoutModel: "pass-with-concerns completed"},
	{name: "agent", on: onEither, call: `agent.run("Look round")`, withoutModel: "pass-with-concerns completed"},
	{name: "long-expect", on: onEither, call: `expect("Never", timeout = 600)`, waits: true},
	{name: "long-action", on: onEither, call: `click("Off", timeout = 600)`, waits: true},
	{name: "long-sleep", on: onEither, call: `sleep(500)`, waits: true},
	{name: "long-command", on: onEither, call: `shell.run("sleep 600", timeout = 500)`, waits: true},
}

// matrixFault is the other axis: a fault, and how the run must end after it.
type matrixFault struct {
	name   string
	on     surface
	inject func(*cell)
	// ending is "outcome state", or noVerdict, or byBuiltin.
	ending string
	// code is the state code, where only one is right.
	code string
	// silent is set for a fault that sends no event, so it cannot interrupt a long wait.
	silent bool
}

const (
	// noVerdict is a run that withholds DONE.
	noVerdict = "no DONE"
	// byBuiltin defers to builtinKind.withoutModel.
	byBuiltin = "as the builtin says"

	appError, environmentError, stoppedRun = "app-failed error", "test-error error", "interrupted stopped"
)

var matrixFaults = []matrixFault{
	{name: "app-crashes", on: onEither, ending: appError, code: "crashed",
		inject: func(c *cell) { c.signalAndWait(syscall.SIGKILL, c.app()...) }},
	{name: "app-hangs", on: onEither, ending: appError, code: "hung", silent: true,
		inject: func(c *cell) { c.signal(syscall.SIGSTOP, c.app()...) }},
	{name: "app-exits", on: onDesktop, ending: appError, code: "exited",
		inject: func(c *cell) { c.signalAndWait(syscall.SIGUSR1, c.app()...) }},
	{name: "app-restarts", on: onDesktop, ending: appError,
		inject: func(c *cell) { c.signalAndWait(syscall.SIGKILL, c.app()...) }},
	{name: "x-dies", on: onX11, ending: environmentError,
		inject: func(c *cell) { c.signalAndWait(syscall.SIGKILL, c.findProcesses("Xvfb")...) }},
	{name: "compositor-dies", on: onSway, ending: environmentError,
		inject: func(c *cell) { c.signalAndWait(syscall.SIGKILL, c.findProcesses("sway/config")...) }},
	{name: "session-bus-dies", on: onDesktop, ending: environmentError,
		inject: func(c *cell) { c.signalAndWait(syscall.SIGKILL, c.bus(false)...) }},
	{name: "accessibility-bus-dies", on: onDesktop, ending: environmentError,
		inject: func(c *cell) { c.signalAndWait(syscall.SIGKILL, c.bus(true)...) }},
	{name: "browser-dies", on: inBrowser, ending: appError, code: "crashed",
		inject: func(c *cell) { c.signalAndWait(syscall.SIGKILL, c.browser()...) }},
	{name: "model-dies", on: onEither, ending: byBuiltin,
		inject: func(c *cell) { c.model.CloseClientConnections(); c.model.Close() }},
	{name: "screen-resized", on: onX11, ending: "pass completed", silent: true,
		inject: (*cell).shrinkScreen},
	{name: "worker-killed", on: onEither, ending: environmentError, code: "worker-died",
		inject: func(c *cell) { c.signalAndWait(syscall.SIGKILL, c.worker()) }},
	{name: "parent-killed", on: onEither, ending: noVerdict,
		inject: func(c *cell) { c.signalAndWait(syscall.SIGKILL, c.run.Cmd.Process.Pid) }},
	{name: "signal", on: onEither, ending: stoppedRun,
		inject: func(c *cell) { c.interrupt(c.run.Cmd.Process.Pid) }},
	{name: "signal-to-worker", on: onEither, ending: stoppedRun,
		inject: func(c *cell) { c.interrupt(c.worker()) }},
	{name: "disk-full", on: onEither, ending: noVerdict, silent: true,
		inject: func(c *cell) { c.fillDisk(c.worker(), c.run.Cmd.Process.Pid) }},
	{name: "disk-full-for-a-while", on: onEither, ending: noVerdict, silent: true,
		inject: func(c *cell) { c.fillDisk(c.worker()) }},
	// As root, the test gives up a capability that sway needs.
	{name: "read-only", on: onX11 | inBrowser, ending: noVerdict, silent: true,
		inject: (*cell).makeReadOnly},
}

// faultApplies reports whether the matrix has a cell for this surface, kind of builtin and fault.
func faultApplies(on surface, kind builtinKind, fault matrixFault) bool {
	return on&kind.on&fault.on != 0 && (!kind.waits || !fault.silent) && (fault.ending != byBuiltin || kind.withoutModel != "")
}

// processInfo is a process of a run.
type processInfo struct {
	commandLine string
	startTime   uint64
}

// descendants lists the run's descendant processes. Chromium's helpers overwrite their
// environment, so markVariable would miss them.
func (c *cell) descendants() map[int]processInfo {
	processes := map[int]processInfo{}
	for _, pid := range proc.Descendants(c.run.Cmd.Process.Pid) {
		if info, found := proc.Inspect(pid); found {
			processes[pid] = processInfo{strings.Join(proc.Argv(pid), " "), info.StartTime}
		}
	}
	return processes
}

// findProcesses returns the run's descendants whose command line contains part, and none of without.
func (c *cell) findProcesses(part string, without ...string) []int {
	c.t.Helper()
	var pids []int
	for pid, m := range c.descendants() {
		contains := func(text string) bool { return strings.Contains(m.commandLine, text) }
		if contains(part) && !slices.ContainsFunc(without, contains) {
			pids = append(pids, pid)
		}
	}
	if len(pids) == 0 {
		c.t.Fatalf("no %q among %v", part, c.descendants())
	}
	return pids
}

func (c *cell) app() []int {
	if c.w.usesFirefox() {
		return c.findProcesses("-isForBrowser")
	}
	if c.on == inBrowser {
		return c.findProcesses("--type=renderer")
	}
	return c.findProcesses("exit_on_signal.py", "while :")
}

func (c *cell) worker() int {
	// Between fork and exec, a child of the worker has the worker's command line.
	workers := slices.DeleteFunc(c.findProcesses(c.w.Binary+" worker"), func(pid int) bool {
		info, _ := proc.Inspect(pid)
		return info.Parent != c.run.Cmd.Process.Pid
	})
	return workers[0]
}

func (c *cell) bus(accessibility bool) []int {
	if accessibility {
		return c.findProcesses("accessibility.conf")
	}
	return c.findProcesses("dbus-daemon", "accessibility.conf")
}

func (c *cell) browser() []int {
	return c.findProcesses("--remote-debugging-p", "--type=", "-contentproc")
}

func (c *cell) signal(signal syscall.Signal, pids ...int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // it may have exited when an earlier one did
	}
}

// signalAndWait sends a signal, and waits until the processes have ended.
func (c *cell) signalAndWait(signal syscall.Signal, pids ...int) {
	c.signal(signal, pids...)
	c.w.Await("the processes to end", func() bool {
		return !slices.ContainsFunc(pids, func(pid int) bool {
			info, found := proc.Inspect(pid)
			return found && !info.Dead
		})
	})
}

func (c *cell) interrupt(pid int) {
	c.signal(syscall.SIGTERM, pid)
	c.w.Await("the run to stop", c.run.Ended)
}

// fillDisk makes each of the processes' writes to a file fail, as a full disk does.
func (c *cell) fillDisk(pids ...int) {
	for _, pid := range pids {
		must(c.t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{}, nil))
	}
}

func (c *cell) makeReadOnly() {
	for _, dir := range []string{c.w.Out, filepath.Join(c.w.Out, "case")} {
		must(c.t, os.Chmod(dir, 0o555))
		c.t.Cleanup(func() { _ = os.Chmod(dir, 0o755) })
	}
}

// shrinkScreen makes the screen smaller, but still large enough for the app's window.
func (c *cell) shrinkScreen() {
	env := proc.Environ(c.app()[0])
	xrandr := c.w.Command("sh", "-ec", `xrandr --newmode small 0 1500 0 0 0 1100 0 0 0; `+
		`xrandr --addmode screen small; xrandr --output screen --mode small`)
	xrandr.Env = append(xrandr.Env, "DISPLAY="+proc.Getenv(env, "DISPLAY"), "XAUTHORITY="+proc.Getenv(env, "XAUTHORITY"))
	if output, err := xrandr.CombinedOutput(); err != nil {
		c.t.Fatalf("xrandr: %v: %s", err, output)
	}
}
