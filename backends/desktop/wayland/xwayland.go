package wayland

// sway starts Xwayland when the first X11 app connects. Input and pixels go through the compositor as for any app, but only the X
// server knows these apps' menus, and only it can ping them.

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/ui"
)

// xwayland is the connection to Xwayland, which is made once it shows a window.
type xwayland struct {
	display    x11.Display
	connecting sync.Mutex
	conn       atomic.Pointer[x11.Conn]
}

// xWindows lists Xwayland's windows and pop-ups.
func (c *Conn) xWindows(ctx context.Context, views []container) ([]window, error) {
	for _, view := range views {
		if view.Window != 0 && c.xwayland.conn.Load() == nil {
			if err := c.connectX(ctx); err != nil {
				return nil, err
			}
		}
	}
	x := c.xwayland.conn.Load()
	if x == nil {
		return nil, nil
	}
	listed, err := x.Windows(ctx)
	windows := make([]window, len(listed))
	for i, w := range listed {
		w.Protocol, w.Active = "through Xwayland", false
		windows[i] = window{DesktopWindow: w, isX11: true}
	}
	return windows, err
}

func (c *Conn) connectX(ctx context.Context) error {
	c.xwayland.connecting.Lock()
	defer c.xwayland.connecting.Unlock()
	if c.xwayland.conn.Load() != nil {
		return nil
	}
	x, err := x11.Connect(ctx, c.xwayland.display)
	if err != nil {
		return fmt.Errorf("cannot connect to Xwayland: %w", err)
	}
	x.HideCursor()
	c.xwayland.conn.Store(x)
	go func(changed <-chan struct{}) {
		for {
			select {
			case <-changed:
				changed = x.WindowsChanged()
				c.windows.invalidate()
			case <-x.Lost():
				c.link.MarkLost("has lost its X server, Xwayland")
				return
			}
		}
	}(x.WindowsChanged())
	return nil
}

// pingX pings an X11 app twice. The first ping can overtake input that Xwayland has not read yet, but to get the app's answer
// Xwayland has to read all its sockets.
func (c *Conn) pingX(ctx context.Context, id uint32) (answered bool, err error) {
	x, choose := c.xwayland.conn.Load(), chooseFirst(func(w ui.DesktopWindow) bool { return w.ID == id })
	if _, answered, err = x.PingChosen(ctx, choose); answered {
		_, answered, err = x.PingChosen(ctx, choose)
	}
	return answered, err
}

// leaveXWindows tells Xwayland that the pointer is on the bare desktop, if it is. Otherwise Xwayland keeps it where it last saw
// it, and a widget that appears there is told that the pointer has entered.
func (c *Conn) leaveXWindows(ctx context.Context, at ui.Point) error {
	x := c.xwayland.conn.Load()
	if x == nil {
		return nil
	}
	if under, err := c.WindowAt(ctx, at); err != nil || under != nil {
		return err
	}
	return x.Move(ctx, at)
}

// xwaylandWrapper returns a script that runs Xwayland with a cookie. Without one, it would let in every user of the machine.
func xwaylandWrapper(program, authority string) string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	return fmt.Sprintf("#!/bin/sh\nexec %s \"$@\" -auth %s\n", quote(program), quote(authority))
}

func xLockPath(number int) string { return fmt.Sprintf("/tmp/.X%d-lock", number) }

// reserveForeignDisplays keeps sway from the X sockets that have no lock file. It would replace one, and in a container that shares
// /tmp/.X11-unix that may be the host's. The caller releases them once sway has chosen its own.
func reserveForeignDisplays() (release func()) {
	const lastTried, everyoneSticky = 32, os.ModeSticky | 0o777
	if os.Mkdir(x11.SocketFolder, everyoneSticky) == nil {
		_ = os.Chmod(x11.SocketFolder, everyoneSticky) // as X servers make it; sway would make it for its own user
	}
	folder, err := os.Open(x11.SocketFolder)
	if err != nil {
		return func() {}
	}
	_ = unix.Flock(int(folder.Fd()), unix.LOCK_EX) // another desktop must not release what this one counts on
	var reserved []string
	for number := range lastTried + 1 {
		if _, err := os.Lstat(x11.SocketPath(number)); err != nil {
			continue
		}
		if lock, err := os.OpenFile(xLockPath(number), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o444); err == nil {
			fmt.Fprintf(lock, "%10d\n", os.Getpid())
			lock.Close()
			reserved = append(reserved, lock.Name())
		}
	}
	release = sync.OnceFunc(func() {
		for _, path := range reserved {
			os.Remove(path)
		}
		folder.Close()
	})
	if len(reserved) == 0 {
		release()
	}
	return release
}

// removeXFiles removes the socket and the lock file that a killed sway has left.
func removeXFiles(display x11.Display, pid int) {
	number, isLocal := display.Number()
	if lock, _ := os.ReadFile(xLockPath(number)); isLocal && strings.Trim(string(lock), " \n\x00") == fmt.Sprint(pid) {
		os.Remove(x11.SocketPath(number))
		os.Remove(xLockPath(number))
	}
}
