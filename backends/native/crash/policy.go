// Package crash gets the backtrace of a program that has crashed, from its core file.
//
// The program never runs under a debugger: a traced program is slower, sees other signals, cannot use setuid helpers and fails
// under LeakSanitizer. It only gets a limit that allows a core file. That file holds secrets, so it is unlinked as soon as it
// is found, and read through its open descriptor.
package crash

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"

	"kasmstar/backends/host/proc"
)

const (
	maxCoreBytes = 2 << 30
	// underDebugger is the way to a backtrace that needs no core file.
	underDebugger = `launch it under gdb, as in launch(["gdb", "-batch", "-ex", "run", "-ex", "bt", "--args", "./app"])`
)

// policy is what this machine does when a process crashes.
type policy struct {
	debugger string
	// pattern is the kernel's core_pattern, and addsPID its core_uses_pid.
	pattern string
	addsPID bool
	limit   unix.Rlimit
	// coredumpctl is that program's path, if systemd-coredump takes the core files.
	coredumpctl string
}

func readPolicy() policy {
	setting := func(name string) string {
		value, _ := os.ReadFile("/proc/sys/kernel/" + name) // a sandbox may have none, and then no core files
		return strings.TrimSpace(string(value))
	}
	p := policy{pattern: setting("core_pattern"), addsPID: setting("core_uses_pid") == "1"}
	p.debugger, _ = proc.Find("gdb", "gdb", "")
	_ = unix.Getrlimit(unix.RLIMIT_CORE, &p.limit) // it cannot fail
	if strings.Contains(p.pattern, "systemd-coredump") {
		p.coredumpctl, _ = proc.Find("coredumpctl", "systemd-coredump", "")
	}
	return p
}

// Check returns the debugger's path if a crash on this machine would have a backtrace, and else says how to get one.
func Check() (string, error) {
	p := readPolicy()
	return p.debugger, p.obstacle()
}

func (p policy) writesFiles() bool {
	return p.pattern != "" && !strings.ContainsAny(p.pattern[:1], "|@")
}

func (p policy) obstacle() error {
	switch {
	case p.debugger == "":
		return errors.New("gdb is not installed: install it (apt-get install gdb)")
	case p.limit.Max == 0:
		return errors.New("core files are forbidden (ulimit -Hc is 0): raise that limit, or " + underDebugger)
	case p.coredumpctl != "" && p.limit.Cur == 0:
		// kasmstar could not remove the core file from systemd's store, so it does not ask for one.
		return errors.New("systemd-coredump keeps core files only on request: run ulimit -c unlimited before kasmstar")
	case p.coredumpctl == "" && !p.writesFiles():
		return fmt.Errorf("the kernel writes no core file, since kernel.core_pattern is %q: "+
			"run sysctl kernel.core_pattern=core.%%p (for a container, on its host), or %s", p.pattern, underDebugger)
	}
	return nil
}

var patternPart = regexp.MustCompile(`%.?|[*?[\\]`)

// glob matches the paths that the kernel gives to core files.
func (p policy) glob() string {
	glob := patternPart.ReplaceAllStringFunc(p.pattern, func(part string) string {
		switch {
		case part == "%%":
			return "%"
		case part[0] == '%':
			return "*"
		}
		return `\` + part
	})
	if p.addsPID && !strings.Contains(p.pattern, "%p") {
		glob += ".*"
	}
	return glob
}

// keepsCores reports whether the user has asked for core files, in a folder that is meant for them.
func (p policy) keepsCores() bool { return p.limit.Cur > 0 && strings.HasPrefix(p.pattern, "/") }
