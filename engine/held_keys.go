package engine

// This file keeps keys down while a part of a scenario runs. The keys follow the input from app to app.

import (
	"context"
	"slices"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// releaseTimeout is how long an app gets to see keys come up after a failure, when it may have hung.
const releaseTimeout = time.Second

// heldKeys is the keys that are down, and the app in which they are.
type heldKeys struct {
	keys []ui.Key
	app  *App
}

// Close has nothing to do, because keys are down only during a call.
func (*heldKeys) Close() error { return nil }

func (c *Call) heldKeys() *heldKeys {
	return State[*heldKeys]{Label: "the held keys"}.Ensure(c, func() *heldKeys { return new(heldKeys) })
}

// HoldKeys calls a function with more keys down, and releases those however it ends.
func (c *Call) HoldKeys(keys []ui.Key, fn starlark.Callable) (starlark.Value, error) {
	all := slices.Clone(c.heldKeys().keys)
	for _, key := range keys {
		if !slices.Contains(all, key) {
			all = append(all, key)
		}
	}
	return c.withKeys(all, func() (starlark.Value, error) { return c.session.CallTestFunction(fn) })
}

// WithoutHeldKeys calls run with the held keys lifted.
func (c *Call) WithoutHeldKeys(run func(*Call) (starlark.Value, error)) (starlark.Value, error) {
	if len(c.heldKeys().keys) == 0 {
		return run(c)
	}
	return c.withKeys(nil, func() (starlark.Value, error) {
		c.Sent = false // lifting the keys is not the call's own input
		return run(c)
	})
}

func (c *Call) withKeys(keys []ui.Key, run func() (starlark.Value, error)) (value starlark.Value, err error) {
	held := c.heldKeys()
	before := held.keys
	err = c.Wait(Goal{Wanted: "a window that accepts keyboard input", Look: func() error {
		app, err := c.Apps().CurrentOrScreen()
		if err != nil {
			return err
		}
		held.keys = keys
		return c.SendTo(app, ui.Spot{}, 0, func(ctx context.Context) error { return held.pressIn(ctx, app) })
	}})
	if err == nil {
		value, err = run()
	}
	holder := held.app
	if held.keys = before; len(before) == 0 {
		held.app = nil
	}
	switch {
	case holder == nil:
	case err == nil && holder.Alive() && c.Context().Err() == nil:
		c.session.checkClicked()
		err = c.Send(holder, 0, func(ctx context.Context) error { return holder.HoldKeys(ctx, before) })
		if _, isObstacle := AsNotYet(err); isObstacle || !holder.Alive() {
			err = nil // the next step judges an app that has ended or has no window
		}
	default:
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Context()), releaseTimeout)
		defer cancel()
		_ = holder.HoldKeys(ctx, before) // the failure that came first is the one to report
	}
	return value, err
}

// follow moves the held keys to an app that is about to get input.
func (h *heldKeys) follow(ctx context.Context, app *App) error {
	if len(h.keys) == 0 || h.app != nil && h.app.App == app.App {
		return nil
	}
	return h.pressIn(ctx, app)
}

// pressIn releases the keys in any other app, and makes them the ones that are down in this one.
func (h *heldKeys) pressIn(ctx context.Context, app *App) error {
	if app.HoldKeys == nil {
		return fault.New(fault.Scenario, "keys cannot be held down in %s", app.Name())
	}
	if h.app != nil && h.app.App != app.App {
		releasing, cancel := context.WithTimeout(ctx, releaseTimeout)
		defer cancel()
		_ = h.app.HoldKeys(releasing, nil) // that app is not the subject of this step
	}
	h.app = app
	err := app.HoldKeys(ctx, h.keys)
	if _, isObstacle := AsNotYet(err); isObstacle {
		h.app = nil
	}
	return err
}
