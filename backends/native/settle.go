package native

// This file waits until an app has handled the input that it was sent.

import (
	"context"
	"errors"
	"time"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// Settle returns once the app has handled all input sent so far.
func (a *App) Settle(ctx context.Context) error {
	_, err := a.settledWindows(ctx)
	return err
}

// settledWindows is Settle, and lists the windows that the app then has.
func (a *App) settledWindows(ctx context.Context) ([]ui.DesktopWindow, error) {
	if err := a.awaitQueuedInput(ctx); err != nil {
		return nil, err
	}
	if err := a.awaitQueuedKeys(ctx); err != nil {
		return nil, err
	}
	windows, answered, err := a.display.PingChosen(ctx, a.currentAmong)
	if windows = a.FilterWindows(windows); err == nil && currentWindow(windows) == nil && len(a.readers) > 0 {
		if err = a.readers[0].Ping(ctx); errors.Is(err, atspi.ErrGone) {
			err = nil
		}
	}
	for _, reader := range a.readers {
		if err == nil {
			if err = reader.AwaitEventThread(ctx); errors.Is(err, atspi.ErrGone) {
				err = nil
			}
		}
	}
	if err != nil {
		return nil, err
	}
	a.settled = windows
	a.lastInput.markHandled()
	a.lastClick.markHandled()
	if !answered {
		a.HasEnded(ctx) // a window disappears shortly before its process exits
		return a.Program.Windows(ctx)
	}
	return windows, nil
}

// awaitQueuedInput waits for the input that the app has read from the display, but has only put in a queue.
func (a *App) awaitQueuedInput(ctx context.Context) error {
	for _, reader := range a.readers {
		if !a.lastInput.pending || !reader.Toolkit.Has(tree.QueuesInput) {
			continue
		}
		_, _, err := a.display.PingChosen(ctx, a.currentAmong)
		if err == nil {
			err = reader.AwaitQueuedInput(ctx)
		}
		if err != nil && !errors.Is(err, atspi.ErrGone) {
			return err
		}
	}
	return nil
}

// awaitQueuedKeys waits for the keys that the app has read from the display, but has not handled yet.
func (a *App) awaitQueuedKeys(ctx context.Context) error {
	for _, reader := range a.readers {
		if !a.keysPending || !queuesKeys(reader) {
			continue
		}
		if _, _, err := a.display.PingChosen(ctx, a.currentAmong); err != nil {
			return err
		}
		if err := reader.AwaitQueuedKeys(ctx); err != nil && !errors.Is(err, atspi.ErrGone) {
			return err
		}
	}
	a.keysPending = false
	return nil
}

// markInputSent records that the app was sent input, which invalidates the last look.
func (a *App) markInputSent() {
	a.mayShowCompletions = false
	a.listProgress = listProgress{}
	a.lastLook, a.lastInput, a.lastClickedRef = nil, inputStatus{pending: true, sentAt: time.Now()}, ""
}

// inputStatus records when the app was first seen to have handled some input.
type inputStatus struct {
	pending           bool
	sentAt, handledAt time.Time
}

func (r *inputStatus) markHandled() {
	if r.pending {
		*r = inputStatus{handledAt: time.Now()}
	}
}
