package wayland

import (
	"context"
	"image"
	"slices"
	"sync"
	"sync/atomic"

	"kasmstar/backends/desktop/wayland/relay"
	"kasmstar/backends/ui"
)

// window is a window with the facts that only this package needs.
type window struct {
	ui.DesktopWindow
	// container is sway's ID for it, or 0 for a pop-up.
	container    int
	isX11        bool
	isFullscreen bool
}

// windowCache holds sway's windows until an event invalidates them.
type windowCache struct {
	mu                sync.Mutex
	views             []container
	valid, hasSeveral atomic.Bool
	changed           ui.Signal
}

func (w *windowCache) invalidate() {
	w.valid.Store(false)
	w.changed.Fire()
}

// WindowsChanged implements ui.WindowManager.
func (c *Conn) WindowsChanged() <-chan struct{} { return c.windows.changed.Next() }

// Windows implements ui.WindowManager.
func (c *Conn) Windows(ctx context.Context) ([]ui.DesktopWindow, error) {
	windows, err := c.list(ctx)
	return desktopWindows(windows), err
}

func desktopWindows(windows []window) []ui.DesktopWindow {
	list := make([]ui.DesktopWindow, len(windows))
	for i, w := range windows {
		list[i] = w.DesktopWindow
	}
	return list
}

func withID(windows []window, id uint32) *window {
	if i := slices.IndexFunc(windows, func(w window) bool { return w.ID == id }); i >= 0 {
		return &windows[i]
	}
	return nil
}

func (c *Conn) views(ctx context.Context) ([]container, error) {
	cache := &c.windows
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if !cache.valid.Swap(true) {
		tree, err := ask[container](ctx, c, ipcGetTree, "")
		if err != nil {
			cache.valid.Store(false)
			return nil, err
		}
		cache.views = tree.views()
		cache.hasSeveral.Store(len(cache.views) > 1)
	}
	return cache.views, ctx.Err()
}

// list lists the windows as they are once the apps' own requests have been carried out.
func (c *Conn) list(ctx context.Context) ([]window, error) {
	windows, err := c.join(ctx)
	if err == nil && (c.obeyRequests(ctx, windows) || c.raiseDialogs(ctx, windows)) {
		return c.join(ctx)
	}
	return windows, err
}

// join joins sway's windows, which have a place and an order, to what the relay and Xwayland know about them.
func (c *Conn) join(ctx context.Context) ([]window, error) {
	relayed := c.relay.Windows()
	views, err := c.views(ctx)
	if err != nil {
		return nil, err
	}
	fromX, err := c.xWindows(ctx, views)
	if err != nil {
		return nil, err
	}
	var tops []window
	for _, view := range views {
		w := window{container: view.ID, isX11: view.Window != 0, isFullscreen: view.Fullscreen != 0}
		if i := slices.IndexFunc(relayed, func(r relay.Window) bool { return relay.Tag(r.ID) == view.AppID }); i >= 0 {
			w.DesktopWindow = describe(relayed[i], view.corner())
		} else if x := withID(fromX, view.Window); x != nil {
			w.DesktopWindow = x.DesktopWindow
		} else {
			continue
		}
		w.Active, w.Mapped = view.Focused, w.Mapped && !view.isMinimised
		tops = append(tops, w)
	}
	windows := slices.Concat(slices.DeleteFunc(fromX, func(w window) bool { return !w.Popup }), withPopups(tops, relayed))
	for i, w := range windows {
		windows[i].Parentless = withID(windows, w.TransientFor) == nil
	}
	return windows, nil
}

// withPopups puts the relay's pop-ups before some windows. Each is placed from its parent, which is older.
func withPopups(windows []window, relayed []relay.Window) []window {
	for _, r := range slices.Backward(relayed) {
		if parent := withID(windows, r.Parent); r.IsPopup && parent != nil {
			popup := describe(r, parent.VisibleRect().Bounds().Min.Add(r.Position))
			moved := r.Position.Sub(r.Asked)
			popup.Moved = ui.Point{X: parent.Moved.X + moved.X, Y: parent.Moved.Y + moved.Y}
			windows = slices.Insert(windows, 0, window{DesktopWindow: popup})
		}
	}
	return windows
}

// describe converts a window whose visible part has its corner at a point.
func describe(r relay.Window, corner image.Point) ui.DesktopWindow {
	origin, beyond := corner.Sub(r.Visible.Min), r.Size.Sub(r.Visible.Max)
	w := ui.DesktopWindow{
		Window:   ui.Window{ID: r.ID, Title: r.Title, PID: r.PID, Rect: ui.RectOf(image.Rectangle{Max: r.Size}.Add(origin))},
		Frame:    ui.RectOf(r.Bounds.Add(origin)),
		Shadow:   ui.Insets{Left: r.Visible.Min.X, Top: r.Visible.Min.Y, Right: beyond.X, Bottom: beyond.Y},
		Instance: r.AppID, Class: r.AppID, Type: "normal", TransientFor: r.Parent, Popup: r.IsPopup,
		Mapped: true, Closable: true, Client: r.Client, HidesPosition: true, Protocol: "as a Wayland client",
	}
	switch {
	case r.Grabs:
		w.Type = "popup_menu"
	case r.IsPopup:
		w.Type = "popover"
	case r.Parent != 0:
		w.Type = "dialog"
	}
	return w
}

// WindowAt implements ui.WindowManager.
func (c *Conn) WindowAt(ctx context.Context, at ui.Point) (*ui.DesktopWindow, error) {
	windows, err := c.list(ctx)
	for _, w := range windows {
		takesInput, isOverlaid := c.relay.HitTest(w.ID, image.Pt(at.X-w.Rect.X, at.Y-w.Rect.Y))
		if w.Mapped && (takesInput || w.isX11 && w.Rect.Contains(at)) {
			w.Overlaid = isOverlaid
			return &w.DesktopWindow, nil
		}
	}
	return nil, err
}
