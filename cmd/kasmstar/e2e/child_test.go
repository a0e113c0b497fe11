package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"kasmstar/report"
)

// markVariable identifies a command's descendants, which all inherit it.
const markVariable = "E2E_MARK"

// child is a command that a test started.
type child struct {
	w   *world
	Cmd *exec.Cmd
	// Out is the folder where Finish looks for the record.
	Out                     string
	Stdout, Stderr, Console outputBuffer
	ended                   chan struct{}
}

// outputBuffer collects output, and may be read while it is written.
type outputBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
	copy *outputBuffer
}

func (t *outputBuffer) Write(p []byte) (int, error) {
	if t.copy != nil {
		_, _ = t.copy.Write(p)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *outputBuffer) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// Command prepares any program to run in the world. Change it, then pass it to Spawn.
func (w *world) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = w.Dir
	cmd.Env = append(environ(w.Env), markVariable+"="+w.mark+"."+strconv.Itoa(len(w.children))+".")
	cmd.WaitDelay = time.Second // a descendant may hold the pipes
	return cmd
}

// Spawn starts the command that Command last prepared. The test's cleanup ends it, if it is still running.
func (w *world) Spawn(cmd *exec.Cmd) *child {
	w.t.Helper()
	c := &child{w: w, Cmd: cmd, Out: w.Out, ended: make(chan struct{})}
	c.Stdout.copy, c.Stderr.copy = &c.Console, &c.Console
	if cmd.Stdout == nil {
		cmd.Stdout = &c.Stdout
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &c.Stderr
	}
	must(w.t, cmd.Start())
	w.children = append(w.children, c)
	go func() {
		_ = cmd.Wait()
		close(c.ended)
	}()
	return c
}

// Start starts kasmstar with these arguments and no others.
func (w *world) Start(args ...string) *child {
	w.t.Helper()
	return w.Spawn(w.Command(w.Binary, args...))
}

// CLI runs kasmstar to its end, and returns its exit code and all that it printed.
func (w *world) CLI(args ...string) (int, string) {
	w.t.Helper()
	c := w.Start(args...)
	return c.Wait(), c.Console.String()
}

// StartRun writes a scenario as case.star and starts running it.
func (w *world) StartRun(script string, flags ...string) *child {
	w.t.Helper()
	w.Write("case.star", script)
	return w.Start(append([]string{"run", "case.star", "--out", w.Out}, flags...)...)
}

// Run runs a scenario, as case.star, and checks it as Finish does.
func (w *world) Run(verdict report.Verdict, script string, flags ...string) *result {
	w.t.Helper()
	return w.StartRun(script, flags...).Finish(verdict)
}

// RunPaths is Run for files that are already written.
func (w *world) RunPaths(verdict report.Verdict, pathsAndFlags ...string) *result {
	w.t.Helper()
	return w.Start(append([]string{"run", "--out", w.Out}, pathsAndFlags...)...).Finish(verdict)
}

// Signal sends a signal to the command, and not to its descendants.
func (c *child) Signal(signal syscall.Signal) {
	c.w.t.Helper()
	must(c.w.t, c.Cmd.Process.Signal(signal))
}

// Ended reports whether the command has ended.
func (c *child) Ended() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

// Wait returns the exit code, which is -1 after a fatal signal.
func (c *child) Wait() int {
	c.w.t.Helper()
	select {
	case <-c.ended:
	case <-time.After(waitTimeout):
		c.w.t.Fatalf("%q did not end; it printed:\n%s", c.Cmd.Args, &c.Console)
	}
	return c.Cmd.ProcessState.ExitCode()
}

// Processes returns, by pid, the command lines of the command and its descendants
// that contain part. A command line has its arguments joined by spaces.
func (c *child) Processes(part string) map[int]string {
	i := slices.IndexFunc(c.Cmd.Env, func(entry string) bool { return strings.HasPrefix(entry, markVariable+"=") })
	return markedProcesses(c.Cmd.Env[i], part)
}

// Kill sends SIGKILL to Processes(part). It fails the test if there are none.
func (c *child) Kill(part string) {
	c.w.t.Helper()
	found := c.Processes(part)
	if len(found) == 0 {
		c.w.t.Fatalf("no %q among %v", part, c.Processes(""))
	}
	for pid := range found {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

func markedProcesses(mark, part string) map[int]string {
	found := map[int]string{}
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		if env, _ := os.ReadFile(folder + "/environ"); !bytes.Contains(env, []byte(mark)) {
			continue
		}
		args, _ := os.ReadFile(folder + "/cmdline")
		if line := strings.ReplaceAll(string(args), "\x00", " "); strings.Contains(line, part) {
			pid, _ := strconv.Atoi(filepath.Base(folder))
			found[pid] = line
		}
	}
	return found
}

// LeftNothing checks that the ended command left no process, and that the
// temporary folder is empty unless another kasmstar is using it.
func (c *child) LeftNothing() {
	c.w.t.Helper()
	shared := slices.ContainsFunc(c.w.children, func(other *child) bool {
		return other != c && other.Cmd.Path == c.w.Binary && !other.Ended()
	})
	var left []string
	clean := pollUntil(20*time.Second, func() bool {
		left = nil
		if !shared {
			left, _ = filepath.Glob(filepath.Join(c.w.Env["TMPDIR"], "*"))
		}
		for pid, line := range c.Processes("") {
			left = append(left, fmt.Sprint(pid, " ", line))
		}
		return len(left) == 0
	})
	if !clean {
		c.w.t.Errorf("%q left behind:\n%s", c.Cmd.Args[1:], strings.Join(left, "\n"))
	}
}

// endChildren sends SIGTERM before SIGKILL, so that an X server removes its socket.
func (w *world) endChildren() {
	for _, c := range slices.Backward(w.children) {
		_ = c.Cmd.Process.Signal(syscall.SIGTERM)
		select {
		case <-c.ended:
		case <-time.After(5 * time.Second):
			_ = c.Cmd.Process.Kill()
		}
	}
	for pid := range markedProcesses(markVariable+"="+w.mark, "") {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

// output runs a program in the world, which must succeed.
func (w *world) output(program string, args ...string) string {
	w.t.Helper()
	c := w.Spawn(w.Command(program, args...))
	if c.Wait() != 0 {
		w.t.Fatalf("%s failed: %s", program, &c.Console)
	}
	return c.Stdout.String()
}

// runWithInput is CLI with standard input. It also checks that nothing was left behind.
func runWithInput(w *world, input string, args ...string) (int, string) {
	cmd := w.Command(w.Binary, args...)
	cmd.Stdin = strings.NewReader(w.expand(dedent(input)))
	c := w.Spawn(cmd)
	code := c.Wait()
	c.LeftNothing()
	return code, c.Console.String()
}
