package x11

import (
	"context"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// Ping returns once a window's app has read all input sent so far, or the window
// has gone. For an app that hangs it returns the context's error.
func (c *Conn) Ping(ctx context.Context, id uint32) error {
	_, _, err := c.pingChosen(ctx, func(windows []clientWindow) *clientWindow {
		return first(windows, func(w clientWindow) bool { return w.ID == id })
	})
	return err
}

// PingChosen pings the window that a function picks, if it picks any. It returns
// the windows as they are afterwards, and whether the app itself answered.
func (c *Conn) PingChosen(ctx context.Context, choose func([]ui.DesktopWindow) *ui.DesktopWindow) ([]ui.DesktopWindow, bool, error) {
	windows, answered, err := c.pingChosen(ctx, func(windows []clientWindow) *clientWindow {
		chosen := choose(desktopWindows(windows))
		return first(windows, func(w clientWindow) bool { return chosen != nil && w.ID == chosen.ID })
	})
	return desktopWindows(windows), answered, err
}

func (c *Conn) pingChosen(ctx context.Context, choose func([]clientWindow) *clientWindow) (windows []clientWindow, answered bool, err error) {
	// An answer comes behind every earlier event, so it brings the list up to date
	// as well. That saves two round trips, unless it shows that the choice was stale.
	if windows, err = c.cachedList(ctx); err != nil {
		return nil, false, err
	}
	if target := choose(windows); target != nil && target.pings && !target.Popup {
		if answered, err = c.ping(ctx, windows, target); err == nil {
			windows, err = c.cachedList(ctx)
		}
		if now := choose(windows); err != nil || answered && now != nil && now.Client == target.Client {
			return windows, answered, err
		}
	}
	if windows, err = c.list(ctx); err != nil {
		return nil, false, err
	}
	target := choose(windows)
	if answered, err = c.ping(ctx, windows, target); err == nil && target != nil {
		windows, err = c.list(ctx)
	}
	return windows, answered, err
}

// Settle pings the app that has the keyboard.
func (c *Conn) Settle(ctx context.Context) error {
	_, err := c.pingActive(ctx)
	return err
}

func (c *Conn) pingActive(ctx context.Context) (answered bool, err error) {
	_, answered, err = c.pingChosen(ctx, func(windows []clientWindow) *clientWindow {
		return first(windows, func(w clientWindow) bool { return w.Active })
	})
	return answered, err
}

// ping reports whether the app itself said that it had caught up.
func (c *Conn) ping(ctx context.Context, windows []clientWindow, target *clientWindow) (answered bool, err error) {
	if target == nil {
		return false, nil
	}
	// Any window on the app's connection will do, and a pop-up is the first to go.
	via := target
	if target.Popup || !target.pings {
		if via = first(windows, func(w clientWindow) bool { return w.Client == target.Client && w.pings && !w.Popup }); via == nil {
			return false, c.awaitIdle(ctx, target.PID)
		}
	}

	window, protocol, serial := xproto.Window(via.ID), uint32(c.atoms["_NET_WM_PING"]), c.serial.Add(1)
	event, err := c.provoke(ctx, func() error {
		xproto.SendEvent(c.x, false, window, 0, c.message(window, "WM_PROTOCOLS", protocol, serial, via.ID))
		return nil
	}, func(event xgb.Event) bool {
		switch e := event.(type) {
		case xproto.ClientMessageEvent:
			return e.Type == c.atoms["WM_PROTOCOLS"] && e.Data.Data32[0] == protocol && e.Data.Data32[1] == serial
		case xproto.DestroyNotifyEvent:
			return e.Window == window
		case xproto.UnmapNotifyEvent:
			return e.Window == window
		}
		return false
	})
	_, answered = event.(xproto.ClientMessageEvent)
	return answered, err
}

// awaitIdle stands in for a ping to an app that takes none, such as xterm. Input
// wakes a process at once, so one that sleeps right through a round trip has read it.
func (c *Conn) awaitIdle(ctx context.Context, pid int) error {
	const (
		sample = 300 * time.Microsecond
		// The server may answer us before an app that asked first, so one quiet sample is not enough.
		quietSamples = 3
		// An app that is never idle is given this much processor time, and one that we cannot see this long.
		busyLimit, unseenWait = 500 * time.Millisecond, 50 * time.Millisecond
	)
	if !c.neighbour || pid == 0 {
		return c.pause(ctx, unseenWait)
	}
	var before proc.Activity
	atFirst, _ := proc.Inspect(pid)
	for began, quiet := time.Now(), 0; ; {
		if err := c.exchange(ctx, c.roundTrip); err != nil {
			return err
		}
		now, there := proc.ActivityOf(pid)
		if quiet++; now.Running || now.Stopped || now != before {
			quiet = 0
		}
		if info, _ := proc.Inspect(pid); !there || quiet == quietSamples || info.CPU-atFirst.CPU > busyLimit {
			return nil
		}
		before = now
		if err := c.pause(ctx, max(sample, min(time.Since(began)/8, unseenWait))); err != nil {
			return err
		}
	}
}
