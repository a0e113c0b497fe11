package x11

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/ui"
)

// clientEvents is what we ask to hear about any window. Asking replaces what
// was asked before, so it is the same everywhere.
const clientEvents = xproto.EventMaskPropertyChange | xproto.EventMaskStructureNotify

func (c *Conn) readEvents() {
	for {
		event, err := c.x.WaitForEvent()
		switch {
		case event != nil:
			c.handle(event)
			c.listeners.offer(event)
		case err == nil:
			c.lose("has gone")
			return
		}
		// An error is about a window that went before our request reached it.
		if gone, ok := errors.AsType[xproto.WindowError](err); ok {
			c.listeners.offer(xproto.DestroyNotifyEvent{Window: xproto.Window(gone.BadValue)})
		}
	}
}

func (c *Conn) handle(event xgb.Event) {
	switch e := event.(type) {
	case xproto.ConfigureNotifyEvent:
		if e.Window == c.root {
			c.setSize(e.Width, e.Height)
		}
		if e.Window != c.own {
			c.windows.invalidate()
		}
	case xproto.MapNotifyEvent, xproto.UnmapNotifyEvent, xproto.ReparentNotifyEvent, xproto.CirculateNotifyEvent, xproto.GravityNotifyEvent:
		c.windows.invalidate()
	case xproto.DestroyNotifyEvent:
		c.windows.invalidate()
		c.clipboard.abandon(e.Window)
	case xproto.PropertyNotifyEvent:
		// The atoms that we know are those that we read, which leaves out the busy ones.
		if e.Window != c.own && c.atomNames[e.Atom] != "" {
			c.windows.invalidate()
		}
		if e.State == xproto.PropertyDelete {
			c.continueTransfer(e.Window, e.Atom)
		}
	case xproto.MappingNotifyEvent:
		if e.Request == xproto.MappingPointer {
			_ = c.exchange(context.Background(), c.readButtons) // a lost server says so itself
		}
	case xproto.ButtonPressEvent:
		c.holdPress(e.Time)
	case xproto.SelectionRequestEvent:
		c.answerSelection(e)
	case extensionEvent:
		if extension := c.extensions[extDamage]; extension != nil && e[0]&0x7f == extension.FirstEvent+damage.Notify {
			c.repaints.armed.Store(false)
			c.repaints.signal.Fire()
		}
	}
}

// listener waits for the first event that it wants.
type listener struct {
	wants func(xgb.Event) bool
	got   chan xgb.Event
}

type listeners struct {
	mu  sync.Mutex
	all []*listener
}

func (l *listeners) add(wants func(xgb.Event) bool) *listener {
	l.mu.Lock()
	defer l.mu.Unlock()
	added := &listener{wants, make(chan xgb.Event, 1)}
	l.all = append(l.all, added)
	return added
}

func (l *listeners) remove(gone *listener) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = slices.DeleteFunc(l.all, func(other *listener) bool { return other == gone })
}

func (l *listeners) offer(event xgb.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = slices.DeleteFunc(l.all, func(waiting *listener) bool {
		wanted := waiting.wants(event)
		if wanted {
			waiting.got <- event
		}
		return wanted
	})
}

// provoke sends requests, and waits for the event that answers them.
func (c *Conn) provoke(ctx context.Context, requests func() error, answers func(xgb.Event) bool) (xgb.Event, error) {
	waiting := c.listeners.add(answers)
	defer c.listeners.remove(waiting)
	if err := c.exchange(ctx, requests); err != nil {
		return nil, err
	}
	select {
	case event := <-waiting.got:
		return event, nil
	case <-c.lost:
		return nil, c.lostWhy
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// catchUp returns the server's time, once every event from before it has been
// handled. It belongs inside an exchange, which bounds its wait.
func (c *Conn) catchUp() (xproto.Timestamp, error) {
	clock := c.atoms["_KASMSTAR_CLOCK"]
	// One at a time, or a caller could take the answer to an earlier one's request.
	c.windows.catchingUp.Lock()
	defer c.windows.catchingUp.Unlock()
	waiting := c.listeners.add(func(event xgb.Event) bool {
		e, ok := event.(xproto.PropertyNotifyEvent)
		return ok && e.Window == c.own && e.Atom == clock
	})
	xproto.ChangeProperty(c.x, xproto.PropModeReplace, c.own, clock, xproto.AtomString, 8, 0, nil)
	select {
	case event := <-waiting.got:
		return event.(xproto.PropertyNotifyEvent).Time, nil
	case <-c.lost:
		return 0, c.lostWhy
	}
}

// pause waits for a change that no event announces.
func (c *Conn) pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-c.lost:
		return c.lostWhy
	case <-ctx.Done():
		return ctx.Err()
	}
}

// repaints hears of one repaint for each time that it is armed, and so costs
// nothing while nobody waits.
type repaints struct {
	create sync.Once
	id     damage.Damage
	armed  atomic.Bool
	signal ui.Signal
}

// Repainted returns a channel that is closed when any pixel may next have changed.
func (c *Conn) Repainted() <-chan struct{} {
	r := &c.repaints
	next := r.signal.Next()
	if r.armed.Swap(true) {
		return next
	}
	if c.extensions[extDamage] == nil {
		const poll = 20 * time.Millisecond
		time.AfterFunc(poll, func() {
			r.armed.Store(false)
			r.signal.Fire()
		})
		return next
	}
	// If the server is lost, so is the need to know.
	_ = c.exchange(context.Background(), func() error {
		r.create.Do(func() {
			r.id, _ = damage.NewDamageId(c.x)
			damage.QueryVersion(c.x, 1, 1)
			damage.Create(c.x, r.id, xproto.Drawable(c.root), damage.ReportLevelNonEmpty)
			_, _ = c.catchUp() // a new one reports the whole screen at once
			next = r.signal.Next()
			r.armed.Store(true)
		})
		damage.Subtract(c.x, r.id, 0, 0)
		return nil
	})
	return next
}
