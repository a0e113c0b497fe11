package crash

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"kasmstar/backends/host/proc"
)

func TestGlob(t *testing.T) {
	t.Parallel()
	for want, p := range map[string]policy{
		"core":              {pattern: "core"},
		"core.*":            {pattern: "core", addsPID: true},
		`/var/c\[1]/*-*.%c`: {pattern: "/var/c[1]/%e-%p.%%c", addsPID: true},
	} {
		if p.glob() != want {
			t.Errorf("%v gives %s, want %s", p, p.glob(), want)
		}
	}
}

// crashIn runs a shell that crashes, and returns its backtrace or the reason why it has none.
func crashIn(t *testing.T, p policy, dir string) string {
	t.Helper()
	leader, w, err := start(p, proc.Spec{Argv: []string{"sh", "-c", "kill -SEGV $$"}, Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	<-leader.Done()
	text, err := w.Backtrace(t.Context(), true)
	if err != nil {
		return err.Error()
	}
	return text
}

func TestACrashWithNoBacktraceSaysHowToGetOne(t *testing.T) {
	t.Parallel()
	const systemd = "|/usr/lib/systemd/systemd-coredump %P"
	allowed := unix.Rlimit{Max: unix.RLIM_INFINITY}
	for want, p := range map[string]policy{
		"apt-get install gdb":        {pattern: "core", limit: allowed},
		"ulimit -Hc is 0":            {debugger: "gdb", pattern: "core"},
		"sysctl kernel.core_pattern": {debugger: "gdb", pattern: "|/usr/share/apport/apport %p", limit: allowed},
		"ulimit -c unlimited":        {debugger: "gdb", pattern: systemd, coredumpctl: "coredumpctl", limit: allowed},
		"could replace":              {debugger: "gdb", pattern: "notes", limit: allowed},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "notes"), []byte("mine"), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := crashIn(t, p, dir); !strings.Contains(got, want) {
			t.Errorf("%v: %q is not in %q", p, want, got)
		}
	}
}

// The stand-in for coredumpctl gives the core that gdb makes of the launched process, so the kernel's settings do not matter.
func TestSystemdGivesTheCore(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := readPolicy()
	p.pattern, p.coredumpctl, p.limit = "|systemd-coredump", filepath.Join(dir, "coredumpctl"), unix.Rlimit{Cur: 1, Max: 1}
	script := "#!/bin/sh\ncase \"$*\" in *dump*COREDUMP_PID=*) cat " + dir + "/stored;; esac\n"
	if err := os.WriteFile(p.coredumpctl, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	argv := []string{"gdb", "-batch", "-nx", "-ex", "run", "-ex", "gcore stored", "--args", "sh", "-c", "kill -SEGV $$"}
	leader, w, err := start(p, proc.Spec{Argv: argv, Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	<-leader.Done()
	if text, err := w.Backtrace(t.Context(), true); !strings.Contains(text, "kill") {
		t.Errorf("the backtrace is %q: %v\n%s", text, err, leader.Output())
	}
}
