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
	onDesktop surface = 1 << iota
	inBrowser
	onEither = onDesktop | inBrowser
)

// builtinKind is one axis of the matrix: a kind of builtin, and a call of it that
// passes for as long as all is well.
type builtinKind struct {
	name string
	on   surface
	call string
	// waits is set for a call that would outlast the test, so the fault must cut it short.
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
	{name: "cdp", on: inBrowser, call: `cdp.eval("1")`},
	{name: "outside", on: onEither, call: `shell.run("true"); http.get("$URL/shop"); files.write(files.scratch("a"), "a")`},
	{name: "sight", on: onEither, call: `x = vision.find("the button")`, withoutModel: "test-error error"},
	{name: "judge", on: onEither, call: `expect(screen = "a shop")`, withoutModel: "pass-with-concerns completed"},
	{name: "agent", on: onEither, call: `agent.run("Look round")`, withoutModel: "pass-with-concerns completed"},
	{name: "long-expect", on: onEither, call: `expect("Never", timeout = 600)`, waits: true},
	{name: "long-action", on: onEither, call: `click("Off", timeout = 600)`, waits: true},
	{name: "long-sleep", on: onEither, call: `sleep(500)`, waits: true},
	{name: "long-command", on: onEither, call: `shell.run("sleep 600", timeout = 500)`, waits: true},
}

// mischief is the other axis: what goes wrong.
type mischief struct {
	name   string
	on     surface
	strike func(*cell)
	// ending is "outcome state", or one of the two below.
	ending string
	// code is the state code, where only one is right.
	code string
	// silent is set when nothing says that it has happened, so a long wait goes on.
	silent bool
}

const (
	// noVerdict is a run that withholds DONE.
	noVerdict = "no DONE"
	// byBuiltin defers to builtinKind.withoutModel.
	byBuiltin = "as the builtin says"

	appDown, machineDown, stoppedRun = "app-failed error", "test-error error", "interrupted stopped"
)

var mischiefs = []mischief{
	{name: "app-crashes", on: onEither, ending: appDown, code: "crashed", strike: func(c *cell) { c.end(syscall.SIGKILL, c.app()...) }},
	{name: "app-hangs", on: onEither, ending: appDown, code: "hung", silent: true, strike: func(c *cell) { c.signal(syscall.SIGSTOP, c.app()...) }},
	{name: "app-exits", on: onDesktop, ending: appDown, code: "exited", strike: func(c *cell) { c.end(syscall.SIGUSR1, c.app()...) }},
	{name: "app-restarts", on: onDesktop, ending: appDown, strike: func(c *cell) { c.end(syscall.SIGKILL, c.app()...) }},
	{name: "x-dies", on: onDesktop, ending: machineDown, strike: func(c *cell) { c.end(syscall.SIGKILL, c.find("Xvfb")...) }},
	{name: "session-bus-dies", on: onDesktop, ending: machineDown, strike: func(c *cell) { c.end(syscall.SIGKILL, c.bus(false)...) }},
	{name: "accessibility-bus-dies", on: onDesktop, ending: machineDown, strike: func(c *cell) { c.end(syscall.SIGKILL, c.bus(true)...) }},
	{name: "browser-dies", on: inBrowser, ending: appDown, code: "crashed", strike: func(c *cell) { c.end(syscall.SIGKILL, c.browser()...) }},
	{name: "model-dies", on: onEither, ending: byBuiltin, strike: func(c *cell) { c.model.CloseClientConnections(); c.model.Close() }},
	{name: "screen-resized", on: onDesktop, ending: "pass completed", silent: true, strike: (*cell).shrinkScreen},
	{name: "worker-killed", on: onEither, ending: machineDown, code: "worker-died", strike: func(c *cell) { c.end(syscall.SIGKILL, c.worker()) }},
	{name: "parent-killed", on: onEither, ending: noVerdict, strike: func(c *cell) { c.end(syscall.SIGKILL, c.run.Cmd.Process.Pid) }},
	{name: "signal", on: onEither, ending: stoppedRun, strike: func(c *cell) { c.interrupt(c.run.Cmd.Process.Pid) }},
	{name: "signal-to-worker", on: onEither, ending: stoppedRun, strike: func(c *cell) { c.interrupt(c.worker()) }},
	{name: "disk-full", on: onEither, ending: noVerdict, silent: true, strike: func(c *cell) { c.fillDisk(c.worker(), c.run.Cmd.Process.Pid) }},
	{name: "disk-full-for-a-while", on: onEither, ending: noVerdict, silent: true, strike: func(c *cell) { c.fillDisk(c.worker()) }},
	{name: "read-only", on: onEither, ending: noVerdict, silent: true, strike: (*cell).makeReadOnly},
}

// meet reports whether a fault can strike a kind of builtin on a surface.
func meet(on surface, kind builtinKind, what mischief) bool {
	return on&kind.on&what.on != 0 && (!kind.waits || !what.silent) && (what.ending != byBuiltin || kind.withoutModel != "")
}

// member is a process of a run.
type member struct {
	line string
	born uint64
}

// family lists the processes below the run's. Chromium's helpers write over their
// environment, so the world's mark would miss them.
func (c *cell) family() map[int]member {
	family := map[int]member{}
	for _, pid := range proc.Descendants(c.run.Cmd.Process.Pid) {
		if info, found := proc.Inspect(pid); found {
			family[pid] = member{strings.Join(proc.Argv(pid), " "), info.Born}
		}
	}
	return family
}

// find returns the run's own processes whose command line holds part.
func (c *cell) find(part string, without ...string) []int {
	c.t.Helper()
	var pids []int
	for pid, m := range c.family() {
		if strings.Contains(m.line, part) && !slices.ContainsFunc(without, func(other string) bool { return strings.Contains(m.line, other) }) {
			pids = append(pids, pid)
		}
	}
	if len(pids) == 0 {
		c.t.Fatalf("no %q among %v", part, c.family())
	}
	return pids
}

func (c *cell) app() []int {
	if c.on == inBrowser {
		return c.find("--type=renderer")
	}
	return c.find("exiter.py", "while :")
}

func (c *cell) worker() int {
	// A child that it is starting looks the same for a moment.
	workers := slices.DeleteFunc(c.find(c.w.Binary+" worker"), func(pid int) bool {
		info, _ := proc.Inspect(pid)
		return info.Parent != c.run.Cmd.Process.Pid
	})
	return workers[0]
}

func (c *cell) bus(accessibility bool) []int {
	if accessibility {
		return c.find("accessibility.conf")
	}
	return c.find("dbus-daemon", "accessibility.conf")
}

func (c *cell) browser() []int { return c.find("--remote-debugging-pipe", "--type=") }

func (c *cell) signal(signal syscall.Signal, pids ...int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // one may have gone with another
	}
}

// end returns once the signal has ended the processes.
func (c *cell) end(signal syscall.Signal, pids ...int) {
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

// fillDisk fails every write to a file, as a full disk does.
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

// shrinkScreen leaves the app's window in view.
func (c *cell) shrinkScreen() {
	env := proc.Environ(c.app()[0])
	xrandr := c.w.Command("sh", "-ec", `xrandr --newmode small 0 1500 0 0 0 1100 0 0 0; xrandr --addmode screen small; xrandr --output screen --mode small`)
	xrandr.Env = append(xrandr.Env, "DISPLAY="+proc.Getenv(env, "DISPLAY"), "XAUTHORITY="+proc.Getenv(env, "XAUTHORITY"))
	if said, err := xrandr.CombinedOutput(); err != nil {
		c.t.Fatalf("xrandr: %v: %s", err, said)
	}
}
