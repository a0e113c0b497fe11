package program

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"kasmstar/backends/apptest"
	"kasmstar/backends/desktop"
	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

const app = "/usr/bin/python3 testdata/app.py"

type fixture struct {
	*testing.T
	ctx     context.Context
	desktop *desktop.Desktop
	host    *Host
}

func newFixture(t *testing.T, d *desktop.Desktop) fixture {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return fixture{t, ctx, d, NewHost(d.Display, d.Env())}
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) start(script string) *Program {
	f.Helper()
	p, err := f.host.Launch(f.ctx, Spec{Argv: []string{"sh", "-c", script}})
	f.must(err)
	f.Cleanup(func() {
		f.must(p.Release(context.Background()))
		if left := p.leader.Family(); len(left) > 0 {
			f.Errorf("left running: %v", left)
		}
	})
	return p
}

func (f fixture) awaitWindow(p *Program) ui.DesktopWindow {
	f.Helper()
	w, err := p.AwaitWindow(f.ctx)
	f.must(err)
	return w
}

func (f fixture) press(p *Program, key string) {
	f.Helper()
	f.must(f.desktop.Display.Activate(f.ctx, f.awaitWindow(p).ID))
	f.must(f.desktop.Display.Type(f.ctx, key))
}

func (f fixture) attach(q Query) (*Program, error) {
	for {
		changed := f.desktop.Display.WindowsChanged()
		p, err := f.host.Attach(f.ctx, q)
		if _, waiting := errors.AsType[*ui.Obstacle](err); !waiting {
			return p, err
		}
		select {
		case <-changed:
		case <-f.ctx.Done():
		}
	}
}

