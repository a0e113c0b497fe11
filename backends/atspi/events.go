package atspi

import (
	"context"
	"slices"

	"github.com/godbus/dbus/v5"

	"kasmstar/backends/dial"
)

// objectEvents are the changes that can alter what a locator finds, as signals
// and as the registry spells them. Carets and bounds move too often to listen to.
var objectEvents = []struct{ member, name string }{
	{"StateChanged", "state-changed"}, {"ChildrenChanged", "children-changed"},
	{"PropertyChange", "property-change"}, {"TextChanged", "text-changed"},
	{"SelectionChanged", "selection-changed"}, {"ModelChanged", "model-changed"},
}

// remembered is how many lately shown objects of an app are kept.
const remembered = 16

// watcher holds what an app's events said that a snapshot cannot see for itself.
type watcher struct {
	// shown holds paths that announced themselves. Qt's context menus and the
	// menus of GTK 3's buttons are nobody's children.
	shown      []string
	rearranged bool
	// touched holds the objects whose own name or state has changed, unless
	// upset says that more than that has.
	touched []string
	upset   bool
}

// ownChanges are the details of the events that say nothing of other objects.
var ownChanges = []string{"accessible-name", "focused", "armed", "pressed", "checked", "selected"}

// Quietly does some work with nobody listening. A GTK 3 app that has a listener
// reports every key and a dozen changes for it, which costs more than taking the
// key, and only the listener's leaving the bus stops that.
func (b *Bus) Quietly(ctx context.Context, work func() error) error {
	b.StopListening()
	err := work()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	_ = b.subscribe(ctx) // without events, waits still poll
	return err
}

// StopListening leaves waits to their polling.
func (b *Bus) StopListening() { b.listenOn(nil) }

// listenOn replaces the connection that events come on.
func (b *Bus) listenOn(conn *dbus.Conn) {
	b.mu.Lock()
	old := b.events
	b.events = conn
	for _, w := range b.watchers {
		w.rearranged, w.upset = true, true
	}
	b.mu.Unlock()
	if old != nil {
		old.Close()
	}
}

func (b *Bus) subscribe(ctx context.Context) error {
	conn, err := dial.Bus(ctx, b.address, dbus.WithSignalHandler(listener{b}))
	if err != nil {
		return b.blame(ctx, err)
	}
	b.listenOn(conn)
	const objects = "type='signal',interface='org.a11y.atspi.Event.Object',member="
	daemon, registry := conn.BusObject(), conn.Object(registryName, "/org/a11y/atspi/registry")
	var calls []*dbus.Call
	listen := func(rule, event string) {
		calls = append(calls,
			daemon.GoWithContext(ctx, "org.freedesktop.DBus.AddMatch", 0, nil, rule),
			registry.GoWithContext(ctx, registryName+".RegisterEvent", 0, nil, event))
	}
	listen("type='signal',interface='org.a11y.atspi.Event.Window'", "window:")
	for _, event := range objectEvents {
		listen(objects+"'"+event.member+"'", "object:"+event.name)
	}
	for _, call := range calls {
		if <-call.Done; call.Err != nil {
			return b.blame(ctx, call.Err)
		}
	}
	return nil
}

// listener receives the bus's signals.
type listener struct{ *Bus }

func (l listener) DeliverSignal(_, member string, signal *dbus.Signal) {
	l.mu.Lock()
	if w := l.watchers[signal.Sender]; w != nil {
		w.note(member, signal)
	}
	l.mu.Unlock()
	l.changed.Fire()
}

func (w *watcher) note(member string, signal *dbus.Signal) {
	detail := ""
	if len(signal.Body) > 0 {
		detail, _ = signal.Body[0].(string)
	}
	if member != "TextChanged" && !slices.Contains(ownChanges, detail) || len(w.touched) == remembered {
		w.upset = true
	} else if !slices.Contains(w.touched, string(signal.Path)) {
		w.touched = append(w.touched, string(signal.Path))
	}
	w.rearranged = w.rearranged || member == "ChildrenChanged"
	if member != "StateChanged" || len(signal.Body) < 2 || detail != "showing" {
		return
	}
	w.shown = slices.DeleteFunc(w.shown, func(path string) bool { return path == string(signal.Path) })
	if signal.Body[1] == int32(1) {
		w.shown = append(w.shown[max(0, len(w.shown)-remembered+1):], string(signal.Path))
	}
}

// news returns what events have said about an app, and forgets any rearranging.
func (b *Bus) news(busName string) watcher {
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.watchers[busName]
	if w == nil {
		w = &watcher{}
		b.watchers[busName] = w
	}
	news := watcher{shown: slices.Clone(w.shown), rearranged: w.rearranged}
	w.rearranged = false
	return news
}

// changes returns the objects that events have named since it was last called,
// and whether those are all that has changed.
func (b *Bus) changes(busName string) (touched []string, all bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.watchers[busName]
	if w == nil {
		return nil, false
	}
	touched, all = w.touched, !w.upset
	w.touched, w.upset = nil, false
	return touched, all
}

// catchUp reports whether every event that an app has sent so far has arrived.
// The bus keeps a reply behind the signals that were sent before it.
func (b *Bus) catchUp(ctx context.Context, peer Peer) bool {
	b.mu.Lock()
	conn := b.events
	b.mu.Unlock()
	return conn != nil && conn.Object(peer.BusName, rootPath).CallWithContext(ctx, accessible+".GetRole", 0).Err == nil
}
