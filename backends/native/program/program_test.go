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

type stage struct {
	*testing.T
	ctx     context.Context
	desktop *desktop.Desktop
	host    *Host
}

func newStage(t *testing.T, d *desktop.Desktop) stage {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return stage{t, ctx, d, NewHost(d.Display, d.Env())}
}

func (s stage) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s stage) start(script string) *Program {
	s.Helper()
	p, err := s.host.Launch(s.ctx, Spec{Argv: []string{"sh", "-c", script}})
	s.must(err)
	s.Cleanup(func() {
		s.must(p.Release(context.Background()))
		if left := p.leader.Family(); len(left) > 0 {
			s.Errorf("left running: %v", left)
		}
	})
	return p
}

func (s stage) window(p *Program) ui.DesktopWindow {
	s.Helper()
	w, err := p.AwaitWindow(s.ctx)
	s.must(err)
	return w
}

func (s stage) press(p *Program, key string) {
	s.Helper()
	s.must(s.desktop.Display.Activate(s.ctx, s.window(p).ID))
	s.must(s.desktop.Display.Type(s.ctx, key))
}

func (s stage) attach(q Query) (*Program, error) {
	for {
		changed := s.desktop.Display.WindowsChanged()
		p, err := s.host.Attach(s.ctx, q)
		if _, waiting := errors.AsType[*ui.Obstacle](err); !waiting {
			return p, err
		}
		select {
		case <-changed:
		case <-s.ctx.Done():
		}
	}
}

