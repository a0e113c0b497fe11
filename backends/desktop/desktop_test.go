package desktop

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/host/proc"
)

func bareEnviron(more ...string) []string {
	return append([]string{"PATH=" + os.Getenv("PATH")}, more...)
}

func mustOpen(t *testing.T, o Options) *Desktop {
	t.Helper()
	d, err := Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d
}

func (d *Desktop) x() *x11.Conn { return d.Display.(*x11.Conn) }

func (d *Desktop) xvfb() *proc.Service { return d.server.(*x11.Server).Xvfb }

func (d *Desktop) processes() []int {
	return slices.Concat(d.xvfb().Family(), d.bus.Family(), d.manager.Family())
}

func assertNothingLeft(t *testing.T, d *Desktop, tmp string) {
	t.Helper()
	files, _ := os.ReadDir(tmp)
	number, _ := d.x().Display().Number()
	_, statErr := os.Lstat(x11.SocketPath(number))
	if pids := d.processes(); len(pids) > 0 || len(files) > 0 || statErr == nil {
		t.Errorf("left behind: processes %v, files %v, the socket: %v", pids, files, statErr == nil)
	}
}

func TestManyPrivateDesktopsAtOnce(t *testing.T) {
	tmp := filepath.Join(t.TempDir(), "a long, ödd name; "+strings.Repeat("x", 100))
	if err := os.Mkdir(tmp, 0o700); err != nil {
		t.Fatal(err)
	}
	desktops := make([]*Desktop, 3)
	var starting sync.WaitGroup
	for i := range desktops {
		starting.Go(func() {
			var err error
			env := bareEnviron("TMPDIR="+tmp, "KEPT=yes", "WAYLAND_DISPLAY=wayland-9", "NO_AT_BRIDGE=1")
			if desktops[i], err = Open(t.Context(), Options{Width: 300 + i, Height: 200, Environ: env}); err != nil {
				t.Error(err)
			} else {
				t.Cleanup(desktops[i].Close)
			}
		})
	}
	if starting.Wait(); t.Failed() {
		return
	}

	for i, d := range desktops {
		published, _ := d.x().AccessibilityBus(t.Context())
		if width, _ := d.x().Size(); width != 300+i || !d.IsPrivate() || d.Check(t.Context()) != nil || published != d.AccessibilityBus() {
			t.Errorf("desktop %d is %s, with the bus %q", i, d, published)
		}
		get := func(name string) string { return proc.Getenv(d.Env(), name) }
		if get("KEPT") != "yes" || get("WAYLAND_DISPLAY")+get("NO_AT_BRIDGE") != "" || !strings.HasPrefix(get("HOME"), tmp) {
			t.Errorf("got the environment %q", d.Env())
		}
	}
	_, err := x11.Connect(t.Context(), x11.Display{Name: desktops[0].x().Display().Name, Authority: desktops[1].x().Display().Authority})
	if !errors.Is(err, x11.ErrRefused) {
		t.Errorf("with another desktop's cookie, got %v", err)
	}

	for i, part := range []string{"X server", "session bus", "window manager"} {
		d := desktops[i]
		[]*proc.Process{d.xvfb().Process, d.bus, d.manager}[i].Signal(syscall.SIGKILL)
		<-d.Lost()
		if err := d.Check(t.Context()); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("with no %s, got %v", part, err)
		}
		d.Close()
	}
	for _, d := range desktops {
		assertNothingLeft(t, d, tmp)
	}
}

func TestFailedStartReportsCauseAndCleansUp(t *testing.T) {
	script := func(body string) string {
		path := filepath.Join(t.TempDir(), "part")
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o700); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for want, o := range map[string]Options{
		"apt-get install xvfb":            {Xvfb: "no-such-server"},
		"runner.window_manager":           {WindowManager: "no-such-manager"},
		"exited with code 3: no screens":  {Xvfb: script("echo no screens; exit 3")},
		"not ready after 50ms":            {Xvfb: script("sleep 600"), BootTimeout: 50 * time.Millisecond},
		"exited with code 4: no frames":   {WindowManager: script("echo no frames; exit 4")},
		"no desktop to attach to":         {Mode: ModeAttach},
		"which is not a display such as ": {Environ: []string{"DISPLAY=nonsense"}},
	} {
		tmp := t.TempDir()
		o.Environ = bareEnviron(append(o.Environ, "TMPDIR="+tmp)...)
		before := len(proc.Descendants(os.Getpid()))
		_, err := Open(t.Context(), o)
		files, _ := os.ReadDir(tmp)
		if err == nil || !strings.Contains(err.Error(), want) || len(files) > 0 || len(proc.Descendants(os.Getpid())) > before {
			t.Errorf("got %v and the files %v, want %q", err, files, want)
		}
	}
}

func TestChoiceOfDesktop(t *testing.T) {
	display := []string{"DISPLAY=:7"}
	for i, c := range []struct {
		o        Options
		attaches bool
	}{
		{Options{Environ: display}, true},
		{Options{Environ: []string{}}, false},
		{Options{Environ: display, Parallel: true}, false},
		{Options{Environ: display, Mode: ModePrivate}, false},
		{Options{Environ: []string{"DISPLAY=:7", "WAYLAND_DISPLAY=wayland-0"}, Mode: ModeAuto}, false},
		{Options{Environ: display, Parallel: true, Mode: ModeAttach}, true},
	} {
		if WouldAttach(c.o) != c.attaches {
			t.Errorf("case %d: want attaching to be %v", i, c.attaches)
		}
	}
}

