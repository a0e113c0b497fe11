package x11

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// fromPager marks an EWMH request as coming from the user, which bypasses focus stealing prevention.
const fromPager = 2

// managerWindow returns the check window of the running EWMH window manager, or 0.
func (c *Conn) managerWindow() xproto.Window {
	// A dead window manager leaves the property on the root, so the check window must have it too.
	check := xproto.Window(c.getProperty(c.root, "_NET_SUPPORTING_WM_CHECK").number())
	if check == 0 || xproto.Window(c.getProperty(check, "_NET_SUPPORTING_WM_CHECK").number()) != check {
		return 0
	}
	return check
}

// Manager returns the window manager, or nil when none runs.
func (c *Conn) Manager(ctx context.Context) (found *ui.ManagerInfo, err error) {
	err = c.exchange(ctx, func() error {
		root, err := xproto.GetWindowAttributes(c.x, c.root).Reply()
		if err != nil || root.AllEventMasks&xproto.EventMaskSubstructureRedirect == 0 {
			return err
		}
		found = &ui.ManagerInfo{}
		if check := c.managerWindow(); check != 0 {
			found.Name = c.getProperty(check, "_NET_WM_NAME").text()
			if c.samePIDNamespace {
				found.PID = c.requestPID(check)()
			}
		}
		return nil
	})
	return found, err
}

// AwaitManager waits until a window manager runs and handles requests.
func (c *Conn) AwaitManager(ctx context.Context) error {
	const pollInterval = 50 * time.Millisecond // only an EWMH window manager causes an event when it starts
	for {
		changed := c.WindowsChanged()
		if found, err := c.Manager(ctx); err != nil {
			return err
		} else if found != nil {
			return c.syncManager(ctx)
		}
		select {
		case <-changed:
		case <-time.After(pollInterval):
		case <-ctx.Done():
		}
	}
}

// checkManager returns an error if a window manager runs and does not handle requests. No window can then appear or get the
// focus, and a click stays frozen in the manager's grab.
func (c *Conn) checkManager(ctx context.Context) error {
	manager, err := c.Manager(ctx)
	if manager == nil {
		return err
	}
	if proc.IsStopped(manager.PID) {
		return fault.New(fault.Environment, "the window manager on %s has been stopped by a signal", c.display.Name)
	}
	if err = c.syncManager(ctx); err != nil && ctx.Err() != nil {
		return fault.New(fault.Environment, "the window manager on %s does not answer", c.display.Name)
	}
	return err
}

