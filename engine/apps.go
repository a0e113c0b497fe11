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

// BeforeClose registers fn to run at the end of the scenario, before the apps are released.
func (v Apps) BeforeClose(fn func()) {
	v.call.session.beforeClose = append(v.call.session.beforeClose, fn)
}

// Add makes an app the current one, watches for its exit, and releases it when the session ends.
// An app that the scenario already holds is not added twice, so that all its handles agree on how it may end.
func (v Apps) Add(app ui.App, player string) *App {
	for _, held := range v.All() {
		if held.App == app && !held.closed.Load() {
			v.Use(held)
			return held
		}
	}
	s, added := v.call.session, v.call.addApp(app, player)
	added.exitHandled = make(chan struct{})
	go func() {
		defer close(added.exitHandled)
		<-app.Ended()
		if failure := added.exitFault(); failure != nil && (failure.Code != fault.Exited || !s.stop.mayAwaitExit) {
			s.Stop(cmp.Or(s.brokenDependency(), failure))
		}
	}()
	return added
}

// AddFailed adds an app that failed to start, so that its output is saved and it is released.
// Its exit is not reported, because the launch error already covers it.
func (v Apps) AddFailed(app ui.App, player string) *App {
	added := v.call.addApp(app, player)
	added.MarkClosed()
	v.call.session.launchFailed = true
	return added
}

func (c *Call) addApp(app ui.App, player string) *App {
	s, added := c.session, NewApp(app, player)
	s.mu.Lock()
	added.screen.surface = len(s.apps) + 1
	s.apps = append(s.apps, added)
	s.mu.Unlock()
	c.Apps().Use(added)
	s.Record().Event(report.Subject{App: app.Name()})
	return added
}

// Use makes an added app the current one.
func (v Apps) Use(app *App) {
	c := v.call
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	c.session.current, c.app = app, app
}

// SetSubject makes an app the subject of the call's row, and leaves the current app unchanged.
func (v Apps) SetSubject(app *App) { v.call.app = app }

// Current returns the current app, or nil.
func (s *Session) Current() *App {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// allApps returns every app that was added, oldest first.
func (s *Session) allApps() []*App {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.apps)
}

// Require returns the current app, or an error if there is none or it has ended.
func (v Apps) Require() (*App, error) {
	c := v.call
	app := c.session.Current()
	if app == nil {
		return nil, fault.New(fault.Scenario, "%s needs an app: call launch, attach or browse first", c.Builtin.Name)
	}
	c.app = app
	if failure := app.exitFault(); failure != nil {
		return nil, failure
	}
	if app.hasEnded() && !app.closed.Load() && !app.awaited.Load() {
		return nil, fault.New(fault.Failed, "%s has closed", app.Name())
	}
	if app.hasEnded() {
		return nil, fault.New(fault.Scenario, "%s has ended, as the scenario asked: launch or use another app first", app.Name())
	}
	return app, nil
}

// CurrentOrScreen returns the current app, or the desktop itself when the scenario has none.
func (v Apps) CurrentOrScreen() (*App, error) {
	c := v.call
	current, screen := c.session.Current(), c.session.options.Library.Screen
	if screen == nil || current != nil && (!current.hasEnded() || current.exitFault() != nil) {
		return v.Require()
	}
	if current != nil && current.CapturesAppOnly {
		return v.Require()
	}
	app, err := screen(c)
	if err == nil {
		c.app = app
	}
	return app, err
}

// ExitMayBeAwaited reports whether a look failed because its app exited, and the scenario
// may still wait for that exit. If the scenario never does, the run fails at its end.
func (v Apps) ExitMayBeAwaited(err error) bool {
	c := v.call
	_, notYet := AsNotYet(err)
	return !notYet && c.session.stop.mayAwaitExit && c.session.rootCause(fault.Of(err), c.app).Code == fault.Exited
}

// ErrorDialogFault records an error dialog in the trace and returns the failure for it.
func (v Apps) ErrorDialogFault(app *App, dialog ui.ErrorDialog) *fault.Error {
	v.call.session.Record().UpdateVisual(func(v *report.Visual) { v.ErrorDialog, v.ErrorDialogTitle = true, dialog.Title })
	failure := fault.New(fault.Failed, "%s shows an error dialog, %q", app.Name(), dialog.Title)
	if dialog.Text != "" {
		failure = fault.New(fault.Failed, "%w: %s", failure.Err, dialog.Text)
	}
	failure.Code = fault.ErrorDialog
	return failure
}
