package x11

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/ui"
)

// clientWindow is a window with the facts that only this package needs.
type clientWindow struct {
	ui.DesktopWindow
	top          xproto.Window // the child of the root that holds it
	supportsPing bool          // it supports _NET_WM_PING
	maximised    bool
}

func desktopWindows(windows []clientWindow) []ui.DesktopWindow {
	list := make([]ui.DesktopWindow, len(windows))
	for i, w := range windows {
		list[i] = w.DesktopWindow
	}
	return list
}

// windowCache holds the window list until an event invalidates it.
type windowCache struct {
	mu      sync.Mutex
	list    []clientWindow
	managed bool // an EWMH window manager runs
	valid   atomic.Bool
	changed ui.Signal

	syncMu sync.Mutex
}

func (w *windowCache) invalidate() {
	w.valid.Store(false)
	w.changed.Fire()
}

// WindowsChanged returns a channel that is closed when Windows may next have changed.
func (c *Conn) WindowsChanged() <-chan struct{} { return c.windows.changed.Next() }

// Windows lists the windows and the open pop-ups, topmost first. It takes one
// round trip when none has changed.
func (c *Conn) Windows(ctx context.Context) ([]ui.DesktopWindow, error) {
	windows, err := c.list(ctx)
	return desktopWindows(windows), err
}

func (c *Conn) list(ctx context.Context) ([]clientWindow, error) {
	list, _, err := c.syncedWindowState(ctx)
	return list, err
}

// cachedList returns the windows as of the last event that was read. It rarely needs a round trip.
func (c *Conn) cachedList(ctx context.Context) ([]clientWindow, error) {
	list, _, err := c.cachedWindowState(ctx)
	return list, err
}

func (c *Conn) syncedWindowState(ctx context.Context) (list []clientWindow, managed bool, err error) {
	err = c.exchange(ctx, func() error {
		_, err := c.syncEvents()
		return err
	})
	if err != nil {
		return nil, false, err
	}
	return c.cachedWindowState(ctx)
}

func (c *Conn) cachedWindowState(ctx context.Context) (list []clientWindow, managed bool, err error) {
	cache := &c.windows
	cache.mu.Lock()
	defer cache.mu.Unlock()
	err = c.exchange(ctx, func() (err error) {
		// Without a window manager, no event reports a change of focus.
		if !cache.valid.Swap(true) || !cache.managed {
			cache.managed = c.managerWindow() != 0
			cache.list, err = c.queryWindows(cache.managed)
		}
		list = slices.Clone(cache.list)
		c.markPopovers(list)
		return err
	})
	return list, cache.managed, err
}

// markPopovers gives the type "popover" to pop-ups that are not real menus. GTK 4 gives every
// pop-up the type "menu", but only a real menu grabs the pointer.
func (c *Conn) markPopovers(windows []clientWindow) {
	hasMenuType := func(w clientWindow) bool { return w.Popup && w.Type == "menu" }
	hasNormalType := func(w clientWindow) bool { return w.Popup && w.Type == "normal" }
	if !slices.ContainsFunc(windows, hasMenuType) && !slices.ContainsFunc(windows, hasNormalType) {
		return
	}
	// The helper window is unmapped, so this grab always fails. Its status shows whether another client has a grab.
	reply, err := xproto.GrabPointer(c.x, false, c.helperWindow, 0,
		xproto.GrabModeAsync, xproto.GrabModeAsync, 0, 0, xproto.TimeCurrentTime).Reply()
	for i, w := range windows {
		windows[i].Grabs = hasNormalType(w) && err == nil && reply.Status == xproto.GrabStatusAlreadyGrabbed
		if hasMenuType(w) && err == nil && reply.Status == xproto.GrabStatusNotViewable {
			windows[i].Type = "popover"
		}
	}
}

// findWindow returns the window with an ID, or nil if it has closed.
func (c *Conn) findWindow(ctx context.Context, id uint32) (*clientWindow, error) {
	windows, err := c.list(ctx)
	return firstWindow(windows, func(w clientWindow) bool { return w.ID == id }), err
}

func firstWindow(windows []clientWindow, matches func(clientWindow) bool) *clientWindow {
	if i := slices.IndexFunc(windows, matches); i >= 0 {
		return &windows[i]
	}
	return nil
}

// WindowAt returns the window or pop-up that a click at a point would reach, counting
// its frame. It returns nil for the bare desktop.
func (c *Conn) WindowAt(ctx context.Context, at ui.Point) (*ui.DesktopWindow, error) {
	w, err := c.windowAt(ctx, at)
	if w == nil {
		return nil, err
	}
	return &w.DesktopWindow, err
}

func (c *Conn) windowAt(ctx context.Context, at ui.Point) (*clientWindow, error) {
	var top xproto.Window
	err := c.exchange(ctx, func() error {
		// Ask the server, which accounts for shaped windows and for those that let input through.
		reply, err := xproto.TranslateCoordinates(c.x, c.root, c.root, int16(at.X), int16(at.Y)).Reply()
		if err == nil {
			top = reply.Child
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	isThere := func(w clientWindow) bool { return w.top == top && w.Mapped }
	windows, err := c.cachedList(ctx)
	if err == nil && !slices.ContainsFunc(windows, isThere) {
		windows, err = c.list(ctx)
	}
	return firstWindow(windows, isThere), err
}
