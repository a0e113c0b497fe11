package crash

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// These limit the frames of the thread that crashed, and of each thread in the list that follows.
const (
	maxFrames       = 100
	maxThreadFrames = 20
)

// Backtrace implements ui.Abilities.Backtrace. crashed says that the program is known to have crashed.
func (w *Watch) Backtrace(ctx context.Context, crashed bool) (string, error) {
	w.collect()
	if crashed && w.obstacle == nil && w.policy.coredumpctl != "" {
		w.fetchFromSystemd(ctx)
	}
	w.stop() // so that no core is closed while it is read
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.cores) == 0 && crashed {
		return "", w.whyNoCore()
	}
	var backtraces []string
	var failure error
	for _, c := range slices.Backward(w.cores) {
		if text, err := w.debug(ctx, c); err == nil {
			backtraces = append(backtraces, text)
		} else {
			failure = err
		}
	}
	if len(backtraces) == 0 {
		return "", failure
	}
	return strings.Join(backtraces, "\n\n"), nil
}

func (w *Watch) whyNoCore() error {
	if w.obstacle != nil {
		return w.obstacle
	}
	if w.policy.coredumpctl != "" {
		return errors.New("systemd-coredump has no core file of it: see coredumpctl list, or " + underDebugger)
	}
	path := filepath.Join(w.places[0], w.policy.pattern)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("the folder %s has the name that its core file needs: give launch another cwd=, or %s", path, underDebugger)
	}
	return fmt.Errorf("no core file was found at %q: the app may forbid one (RLIMIT_CORE), its folder may be read-only, "+
		"or another crash may have replaced it; %s", w.policy.pattern, underDebugger)
}

// fetchFromSystemd copies the latest core of the program's processes. systemd-coredump stores it a moment after the exit.
func (w *Watch) fetchFromSystemd(ctx context.Context) {
	const timeout, interval = 5 * time.Second, 250 * time.Millisecond
	w.mu.Lock()
	defer w.mu.Unlock()
	argv := []string{w.policy.coredumpctl, "--quiet", "--no-pager", fmt.Sprintf("--since=@%d", w.began.Unix()), "dump"}
	for pid := range w.pids {
		argv = append(argv, "COREDUMP_PID="+strconv.Itoa(pid))
	}
	for end := time.Now().Add(timeout); time.Now().Before(end); {
		file, err := os.CreateTemp("", "kasmstar-core-")
		if err != nil {
			return
		}
		_ = os.Remove(file.Name()) // it has just been made
		_, _ = run(ctx, proc.Spec{Argv: argv, Stdout: file})
		if c := readCore(file); c == nil {
			file.Close()
		} else if w.keep(c) {
			return
		}
		if ui.Sleep(ctx, interval) != nil {
			return
		}
	}
}

// debug returns the stack of the thread that crashed, and then those of all threads if there are others.
func (w *Watch) debug(ctx context.Context, c *core) (string, error) {
	const marker = "\n=== backtrace ===\n"
	c.awaitWritten(ctx)
	argv := []string{w.policy.debugger, "-batch", "-nx"}
	// The values of arguments are left out, because they may be secrets, or parts of secrets that redaction would miss.
	for _, setting := range []string{"debuginfod enabled off", "auto-load off", "print frame-arguments none", "print entry-values no"} {
		argv = append(argv, "-iex", "set "+setting)
	}
	echo := "echo " + strings.ReplaceAll(marker, "\n", `\n`)
	argv = append(argv, "-ex", echo, "-ex", fmt.Sprint("bt ", maxFrames), "-ex", echo)
	if hasThreads := len(c.relatives) > idsPerThread; hasThreads {
		argv = append(argv, "-ex", fmt.Sprint("thread apply all -ascending bt ", maxThreadFrames))
	}
	if argv = append(argv, "-c", "/dev/fd/3"); filepath.IsAbs(c.program) {
		argv = append(argv, c.program)
	}
	debugger, err := run(ctx, proc.Spec{
		Argv: argv, Env: proc.Without(os.Environ(), "DEBUGINFOD_URLS"), Files: []*os.File{c.file}, Keep: 4 << 20,
	})
	if debugger == nil {
		return "", fmt.Errorf("gdb did not start: %w", err)
	}
	// What gdb prints first has the start of the command line, which may end in the middle of a secret.
	_, output, _ := strings.Cut(debugger.Stdout(), marker)
	crashed, all, _ := strings.Cut(output, marker)
	switch hasFrames := strings.Contains(crashed, "#0"); {
	case !hasFrames && err != nil:
		return "", errors.New("gdb ran out of time: " + underDebugger)
	case c.written() < c.size && !strings.Contains(crashed, "#1"):
		return "", fmt.Errorf("its core file was cut at the limit of %d GiB or %s: %s", maxCoreBytes>>30, maxDumpTime, underDebugger)
	case !hasFrames:
		return "", fmt.Errorf("gdb could not read its core file, and %s: %s", debugger.Status(), underDebugger)
	}
	text := fmt.Sprintf("%s got %s in thread %d:\n%s", c.program, proc.SignalName(c.signal), c.pid, strings.TrimSpace(crashed))
	if strings.Contains(crashed, " ?? (") {
		text += "\n(?? is a function with no symbol: build with -g, or install the package's debug symbols)"
	}
	return strings.TrimSpace(text + "\n\n" + strings.TrimSpace(all)), nil
}

// awaitWritten waits for a process that is still writing its core file.
func (c *core) awaitWritten(ctx context.Context) {
	for end := time.Now().Add(maxDumpTime); c.written() < c.size && time.Now().Before(end); {
		if info, exists := proc.Inspect(c.pid); !exists || info.Dead || ui.Sleep(ctx, firstSampleDelay) != nil {
			return
		}
	}
}

// run runs a program until it ends or the context does. It returns nil only if the program did not start.
func run(ctx context.Context, spec proc.Spec) (*proc.Process, error) {
	process, err := proc.Start(spec)
	if err != nil {
		return nil, err
	}
	if _, err = process.Wait(ctx); err != nil {
		process.End(0)
	}
	return process, err
}
