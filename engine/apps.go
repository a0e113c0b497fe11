package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/report"
)

// App is an app that a session holds.
type App struct {
	ui.App
	// Abilities holds the answer of ui.App.Abilities. Elements is never nil.
	ui.Abilities
	Player string

	// closed is set once the scenario closes the app, and awaited once it waits for it.
	closed, awaited atomic.Bool
	// excused holds the windows that the scenario has expected or acted in.
	excused map[uint32]bool
	dialogs pageDialogs
	hung    bool
	secrets secretFields
}

// Borrow wraps an app that the session uses without holding or watching it.
func Borrow(app ui.App, player string) *App {
	abilities := app.Abilities()
	if abilities.Elements == nil {
		abilities.Elements = noElements{}
	}
	return &App{App: app, Abilities: abilities, Player: player, excused: map[uint32]bool{}}
}

// Hold makes an app the current one, watches it, and releases it when the session ends.
func (c *Call) Hold(app ui.App, player string) *App {
	s, held := c.Session, c.keep(app, player)
	go func() {
		<-app.Ended()
		if down := held.downfall(); down != nil && (down.Code != fault.Exited || !s.watch.mayWait) {
			s.Stop(cmp.Or(s.brokenLifeline(), down))
		}
	}()
	return held
}

// HoldFailed keeps an app that did not come up, for its output and its release.
// The error of its launch says all there is to say of it.
func (c *Call) HoldFailed(app ui.App, player string) *App {
	held := c.keep(app, player)
	held.Closing()
	c.Session.launchFailed = true
	return held
}

func (c *Call) keep(app ui.App, player string) *App {
	s, held := c.Session, Borrow(app, player)
	s.mu.Lock()
	s.apps = append(s.apps, held)
	s.mu.Unlock()
	c.Use(held)
	s.Record(report.Subject{App: app.Name()})
	return held
}

// Use makes a held app the current one.
func (c *Call) Use(app *App) {
	c.Session.mu.Lock()
	defer c.Session.mu.Unlock()
	c.Session.current, c.app = app, app
}

// Concerning says that the call is about an app other than the current one.
func (c *Call) Concerning(app *App) { c.app = app }

// Current returns the current app, or nil.
func (s *Session) Current() *App {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Apps lists the apps that the session has held, oldest first.
func (s *Session) Apps() []*App {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.apps)
}

// App returns the current app, which must still be there.
func (c *Call) App() (*App, error) {
	app := c.Session.Current()
	if app == nil {
		return nil, fault.New(fault.Scenario, "%s needs an app: call launch, attach or browse first", c.Builtin.Name)
	}
	c.app = app
	if down := app.downfall(); down != nil {
		return nil, down
	}
	if app.gone() && !app.closed.Load() && !app.awaited.Load() {
		return nil, fault.New(fault.Failed, "%s has closed", app.Name())
	}
	if app.gone() {
		return nil, fault.New(fault.Scenario, "%s has ended, as the scenario asked: launch or use another app first", app.Name())
	}
	return app, nil
}

// Screen returns the current app, or the desktop itself when the scenario has none.
func (c *Call) Screen() (*App, error) {
	current, screen := c.Session.Current(), c.Session.options.Library.Screen
	if screen == nil || current != nil && (!current.gone() || current.downfall() != nil) {
		return c.App()
	}
	if current != nil && current.OwnPicture {
		return c.App()
	}
	app, err := screen(c)
	if err == nil {
		c.app = app
	}
	return app, err
}

// MayYetWait reports whether a look failed because its app has exited, in a
// scenario that may go on to wait for that. If it does not, the run fails at its end.
func (c *Call) MayYetWait(err error) bool {
	_, unready := AsNotYet(err)
	return !unready && c.Session.watch.mayWait && c.Session.blame(fault.Of(err), c.app).Code == fault.Exited
}

// Closing says that the scenario is about to close the app, so that no way of
// ending counts against it.
func (a *App) Closing() { a.closed.Store(true) }

// Awaited says that the scenario has waited for the app's exit. A crash still counts.
func (a *App) Awaited() { a.awaited.Store(true) }

// Excuse says that the scenario has expected a window or acted in it, so that
// it may be an error dialog.
func (a *App) Excuse(window uint32) { a.excused[window] = true }

// Alive reports whether the app is still there.
func (a *App) Alive() bool { return !a.gone() }

// Fallen returns the failure that the app's end amounts to, or nil.
func (a *App) Fallen() error {
	if down := a.downfall(); down != nil {
		return down
	}
	return nil
}

func (a *App) gone() bool {
	select {
	case <-a.Ended():
		return true
	default:
		return false
	}
}

func (a *App) downfall() *fault.Error {
	if !a.gone() || a.closed.Load() {
		return nil
	}
	down := a.judgeExit()
	if down != nil {
		down.Seen = LastWords(a.Output())
	}
	return down
}

// LastWords returns the end of an app's output, for a failure's explanation.
func LastWords(output string) string {
	const most = 5
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if lines[0] == "" {
		return ""
	}
	return "its output ends: " + strings.Join(lines[max(0, len(lines)-most):], "\n")
}

func (a *App) judgeExit() *fault.Error {
	switch exit := a.Exit(); {
	case exit.Restarted:
		return fault.Down(fault.Restarted, "%s crashed and came back under a new process id", a.Name())
	case exit.Crash != "":
		return fault.Down(fault.Crashed, "%s crashed: %s", a.Name(), exit.Crash)
	case exit.Harmless || a.awaited.Load():
		return nil
	case exit.Code != nil:
		return fault.Down(fault.Exited, "%s exited with code %d, and the scenario neither closed it nor waited for it", a.Name(), *exit.Code)
	}
	return fault.Down(fault.Exited, "%s exited or crashed, and the scenario neither closed it nor waited for it", a.Name())
}

// ErrorDialogs returns the app's open error dialogs that the scenario has not excused.
func (a *App) ErrorDialogs(ctx context.Context) ([]ui.ErrorDialog, error) {
	if a.Program == nil {
		return nil, nil
	}
	dialogs, err := a.Program.ErrorDialogs(ctx)
	return slices.DeleteFunc(dialogs, func(d ui.ErrorDialog) bool { return a.excused[d.ID] }), err
}

// ErrorDialogFault records an error dialog and returns the failure that it is.
func (s *Session) ErrorDialogFault(app *App, dialog ui.ErrorDialog) *fault.Error {
	s.UpdateVisual(func(v *report.Visual) { v.ErrorDialog, v.ErrorDialogTitle = true, dialog.Title })
	shown := fault.New(fault.Failed, "%s shows an error dialog, %q", app.Name(), dialog.Title)
	if dialog.Text != "" {
		shown = fault.New(fault.Failed, "%w: %s", shown.Err, dialog.Text)
	}
	shown.Code = fault.ErrorDialog
	return shown
}
