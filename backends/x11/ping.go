package x11

import (
	"context"
	"errors"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"kasmstar/backends/proc"
)

// Ping returns once a window's app has read all input sent so far, or the window
// has gone. For an app that hangs it returns the context's error.
func (c *Conn) Ping(ctx context.Context, id uint32) error {
	windows, err := c.Windows(ctx)
	if err != nil {
		return err
	}
	_, err = c.ping(ctx, windows, first(windows, func(w Window) bool { return w.ID == id }))
	return err
}

// Settle pings the app that has the keyboard.
func (c *Conn) Settle(ctx context.Context) error {
	_, err := c.pingActive(ctx)
	return err
}

func (c *Conn) pingActive(ctx context.Context) (answered bool, err error) {
	windows, err := c.Windows(ctx)
	if err != nil {
		return false, err
	}
	return c.ping(ctx, windows, first(windows, func(w Window) bool { return w.Active }))
}

// ping reports whether the app itself said that it had caught up.
func (c *Conn) ping(ctx context.Context, windows []Window, target *Window) (answered bool, err error) {
	if target == nil {
		return false, nil
	}
	// Any window on the app's connection will do, and a pop-up is the first to go.
	via := target
	if target.Popup || !target.pings {
		if via = first(windows, func(w Window) bool { return w.Client == target.Client && w.pings && !w.Popup }); via == nil {
			return false, c.awaitIdle(ctx, target.PID)
		}
	}

	window, protocol, serial := xproto.Window(via.ID), uint32(c.atoms["_NET_WM_PING"]), c.serial.Add(1)
	event, err := c.provoke(ctx, func() error {
		return xproto.SendEventChecked(c.x, false, window, 0, c.message(window, "WM_PROTOCOLS", protocol, serial, via.ID)).Check()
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
	if _, gone := errors.AsType[xproto.WindowError](err); gone {
		return false, nil
	}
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
