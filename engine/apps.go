package engine

import (
	"cmp"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/report"
)

// Apps is a builtin's view of the scenario's apps. A method that chooses an app also
// makes it the subject of the call's row. Any goroutine may use Current, All and Capture.
type Apps struct{ call *Call }

// Current returns the current app, which may have ended, or nil.
func (v Apps) Current() *App { return v.call.session.Current() }

// All lists the apps that the scenario has opened, oldest first.
func (v Apps) All() []*App { return v.call.session.allApps() }

// BeforeClose has fn called at the end of the scenario, while the apps are still up.
func (v Apps) BeforeClose(fn func()) {
	v.call.session.beforeClose = append(v.call.session.beforeClose, fn)
}

// Add makes an app the current one, watches it, and releases it when the session ends.
func (v Apps) Add(app ui.App, player string) *App {
	s, held := v.call.session, v.call.keep(app, player)
	go func() {
		<-app.Ended()
		if down := held.exitFault(); down != nil && (down.Code != fault.Exited || !s.watch.mayWait) {
			s.Stop(cmp.Or(s.brokenLifeline(), down))
		}
	}()
	return held
}

// AddFailed keeps an app that did not come up, for its output and its release.
// The error of its launch says all there is to say of it.
func (v Apps) AddFailed(app ui.App, player string) *App {
	held := v.call.keep(app, player)
	held.MarkClosed()
	v.call.session.launchFailed = true
	return held
}

func (c *Call) keep(app ui.App, player string) *App {
	s, held := c.session, NewApp(app, player)
	s.mu.Lock()
	s.apps = append(s.apps, held)
	s.mu.Unlock()
	c.Apps().Use(held)
	s.Record().Event(report.Subject{App: app.Name()})
	return held
}

// Use makes a held app the current one.
func (v Apps) Use(app *App) {
	c := v.call
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	c.session.current, c.app = app, app
}

// SetSubject says that the call is about an app other than the current one.
func (v Apps) SetSubject(app *App) { v.call.app = app }

// Current returns the current app, or nil.
func (s *Session) Current() *App {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// allApps lists the apps that the session has held, oldest first.
func (s *Session) allApps() []*App {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.apps)
}

// Require returns the current app, which must still be there.
func (v Apps) Require() (*App, error) {
	c := v.call
	app := c.session.Current()
	if app == nil {
		return nil, fault.New(fault.Scenario, "%s needs an app: call launch, attach or browse first", c.Builtin.Name)
	}
	c.app = app
	if down := app.exitFault(); down != nil {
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

// CurrentOrScreen returns the current app, or the desktop itself when the scenario has none.
func (v Apps) CurrentOrScreen() (*App, error) {
	c := v.call
	current, screen := c.session.Current(), c.session.options.Library.Screen
	if screen == nil || current != nil && (!current.gone() || current.exitFault() != nil) {
		return v.Require()
	}
	if current != nil && current.OwnPicture {
		return v.Require()
	}
	app, err := screen(c)
	if err == nil {
		c.app = app
	}
	return app, err
}

// ExitMayBeAwaited reports whether a look failed because its app has exited, in a
// scenario that may go on to wait for that. If it does not, the run fails at its end.
func (v Apps) ExitMayBeAwaited(err error) bool {
	c := v.call
	_, unready := AsNotYet(err)
	return !unready && c.session.watch.mayWait && c.session.blame(fault.Of(err), c.app).Code == fault.Exited
}

// ErrorDialogFault records an error dialog and returns the failure that it is.
func (v Apps) ErrorDialogFault(app *App, dialog ui.ErrorDialog) *fault.Error {
	v.call.session.Record().UpdateVisual(func(v *report.Visual) { v.ErrorDialog, v.ErrorDialogTitle = true, dialog.Title })
	shown := fault.New(fault.Failed, "%s shows an error dialog, %q", app.Name(), dialog.Title)
	if dialog.Text != "" {
		shown = fault.New(fault.Failed, "%w: %s", shown.Err, dialog.Text)
	}
	shown.Code = fault.ErrorDialog
	return shown
}
