// Package native drives desktop programs: it reads them over AT-SPI and sends
// them real input through X.
package native

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/desktop"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/bridge"
	"kasmstar/backends/native/program"
	"kasmstar/backends/ui"
)

// peerNameTimeout is how long other programs on the bus get to report their names.
const peerNameTimeout = time.Second

// Desktop is where native apps are launched and attached to. Apps cannot outlive it, so it has Lost and Check.
type Desktop struct {
	base    *desktop.Desktop
	host    *program.Host
	bus     *atspi.Bus // nil when there is none
	busErr  error
	bridges bridge.Launcher
	apps    map[*program.Program]*App
	changed ui.Signal
	lost    chan struct{}
	stop    context.CancelFunc
}

// New connects to a desktop's accessibility bus. Without a bus, apps can still be
// launched, typed into and clicked. The caller keeps ownership of base.
func New(ctx context.Context, base *desktop.Desktop) (*Desktop, error) {
	d := &Desktop{base: base, host: program.NewHost(base.Display, base.Env()), apps: map[*program.Program]*App{}, lost: make(chan struct{})}
	d.bus, d.busErr = atspi.Connect(ctx, atspi.Addresses{Session: base.SessionBus(), Direct: base.AccessibilityBus()})
	if d.busErr != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("connecting to the accessibility bus: %w", context.Cause(ctx))
	}
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	d.stop = stop
	var busLost <-chan struct{}
	if d.bus != nil {
		busLost = d.bus.Lost()
		go d.forwardChanges(watching, d.bus.Changed)
	}
	go d.forwardChanges(watching, base.Display.WindowsChanged)
	go func() {
		select {
		case <-base.Lost():
		case <-busLost:
		case <-watching.Done():
		}
		if watching.Err() == nil {
			close(d.lost)
		}
	}()
	return d, nil
}

// forwardChanges fires d.changed for each change of a source. It subscribes again
// before it fires, so that no change is missed.
func (d *Desktop) forwardChanges(ctx context.Context, source func() <-chan struct{}) {
	for next := source(); ; {
		select {
		case <-next:
			next = source()
			d.changed.Fire()
		case <-ctx.Done():
			return
		}
	}
}

// Changed returns a channel that is closed when a window or an element may next
// have changed.
func (d *Desktop) Changed() <-chan struct{} { return d.changed.Next() }

// Lost returns a channel that is closed once the display or a bus has gone.
func (d *Desktop) Lost() <-chan struct{} { return d.lost }

// Check makes a round trip to the display and the buses. Its error names the one that has died.
func (d *Desktop) Check(ctx context.Context) error {
	if err := d.base.Check(ctx); err != nil || d.bus == nil {
		return err
	}
	return d.bus.Check(ctx)
}

// Close restores the accessibility setting and disconnects from the bus.
func (d *Desktop) Close() {
	d.stop()
	d.bridges.Close()
	if d.bus != nil {
		d.bus.Close()
	}
}

// Launch describes a program to start.
type Launch struct {
	Argv []string
	Env  []string // added to the desktop's
	Dir  string
	// Window is the title to wait for.
	Window *ui.Pattern
	// App is the accessibility bus name of another program to read. It is for a
	// command that hands over to a program that it did not start.
	App *ui.Pattern
}

// Launch starts a program, and does not wait for its window.
func (d *Desktop) Launch(ctx context.Context, spec Launch) (*App, error) {
	choseInputMethod := desktop.SetsInputMethod(spec.Env)
	spec.Env = slices.Concat(d.base.BypassInputMethod(spec.Env), spec.Env)
	setup, err := d.bridges.Prepare(bridge.Command{Argv: spec.Argv, Env: proc.With(d.base.Env(), spec.Env...), Dir: spec.Dir})
	if err != nil {
		return nil, err
	}
	started, err := d.host.Launch(ctx, program.Spec{
		Argv: spec.Argv, Env: slices.Concat(spec.Env, setup.Env), Dir: spec.Dir, Window: spec.Window, Rewrite: setup.Rewrite,
	})
	if err != nil {
		return nil, err
	}
	d.apps[started] = newApp(d, started, spec.App)
	d.apps[started].choseInputMethod = choseInputMethod
	return d.apps[started], nil
}

// Attach describes a running app. Every field that is set must match.
type Attach struct {
	App    *ui.Pattern
	Window *ui.Pattern
	PID    int
}

// Attach makes one attempt to find a running app. For a program that already has an App, it returns that App.
func (d *Desktop) Attach(ctx context.Context, want Attach) (*App, error) {
	query := program.Query{Window: want.Window, Wanted: want.String()}
	if want.App != nil {
		var err error
		if query.PIDs, err = d.processesNamed(ctx, *want.App, want.PID); err != nil {
			return nil, err
		}
	} else if want.PID != 0 {
		query.PIDs = []int{want.PID}
	}
	found, err := d.host.Attach(ctx, query)
	if err != nil {
		return nil, err
	}
	if d.apps[found] == nil {
		d.apps[found] = newApp(d, found, nil)
	}
	return d.apps[found], nil
}

func (a Attach) String() string {
	var terms []string
	if a.App != nil {
		terms = append(terms, "app = "+a.App.String())
	}
	if a.Window != nil {
		terms = append(terms, "window = "+a.Window.String())
	}
	if a.PID != 0 {
		terms = append(terms, fmt.Sprint("pid = ", a.PID))
	}
	return strings.Join(terms, ", ")
}

// processesNamed finds programs by their name on the bus or their window class.
func (d *Desktop) processesNamed(ctx context.Context, name ui.Pattern, only int) ([]int, error) {
	var pids []int
	var seen []string
	consider := func(pid int, called string) {
		if pid != 0 && (only == 0 || pid == only) && matchesAppName(name, called) {
			pids = append(pids, pid)
		}
	}
	peers, names, err := d.namedPeers(ctx)
	if err != nil {
		return nil, err
	}
	for i, peer := range peers {
		consider(peer.PID, names[i])
		seen = append(seen, ui.Quote(names[i]))
	}
	windows, err := d.base.Display.Windows(ctx)
	if err != nil {
		return nil, err
	}
	for _, window := range windows {
		if window.IsOrdinary() {
			consider(window.PID, window.Instance)
			consider(window.PID, window.Class)
		}
	}
	if len(pids) == 0 && len(seen) > 0 {
		return nil, ui.Obstructed("no such app among %s", strings.Join(seen, ", "))
	}
	if len(pids) == 0 {
		return nil, ui.Obstructed("no such app")
	}
	return pids, nil
}

// matchesAppName reports whether a name matches. A glob ignores case: featherpad is FeatherPad on the bus.
func matchesAppName(want ui.Pattern, name string) bool {
	if want.Regexp != nil || name == "" {
		return name != "" && want.MatchesGlob(name)
	}
	return ui.Plain(strings.ToLower(want.Text)).MatchesGlob(strings.ToLower(filepath.Base(name)))
}

func (d *Desktop) namedPeers(ctx context.Context) ([]atspi.Peer, []string, error) {
	if d.bus == nil {
		return nil, nil, nil
	}
	peers, err := d.bus.Peers(ctx)
	ctx, cancel := context.WithTimeout(ctx, peerNameTimeout)
	defer cancel()
	return peers, d.bus.Names(ctx, peers), err
}
