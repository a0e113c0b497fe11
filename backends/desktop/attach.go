package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/fault"
	"kasmstar/backends/host/bus"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// attachPollInterval is how often Attach checks for a part of the desktop that has not started. No event reports that.
const attachPollInterval = 50 * time.Millisecond

// Attach joins the desktop that DISPLAY names, and waits for one that is still
// starting. It finds the rest of the session itself.
func Attach(ctx context.Context, o Options) (*Desktop, error) { return boot(ctx, o, (*Desktop).attach) }

func (d *Desktop) attach(ctx context.Context, o Options) error {
	env := o.environ()
	if o.Display == DisplayWayland {
		return fault.New(fault.Scenario, "a running Wayland session cannot be attached to, as it lets no program see or drive its "+
			"windows: use --desktop private, or attach to an X11 desktop with --display x11")
	}
	if proc.Getenv(env, "DISPLAY") == "" {
		return fault.New(fault.Environment, "there is no desktop to attach to: set DISPLAY, or use --desktop private")
	}
	x, err := awaitServer(ctx, env)
	if err != nil {
		return err
	}
	d.Display, d.env = x, withAccessibility(x.Display().Environ(env))
	if err := d.awaitSession(ctx, x); err != nil {
		return err
	}
	if o.FreshHome {
		if d.folder, err = newFolder(d.env); err != nil {
			return err
		}
		if err := d.folder.makeHome(ctx, o.HomeTemplate); err != nil {
			return err
		}
		d.env = freshHomeEnvironment(d.env, d.folder)
	} else if o.HomeTemplate != "" {
		d.notes = append(d.notes, "runner.home_template is not used: apps on an attached desktop keep your own home")
	}
	return d.findAccessibilityBus(ctx, x)
}

func awaitServer(ctx context.Context, env []string) (*x11.Conn, error) {
	// A server that has just started may not have been given its cookie yet.
	const refusalTimeout = 2 * time.Second
	display := x11.Display{
		Name:      proc.Getenv(env, "DISPLAY"),
		Authority: cmp.Or(proc.Getenv(env, "XAUTHORITY"), filepath.Join(proc.Getenv(env, "HOME"), ".Xauthority")),
	}
	var firstRefused time.Time
	for {
		conn, err := x11.Connect(ctx, display)
		if err == nil || fault.Is(err, fault.Scenario) {
			return conn, err
		}
		if errors.Is(err, x11.ErrRefused) {
			for _, authority := range envValues(findPeers(display), "XAUTHORITY") {
				if conn, err := x11.Connect(ctx, x11.Display{Name: display.Name, Authority: authority}); err == nil {
					return conn, nil
				}
			}
			if firstRefused = cmp.Or(firstRefused, time.Now()); time.Since(firstRefused) > refusalTimeout {
				return nil, err
			}
		}
		if ui.Sleep(ctx, attachPollInterval) != nil {
			return nil, fmt.Errorf("cannot attach to display %s: %w: %w; start it, or use --desktop private",
				display.Name, context.Cause(ctx), err)
		}
	}
}

// awaitSession waits for the window manager and the session bus, for as long as they may still start.
func (d *Desktop) awaitSession(ctx context.Context, x *x11.Conn) error {
	// Keep a quarter of the time for continuing without them.
	deadline, _ := ctx.Deadline()
	giveUp := time.Now().Add(time.Until(deadline) * 3 / 4)
	for {
		manager, err := x.Manager(ctx)
		if err != nil {
			return err
		}
		d.trySessionBus(ctx, proc.Getenv(d.env, "DBUS_SESSION_BUS_ADDRESS"))
		var peers []peerProcess
		if manager == nil || d.session == nil {
			peers = findPeers(x.Display())
			d.findPeerSessionBus(ctx, peers, manager)
		}

		complete := manager != nil && d.session != nil
		if complete || time.Now().After(giveUp) || !isStarting(x.ServerPID(), peers) {
			if manager == nil {
				d.notes = append(d.notes, "display "+d.Display.Name()+
					" has no window manager, so windows have no frames and dialogs may not get the keyboard")
			} else if err := x.AwaitManager(ctx); err != nil {
				return fmt.Errorf("the window manager on %s does not answer: %w", d.Display.Name(), causeOr(ctx, err))
			}
			return nil
		}
		_ = ui.Sleep(ctx, attachPollInterval) // the next request reports an ended context
	}
}

