package wayland

// sway ignores an app's request to be maximised or minimised, and lets a window cover its own dialogs. kasmstar does what other
// desktops do.

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"kasmstar/backends/desktop/wayland/relay"
	"kasmstar/backends/ui"
)

// windowStates holds the box that each maximised window had before.
type windowStates struct {
	mu       sync.Mutex
	restored map[uint32]ui.Rect
	// joiningRaises is set if a window that joins the workspace is drawn on top. From 1.10, sway only lists it there, and raises
	// a window only when it gets the focus.
	joiningRaises bool
}

type swayVersion struct {
	Major int `json:"major"`
	Minor int `json:"minor"`
}

func (c *Conn) prepareWindows(ctx context.Context) error {
	if _, err := ask[commandResult](ctx, c, ipcSubscribe, `["window"]`); err != nil {
		return err
	}
	version, err := ask[swayVersion](ctx, c, ipcGetVersion, "")
	c.states.restored, c.states.joiningRaises = map[uint32]ui.Rect{}, version.Major == 1 && version.Minor < 10
	return err
}

// obeyRequests carries out what the apps of some windows have asked for, and reports whether there was anything.
func (c *Conn) obeyRequests(ctx context.Context, windows []window) (obeyed bool) {
	c.states.mu.Lock()
	defer c.states.mu.Unlock()
	for _, w := range windows {
		if w.container == 0 || w.isX11 {
			continue
		}
		if request := c.relay.TakeRequest(w.ID); request != 0 {
			_ = c.obey(context.WithoutCancel(ctx), w, request) // the window may have closed
			obeyed = true
		}
	}
	return obeyed
}

func (c *Conn) obey(ctx context.Context, w window, request relay.StateRequest) error {
	now := w.VisibleRect()
	box := now
	switch before, isMaximised := c.states.restored[w.ID]; {
	case request == relay.Minimise:
		return c.command(ctx, w.container, "move scratchpad") // "focus" brings it back
	case request == relay.Maximise && !isMaximised:
		c.states.restored[w.ID], box = now, ui.Rect{W: c.size.X, H: c.size.Y}
	case request == relay.Restore && isMaximised:
		delete(c.states.restored, w.ID)
		box = before
	}
	// A resize answers the request. A second answer could hide the first, for which sway would then wait 200 ms.
	if box.W == now.W && box.H == now.H {
		c.relay.Reconfigure(w.ID)
	}
	if box == now {
		return nil
	}
	return c.command(ctx, w.container, placeAt(box))
}

// raiseDialogs puts each dialog that is under its parent on top, and reports whether there was any. The focus stays where it is.
func (c *Conn) raiseDialogs(ctx context.Context, windows []window) (raised bool) {
	for i, w := range slices.Backward(windows) {
		if parent := withID(windows[:i], w.TransientFor); parent != nil && !w.Popup && w.Mapped && parent.Mapped && !parent.isFullscreen {
			raised = c.raiseWithoutFocus(context.WithoutCancel(ctx), w, windows) || raised
		}
	}
	return raised
}

// raiseWithoutFocus puts one of some windows on top, and reports whether it could.
func (c *Conn) raiseWithoutFocus(ctx context.Context, w window, windows []window) (raised bool) {
	// When a window leaves the workspace, the focus returns to the one that had it before, which is not raised.
	const rejoin = "move container to workspace 2, move container to workspace 1"
	switch {
	case c.states.joiningRaises:
		return c.command(ctx, w.container, rejoin) == nil
	case w.Active:
		return c.command(ctx, w.container, "focus") == nil
	case w.isX11 || slices.ContainsFunc(windows, func(other window) bool { return other.isX11 && other.Active }):
		return false // an X11 app does not connect through the relay, and would see the focus move
	}
	c.relay.HideFocusTrip(func() { raised = c.command(ctx, w.container, "focus, "+rejoin) == nil })
	return raised
}

// endMaximised makes a window an ordinary one, with the box that it has now.
func (c *Conn) endMaximised(id uint32) {
	c.states.mu.Lock()
	defer c.states.mu.Unlock()
	delete(c.states.restored, id)
	c.relay.EndMaximised(id)
}

// placeAt returns the commands that give a window a box. A resize keeps the centre, so the move comes last.
func placeAt(box ui.Rect) string {
	return fmt.Sprintf("resize set %d px %d px, move absolute position %d %d", box.W, box.H, box.X, box.Y)
}