// syncManager returns once the window manager has handled all earlier requests. It moves the
// helper window and waits for the result: ICCCM has the manager move even an unmapped window.
func (c *Conn) syncManager(ctx context.Context) error {
	// Openbox can miss a request that arrives while it starts, until another one arrives.
	const retryDelay = 10 * time.Millisecond
	asked := map[int16]bool{}
	moved := c.listeners.add(func(event xgb.Event) bool {
		e, ok := event.(xproto.ConfigureNotifyEvent)
		return ok && e.Window == c.helperWindow && asked[e.X]
	})
	defer c.listeners.remove(moved)
	for wait := retryDelay; ; wait = min(wait+retryDelay, time.Second) {
		x := 1 + int16(c.serial.Add(1)%10000)
		c.listeners.mu.Lock()
		asked[x] = true
		c.listeners.mu.Unlock()
		err := c.exchange(ctx, func() error {
			xproto.ConfigureWindow(c.x, c.helperWindow, xproto.ConfigWindowX, []uint32{uint32(x)})
			return nil
		})
		if err != nil {
			return err
		}
		select {
		case <-moved.received:
			return nil
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

var errWindowClosed = ui.Obstructed("the window has closed")

// sendWindowRequest calls send with a window's current state, or returns errWindowClosed.
func (c *Conn) sendWindowRequest(ctx context.Context, id uint32, send func(w clientWindow, managed bool, now uint32)) error {
	windows, managed, err := c.syncedWindowState(ctx)
	if err != nil {
		return err
	}
	w := firstWindow(windows, func(w clientWindow) bool { return w.ID == id })
	if w == nil {
		return errWindowClosed
	}
	return c.exchange(ctx, func() error {
		now, err := c.syncEvents()
		if err == nil {
			send(*w, managed, uint32(now))
		}
		return err
	})
}

// Activate shows and raises a window, and gives the keyboard focus to it or to the
// dialog that blocks it. It does nothing if the window is already active.
func (c *Conn) Activate(ctx context.Context, id uint32) error {
	const timeout, pollInterval = 2 * time.Second, 100 * time.Millisecond
	refused := time.After(timeout)
	for asked := false; ; asked = true {
		changed := c.WindowsChanged()
		windows, err := c.list(ctx)
		if err != nil || hasFocus(windows, id, asked) {
			return err
		}
		if !asked {
			if err := c.Raise(ctx, id); err != nil {
				return err
			}
			continue
		}
		if !slices.ContainsFunc(windows, func(w clientWindow) bool { return w.ID == id }) {
			return errWindowClosed
		}
		select {
		case <-changed:
		case <-time.After(pollInterval):
		case <-refused:
			return ui.Obstructed("the window does not take the keyboard focus")
		case <-ctx.Done():
		}
	}
}

// hasFocus reports whether a window is active. With orDialog, an active modal dialog that blocks it counts too.
func hasFocus(windows []clientWindow, id uint32, orDialog bool) bool {
	at := firstWindow(windows, func(w clientWindow) bool { return w.Active && w.Mapped })
	for range windows {
		if at == nil || at.ID == id || !orDialog || !at.Modal {
			break
		}
		dialog := *at
		blocked := func(w clientWindow) bool { return dialog.Blocks(w.DesktopWindow) }
		at = cmp.Or(firstWindow(windows, func(w clientWindow) bool { return w.ID == id && blocked(w) }), firstWindow(windows, blocked))
	}
	return at != nil && at.ID == id
}

// Raise asks for a window to be shown on top and made active, even if it is active already.
func (c *Conn) Raise(ctx context.Context, id uint32) error {
	err := c.sendWindowRequest(ctx, id, func(w clientWindow, managed bool, now uint32) {
		if managed {
			c.sendToManager(xproto.Window(id), "_NET_ACTIVE_WINDOW", fromPager, now)
			return
		}
		xproto.ConfigureWindow(c.x, xproto.Window(w.ID), xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
		xproto.SetInputFocus(c.x, xproto.InputFocusPointerRoot, xproto.Window(id), xproto.Timestamp(now))
	})
	if err != nil {
		return err
	}
	return c.syncManager(ctx)
}

// MoveWindow asks for the top left of a window's visible part to be at a point.
// It returns the window afterwards, because the window manager may choose another position.
func (c *Conn) MoveWindow(ctx context.Context, id uint32, to ui.Point) (ui.DesktopWindow, error) {
	return c.setGeometry(ctx, id, xproto.ConfigWindowX|xproto.ConfigWindowY, func(shadow ui.Insets) (int, int) {
		return to.X - shadow.Left, to.Y - shadow.Top
	})
}

// ResizeWindow asks for a size for a window's visible part. Like MoveWindow, it returns the window afterwards.
func (c *Conn) ResizeWindow(ctx context.Context, id uint32, width, height int) (ui.DesktopWindow, error) {
	return c.setGeometry(ctx, id, xproto.ConfigWindowWidth|xproto.ConfigWindowHeight, func(shadow ui.Insets) (int, int) {
		return width + shadow.Left + shadow.Right, height + shadow.Top + shadow.Bottom
	})
}

func (c *Conn) setGeometry(
	ctx context.Context, id uint32, fields uint16, pair func(shadow ui.Insets) (int, int),
) (ui.DesktopWindow, error) {
	window := xproto.Window(id)
	restore := func(w clientWindow, _ bool, _ uint32) {
		const remove = 0
		if w.maximised {
			c.sendToManager(window, "_NET_WM_STATE", remove, uint32(c.atoms["_NET_WM_STATE_FULLSCREEN"]), 0, fromPager)
			c.sendToManager(window, "_NET_WM_STATE", remove,
				uint32(c.atoms["_NET_WM_STATE_MAXIMIZED_HORZ"]), uint32(c.atoms["_NET_WM_STATE_MAXIMIZED_VERT"]), fromPager)
		}
	}
	configure := func(w clientWindow, managed bool, _ uint32) {
		first, second := pair(w.Shadow)
		a, b := uint32(int32(first)), uint32(int32(second))
		if managed {
			// With static gravity, the numbers apply to the app's window and not to its frame.
			c.sendToManager(window, "_NET_MOVERESIZE_WINDOW", xproto.GravityStatic|uint32(fields)<<8|fromPager<<12, a, b, a, b)
		} else {
			xproto.ConfigureWindow(c.x, window, fields, []uint32{a, b})
		}
	}
	for _, send := range []func(clientWindow, bool, uint32){restore, configure} {
		if err := c.sendWindowRequest(ctx, id, send); err != nil {
			return ui.DesktopWindow{}, err
		}
		if err := c.syncManager(ctx); err != nil {
			return ui.DesktopWindow{}, err
		}
		if err := c.Ping(ctx, id); err != nil {
			return ui.DesktopWindow{}, err
		}
	}
	w, err := c.findWindow(ctx, id)
	if w == nil || err != nil {
		return ui.DesktopWindow{}, errors.Join(err, errWindowClosed)
	}
	return w.DesktopWindow, nil
}

// CloseWindow asks a window to close, as its close button does. The app may decline.
func (c *Conn) CloseWindow(ctx context.Context, id uint32) error {
	return c.sendWindowRequest(ctx, id, func(w clientWindow, _ bool, now uint32) {
		window := xproto.Window(id)
		if w.Closable {
			xproto.SendEvent(c.x, false, window, 0, c.clientMessage(window, "WM_PROTOCOLS", uint32(c.atoms["WM_DELETE_WINDOW"]), now))
		} else {
			c.sendToManager(window, "_NET_CLOSE_WINDOW", now, fromPager)
		}
	})
}
