package resources

import (
	"context"
	"fmt"
	"os"
	"time"

	"kasmstar/backends/desktop"
	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/report"
)

// playerDesktop is a desktop and the player who uses it. The default player's name is empty.
type playerDesktop struct {
	*desktop.Desktop
	player string
}

func (d *playerDesktop) Close() error {
	d.Desktop.Close()
	return nil
}

func desktopState(player string) engine.State[*playerDesktop] {
	return engine.State[*playerDesktop]{Label: fmt.Sprintf("the desktop of player %q", player)}
}

// DesktopOptions converts the settings to the options for opening a desktop.
func DesktopOptions(settings *config.Config) desktop.Options {
	width, height, _ := config.ParseSize(settings.Runner.Screen) // unset gives the default size
	return desktop.Options{
		Mode: settings.Runner.Desktop, Parallel: settings.Runner.Jobs > 1, Width: width, Height: height,
		Xvfb: settings.Runner.Xvfb, WindowManager: settings.Runner.WindowManager, BootTimeout: settings.Timing.Boot,
		HomeTemplate: settings.Runner.HomeTemplate, Display: settings.Runner.Display, Sway: settings.Runner.Sway,
	}
}

// freshHome marks a session whose apps get a new home even on an attached desktop.
type freshHome struct{}

func (freshHome) Close() error { return nil }

var freshHomeState = engine.State[freshHome]{Label: "the fresh home"}

// UseFreshHome gives a session's apps a new home even on an attached desktop. Call it before the desktop opens.
func UseFreshHome(session engine.Host) {
	freshHomeState.Ensure(session, func() freshHome { return freshHome{} })
}

// desktopFor returns a player's desktop, and starts or attaches to it on first use. A named player always gets a private
// desktop.
func desktopFor(c *engine.Call, player string) (*playerDesktop, error) {
	return desktopState(player).Open(c, func() (*playerDesktop, error) {
		options, began := DesktopOptions(c.Env().Config()), time.Now()
		if player != "" {
			options.Mode = desktop.ModePrivate
		}
		_, options.FreshHome = freshHomeState.Get(c)
		opened, err := openDesktop(c, options)
		c.Record().Event(report.Timings{Boot: time.Since(began).Seconds()})
		connection := report.Connection{Backend: report.ViaXTEST, Connected: err == nil, AtMS: c.Record().ElapsedMS(), Player: player}
		if err != nil {
			connection.Detail = err.Error()
		} else {
			connection.Detail = opened.String()
		}
		c.Record().Event(report.Probes{Boot: connection.Detail})
		c.Record().Event(connection)
		if err != nil {
			return nil, err
		}
		if err := startVideo(c, player, engine.NewApp(opened.Screen(), player)); err != nil {
			opened.Close()
			return nil, err
		}
		for _, note := range opened.Notes() {
			c.Record().Note(note)
		}
		c.Apps().DependOn(opened)
		c.ResetTimeout(c.Timeout()) // the boot does not count against the call's timeout
		return &playerDesktop{opened, player}, nil
	})
}

// CheckAttachable returns an error if a player has no desktop yet, and the one that it would get cannot have the user's apps.
func CheckAttachable(c *engine.Call, player string) error {
	if _, isOpen := desktopState(player).Get(c); isOpen {
		return nil
	}
	return desktop.CheckAttachable(DesktopOptions(c.Env().Config()))
}

// existingDesktop returns the current app's desktop, or else the default player's. It does not open one.
func existingDesktop(c *engine.Call) (*playerDesktop, bool) {
	if app := c.Apps().Current(); app != nil {
		// A player's page is on that player's desktop only if launch started it. browse shows every page on the default one.
		if opened, ok := desktopState(app.Player).Get(c); ok && opened.Display == app.Display {
			return opened, true
		}
	}
	return desktopState("").Get(c)
}

// currentDesktop returns the current app's desktop, or else the default player's, which it opens if necessary.
func currentDesktop(c *engine.Call) (*playerDesktop, error) {
	if opened, ok := existingDesktop(c); ok {
		c.Row.Player = opened.player
		return opened, nil
	}
	return desktopFor(c, "")
}

// EnsureDesktop opens a desktop for the scenario if it has none.
func EnsureDesktop(c *engine.Call) error {
	_, err := currentDesktop(c)
	return err
}

// DesktopEnviron returns the environment that apps on the current desktop get. If no desktop is open, it returns this
// process's environment.
func DesktopEnviron(c *engine.Call) []string {
	if opened, ok := existingDesktop(c); ok {
		return opened.Env()
	}
	return os.Environ()
}

// Screen returns the whole current desktop as an app. It is the library's engine.Library.Screen.
func Screen(c *engine.Call) (*engine.App, error) {
	opened, err := currentDesktop(c)
	if err != nil {
		return nil, err
	}
	return engine.NewApp(opened.Screen(), opened.player), nil
}

// DesktopWindows lists the visible windows on the current desktop. It returns none for a headless page, and opens no desktop
// for it.
func DesktopWindows(c *engine.Call) ([]ui.Window, error) {
	if _, opened := existingDesktop(c); !opened && c.Apps().Current() != nil {
		return nil, nil
	}
	opened, err := currentDesktop(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Hang)
	defer cancel()
	return opened.VisibleWindows(ctx)
}

// CurrentDisplay returns the current desktop's display, and the app to blame if a request to that display gets no answer.
func CurrentDisplay(c *engine.Call) (ui.Display, *engine.App, error) {
	c.Row.Backend = report.ViaXTEST
	_, opened := existingDesktop(c)
	if app := c.Apps().Current(); !opened && app != nil && app.Display == nil && c.Env().Config().Runner.CDP == "" {
		return nil, nil, fault.New(fault.Scenario,
			"%s needs a desktop, and the page is headless: use browse(url, headless = False)", c.Builtin.Name)
	}
	current, err := currentDesktop(c)
	if err != nil {
		return nil, nil, err
	}
	find := c.Apps().CurrentOrScreen
	if app := c.Apps().Current(); app != nil && app.CapturesAppOnly {
		find = func() (*engine.App, error) { return Screen(c) }
	}
	app, err := find()
	return current.Display, app, err
}