// ending waits for the program's end and describes it.
func (s stage) ending(p *Program) string {
	s.Helper()
	select {
	case <-p.Ended():
	case <-s.ctx.Done():
		s.Fatal("its end was not noticed")
	}
	exit, code := p.Exit(), "none"
	if exit.Code != nil {
		code = fmt.Sprint(*exit.Code)
	}
	words := []string{"code", code, exit.Crash, map[bool]string{true: "restarted"}[exit.Restarted], exit.Stdout}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func (s stage) titles(p *Program) string {
	windows, err := p.Windows(s.ctx)
	s.must(err)
	var titles []string
	for _, w := range windows {
		titles = append(titles, w.Title)
	}
	return strings.Join(titles, ",")
}

func TestEndsAreToldApart(t *testing.T) {
	t.Parallel()
	d := apptest.Start(t)
	for name, c := range map[string]struct{ script, key, want string }{
		"exit":                     {"exec " + app + " A", "f", "code 3 bye"},
		"crash":                    {"exec " + app + " A", "c", "code 134 SIGABRT"},
		"crash under a wrapper":    {app + " A; exit 0", "c", "code 134 SIGABRT"},
		"the wrapper's last word":  {app + " A; echo after; exit 5", "q", "code 5 bye after"},
		"failure that is hushed":   {app + " A; exit 0", "f", "code 3 bye"},
		"crash of a daemon":        {"setsid " + app + " A &", "c", "code 134 SIGABRT"},
		"restart by itself":        {"exec " + app + " A", "r", "code 0 restarted bye"},
		"restart by its wrapper":   {"while :; do " + app + " A; done", "f", "code 3 restarted bye"},
		"exit with a helper alive": {"sleep 600 & exec " + app + " A", "f", "code 3 bye"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, d)
			p := s.start(c.script)
			if w := s.window(p); p.PID() != w.PID || !p.Owns(w.PID) || p.Gone(s.ctx) {
				t.Fatalf("its pid is %d and its window's %d; gone: %v", p.PID(), w.PID, p.Gone(s.ctx))
			}
			s.press(p, c.key)
			s.must(d.Display.Settle(s.ctx))
			if !p.Gone(s.ctx) {
				t.Error("its window has gone, and it has not")
			}
			if got := s.ending(p); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestLaunch(t *testing.T) {
	t.Parallel()
	d := apptest.Start(t)
	t.Run("with no window", func(t *testing.T) {
		s := newStage(t, d)
		if _, err := s.host.Launch(s.ctx, Spec{Argv: []string{"no-such-app"}}); fault.Of(err).Code != fault.NotLaunched {
			t.Errorf("got %v", err)
		}
		for script, want := range map[string]string{
			"exit 0": "exited with code 0", "sleep 600 & exit 2": "exited with code 2", "sh -c 'kill -SEGV $$'; exit $?": "killed by SIGSEGV",
		} {
			if _, err := s.start(script).AwaitWindow(s.ctx); !fault.Is(err, fault.AppDown) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", script, err, want)
			}
		}
	})
	t.Run("of a launcher with a window", func(t *testing.T) {
		s := newStage(t, d)
		p := s.start("exec " + app + " Launcher")
		s.press(p, "h")
		s.must(d.Display.Settle(s.ctx))
		if p.Gone(s.ctx) || s.window(p).Title != "Heir" || p.PID() == p.leader.PID() {
			t.Errorf("it has the windows %q", s.titles(p))
		}
	})
	t.Run("into a running instance", func(t *testing.T) {
		s := newStage(t, d)
		first := s.start("exec " + app + " One --single")
		s.window(first)
		second := s.start("exec " + app + " Two --single")
		s.window(second)
		<-second.leader.Done()
		if s.titles(first) != "One" || s.titles(second) != "Two" || first.PID() != second.PID() || second.Gone(s.ctx) {
			t.Errorf("got the windows %q and %q", s.titles(first), s.titles(second))
		}
		s.must(second.Close(s.ctx))
		if s.ending(second) != "code 0" || first.Gone(s.ctx) || s.titles(first) != "One" {
			t.Errorf("the second ended with %q, and the first has %q", s.ending(second), s.titles(first))
		}
	})
	t.Run("counts only its own new windows", func(t *testing.T) {
		s := newStage(t, d)
		silent := s.start("exec sleep 600")
		other := s.start("exec xterm -T Other")
		if s.window(other).Title != "Other" || s.titles(silent) != "" || s.titles(s.start("exec sleep 600")) != "" {
			t.Errorf("a program with no window has %q", s.titles(silent))
		}
	})
}

func TestClose(t *testing.T) {
	t.Parallel()
	d := apptest.Start(t)
	for flag, want := range map[string]string{"": "code 0", "--stubborn": "code 143", "--brittle": "code 134 SIGABRT"} {
		s := newStage(t, d)
		p := s.start("exec " + app + " A " + flag)
		s.window(p)
		s.must(p.Close(s.ctx))
		if got := s.ending(p); got != want {
			t.Errorf("with %q got %q, want %q", flag, got, want)
		}
	}
}

func TestAttach(t *testing.T) {
	t.Parallel()
	d := apptest.Start(t)
	s := newStage(t, d)
	twin := Query{Window: new(ui.Plain("Tw*")), Wanted: "the glob"}
	if _, err := s.host.Attach(s.ctx, twin); !errors.As(err, new(*ui.Obstacle)) {
		t.Errorf("with no window, got %v", err)
	}
	plain := apptest.Spawn(t, d, strings.Fields(app+" Twin")...)
	supervisor := apptest.Spawn(t, d, "sh", "-c", "while :; do "+app+" Twin; sleep 0.1; done")
	for _, p := range []*proc.Process{plain, supervisor} {
		found, err := s.attach(Query{PIDs: []int{p.PID()}})
		s.must(err)
		s.must(found.Release(s.ctx))
	}
	if _, err := s.attach(twin); !fault.Is(err, fault.Scenario) || !strings.Contains(err.Error(), fmt.Sprint("pid ", plain.PID())) {
		t.Errorf("among two, got %v", err)
	}

	first, err := s.attach(Query{PIDs: []int{plain.PID()}})
	s.must(err)
	second, err := s.attach(twin)
	s.must(err)
	if first.PID() != plain.PID() || !supervisor.InFamily(second.PID()) || first.Name() != "app.py" {
		t.Fatalf("got %s, %d and %d", first.Name(), first.PID(), second.PID())
	}
	s.press(second, "f")
	if got := s.ending(second); got != "code none restarted" {
		t.Errorf("under a supervisor, got %q", got)
	}
	s.must(first.Close(s.ctx))
	if status, _ := plain.Wait(s.ctx); s.ending(first) != "code none" || status.Code != 0 {
		t.Errorf("once closed it %v, and we say %q", status, s.ending(first))
	}
}

func TestNameOf(t *testing.T) {
	for command, want := range map[string]string{
		"/usr/bin/mousepad a.txt": "mousepad", "env A=b python3.11 -u /x/lab.py log": "lab.py", "sh -c app": "sh", "java -jar x/app.jar": "app.jar",
	} {
		if got := nameOf(strings.Fields(command)); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}
