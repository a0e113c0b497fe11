// Package atspi reads and operates native apps through the accessibility bus.
package atspi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/bus"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

const (
	launcherName = "org.a11y.Bus"
	launcherPath = "/org/a11y/bus"
	registryName = "org.a11y.atspi.Registry"
	rootPath     = "/org/a11y/atspi/accessible/root"
	nullPath     = "/org/a11y/atspi/null"
	properties   = "org.freedesktop.DBus.Properties"

	// restoreTimeout limits restoring the accessibility setting or the event subscription, when no caller's deadline applies.
	restoreTimeout = 2 * time.Second
)

// The reasons why Connect finds no bus.
var (
	ErrNoSessionBus = errors.New("there is no D-Bus session bus (Debian package dbus)")
	errNoBus        = errors.New("there is no accessibility bus (Debian package at-spi2-core)")
)

// Addresses says where to look for the accessibility bus.
type Addresses struct {
	Session string
	// Direct is the bus that apps are told to use, by the environment or the X
	// root window. It may be empty or stale.
	Direct string
}

// Bus is a connection to the accessibility bus.
type Bus struct {
	address  string
	session  *dbus.Conn
	conn     *dbus.Conn
	switched bool
	changed  ui.Signal

	mu        sync.Mutex
	events    *wire.Listener
	eventLogs map[string]*eventLog // by bus name
}

// Connect finds the bus, switches accessibility on if it is off, and subscribes to the apps' events.
func Connect(ctx context.Context, at Addresses) (*Bus, error) {
	b := &Bus{eventLogs: map[string]*eventLog{}}
	launched, err := b.askLauncher(ctx, at.Session)
	for _, address := range []string{at.Direct, launched} {
		if address == "" || b.conn != nil {
			continue
		}
		var failed error
		if b.conn, failed = bus.Dial(ctx, address); failed != nil && err == nil {
			err = fmt.Errorf("%w: %w", errNoBus, failed)
		}
		b.address = address
	}
	if b.conn != nil {
		err = b.subscribe(ctx)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// askLauncher starts the bus if necessary, switches accessibility on, and returns the bus's address.
func (b *Bus) askLauncher(ctx context.Context, session string) (address string, err error) {
	if session == "" {
		return "", ErrNoSessionBus
	}
	if b.session, err = bus.Dial(ctx, session); err != nil {
		return "", fmt.Errorf("%w: %w", ErrNoSessionBus, err)
	}
	launcher := b.session.Object(launcherName, launcherPath)
	if err := launcher.CallWithContext(ctx, launcherName+".GetAddress", 0).Store(&address); err != nil {
		return "", fmt.Errorf("%w: %w", errNoBus, err)
	}
	var on bool
	if launcher.CallWithContext(ctx, properties+".Get", 0, "org.a11y.Status", "IsEnabled").Store(&on) == nil && !on {
		b.switched = b.setEnabled(ctx, true) == nil
	}
	return address, nil
}

func (b *Bus) setEnabled(ctx context.Context, on bool) error {
	launcher := b.session.Object(launcherName, launcherPath)
	return launcher.CallWithContext(ctx, properties+".Set", dbus.FlagNoAutoStart, "org.a11y.Status", "IsEnabled", dbus.MakeVariant(on)).Err
}

// SwitchedOn reports whether Connect had to switch accessibility on.
func (b *Bus) SwitchedOn() bool { return b.switched }

// Close restores the accessibility setting, and disconnects.
func (b *Bus) Close() {
	if b.switched {
		ctx, cancel := context.WithTimeout(context.Background(), restoreTimeout)
		defer cancel()
		_ = b.setEnabled(ctx, false) // if the session has gone, there is no setting to restore
	}
	b.setListener(nil)
	for _, conn := range []*dbus.Conn{b.session, b.conn} {
		if conn != nil {
			conn.Close()
		}
	}
}

// Changed returns a channel that is closed when an app next reports a change.
func (b *Bus) Changed() <-chan struct{} { return b.changed.Next() }

// Lost returns a channel that is closed once the bus has gone.
func (b *Bus) Lost() <-chan struct{} { return b.conn.Context().Done() }

// Check makes a round trip to the bus and to its registry of apps.
func (b *Bus) Check(ctx context.Context) error {
	if err := b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetId", 0).Err; err != nil {
		return fault.New(fault.Environment, "the accessibility bus has died or does not answer: %w", err)
	}
	// A registry that has exited is started again on demand, so only silence counts.
	ping := b.conn.Object(registryName, rootPath).CallWithContext(ctx, "org.freedesktop.DBus.Peer.Ping", dbus.FlagNoAutoStart)
	if ping.Err != nil && ctx.Err() != nil {
		return fault.New(fault.Environment, "the accessibility registry does not answer")
	}
	return nil
}

// Peer is a program that has registered on the bus.
type Peer struct {
	BusName string
	PID     int
}

// Peers lists the registered programs. It calls only the registry and the bus daemon, never a program.
func (b *Bus) Peers(ctx context.Context) ([]Peer, error) {
	var refs []struct {
		Bus  string
		Path dbus.ObjectPath
	}
	if err := b.conn.Object(registryName, rootPath).CallWithContext(ctx, accessible+".GetChildren", 0).Store(&refs); err != nil {
		return nil, b.wrapError(ctx, err)
	}
	var peers []Peer
	for _, ref := range refs {
		if pid := b.pidOf(ctx, ref.Bus); pid >= 0 {
			peers = append(peers, Peer{ref.Bus, pid})
		}
	}
	return peers, ctx.Err()
}

// Connected reports whether a process is on the bus, registered or not.
func (b *Bus) Connected(ctx context.Context, pid int) bool {
	var names []string
	if b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.ListNames", 0).Store(&names) != nil {
		return false
	}
	return slices.ContainsFunc(names, func(name string) bool { return b.pidOf(ctx, name) == pid })
}

// pidOf returns the id of the process that owns a bus name, or -1.
func (b *Bus) pidOf(ctx context.Context, name string) int {
	var pid uint32
	if b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, name).Store(&pid) != nil {
		return -1
	}
	return int(pid)
}

// Names asks programs for their names. A program that has not answered when the context ends gets "".
func (b *Bus) Names(ctx context.Context, peers []Peer) []string {
	names := make([]string, len(peers))
	calls := make([]wire.Call, len(peers))
	for i, peer := range peers {
		calls[i] = property(root(peer), accessible, "Name", "s", func(r *wire.Reader) { names[i] = r.Text() })
	}
	conn := wire.ToBus(b.address)
	defer conn.Close()
	_ = conn.Exchange(ctx, calls) // an unrelated app that hangs must not fail the run
	return names
}

func (b *Bus) wrapError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fault.New(fault.Environment, "the accessibility bus failed: %w", err)
}
