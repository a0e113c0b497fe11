package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"kasmstar/backends/desktop/x11"
	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
)

// knownManagers are the window managers that are looked for, the lightest first.
var knownManagers = []string{"openbox", "xfwm4", "metacity", "marco", "icewm", "fluxbox", "jwm"}

// FindServer returns the path of a private desktop's X server.
func FindServer(o Options) (string, error) {
	return proc.Find(cmp.Or(o.Xvfb, "Xvfb"), "xvfb", "runner.xvfb")
}

// FindBus returns the path of the program that runs a session bus.
func FindBus() (string, error) { return proc.Find("dbus-daemon", "dbus", "") }

// FindManager returns the command of a private desktop's window manager.
func FindManager(o Options) ([]string, error) {
	const debianPackage, setting = "openbox", "runner.window_manager"
	if o.WindowManager != "" {
		path, err := proc.Find(o.WindowManager, debianPackage, setting)
		return managerCommand(path), err
	}
	for _, name := range knownManagers {
		if path, err := proc.Find(name, debianPackage, setting); err == nil {
			return managerCommand(path), nil
		}
	}
	return nil, fault.MissingProgram("a window manager", debianPackage, setting)
}

// managerCommand turns compositing off, which brings shadows and a delay to every frame.
func managerCommand(path string) []string {
	options := map[string]string{"openbox": "--sm-disable", "xfwm4": "--compositor=off", "metacity": "--no-composite", "marco": "--no-composite"}
	return append([]string{path}, strings.Fields(options[filepath.Base(path)])...)
}

// errDisplayTaken means that another server chose the same number at the same moment.
var errDisplayTaken = errors.New("the display number is taken")

// Start starts a private desktop. It returns once every part has said that it is ready.
func Start(ctx context.Context, o Options) (*Desktop, error) {
	for attemptsLeft := 3; ; attemptsLeft-- {
		d, err := boot(ctx, o, (*Desktop).start)
		if attemptsLeft == 1 || !errors.Is(err, errDisplayTaken) {
			return d, err
		}
	}
}

func (d *Desktop) start(ctx context.Context, o Options) (err error) {
	d.private = true
	xvfb, noServer := FindServer(o)
	dbusDaemon, noBus := FindBus()
	manager, noManager := FindManager(o)
	if err := cmp.Or(noServer, noBus, noManager); err != nil {
		return err
	}
	if d.folder, err = newFolder(o.environ()); err != nil {
		return err
	}
	number := freeDisplay()
	display := d.folder.display(number)
	d.env = onDisplay(privateEnvironment(o.environ(), d.folder), display)
	if err := d.folder.write(privateFiles()); err != nil {
		return err
	}

	// The buses come up while the server does, and the registry while the window manager does.
	if d.server, err = startServer(xvfb, number, d.folder, d.env, o); err != nil {
		return err
	}
	bus, err := d.startBus(dbusDaemon, d.env)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	joined := make(chan error, 1)
	go func() { joined <- d.joinBus(ctx, bus) }()
	if err := d.startDisplay(ctx, display, manager); err != nil {
		cancel()
		<-joined //nolint:errcheck // it was cut short by this error
		return err
	}
	if err := <-joined; err != nil {
		return err
	}
	if err := d.X.PublishAccessibilityBus(ctx, d.accessibilityBus); err != nil {
		return err
	}
	if err := d.startRegistry(ctx); err != nil {
		return err
	}
	return d.awaitManager(ctx, filepath.Base(manager[0]))
}

func (d *Desktop) startDisplay(ctx context.Context, display x11.Display, manager []string) (err error) {
	if err := d.server.await(ctx); err != nil {
		if _, noSocket := os.Lstat(x11.SocketPath(d.server.number)); noSocket == nil && !d.server.Alive() && d.server.Status().Signal == 0 {
			return fmt.Errorf("%w: %w", errDisplayTaken, err)
		}
		return err
	}
	// Openbox parses the compose table again for each key that typing borrows, and holds up clicks meanwhile.
	env := proc.With(d.env, "XCOMPOSEFILE="+os.DevNull)
	if d.manager, err = proc.Start(proc.Spec{Argv: manager, Env: env, Keep: serviceLog, Tied: true}); err != nil {
		return fmt.Errorf("cannot start the window manager: %w", err)
	}
	d.X, err = x11.Connect(ctx, display)
	return err
}

func (d *Desktop) awaitManager(ctx context.Context, name string) error {
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = d.manager.Wait(waiting)
		cancel()
	}()
	err := d.X.AwaitManager(waiting)
	if waiting.Err() != nil {
		return notStarted(ctx, name, d.manager)
	}
	return err
}
