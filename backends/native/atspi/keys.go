package atspi

import (
	"context"

	"kasmstar/backends/native/atspi/tree"
)

// AwaitQueuedInput returns once an app with the quirk QueuesInput has emptied the queue of input that it has read from the display.
// It answers one call in each turn of its event loop, and empties that queue at the end of a turn.
func (a *App) AwaitQueuedInput(ctx context.Context) error {
	if err := a.Ping(ctx); err != nil {
		return err
	}
	return a.Ping(ctx)
}

// AwaitQueuedKeys returns once an app with the quirk QueuesKeys has handled the keys that it has read from the display.
// Each call is answered only after the messages that came before it, so the calls follow the keys on their way.
func (a *App) AwaitQueuedKeys(ctx context.Context) error {
	if err := a.Ping(ctx); err != nil { // the app has sent each key to the registry
		return err
	}
	registry := method(tree.Ref{Bus: registryName, Path: rootPath}, accessible, "GetRole", "u", nil)
	if err := a.callAll(ctx, registry); err != nil { // the registry has answered for each
		return err
	}
	if err := a.Ping(ctx); err != nil { // the app has read the answers, and put the keys in its event queue
		return err
	}
	return a.Ping(ctx)
}
