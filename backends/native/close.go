package native

import (
	"context"
	"time"

	"kasmstar/backends/host/proc"
)

// Close asks the app to close its windows, and ends it if it stays.
func (a *App) Close(ctx context.Context) error { return a.Program.Close(ctx, a.isHung) }

// isHung reports whether an app that has outlasted a request to close no longer handles events. One that still does is asking
// a question in its own window, or stays in the tray.
func (a *App) isHung(ctx context.Context) bool {
	const pingTimeout = 500 * time.Millisecond
	windows, err := a.Program.Windows(ctx)
	if err != nil {
		return false
	}
	before, _ := proc.SchedulingOf(a.PID())
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	if window := currentWindow(windows); window != nil {
		err = a.display.Ping(ctx, window.ID)
	} else if len(a.readers) > 0 {
		err = a.readers[0].Ping(ctx) // an app also leaves the bus when its main loop ends
	}
	after, running := proc.SchedulingOf(a.PID())
	starved := after.Runnable && after.Ran-before.Ran < pingTimeout/20
	return err != nil && running && !starved
}
