package program

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// commandName returns what a user would call a command: the script, not its interpreter.
func commandName(argv []string) string {
	interpreter := regexp.MustCompile(`^(env|(ba|da|z)?sh|python[\d.]*|perl|ruby|node|gjs|wish[\d.]*|java|mono)$`)
	takesValue := regexp.MustCompile(`^(-cp|-classpath|--class-path|--module-path|--(add|limit)-modules|--add-(opens|exports))$`)
	for i, word := range argv {
		if i > 0 && takesValue.MatchString(argv[i-1]) {
			continue
		}
		if word == "-c" || word == "-e" {
			break
		}
		if name := filepath.Base(word); !interpreter.MatchString(name) && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return name
		}
	}
	return filepath.Base(argv[0])
}

func windowProgramName(w ui.DesktopWindow) string {
	argv := proc.Argv(w.PID)
	if len(argv) == 1 {
		// Chromium and others rewrite their command line as one string.
		argv[0], _, _ = strings.Cut(argv[0], " -")
	}
	if len(argv) > 0 {
		return commandName(argv)
	}
	return cmp.Or(w.Instance, w.Title)
}

// windowHasName reports whether a window's class or process has a program's name.
func windowHasName(w ui.DesktopWindow, name string) bool {
	return slices.ContainsFunc([]string{w.Instance, w.Class, windowProgramName(w)}, func(other string) bool {
		return strings.HasPrefix(strings.ToLower(other)+"-", strings.ToLower(name)+"-")
	})
}

// descendsFrom reports whether pid is ancestor or one of its descendants.
func descendsFrom(pid, ancestor int) bool {
	for pid > 0 && pid != ancestor {
		info, _ := proc.Inspect(pid)
		pid = info.Parent
	}
	return pid > 0
}

// isExiting reports whether a process is exiting or dead. Its window may still be listed.
func isExiting(pid int) bool {
	info, ok := proc.Inspect(pid)
	return ok && (info.Dead || info.Dying)
}

// owner is the process that owns a program's window, as it was when the window was adopted.
type owner struct {
	*proc.Watcher
	info proc.Info
	argv []string
	// initialCopies lists the processes that already had the same command line at that time.
	initialCopies []int
}

// watchOwner starts watching a window's process. It returns nil if the process cannot be seen.
func watchOwner(pid int) *owner {
	info, _ := proc.Inspect(pid)
	watcher, err := proc.Watch(pid)
	if err != nil {
		return nil
	}
	o := &owner{Watcher: watcher, info: info, argv: proc.Argv(pid)}
	o.initialCopies = o.findCopies()
	return o
}

// findCopies lists the live processes that have the owner's command line and are no older than it.
func (o *owner) findCopies() []int {
	var pids []int
	for _, info := range proc.All() {
		if info.Name == o.info.Name && info.StartTime >= o.info.StartTime && !info.Dead && !info.Dying &&
			slices.Equal(proc.Argv(info.PID), o.argv) {
			pids = append(pids, info.PID)
		}
	}
	return pids
}

// wasRelaunched reports whether the same command is running as a new process that accept allows.
func (o *owner) wasRelaunched(accept func(pid int) bool) bool {
	return slices.ContainsFunc(o.findCopies(), func(pid int) bool {
		// An older copy is a worker that the owner forked.
		info, _ := proc.Inspect(pid)
		return !slices.Contains(o.initialCopies, pid) && info.Age() < maxSuccessorAge && accept(pid)
	})
}
