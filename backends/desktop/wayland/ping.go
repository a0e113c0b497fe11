package wayland

import (
	"context"
	"slices"

	"kasmstar/backends/ui"
)

// Ping implements ui.WindowManager.
func (c *Conn) Ping(ctx context.Context, id uint32) error {
	_, _, err := c.PingChosen(ctx, chooseFirst(func(w ui.DesktopWindow) bool { return w.ID == id }))
	return err
}

// Settle implements ui.WindowManager.
func (c *Conn) Settle(ctx context.Context) error {
	_, _, err := c.PingChosen(ctx, chooseFirst(func(w ui.DesktopWindow) bool { return w.Active }))
	return err
}

func chooseFirst(matches func(ui.DesktopWindow) bool) func([]ui.DesktopWindow) *ui.DesktopWindow {
	return func(windows []ui.DesktopWindow) *ui.DesktopWindow {
		if i := slices.IndexFunc(windows, matches); i >= 0 {
			return &windows[i]
		}
		return nil
	}
}

// PingChosen implements ui.WindowManager.
func (c *Conn) PingChosen(ctx context.Context, choose func([]ui.DesktopWindow) *ui.DesktopWindow) ([]ui.DesktopWindow, bool, error) {
	windows, err := c.list(ctx)
	chosen := choose(desktopWindows(windows))
	if err != nil || chosen == nil {
		return desktopWindows(windows), false, err
	}
	var answered bool
	if withID(windows, chosen.ID).isX11 {
		answered, err = c.pingX(ctx, chosen.ID)
	} else {
		answered, err = c.relay.Ping(ctx, chosen.ID)
	}
	if err != nil {
		return nil, false, err
	}
	if !answered {
		c.windows.valid.Store(false) // if the compositor took the app with it, the list says so
	}
	after, err := c.Windows(ctx)
	return after, answered, err
}
