package web

import (
	"context"
	"errors"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// awaitInput sends input events, and waits until the page has handled them.
func (t *Tab) awaitInput(ctx context.Context, events ...driver.Input) error {
	if len(events) == 0 {
		return nil
	}
	t.awaitMarks(ctx)
	frame, events, err := t.route(ctx, events)
	if obstacle, is := errors.AsType[*ui.Obstacle](err); is { // earlier input of the same action may have landed
		return fault.New(fault.Failed, "timed out before all of the input was sent: %s", obstacle.Reason)
	}
	if err == nil {
		err = t.driver.Input(ctx, frame, events)
	}
	return t.inputError(ctx, err)
}

// inputError never returns an obstacle, because the input may have landed. Input that closed the tab or started a navigation
// counts as handled.
func (t *Tab) inputError(ctx context.Context, err error) error {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok && refusal.BadRequest {
		return t.browser.translateError(err)
	}
	err = t.translateError(ctx, err)
	if _, obstructed := errors.AsType[*ui.Obstacle](err); obstructed || err != nil && fault.Of(err).Code == fault.Exited {
		return nil
	}
	return err
}