func TestAttachWithOnlyDisplay(t *testing.T) {
	host := mustOpen(t, Options{Mode: ModePrivate, Width: 300, Height: 200})
	d := mustOpen(t, Options{Environ: bareEnviron("DISPLAY=" + host.x().Display().Name + ".0")})
	if d.IsPrivate() || d.SessionBus() != host.SessionBus() || d.AccessibilityBus() != host.AccessibilityBus() || len(d.Notes()) > 0 {
		t.Errorf("got %s with %q, %q and the notes %q", d, d.SessionBus(), d.AccessibilityBus(), d.Notes())
	}
	for _, name := range []string{"XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"} {
		if got, want := proc.Getenv(d.Env(), name), proc.Getenv(host.Env(), name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	d.Close()
	if err := host.Check(t.Context()); err != nil {
		t.Errorf("after letting go: %v", err)
	}
}

// newUnstartedDesktop returns a desktop of which nothing runs yet, and a function that starts its X server.
func newUnstartedDesktop(t *testing.T) (d *Desktop, startX func()) {
	t.Helper()
	f, err := newFolder(nil)
	if err != nil {
		t.Fatal(err)
	}
	server := x11.NewServer(x11.ServerOptions{Xvfb: "Xvfb", Folder: f.path, Width: 300, Height: 200})
	d = &Desktop{private: true, folder: f, server: server, env: withAccessibility(server.Environ(privateEnvironment(bareEnviron(), f)))}
	t.Cleanup(d.Close)
	return d, func() {
		if err = errors.Join(f.write(server.Files()), server.Start(bareEnviron())); err == nil {
			err = server.Xvfb.AwaitReady(t.Context())
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func displayOnly(d *Desktop) []string {
	return bareEnviron("DISPLAY="+proc.Getenv(d.env, "DISPLAY"), "XAUTHORITY="+proc.Getenv(d.env, "XAUTHORITY"), "HOME="+d.folder.path)
}

func TestAttachWaitsForEachPart(t *testing.T) {
	host, startX := newUnstartedDesktop(t)
	attached := make(chan *Desktop, 1)
	go func() {
		d, err := Attach(t.Context(), Options{Environ: displayOnly(host)})
		if err != nil {
			t.Error(err)
		}
		attached <- d
	}()
	stillWaits := func(without string) {
		select {
		case <-attached:
			t.Fatalf("it did not wait for the %s", without)
		case <-time.After(3 * attachPollInterval):
		}
	}
	stillWaits("X server")
	startX()
	stillWaits("session bus")
	bus, err := host.startBus("dbus-daemon", host.env)
	if err != nil || bus.AwaitReady(t.Context()) != nil {
		t.Fatal("the bus did not start")
	}
	stillWaits("window manager")
	if host.manager, err = proc.Start(proc.Spec{Argv: []string{"openbox"}, Env: host.env}); err != nil {
		t.Fatal(err)
	}
	if d := <-attached; d != nil {
		defer d.Close()
		if d.SessionBus() != host.sessionBus || d.AccessibilityBus() == "" || len(d.Notes()) > 0 {
			t.Errorf("got the buses %q and %q, and the notes %q", d.SessionBus(), d.AccessibilityBus(), d.Notes())
		}
	}
}

func TestAttachStartsABusForABareServer(t *testing.T) {
	host, startX := newUnstartedDesktop(t)
	_, err := Attach(t.Context(), Options{Environ: displayOnly(host), BootTimeout: time.Millisecond})
	if err == nil || !strings.Contains(err.Error(), "--desktop private") {
		t.Errorf("with no server, got %v", err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := Attach(stopped, Options{Environ: displayOnly(host)}); !errors.Is(err, context.Canceled) {
		t.Errorf("when stopped, got %v", err)
	}

	startX()
	d := mustOpen(t, Options{Environ: displayOnly(host)})
	if err := d.startRegistry(t.Context()); err != nil || len(d.Notes()) != 2 {
		t.Errorf("got %v and the notes %q", err, d.Notes())
	}
	d.Close()
	x, err := x11.Connect(t.Context(), d.x().Display())
	if err != nil {
		t.Fatal(err)
	}
	defer x.Close()
	if published, _ := x.AccessibilityBus(t.Context()); published != "" || len(d.bus.Family()) > 0 {
		t.Errorf("left behind: the address %q, the processes %v", published, d.bus.Family())
	}
}

func BenchmarkStartAndClose(b *testing.B) {
	var starting time.Duration
	for b.Loop() {
		began := time.Now()
		d, err := Start(b.Context(), Options{})
		if err != nil {
			b.Fatal(err)
		}
		starting += time.Since(began)
		d.Close()
	}
	b.ReportMetric(float64(starting.Milliseconds())/float64(b.N), "ms/start")
}
