package starlib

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
	"kasmstar/starlib/film"
)

// stage is a player's desktop, as a session holds it.
type stage struct {
	*desktop.Desktop
	player string
}

func (s *stage) Close() error {
	s.Desktop.Close()
	return nil
}

func stageKey(player string) string { return fmt.Sprintf("the desktop of player %q", player) }

// DesktopOptions says which desktop the settings ask for.
func DesktopOptions(settings *config.Config) desktop.Options {
	width, height, _ := config.ParseSize(settings.Runner.Screen) // unset gives the default size
	return desktop.Options{
		Mode: settings.Runner.Desktop, Parallel: settings.Runner.Jobs > 1, Width: width, Height: height,
		Xvfb: settings.Runner.Xvfb, WindowManager: settings.Runner.WindowManager, Boot: settings.Timing.Boot,
	}
}

// desktopFor returns a player's desktop, and starts or attaches to it on first
// use. A named player's is always private.
func desktopFor(c *engine.Call, player string) (*stage, error) {
	s := c.Session
	return engine.Shared(s, stageKey(player), func() (*stage, error) {
		options, began := DesktopOptions(c.Config()), time.Now()
		if player != "" {
			options.Mode = desktop.ModePrivate
		}
		opened, err := desktop.Open(c.Context(), options)
		s.Record(report.Timings{Boot: time.Since(began).Seconds()})
		connection := report.Connection{Backend: report.ViaXTEST, Connected: err == nil, AtMS: s.ElapsedMS(), Player: player}
		if err != nil {
			connection.Detail = err.Error()
		} else {
			connection.Detail = opened.String()
		}
		s.Record(report.Probes{Boot: connection.Detail})
		s.Record(connection)
		if err != nil {
			return nil, err
		}
		if err := film.Start(s, player, engine.Borrow(opened.Screen(), player)); err != nil {
			opened.Close()
			return nil, err
		}
		for _, note := range opened.Notes() {
			s.Note(note)
		}
		s.DependOn(opened)
		c.Allow(c.Timeout()) // the boot has a time of its own
		return &stage{opened, player}, nil
	})
}

// openDesktop returns the desktop of the current app, if the scenario has one yet.
func openDesktop(s *engine.Session) (*stage, bool) {
	if app := s.Current(); app != nil && !app.OwnPicture {
		return engine.Existing[*stage](s, stageKey(app.Player))
	}
	return engine.Existing[*stage](s, stageKey(""))
}

// currentDesktop returns the desktop of the current app, else the scenario's own.
func currentDesktop(c *engine.Call) (*stage, error) {
	if opened, ok := openDesktop(c.Session); ok {
		c.Row.Player = opened.player
		return opened, nil
	}
	return desktopFor(c, "")
}

// desktopEnviron returns the environment of the current desktop's apps, or ours
// while there is none.
func desktopEnviron(s *engine.Session) []string {
	if opened, ok := openDesktop(s); ok {
		return opened.Env()
	}
	return os.Environ()
}

func bareScreen(c *engine.Call) (*engine.App, error) {
	opened, err := currentDesktop(c)
	if err != nil {
		return nil, err
	}
	return engine.Borrow(opened.Screen(), opened.player), nil
}

// desktopWindows lists every window on the current desktop. A headless page is on none.
func desktopWindows(c *engine.Call) ([]ui.Window, error) {
	if _, opened := openDesktop(c.Session); !opened && c.Session.Current() != nil {
		return nil, nil
	}
	opened, err := currentDesktop(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.Context(), c.Config().Timing.Hang)
	defer cancel()
	return opened.VisibleWindows(ctx)
}

// currentDisplay returns the current desktop's connection, and the app to blame if nothing answers there.
func currentDisplay(c *engine.Call) (ui.Display, *engine.App, error) {
	c.Row.Backend = report.ViaXTEST
	_, opened := openDesktop(c.Session)
	if app := c.Session.Current(); !opened && app != nil && app.Display == nil && c.Config().Runner.CDP == "" {
		return nil, nil, fault.New(fault.Scenario, "%s needs a desktop, and the page is headless: use browse(url, headless = False)", c.Builtin.Name)
	}
	current, err := currentDesktop(c)
	if err != nil {
		return nil, nil, err
	}
	find := c.Screen
	if app := c.Session.Current(); app != nil && app.OwnPicture {
		find = func() (*engine.App, error) { return bareScreen(c) }
	}
	app, err := find()
	return current.Display, app, err
}
