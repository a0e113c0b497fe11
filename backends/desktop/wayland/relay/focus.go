package relay

import (
	"slices"

	"kasmstar/backends/desktop/wayland/wire"
)

// keyboard is followed only so that its events can be told from others.
type keyboard struct{ passive }

// HideFocusTrip calls a function that moves the keyboard focus away and back, and keeps the apps from learning of that. An app
// would otherwise end its editing. The function must return only once the compositor has sent its events.
// HideFocusTrip does nothing while a pop-up is open, because the compositor would close it.
func (r *Relay) HideFocusTrip(trip func()) {
	r.requests.Lock() // no pop-up can open from now on
	defer r.requests.Unlock()
	r.mu.Lock()
	clients := slices.Clone(r.clients)
	hasPopup := slices.ContainsFunc(clients, func(c *client) bool {
		return slices.ContainsFunc(c.windows, func(w *window) bool { return w.isPopup })
	})
	r.mu.Unlock()
	if hasPopup {
		return
	}
	for _, c := range clients {
		c.outbox.hold()
	}
	trip()
	for _, c := range clients {
		c.events.Drain()
		r.mu.Lock()
		c.outbox.release(c.withoutFocusTrips)
		r.mu.Unlock()
	}
}

// withoutFocusTrips removes from some encoded events each change of the focus that is undone before a key is pressed.
func (c *client) withoutFocusTrips(events []byte) (kept []byte) {
	const enter, leave, key = 1, 2, 3
	surfaceOf := func(m wire.Message) uint32 {
		m.Uint() // the serial
		return m.Uint()
	}
	messages, _, _ := wire.Split(events) // the relay encoded them
	changes := map[uint32][]int{}        // by keyboard, the indexes of those that may still be undone
	isUndone := make([]bool, len(messages))
	for i, m := range messages {
		if _, isKeyboard := c.objects[m.Object].(keyboard); !isKeyboard {
			continue
		}
		open := changes[m.Object]
		switch last := len(open) - 1; {
		case m.Opcode == key:
			changes[m.Object] = nil
		case m.Opcode != enter && m.Opcode != leave:
		case last >= 0 && surfaceOf(messages[open[last]]) == surfaceOf(m):
			isUndone[open[last]], isUndone[i], changes[m.Object] = true, true, open[:last]
		default:
			changes[m.Object] = append(open, i)
		}
	}
	for i, m := range messages {
		if !isUndone[i] {
			kept = m.AppendTo(kept)
		}
	}
	return kept
}
