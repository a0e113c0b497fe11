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
// has closed. For a hung app it returns the context's error.
func (c *Conn) Ping(ctx context.Context, id uint32) error {
	_, _, err := c.pingChosen(ctx, func(windows []clientWindow) *clientWindow {
		return firstWindow(windows, func(w clientWindow) bool { return w.ID == id })
	})
	return err
}

// PingChosen pings the window that a function picks, if it picks any. It returns
// the windows as they are afterwards, and whether the app itself answered.
func (c *Conn) PingChosen(ctx context.Context, choose func([]ui.DesktopWindow) *ui.DesktopWindow) ([]ui.DesktopWindow, bool, error) {
	windows, answered, err := c.pingChosen(ctx, func(windows []clientWindow) *clientWindow {
		chosen := choose(desktopWindows(windows))
		return firstWindow(windows, func(w clientWindow) bool { return chosen != nil && w.ID == chosen.ID })
	})
	return desktopWindows(windows), answered, err
}

func (c *Conn) pingChosen(
	ctx context.Context, choose func([]clientWindow) *clientWindow,
) (windows []clientWindow, answered bool, err error) {
	// The reply arrives after every earlier event, so it also brings the cached list up to date.
	// That saves two round trips, unless the new list shows that the choice was stale.
	if windows, err = c.cachedList(ctx); err != nil {
		return nil, false, err
	}
	if target := choose(windows); target != nil && target.supportsPing && !target.Popup {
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

// Settle pings the app that has the keyboard focus.
func (c *Conn) Settle(ctx context.Context) error {
	_, err := c.pingActive(ctx)
	return err
}

func (c *Conn) pingActive(ctx context.Context) (answered bool, err error) {
	_, answered, err = c.pingChosen(ctx, func(windows []clientWindow) *clientWindow {
		return firstWindow(windows, func(w clientWindow) bool { return w.Active })
	})
	return answered, err
}

// ping waits for the target's app to catch up, and reports whether the app itself replied.
func (c *Conn) ping(ctx context.Context, windows []clientWindow, target *clientWindow) (answered bool, err error) {
	if target == nil {
		return false, nil
	}
	// Any window on the app's connection will do. Avoid a pop-up, which is the likeliest to close.
	via := target
	if target.Popup || !target.supportsPing {
		via = firstWindow(windows, func(w clientWindow) bool { return w.Client == target.Client && w.supportsPing && !w.Popup })
		if via == nil {
			return false, c.awaitInputRead(ctx, target)
		}
	}

	window, protocol, serial := xproto.Window(via.ID), uint32(c.atoms["_NET_WM_PING"]), c.serial.Add(1)
	event, err := c.requestAndAwait(ctx, func() error {
		xproto.SendEvent(c.x, false, window, 0, c.clientMessage(window, "WM_PROTOCOLS", protocol, serial, via.ID))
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

// awaitInputRead replaces the ping for an app that does not support it, such as xterm or a Java app.
func (c *Conn) awaitInputRead(ctx context.Context, w *clientWindow) error {
	if isIdle, err := c.awaitIdle(ctx, w.PID); !isIdle {
		return err
	}
	// A thread that waits for a reply also moves input from the socket to Xlib's queue. The thread that handles input then
	// sleeps on, in Java for up to 500 ms. So wake it, with news of a property that no app knows.
	window := xproto.Window(w.ID)
	err := c.exchange(ctx, func() error {
		xproto.SendEvent(c.x, false, window, 0, string(xproto.PropertyNotifyEvent{
			Window: window, Atom: c.atoms["_KASMSTAR_WAKE"], State: xproto.PropertyDelete,
		}.Bytes()))
		return nil
	})
	if err == nil {
		_, err = c.awaitIdle(ctx, w.PID)
	}
	return err
}

// awaitIdle waits until a process sleeps through a whole round trip, and reports whether it did. An event
// wakes a process at once, so it has then read all that it was sent.
func (c *Conn) awaitIdle(ctx context.Context, pid int) (isIdle bool, err error) {
	const (
		sampleInterval = 300 * time.Microsecond
		// The server may answer this connection before an app that asked first, so one quiet sample is not enough.
		quietSamples = 3
		// An app that is never idle gets maxBusyCPU of processor time. One whose process cannot be seen gets a fixed delay.
		maxBusyCPU, fallbackDelay = 500 * time.Millisecond, 50 * time.Millisecond
	)
	if !c.samePIDNamespace || pid == 0 {
		return false, c.sleep(ctx, fallbackDelay)
	}
	var before proc.Activity
	initial, _ := proc.Inspect(pid)
	for began, quiet := time.Now(), 0; ; {
		if err := c.exchange(ctx, c.roundTrip); err != nil {
			return false, err
		}
		now, exists := proc.ActivityOf(pid)
		if quiet++; now.Running || now.Stopped || now != before {
			quiet = 0
		}
		if info, _ := proc.Inspect(pid); !exists || quiet == quietSamples || info.CPU-initial.CPU > maxBusyCPU {
			return quiet == quietSamples, nil
		}
		// Only a running process is sampled less and less often. With long pauses, one with a timer would never be seen quiet.
		pause := sampleInterval
		if before = now; now.Running || now.Stopped {
			pause = max(pause, min(time.Since(began)/8, fallbackDelay))
		}
		if err := c.sleep(ctx, pause); err != nil {
			return false, err
		}
	}
}
