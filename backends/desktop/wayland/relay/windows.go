package relay

import (
	"context"
	"image"
	"maps"
	"slices"
	"time"

	"kasmstar/backends/desktop/wayland/wire"
)

// Window is a window or a pop-up that its app has drawn.
type Window struct {
	// IDs grow with time. Parent is that of the window that opened it, or 0.
	ID, Parent, Client uint32
	PID                int
	Title, AppID       string
	// Size is that of its surface. Visible is the part that is not shadow, and Bounds includes all that is attached to it.
	Size            image.Point
	Visible, Bounds image.Rectangle

	IsPopup, Grabs bool
	// Position is where a pop-up's visible part is, from the corner of its parent's. Asked is where its app wanted it.
	Position, Asked image.Point
}

// Windows lists the windows and pop-ups, the newest first.
func (r *Relay) Windows() (list []Window) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.clients {
		for _, w := range c.windows {
			// Until the compositor shows a window, it may pass a click to the wrong place.
			if w.surface.size() == (image.Point{}) || !w.isPopup && !w.surface.wasShown {
				continue
			}
			listed := Window{
				ID: w.id, Client: c.id, PID: c.pid, Title: w.title, AppID: w.appID, Size: w.surface.size(), Visible: w.visible(),
				IsPopup: w.isPopup, Grabs: w.grabs, Position: w.position, Asked: w.asked, Bounds: w.surface.bounds(),
			}
			if w.parent != nil && w.parent.window != nil {
				listed.Parent = w.parent.window.id
			}
			list = append(list, listed)
		}
	}
	slices.SortFunc(list, func(a, b Window) int { return int(b.ID) - int(a.ID) })
	return list
}

func (r *Relay) find(id uint32) (*client, *window) {
	for _, c := range r.clients {
		if i := slices.IndexFunc(c.windows, func(w *window) bool { return w.id == id }); i >= 0 {
			return c, c.windows[i]
		}
	}
	return nil, nil
}

// HitTest reports whether a window would take a click at a point, which is measured from its surface's corner. isOverlaid is set
// if a surface that is attached to the window, and does not fill it, is drawn there.
func (r *Relay) HitTest(id uint32, at image.Point) (takesInput, isOverlaid bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, w := r.find(id)
	if w == nil {
		return false, false
	}
	return w.surface.takesInput(at), slices.ContainsFunc(w.surface.children, func(child *surface) bool {
		box := child.bounds().Add(child.offset)
		return at.In(box) && !w.visible().In(box)
	})
}

// StateRequest is a change that an app has asked for one of its windows. Zero is none.
type StateRequest int

// The requests.
const (
	Maximise StateRequest = iota + 1
	Restore
	Minimise
)

// TakeRequest returns a window's latest request, once. The window's next configure event has the state that it asked for.
func (r *Relay) TakeRequest(id uint32) (request StateRequest) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, w := r.find(id); w != nil {
		request, w.stateRequest = w.stateRequest, 0
		w.isMaximised = request == Maximise || w.isMaximised && request != Restore
	}
	return request
}

// Reconfigure makes the compositor send a window its size and its states.
func (r *Relay) Reconfigure(id uint32) {
	r.requests.Lock()
	defer r.requests.Unlock()
	r.mu.Lock()
	c, w := r.find(id)
	r.mu.Unlock()
	if w != nil {
		// sway does nothing else for this request. The reader of events sees if the connection has ended.
		_ = wire.Write(c.compositor, wire.New(w.toplevelID, setMaximized).AppendTo(nil), nil)
	}
}

// EndMaximised stops telling a window that it is maximised.
func (r *Relay) EndMaximised(id uint32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, w := r.find(id); w != nil {
		w.isMaximised = false
	}
}

// Ping returns once a window's app has handled all that the compositor has sent it, and has drawn the windows that it opened
// meanwhile. It returns false if the app has gone instead.
func (r *Relay) Ping(ctx context.Context, id uint32) (answered bool, err error) {
	r.mu.Lock()
	c, _ := r.find(id)
	r.mu.Unlock()
	if c == nil {
		return false, nil
	}
	// A toolkit answers as it reads, and handles the input that it read with the ping afterwards. It reads again only after that.
	for range 2 {
		if answered, err = c.ping(ctx); !answered {
			return false, err
		}
	}
	return true, c.awaitDrawn(ctx)
}

func (c *client) ping(ctx context.Context) (answered bool, err error) {
	// The compositor's own serials count up from 0.
	const pingEvent, firstSerial = 0, 0xc000_0000
	r := c.relay
	c.events.Drain()
	r.mu.Lock()
	serial, shell := firstSerial+r.nextID(), c.shell
	if c.pings[serial] = true; shell != 0 {
		c.outbox.add(wire.New(shell, pingEvent, serial).AppendTo(nil), nil)
	}
	r.mu.Unlock()
	err = r.await(ctx, nil, func() bool {
		answered = !c.pings[serial]
		return answered || c.isGone || c.shell == 0
	})
	return answered, err
}

// awaitDrawn waits for the windows that are being opened or resized. An app may also make one and leave it undrawn.
func (c *client) awaitDrawn(ctx context.Context) error {
	const maxDrawingTime = 250 * time.Millisecond
	var until time.Time
	isDrawn := func() bool {
		maps.DeleteFunc(c.attaching, func(s *surface, since time.Time) bool {
			return s.parent == nil || s.isPlaced && s.size() != image.Point{} || time.Since(since) > maxDrawingTime
		})
		busySince := append(slices.Collect(maps.Values(c.attaching)), time.Time{})
		for _, w := range c.windows {
			busySince = append(busySince, w.busySince)
		}
		until = slices.MaxFunc(busySince, time.Time.Compare).Add(maxDrawingTime)
		return c.isGone || time.Now().After(until)
	}
	c.relay.mu.Lock()
	isDone := isDrawn()
	c.relay.mu.Unlock()
	if isDone {
		return nil
	}
	return c.relay.await(ctx, time.After(time.Until(until)), isDrawn)
}

// await waits until a condition holds, which it tests under the lock, or until giveUp.
func (r *Relay) await(ctx context.Context, giveUp <-chan time.Time, holds func() bool) error {
	for {
		progress := r.progress.Next()
		r.mu.Lock()
		isDone := holds()
		r.mu.Unlock()
		if isDone {
			return nil
		}
		select {
		case <-progress:
		case <-giveUp:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
