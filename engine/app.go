package engine

import (
	"context"
	"strings"
	"sync/atomic"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// App is a ui.App with the state that a session keeps about it.
type App struct {
	ui.App
	// Abilities caches the result of ui.App.Abilities. Elements is never nil.
	ui.Abilities
	Player string

	// closed is set when the scenario closes the app, and awaited when it waits for the app to exit.
	closed, awaited atomic.Bool
	// expectedWindows holds the windows that the scenario has expected or acted in.
	expectedWindows map[uint32]bool
	// checkedDocuments holds a page's documents in which a check has found something.
	checkedDocuments map[string]bool
	// mayQuit is set after the scenario's end, when an exit with code 0 is no longer a failure.
	mayQuit atomic.Bool
	// showsCopies is set once a copy of an earlier state may cover it.
	showsCopies atomic.Bool
	trouble     appTrouble
	dialogs     pageDialogs
	hung        bool
	secrets     secretFields
	typed       *typedFields
	screen      appScreen
	// exitHandled is closed once the session has acted on the app's end. It is nil if nothing watches for that.
	exitHandled chan struct{}
}

// NewApp wraps an app. The session neither watches nor releases it, unlike one given to Apps.Add.
func NewApp(app ui.App, player string) *App {
	abilities := app.Abilities()
	if abilities.Elements == nil {
		abilities.Elements = noElements{}
	}
	typed := new(typedFields)
	abilities.Elements = watchedElements{abilities.Elements, typed}
	return &App{
		App: app, Abilities: abilities, Player: player, typed: typed,
		expectedWindows: map[uint32]bool{}, checkedDocuments: map[string]bool{},
	}
}

// MarkClosed records that the scenario is about to close the app. After that, no exit
// is a failure, not even a crash.
func (a *App) MarkClosed() { a.closed.Store(true) }

// MarkAwaited records that the scenario has waited for the app to exit. A crash is still a failure.
func (a *App) MarkAwaited() { a.awaited.Store(true) }

// Awaited reports whether the scenario has waited for the app to exit, and so has seen how it ended.
func (a *App) Awaited() bool { return a.awaited.Load() }

// ExpectWindow records that the scenario has expected a window or acted in it. Such a
// window does not fail the run, even if it is an error dialog.
func (a *App) ExpectWindow(window uint32) { a.expectedWindows[window] = true }

// Alive reports whether the app is still running.
func (a *App) Alive() bool { return !a.hasEnded() }

// ExitError returns the failure if the app has crashed or exited unexpectedly, or else nil.
func (a *App) ExitError() error {
	if failure := a.exitFault(); failure != nil {
		return failure
	}
	return nil
}

func (a *App) hasEnded() bool {
	select {
	case <-a.Ended():
		return true
	default:
		return false
	}
}

func (a *App) exitFault() *fault.Error {
	if !a.hasEnded() || a.closed.Load() {
		return nil
	}
	failure := a.classifyExit()
	if failure != nil {
		failure.Seen = OutputTail(a.Output())
	}
	return failure
}

func (a *App) classifyExit() *fault.Error {
	switch exit := a.Exit(); {
	case exit.Restarted:
		return fault.Down(fault.Restarted, "%s crashed and restarted with a new process id", a.Name())
	case exit.Crash != "":
		return fault.Down(fault.Crashed, "%s crashed: %s", a.Name(), exit.Crash)
	case exit.Normal || a.awaited.Load():
		return nil
	case exit.Code != nil && *exit.Code == 0 && a.mayQuit.Load():
		return nil
	case exit.Code != nil:
		return fault.Down(fault.Exited, "%s exited with code %d, and the scenario neither closed it nor waited for it",
			a.Name(), *exit.Code)
	}
	return fault.Down(fault.Exited, "%s exited or crashed, and the scenario neither closed it nor waited for it", a.Name())
}

// ErrorDialogs returns the app's open error dialogs, except those that the scenario has expected.
func (a *App) ErrorDialogs(ctx context.Context) ([]ui.ErrorDialog, error) {
	boxes, err := a.errorBoxes(ctx)
	return boxes.certain, err
}

// OutputTail formats the last lines of an app's output for a failure message.
func OutputTail(output string) string {
	const maxLines = 5
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if lines[0] == "" {
		return ""
	}
	return "its last output: " + strings.Join(lines[max(0, len(lines)-maxLines):], "\n")
}
