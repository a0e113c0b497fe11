package atspi

import (
	"bytes"
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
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
func (b *Bus) listenOn(listener *wire.Listener) {
	b.mu.Lock()
	old := b.events
	b.events = listener
	for _, w := range b.watchers {
		w.rearranged, w.upset = true, true
	}
	b.mu.Unlock()
	if old != nil {
		old.Close()
	}
}

func (b *Bus) subscribe(ctx context.Context) error {
	const objects = "type='signal',interface='org.a11y.atspi.Event.Object',member="
	daemon := tree.Ref{Bus: "org.freedesktop.DBus", Path: "/org/freedesktop/DBus"}
	registry := tree.Ref{Bus: registryName, Path: "/org/a11y/atspi/registry"}
	var calls []wire.Call
	listen := func(rule, event string) {
		calls = append(calls,
			method(daemon, daemon.Bus, "AddMatch", "", nil, wire.String(rule)),
			method(registry, registryName, "RegisterEvent", "", nil, wire.String(event)))
	}
	listen("type='signal',interface='org.a11y.atspi.Event.Window'", "window:")
	for _, event := range objectEvents {
		listen(objects+"'"+event.member+"'", "object:"+event.name)
	}
	listener, err := wire.Listen(ctx, b.address, calls, b.hear)
	if err != nil {
		return b.blame(ctx, err)
	}
	b.listenOn(listener)
	return nil
}

func (b *Bus) hear(signal wire.Signal) {
	e := event{member: string(signal.Member), path: string(signal.Path)}
	if bytes.HasPrefix(signal.Signature, []byte("si")) {
		e.detail, e.on = signal.Body.Text(), signal.Body.Int() == 1
	}
	b.mu.Lock()
	if w := b.watchers[string(signal.Sender)]; w != nil {
		w.note(e)
	}
	b.mu.Unlock()
	b.changed.Fire()
}

// event is what an app said of one object.
type event struct {
	member, path, detail string
	on                   bool // a state was gained, not lost
}

func (w *watcher) note(e event) {
	if e.member != "TextChanged" && !slices.Contains(ownChanges, e.detail) || len(w.touched) == remembered {
		w.upset = true
	} else if !slices.Contains(w.touched, e.path) {
		w.touched = append(w.touched, e.path)
	}
	w.rearranged = w.rearranged || e.member == "ChildrenChanged"
	if e.member != "StateChanged" || e.detail != "showing" {
		return
	}
	w.shown = slices.DeleteFunc(w.shown, func(path string) bool { return path == e.path })
	if e.on {
		w.shown = append(w.shown[max(0, len(w.shown)-remembered+1):], e.path)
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

// unchanged reports whether an app has said nothing since changes was last called.
func (b *Bus) unchanged(busName string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	w := b.watchers[busName]
	return w != nil && !w.upset && len(w.touched) == 0
}

// catchUp returns a function that waits until every event that an app has sent
// by now has arrived, and reports whether they all have.
func (b *Bus) catchUp(peer Peer) (wait func(context.Context) bool) {
	b.mu.Lock()
	listener := b.events
	b.mu.Unlock()
	if listener == nil {
		return func(context.Context) bool { return false }
	}
	answered := listener.Behind(method(root(peer), accessible, "GetRole", "u", nil))
	return func(ctx context.Context) bool {
		select {
		case returned := <-answered:
			return returned
		case <-ctx.Done():
			return false
		}
	}
}