// findPeerSessionBus tries the session buses of the display's other processes, the window manager's first.
func (d *Desktop) findPeerSessionBus(ctx context.Context, peers []peerProcess, manager *ui.ManagerInfo) {
	if i := slices.IndexFunc(peers, func(n peerProcess) bool { return manager != nil && n.PID == manager.PID }); i >= 0 {
		peers = append([]peerProcess{peers[i]}, peers...)
	}
	for _, address := range envValues(peers, "DBUS_SESSION_BUS_ADDRESS") {
		d.trySessionBus(ctx, address)
	}
	// Where no variable names a bus, apps use the one in the runtime folder.
	for _, runtime := range envValues(append([]peerProcess{{env: d.env}}, peers...), "XDG_RUNTIME_DIR") {
		if _, err := os.Stat(filepath.Join(runtime, "bus")); err == nil {
			d.trySessionBus(ctx, "unix:path="+filepath.Join(runtime, "bus"))
		}
	}
	if runtime := envValues(peers, "XDG_RUNTIME_DIR"); len(runtime) > 0 && proc.Getenv(d.env, "XDG_RUNTIME_DIR") == "" {
		d.env = proc.With(d.env, "XDG_RUNTIME_DIR="+runtime[0])
	}
}

// trySessionBus uses the bus at an address as the session bus, if it answers and none has been found yet.
func (d *Desktop) trySessionBus(ctx context.Context, address string) {
	if d.session != nil || address == "" {
		return
	}
	if conn, err := bus.Dial(ctx, address); err == nil {
		d.session, d.sessionBus = conn, address
		d.env = proc.With(d.env, "DBUS_SESSION_BUS_ADDRESS="+address)
	}
}

// findAccessibilityBus looks for the bus in the same places as apps do, in the same order.
// If the display has no bus at all, it starts one for the run.
func (d *Desktop) findAccessibilityBus(ctx context.Context, x *x11.Conn) error {
	published, err := x.AccessibilityBus(ctx)
	if err != nil {
		return err
	}
	for _, address := range []string{proc.Getenv(d.env, "AT_SPI_BUS_ADDRESS"), published} {
		if conn, err := bus.Dial(ctx, address); err == nil {
			conn.Close()
			d.accessibilityBus = address
			if d.session == nil {
				d.env = proc.With(proc.Without(d.env, "DBUS_SESSION_BUS_ADDRESS"), "AT_SPI_BUS_ADDRESS="+address)
			}
			return nil
		}
	}

	d.env = proc.Without(d.env, "AT_SPI_BUS_ADDRESS")
	if d.session != nil {
		d.accessibilityBus, err = accessibilityBusAddress(ctx, d.session)
	} else {
		err = d.startTemporaryBus(ctx)
	}
	if err != nil {
		d.notes = append(d.notes, "elements cannot be read on this desktop: "+err.Error())
	} else if published != "" {
		// The root window names a dead bus, which apps would try to use.
		return x.PublishAccessibilityBus(ctx, d.accessibilityBus)
	}
	return nil
}

func (d *Desktop) startTemporaryBus(ctx context.Context) error {
	program, err := findBusDaemon()
	if err != nil {
		return err
	}
	if d.folder == nil {
		if d.folder, err = newFolder(d.env); err != nil {
			return err
		}
	}
	daemon, err := d.startBus(program, d.env)
	if err != nil {
		return err
	}
	d.env = proc.With(d.env, "DBUS_SESSION_BUS_ADDRESS="+d.sessionBus)
	d.notes = append(d.notes, "display "+d.Display.Name()+
		" has no session bus, so one was started: apps that were running already are not on it")
	return d.connectOwnBus(ctx, daemon)
}
