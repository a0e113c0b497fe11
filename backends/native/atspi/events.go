package atspi

import (
	"bytes"
	"context"
	"slices"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// objectEvents are the events that can change what a locator finds, each with its signal name and its name in the
// registry. Caret and bounds events are left out, because they are too frequent.
var objectEvents = []struct{ member, name string }{
	{"StateChanged", "state-changed"}, {"ChildrenChanged", "children-changed"},
	{"PropertyChange", "property-change"}, {"TextChanged", "text-changed"},
	{"SelectionChanged", "selection-changed"}, {"ModelChanged", "model-changed"},
}

// maxTrackedPaths limits each list of paths in an eventLog.
const maxTrackedPaths = 16

// eventLog holds what an app's events reported that a snapshot cannot read from the tree.
type eventLog struct {
	// shown holds the paths of objects that recently reported that they are showing. Qt's context menus and the menus
	// of GTK 3's buttons are not children of any object, so only events reveal them.
	shown []string
	// givenRoles holds the paths of objects that changed their role. That is the only event that reveals a GTK 3 tooltip.
	givenRoles      []string
	childrenChanged bool
	// hiddenAt is when an object last reported that it is no longer showing.
	hiddenAt time.Time
	// focused is the path of the object that last gained the focus.
	focused string
	// touched holds the objects whose own name or state has changed. needsFullRead is set when more than that has changed.
	touched       []string
	needsFullRead bool
}

// localChanges are the event details that affect only the object that sent the event.
var localChanges = []string{"accessible-name", "focused", "armed", "pressed", "checked", "selected"}

// WithoutEvents runs work with events switched off. While a GTK 3 app has a listener, it reports every key and a dozen
// changes for each, which costs more than handling the key. It stops only when the listener leaves the bus.
func (b *Bus) WithoutEvents(ctx context.Context, work func() error) error {
	b.StopListening()
	err := work()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	_ = b.subscribe(ctx) // without events, waits still poll
	return err
}

// StopListening switches events off. Waits then rely on polling.
func (b *Bus) StopListening() { b.setListener(nil) }

// setListener replaces the connection that receives events.
func (b *Bus) setListener(listener *wire.Listener) {
	b.mu.Lock()
	old := b.events
	b.events = listener
	for _, log := range b.eventLogs {
		log.childrenChanged, log.needsFullRead = true, true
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
	listener, err := wire.Listen(ctx, b.address, calls, b.handleSignal)
	if err != nil {
		return b.wrapError(ctx, err)
	}
	b.setListener(listener)
	return nil
}

func (b *Bus) handleSignal(signal wire.Signal) {
	e := event{member: string(signal.Member), path: string(signal.Path)}
	if bytes.HasPrefix(signal.Signature, []byte("si")) {
		e.detail, e.on = signal.Body.Text(), signal.Body.Int() == 1
	}
	b.mu.Lock()
	if log := b.eventLogs[string(signal.Sender)]; log != nil {
		log.record(e)
	}
	b.mu.Unlock()
	b.changed.Fire()
}

// event is one signal about one object.
type event struct {
	member, path, detail string
	on                   bool // a state was gained, not lost
}

func (log *eventLog) record(e event) {
	if e.member != "TextChanged" && !slices.Contains(localChanges, e.detail) || len(log.touched) == maxTrackedPaths {
		log.needsFullRead = true
	} else if !slices.Contains(log.touched, e.path) {
		log.touched = append(log.touched, e.path)
	}
	log.childrenChanged = log.childrenChanged || e.member == "ChildrenChanged"
	if e.detail == "accessible-role" && !slices.Contains(log.givenRoles, e.path) {
		log.givenRoles = append(log.givenRoles[max(0, len(log.givenRoles)-maxTrackedPaths+1):], e.path)
	}
	if e.detail == "focused" && e.on {
		log.focused = e.path
	}
	if e.member != "StateChanged" || e.detail != "showing" {
		return
	}
	log.shown = slices.DeleteFunc(log.shown, func(path string) bool { return path == e.path })
	if e.on {
		log.shown = append(log.shown[max(0, len(log.shown)-maxTrackedPaths+1):], e.path)
	} else {
		log.hiddenAt = time.Now()
	}
}

// LastHidden returns when the app last hid an object. If some of its events may be missing, that is now.
func (s *Snapshot) LastHidden(ctx context.Context) time.Time {
	bus := s.app.bus
	arrived := bus.syncEvents(s.app.Peer)(ctx)
	bus.mu.Lock()
	defer bus.mu.Unlock()
	if log := bus.eventLogs[s.app.BusName]; arrived && log != nil {
		return log.hiddenAt
	}
	return time.Now()
}

// takeTreeEvents returns an app's shown, focused and childrenChanged, and resets childrenChanged. The first call for an app
// starts its eventLog.
func (b *Bus) takeTreeEvents(busName string) eventLog {
	b.mu.Lock()
	defer b.mu.Unlock()
	log := b.eventLogs[busName]
	if log == nil {
		log = &eventLog{}
		b.eventLogs[busName] = log
	}
	events := eventLog{shown: slices.Concat(log.shown, log.givenRoles), childrenChanged: log.childrenChanged, focused: log.focused}
	log.childrenChanged = false
	return events
}

// takeTouched returns the objects that events have named since the last call, and whether nothing else has changed.
func (b *Bus) takeTouched(busName string) (touched []string, all bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	log := b.eventLogs[busName]
	if log == nil {
		return nil, false
	}
	touched, all = log.touched, !log.needsFullRead
	log.touched, log.needsFullRead = nil, false
	return touched, all
}

// unchanged reports whether an app has sent no event since the last call of takeTouched.
func (b *Bus) unchanged(busName string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	log := b.eventLogs[busName]
	return log != nil && !log.needsFullRead && len(log.touched) == 0
}

// syncEvents returns a function that waits for every event that an app has sent so far. The function reports whether
// they all arrived.
func (b *Bus) syncEvents(peer Peer) (wait func(context.Context) bool) {
	b.mu.Lock()
	listener := b.events
	b.mu.Unlock()
	if listener == nil {
		return func(context.Context) bool { return false }
	}
	answered := listener.Sync(method(root(peer), accessible, "GetRole", "u", nil))
	return func(ctx context.Context) bool {
		select {
		case succeeded := <-answered:
			return succeeded
		case <-ctx.Done():
			return false
		}
	}
}
