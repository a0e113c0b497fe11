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

// nameOf returns what a person would call a command: the script, not its interpreter.
func nameOf(argv []string) string {
	runner := regexp.MustCompile(`^(env|(ba|da|z)?sh|python[\d.]*|perl|ruby|node|gjs|wish[\d.]*|java|mono)$`)
	for _, word := range argv {
		if word == "-c" || word == "-e" {
			break
		}
		if name := filepath.Base(word); !runner.MatchString(name) && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return name
		}
	}
	return filepath.Base(argv[0])
}

func nameOfWindow(w ui.DesktopWindow) string {
	argv := proc.Argv(w.PID)
	if len(argv) == 1 {
		// Chromium and others rewrite their command line as one string.
		argv[0], _, _ = strings.Cut(argv[0], " -")
	}
	if len(argv) > 0 {
		return nameOf(argv)
	}
	return cmp.Or(w.Instance, w.Title)
}

// namesake reports whether a window's class or process is called as a program is.
func namesake(w ui.DesktopWindow, name string) bool {
	return slices.ContainsFunc([]string{w.Instance, w.Class, nameOfWindow(w)}, func(other string) bool {
		return strings.HasPrefix(strings.ToLower(other)+"-", strings.ToLower(name)+"-")
	})
}

// descends reports whether a process is another or lies below it.
func descends(pid, ancestor int) bool {
	for pid > 0 && pid != ancestor {
		info, _ := proc.Inspect(pid)
		pid = info.Parent
	}
	return pid > 0
}

// leaving reports whether a process is on its way out, though its window is still listed.
func leaving(pid int) bool {
	info, ok := proc.Inspect(pid)
	return ok && (info.Dead || info.Dying)
}

// owner is a process that has shown a window, as it was then.
type owner struct {
	*proc.Watcher
	info proc.Info
	argv []string
	// twins are the processes that had the same command line from the start.
	twins []int
}

// watchOwner returns nil for a process that we cannot see.
func watchOwner(pid int) *owner {
	info, _ := proc.Inspect(pid)
	watcher, err := proc.Watch(pid)
	if err != nil {
		return nil
	}
	o := &owner{Watcher: watcher, info: info, argv: proc.Argv(pid)}
	o.twins = o.lookalikes()
	return o
}

func (o *owner) lookalikes() []int {
	var pids []int
	for _, info := range proc.All() {
		if info.Name == o.info.Name && info.StartTime >= o.info.StartTime && !info.Dead && !info.Dying && slices.Equal(proc.Argv(info.PID), o.argv) {
			pids = append(pids, info.PID)
		}
	}
	return pids
}

// cameBack reports whether the same command now runs as a new process of the kind that counts.
func (o *owner) cameBack(counts func(pid int) bool) bool {
	return slices.ContainsFunc(o.lookalikes(), func(pid int) bool {
		// An older one is a worker that it forked.
		info, _ := proc.Inspect(pid)
		return !slices.Contains(o.twins, pid) && info.Age() < young && counts(pid)
	})
}
