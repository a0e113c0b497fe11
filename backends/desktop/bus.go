package desktop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/godbus/dbus/v5"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/bus"
	"kasmstar/backends/host/proc"
)

const (
	a11yService = "org.a11y.Bus"
	a11yPath    = "/org/a11y/bus"
)

func findBusDaemon() (string, error) { return proc.Find("dbus-daemon", "dbus", "") }

func (f *folder) busAddress() string { return "unix:path=" + filepath.Join(f.shortPath, "run", "bus") }

// startBus starts a session bus, which starts other services on demand.
func (d *Desktop) startBus(program string, env []string) (*proc.Service, error) {
	// Disable the portals. One would show an app's file dialog from another process, and mount a file system in the folder.
	files := map[string]string{}
	for _, name := range []string{"org.freedesktop.portal.Desktop", "org.freedesktop.portal.Documents"} {
		files["run/dbus-1/services/"+name+".service"] = "[D-BUS Service]\nName=" + name + "\nExec=/bin/false\n"
	}
	if err := d.folder.write(files); err != nil {
		return nil, err
	}
	d.sessionBus = d.folder.busAddress()
	env = proc.With(env, "XDG_RUNTIME_DIR="+filepath.Join(d.folder.shortPath, "run"), "DBUS_SESSION_BUS_ADDRESS="+d.sessionBus)
	// In a desktop's terminal the accessibility bus may choose dbus-broker, which asks the user's systemd to start the registry.
	env = proc.With(env, "ATSPI_DBUS_IMPLEMENTATION=dbus-daemon")
	argv := []string{program, "--session", "--nofork", "--nosyslog", "--address=" + d.sessionBus, "--print-address=3"}
	daemon, err := proc.StartService(proc.Spec{Argv: argv, Env: env, DieWithParent: true})
	if err == nil {
		d.bus = daemon.Process
	}
	return daemon, err
}

// accessibilityBusAddress returns the address of a session's accessibility bus. The request starts that bus if necessary.
func accessibilityBusAddress(ctx context.Context, session *dbus.Conn) (address string, err error) {
	err = session.Object(a11yService, a11yPath).CallWithContext(ctx, a11yService+".GetAddress", 0).Store(&address)
	if failure, ok := errors.AsType[dbus.Error](err); ok && failure.Name == "org.freedesktop.DBus.Error.ServiceUnknown" {
		return "", fault.MissingProgram("the accessibility bus", "at-spi2-core", "")
	}
	if err != nil {
		return "", fmt.Errorf("the accessibility bus did not start: %w", causeOr(ctx, err))
	}
	return address, nil
}

// connectOwnBus connects to the session bus that startBus started, and starts its accessibility bus.
// On a private desktop it also switches accessibility on.
func (d *Desktop) connectOwnBus(ctx context.Context, daemon *proc.Service) (err error) {
	if err := daemon.AwaitReady(ctx); err != nil {
		return err
	}
	if d.session, err = bus.Dial(ctx, d.sessionBus); err != nil {
		return fmt.Errorf("cannot connect to the session bus: %w", causeOr(ctx, err))
	}
	if d.accessibilityBus, err = accessibilityBusAddress(ctx, d.session); err != nil || !d.private {
		return err
	}
	err = d.session.Object(a11yService, a11yPath).
		CallWithContext(ctx, "org.freedesktop.DBus.Properties.Set", 0, "org.a11y.Status", "IsEnabled", dbus.MakeVariant(true)).Err
	if err != nil {
		return fmt.Errorf("cannot switch accessibility on: %w", causeOr(ctx, err))
	}
	return nil
}

// startRegistry starts the AT-SPI registry of accessible apps, which needs the X server.
func (d *Desktop) startRegistry(ctx context.Context) error {
	conn, err := bus.Dial(ctx, d.accessibilityBus)
	if err == nil {
		defer conn.Close()
		err = conn.Object("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root").
			CallWithContext(ctx, "org.a11y.atspi.Accessible.GetChildren", 0).Err
	}
	if err != nil {
		return fmt.Errorf("the accessibility registry did not start: %w", causeOr(ctx, err))
	}
	return nil
}

// causeOr returns the context's cause if the context has ended, and otherwise err.
func causeOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
