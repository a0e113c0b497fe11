package desktop

import (
	"cmp"
	"context"
	"errors"

	"kasmstar/backends/desktop/wayland"
	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// displayServer is the display server of a private desktop. The desktop calls
// the methods in this order, and adds the home folder and the buses itself.
type displayServer interface {
	// Environ adds the variables that make toolkits use this server. After Connect, it may know more of them.
	Environ(env []string) []string
	// Files returns the files that the server needs, by their paths in the desktop's folder.
	Files() map[string]string
	// Start starts the server, and does not wait for it.
	Start(env []string) error
	// Connect waits until the server listens. The caller closes the connection.
	Connect(ctx context.Context, env []string) (ui.Display, error)
	// Manager returns the window manager if it is a process of its own, for the
	// caller to watch and to end. Otherwise it returns nil.
	Manager() *proc.Process
	// PublishAccessibilityBus advertises the bus to apps, if the display has a way to do that.
	PublishAccessibilityBus(ctx context.Context, address string) error
	// AwaitReady waits until an app can show a window.
	AwaitReady(ctx context.Context) error
	// Stop ends the server. It may be called after any of the other methods.
	Stop()
}

// Program is a program that a private desktop runs.
type Program struct {
	// Role says what it is for, such as "X server".
	Role    string
	Command []string
	// Err is set when the program was not found. The error names the package to install.
	Err error
	// OnlyFor says what needs a program that the desktop can do without. Otherwise it is "".
	OnlyFor string
}

// Programs looks for the programs that a private desktop runs.
func Programs(o Options) []Program {
	programs, _, _ := findPrograms(o)
	return programs
}

// findPrograms also returns the bus daemon's path, and a function that makes the display server for a desktop's folder.
func findPrograms(o Options) ([]Program, string, func(*folder) displayServer) {
	width, height := cmp.Or(o.Width, defaultWidth), cmp.Or(o.Height, defaultHeight)
	daemon, busErr := findBusDaemon()
	bus := Program{Role: "bus daemon", Command: []string{daemon}, Err: busErr}
	if o.Display == DisplayWayland {
		sway, swayErr := wayland.FindCompositor(o.Sway)
		xwayland, xwaylandErr := wayland.FindXwayland()
		programs := []Program{
			{Role: "compositor", Command: []string{sway}, Err: swayErr}, bus,
			{Role: "Xwayland", Command: []string{xwayland}, Err: xwaylandErr, OnlyFor: "X11 apps"},
		}
		return programs, daemon, func(f *folder) displayServer {
			return wayland.NewServer(wayland.ServerOptions{
				Sway: sway, Xwayland: xwayland, Folder: f.path, SocketFolder: f.shortPath, Width: width, Height: height,
			})
		}
	}
	xvfb, serverErr := x11.FindServer(o.Xvfb)
	if serverErr != nil {
		if _, err := wayland.FindCompositor(o.Sway); err == nil {
			serverErr = fault.New(fault.Environment,
				"%s; sway is installed, so --display wayland can run apps without an X server", serverErr)
		}
	}
	manager, managerErr := x11.FindManager(o.WindowManager)
	programs := []Program{
		{Role: "X server", Command: []string{xvfb}, Err: serverErr}, bus, {Role: "window manager", Command: manager, Err: managerErr},
	}
	return programs, daemon, func(f *folder) displayServer {
		return x11.NewServer(x11.ServerOptions{Xvfb: xvfb, Manager: manager, Folder: f.path, Width: width, Height: height})
	}
}

// Start starts a private desktop. It returns once every part is ready.
func Start(ctx context.Context, o Options) (*Desktop, error) {
	for attemptsLeft := 3; ; attemptsLeft-- {
		d, err := boot(ctx, o, (*Desktop).start)
		if attemptsLeft == 1 || !errors.Is(err, x11.ErrDisplayTaken) {
			return d, err
		}
	}
}

func (d *Desktop) start(ctx context.Context, o Options) (err error) {
	d.private = true
	programs, busDaemon, newServer := findPrograms(o)
	for _, program := range programs {
		if program.Err != nil && program.OnlyFor == "" {
			return program.Err
		}
	}
	if d.folder, err = newFolder(o.environ()); err != nil {
		return err
	}
	d.server = newServer(d.folder)
	d.env = withAccessibility(d.server.Environ(privateEnvironment(o.environ(), d.folder)))
	if d.env, err = d.folder.withPasswdEntry(ctx, d.env); err != nil {
		return err
	}
	if err := cmp.Or(d.folder.makeHome(ctx, o.HomeTemplate), d.folder.write(d.server.Files())); err != nil {
		return err
	}
	return d.startServices(ctx, busDaemon)
}

// startServices starts the buses while the display server starts, and the
// accessibility registry while the window manager does.
func (d *Desktop) startServices(ctx context.Context, busDaemon string) error {
	if err := d.server.Start(d.env); err != nil {
		return err
	}
	daemon, err := d.startBus(busDaemon, d.env)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	joined := make(chan error, 1)
	go func() { joined <- d.connectOwnBus(ctx, daemon) }()
	d.Display, err = d.server.Connect(ctx, d.env)
	d.manager = d.server.Manager()
	if err != nil {
		cancel()
		<-joined //nolint:errcheck // cancel above caused its error
		return err
	}
	if err := <-joined; err != nil {
		return err
	}
	d.env = d.server.Environ(d.env)
	if err := d.server.PublishAccessibilityBus(ctx, d.accessibilityBus); err != nil {
		return err
	}
	if err := d.startRegistry(ctx); err != nil {
		return err
	}
	return d.server.AwaitReady(ctx)
}
