package engine

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// App is an app that a session holds.
type App struct {
	ui.App
	// Abilities holds the answer of ui.App.Abilities. Elements is never nil.
	ui.Abilities
	Player string

	// closed is set once the scenario closes the app, and awaited once it waits for it.
	closed, awaited atomic.Bool
	// expectedWindows holds the windows that the scenario has expected or acted in.
	expectedWindows map[uint32]bool
	dialogs         pageDialogs
	hung            bool
	secrets         secretFields
}

// NewApp wraps an app that the session uses without holding or watching it.
func NewApp(app ui.App, player string) *App {
	abilities := app.Abilities()
	if abilities.Elements == nil {
		abilities.Elements = noElements{}
	}
	return &App{App: app, Abilities: abilities, Player: player, expectedWindows: map[uint32]bool{}}
}

// MarkClosed says that the scenario is about to close the app, so that no way of
// ending counts against it.
func (a *App) MarkClosed() { a.closed.Store(true) }

// MarkAwaited says that the scenario has waited for the app's exit. A crash still counts.
func (a *App) MarkAwaited() { a.awaited.Store(true) }

// ExpectWindow says that the scenario has expected a window or acted in it, so that
// it may be an error dialog.
func (a *App) ExpectWindow(window uint32) { a.expectedWindows[window] = true }

// Alive reports whether the app is still there.
func (a *App) Alive() bool { return !a.gone() }

// ExitError returns the failure that the app's end amounts to, or nil.
func (a *App) ExitError() error {
	if down := a.exitFault(); down != nil {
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

func (a *App) exitFault() *fault.Error {
	if !a.gone() || a.closed.Load() {
		return nil
	}
	down := a.judgeExit()
	if down != nil {
		down.Seen = OutputTail(a.Output())
	}
	return down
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
	return slices.DeleteFunc(dialogs, func(d ui.ErrorDialog) bool { return a.expectedWindows[d.ID] }), err
}

// OutputTail returns the end of an app's output, for a failure's explanation.
func OutputTail(output string) string {
	const most = 5
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if lines[0] == "" {
		return ""
	}
	return "its output ends: " + strings.Join(lines[max(0, len(lines)-most):], "\n")
}
