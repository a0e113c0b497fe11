package x11

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"
)

// clientEvents is the event mask that is selected on every window. Selecting a mask
// replaces the previous one, so it is the same everywhere.
const clientEvents = xproto.EventMaskPropertyChange | xproto.EventMaskStructureNotify

func (c *Conn) readEvents() {
	for {
		event, err := c.x.WaitForEvent()
		switch {
		case event != nil:
			c.handle(event)
			c.listeners.dispatch(event)
		case err == nil:
			c.link.MarkLost("has gone")
			return
		}
		// A window error means that the window was destroyed before the request reached it.
		if gone, ok := errors.AsType[xproto.WindowError](err); ok {
			c.listeners.dispatch(xproto.DestroyNotifyEvent{Window: xproto.Window(gone.BadValue)})
		}
	}
}

func (c *Conn) handle(event xgb.Event) {
	switch e := event.(type) {
	case xproto.ConfigureNotifyEvent:
		if e.Window == c.root {
			c.setSize(e.Width, e.Height)
		}
		if e.Window != c.helperWindow {
			c.windows.invalidate()
		}
	case xproto.MapNotifyEvent, xproto.UnmapNotifyEvent, xproto.ReparentNotifyEvent, xproto.CirculateNotifyEvent, xproto.GravityNotifyEvent:
		c.windows.invalidate()
	case xproto.DestroyNotifyEvent:
		c.windows.invalidate()
		c.clipboard.cancelTransfers(e.Window)
	case xproto.PropertyNotifyEvent:
		// Only the interned atoms affect the window list. This ignores the properties that change often.
		if e.Window != c.helperWindow && c.atomNames[e.Atom] != "" {
			c.windows.invalidate()
		}
		if e.State == xproto.PropertyDelete {
			c.continueTransfer(e.Window, e.Atom)
		}
	case xproto.MappingNotifyEvent:
		if e.Request == xproto.MappingPointer {
			_ = c.exchange(context.Background(), c.readButtonMap) // a lost server is reported through Lost
		}
	case xproto.ButtonPressEvent:
		c.holdPress(e.Time)
	case xproto.SelectionRequestEvent:
		c.answerSelection(e)
	case extensionEvent:
		if extension := c.extensions[extDamage]; extension != nil && e[0]&0x7f == extension.FirstEvent+damage.Notify {
			c.handleDamage(damage.NotifyEventNew(e).(damage.NotifyEvent))
		}
	}
}

// listener waits for the first event that matches.
type listener struct {
	matches  func(xgb.Event) bool
	received chan xgb.Event
}

type listeners struct {
	mu  sync.Mutex
	all []*listener
}

func (l *listeners) add(matches func(xgb.Event) bool) *listener {
	l.mu.Lock()
	defer l.mu.Unlock()
	added := &listener{matches, make(chan xgb.Event, 1)}
	l.all = append(l.all, added)
	return added
}

func (l *listeners) remove(gone *listener) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = slices.DeleteFunc(l.all, func(other *listener) bool { return other == gone })
}

func (l *listeners) dispatch(event xgb.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = slices.DeleteFunc(l.all, func(waiting *listener) bool {
		wanted := waiting.matches(event)
		if wanted {
			waiting.received <- event
		}
		return wanted
	})
}

// requestAndAwait sends requests, and waits for the event that answers them.
func (c *Conn) requestAndAwait(ctx context.Context, requests func() error, answers func(xgb.Event) bool) (xgb.Event, error) {
	waiting := c.listeners.add(answers)
	defer c.listeners.remove(waiting)
	if err := c.exchange(ctx, requests); err != nil {
		return nil, err
	}
	select {
	case event := <-waiting.received:
		return event, nil
	case <-c.link.Lost():
		return nil, c.link.Err()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// syncEvents waits until every earlier event has been handled, and returns the server's
// time. Call it inside exchange, which bounds its wait.
func (c *Conn) syncEvents() (xproto.Timestamp, error) {
	clock := c.atoms["_KASMSTAR_CLOCK"]
	// Only one call runs at a time. Otherwise a caller could take the event that answers an earlier request.
	c.windows.syncMu.Lock()
	defer c.windows.syncMu.Unlock()
	waiting := c.listeners.add(func(event xgb.Event) bool {
		e, ok := event.(xproto.PropertyNotifyEvent)
		return ok && e.Window == c.helperWindow && e.Atom == clock
	})
	xproto.ChangeProperty(c.x, xproto.PropModeReplace, c.helperWindow, clock, xproto.AtomString, 8, 0, nil)
	select {
	case event := <-waiting.received:
		return event.(xproto.PropertyNotifyEvent).Time, nil
	case <-c.link.Lost():
		return 0, c.link.Err()
	}
}

// sleep waits for d, unless the context ends or the connection is lost first.
func (c *Conn) sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-c.link.Lost():
		return c.link.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}
