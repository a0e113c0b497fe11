package atspi

import (
	"cmp"
	"context"
	"errors"

	"github.com/godbus/dbus/v5"

	"kasmstar/backends/host/bus"
)

// App returns the app that was read.
func (s *Snapshot) App() *App { return s.app }

// ReceivesKey reports whether an app with the quirk QueuesKeys passes the key that press sends to its widgets. It tells the
// registry of each such key. press must return only when the app has read the key.
func (a *App) ReceivesKey(ctx context.Context, press func() error) (bool, error) {
	monitor, err := bus.Dial(ctx, a.bus.address)
	if err != nil {
		return false, err
	}
	defer monitor.Close()
	// AwaitQueuedKeys calls the registry after the app has, so that call marks the end.
	const keyCall, endCall, queueLength = "NotifyListenersSync", "GetRole", 256
	rules := []string{"sender='" + a.BusName + "',member='" + keyCall + "'", "destination='" + registryName + "',member='" + endCall + "'"}
	err = monitor.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.Monitoring.BecomeMonitor", 0, rules, uint32(0)).Err
	if err != nil {
		return false, err
	}
	calls := make(chan *dbus.Message, queueLength)
	monitor.Eavesdrop(calls)
	defer monitor.Eavesdrop(nil) // else the library would send a late call on the channel that Close has closed
	if err := press(); err != nil {
		return false, err
	}
	if err := cmp.Or(a.AwaitQueuedInput(ctx), a.AwaitQueuedKeys(ctx)); err != nil {
		return false, err
	}
	for {
		select {
		case call, isOpen := <-calls:
			if !isOpen {
				return false, errors.New("the accessibility bus has gone")
			}
			if member := call.Headers[dbus.FieldMember].Value(); member == keyCall || member == endCall {
				return member == keyCall, nil
			}
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}