// awaitExit waits for the program to end, and describes how it did.
func (f fixture) awaitExit(p *Program) string {
	f.Helper()
	select {
	case <-p.Ended():
	case <-f.ctx.Done():
		f.Fatal("its end was not noticed")
	}
	exit, code := p.Exit(), "none"
	if exit.Code != nil {
		code = fmt.Sprint(*exit.Code)
	}
	words := []string{"code", code, exit.Crash, map[bool]string{true: "restarted"}[exit.Restarted], exit.Stdout}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (f fixture) titles(p *Program) string {
	windows, err := p.Windows(f.ctx)
	f.must(err)
	var titles []string
	for _, w := range windows {
		titles = append(titles, w.Title)
	}
	return strings.Join(titles, ",")
}

func TestExitIsClassified(t *testing.T) {
	t.Parallel()
	d := apptest.Start(t)
	for name, c := range map[string]struct{ script, key, want string }{
		"exit":                      {"exec " + app + " A", "f", "code 3 bye"},
		"crash":                     {"exec " + app + " A", "c", "code 134 SIGABRT"},
		"crash under a wrapper":     {app + " A; exit 0", "c", "code 134 SIGABRT"},
		"the wrapper's exit code":   {app + " A; echo after; exit 5", "q", "code 5 bye after"},
		"failure hidden by wrapper": {app + " A; exit 0", "f", "code 3 bye"},
		"crash of a daemon":         {"setsid " + app + " A &", "c", "code 134 SIGABRT"},
		"restart by itself":         {"exec " + app + " A", "r", "code 0 restarted bye"},
		"restart by its wrapper":    {"while :; do " + app + " A; done", "f", "code 3 restarted bye"},
		"exit with a helper alive":  {"sleep 600 & exec " + app + " A", "f", "code 3 bye"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, d)
			p := f.start(c.script)
			if w := f.awaitWindow(p); p.PID() != w.PID || !p.Owns(w.PID) || p.HasEnded(f.ctx) {
				t.Fatalf("its pid is %d and its window's %d; gone: %v", p.PID(), w.PID, p.HasEnded(f.ctx))
			}
			f.press(p, c.key)
			f.must(d.Display.Settle(f.ctx))
			if !p.HasEnded(f.ctx) {
				t.Error("its window has gone, and it has not")
			}
			if got := f.awaitExit(p); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestLaunch(t *testing.T) {
	t.Parallel()
	d := apptest.Start(t)
	t.Run("with no window", func(t *testing.T) {
		f := newFixture(t, d)
		if _, err := f.host.Launch(f.ctx, Spec{Argv: []string{"no-such-app"}}); fault.Of(err).Code != fault.NotLaunched {
			t.Errorf("got %v", err)
		}
		for script, want := range map[string]string{
			"exit 0": "exited with code 0", "sleep 600 & exit 2": "exited with code 2",
			"sh -c 'kill -SEGV $$'; exit $?": "killed by SIGSEGV",
		} {
			if _, err := f.start(script).AwaitWindow(f.ctx); !fault.Is(err, fault.AppDown) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", script, err, want)
			}
		}
	})
	t.Run("of a launcher with a window", func(t *testing.T) {
		f := newFixture(t, d)
		p := f.start("exec " + app + " Launcher")
		f.press(p, "h")
		f.must(d.Display.Settle(f.ctx))
		if p.HasEnded(f.ctx) || f.awaitWindow(p).Title != "Successor" || p.PID() == p.leader.PID() {
			t.Errorf("it has the windows %q", f.titles(p))
		}
	})
	t.Run("into a running instance", func(t *testing.T) {
		f := newFixture(t, d)
		first := f.start("exec " + app + " One --single")
		f.awaitWindow(first)
		second := f.start("exec " + app + " Two --single")
		f.awaitWindow(second)
		<-second.leader.Done()
		if f.titles(first) != "One" || f.titles(second) != "Two" || first.PID() != second.PID() || second.HasEnded(f.ctx) {
			t.Errorf("got the windows %q and %q", f.titles(first), f.titles(second))
		}
		f.must(second.Close(f.ctx, nil))
		if f.awaitExit(second) != "code 0" || first.HasEnded(f.ctx) || f.titles(first) != "One" {
			t.Errorf("the second ended with %q, and the first has %q", f.awaitExit(second), f.titles(first))
		}
	})
	t.Run("counts only its own new windows", func(t *testing.T) {
		f := newFixture(t, d)
		silent := f.start("exec sleep 600")
		other := f.start("exec xterm -T Other")
		if f.awaitWindow(other).Title != "Other" || f.titles(silent) != "" || f.titles(f.start("exec sleep 600")) != "" {
			t.Errorf("a program with no window has %q", f.titles(silent))
		}
	})
}

func TestClose(t *testing.T) {
	t.Parallel()
	d := apptest.Start(t)
	for flag, want := range map[string]string{"": "code 0", "--stubborn": "code 143", "--brittle": "code 134 SIGABRT"} {
		f := newFixture(t, d)
		p := f.start("exec " + app + " A " + flag)
		f.awaitWindow(p)
		f.must(p.Close(f.ctx, nil))
		if got := f.awaitExit(p); got != want {
			t.Errorf("with %q got %q, want %q", flag, got, want)
		}
	}
}

func TestAttach(t *testing.T) {
	t.Parallel()
	d := apptest.Start(t)
	f := newFixture(t, d)
	twin := Query{Window: new(ui.Plain("Tw*")), Wanted: "the glob"}
	if _, err := f.host.Attach(f.ctx, twin); !errors.As(err, new(*ui.Obstacle)) {
		t.Errorf("with no window, got %v", err)
	}
	plain := apptest.Spawn(t, d, strings.Fields(app+" Twin")...)
	supervisor := apptest.Spawn(t, d, "sh", "-c", "while :; do "+app+" Twin; sleep 0.1; done")
	for _, p := range []*proc.Process{plain, supervisor} {
		found, err := f.attach(Query{PIDs: []int{p.PID()}})
		f.must(err)
		f.must(found.Release(f.ctx))
	}
	if _, err := f.attach(twin); !fault.Is(err, fault.Scenario) || !strings.Contains(err.Error(), fmt.Sprint("pid ", plain.PID())) {
		t.Errorf("among two, got %v", err)
	}

	first, err := f.attach(Query{PIDs: []int{plain.PID()}})
	f.must(err)
	second, err := f.attach(twin)
	f.must(err)
	if first.PID() != plain.PID() || !supervisor.InFamily(second.PID()) || first.Name() != "app.py" {
		t.Fatalf("got %s, %d and %d", first.Name(), first.PID(), second.PID())
	}
	f.press(second, "f")
	if got := f.awaitExit(second); got != "code none restarted" {
		t.Errorf("under a supervisor, got %q", got)
	}
	f.must(first.Close(f.ctx, nil))
	if status, _ := plain.Wait(f.ctx); f.awaitExit(first) != "code none" || status.Code != 0 {
		t.Errorf("once closed it %v, and we say %q", status, f.awaitExit(first))
	}
}

func TestCommandName(t *testing.T) {
	for command, want := range map[string]string{
		"/usr/bin/mousepad a.txt": "mousepad", "env A=b python3.11 -u /x/lab.py log": "lab.py",
		"sh -c app": "sh", "java -jar x/app.jar": "app.jar", "java -cp lib Main": "Main",
	} {
		if got := commandName(strings.Fields(command)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
