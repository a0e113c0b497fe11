package wayland

import (
	"context"
	"fmt"
	"time"

	"kasmstar/backends/ui"
)

var errWindowClosed = ui.Obstructed("the window has closed")

// find returns a window that sway manages, or errWindowClosed.
func (c *Conn) find(ctx context.Context, id uint32) (*window, error) {
	windows, err := c.list(ctx)
	if err != nil {
		return nil, err
	}
	if w := withID(windows, id); w != nil && w.container != 0 {
		return w, nil
	}
	return nil, errWindowClosed
}

// commandWindow runs sway commands on a window.
func (c *Conn) commandWindow(ctx context.Context, id uint32, commands string) error {
	w, err := c.find(ctx, id)
	if err != nil {
		return err
	}
	if err = c.command(ctx, w.container, commands); err != nil {
		if _, gone := c.find(ctx, id); gone != nil {
			return gone
		}
	}
	return err
}

// Raise implements ui.WindowManager.
func (c *Conn) Raise(ctx context.Context, id uint32) error { return c.commandWindow(ctx, id, "focus") }

// Activate implements ui.WindowManager.
func (c *Conn) Activate(ctx context.Context, id uint32) error {
	w, err := c.find(ctx, id)
	if err != nil || w.Active {
		return err
	}
	if err := c.Raise(ctx, id); err != nil {
		return err
	}
	if w, err = c.find(ctx, id); err == nil && !w.Active {
		return ui.Obstructed("the window does not take the keyboard focus")
	}
	return err
}

// MoveWindow implements ui.WindowManager.
func (c *Conn) MoveWindow(ctx context.Context, id uint32, to ui.Point) (ui.DesktopWindow, error) {
	return c.arrange(ctx, id, fmt.Sprintf("move absolute position %d %d", to.X, to.Y))
}

// ResizeWindow implements ui.WindowManager.
func (c *Conn) ResizeWindow(ctx context.Context, id uint32, width, height int) (ui.DesktopWindow, error) {
	before, err := c.find(ctx, id)
	if err != nil {
		return ui.DesktopWindow{}, err
	}
	corner := before.VisibleRect()
	return c.arrange(ctx, id, placeAt(ui.Rect{X: corner.X, Y: corner.Y, W: width, H: height}))
}

// arrange changes a window's box, and returns the window once its app has drawn it so.
func (c *Conn) arrange(ctx context.Context, id uint32, commands string) (ui.DesktopWindow, error) {
	w, err := c.find(ctx, id)
	if err != nil {
		return ui.DesktopWindow{}, err
	}
	c.endMaximised(id)
	steps := []string{commands}
	if w.isFullscreen {
		steps = []string{"fullscreen disable", commands}
	}
	for _, step := range steps {
		if err := c.commandWindow(ctx, id, step); err != nil {
			return ui.DesktopWindow{}, err
		}
		if err := c.Ping(ctx, id); err != nil {
			return ui.DesktopWindow{}, err
		}
	}
	if w.isX11 {
		// sway tells an X window its place only with the next frame.
		if err := ui.Sleep(ctx, 2*time.Second/60); err != nil {
			return ui.DesktopWindow{}, err
		}
	}
	if w, err = c.find(ctx, id); err != nil {
		return ui.DesktopWindow{}, err
	}
	return w.DesktopWindow, nil
}

// CloseWindow implements ui.WindowManager. Despite its name, sway's command only asks.
func (c *Conn) CloseWindow(ctx context.Context, id uint32) error {
	return c.commandWindow(ctx, id, "kill")
}
