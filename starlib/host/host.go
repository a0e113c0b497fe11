// Package host declares the builtins that work outside the user interface: shell.*, files.* and http.*.
package host

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// Builtins declares shell.*, files.* and http.*.
func Builtins() []engine.Builtin {
	builtins := slices.Concat(shellBuiltins(), fileBuiltins(), dataBuiltins(), transferBuiltins(), httpBuiltins())
	for i := range builtins {
		b, run := &builtins[i], builtins[i].Run
		b.Group, b.Offer = "Outside the UI", decl.Restricted
		b.Timeout = func(timing config.Timing) time.Duration { return timing.Command }
		b.Run = func(c *engine.Call) (starlark.Value, error) {
			c.Row.Backend = report.ViaShell
			return run(c)
		}
	}
	return builtins
}

// runWithDeadline runs work under the call's deadline. If the deadline passes, it returns a failure that starts with
// timeoutMessage.
func runWithDeadline[T any](c *engine.Call, timeoutMessage string, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithDeadline(c.Context(), c.Deadline())
	defer cancel()
	value, err := work(ctx)
	if cause := context.Cause(c.Context()); cause != nil {
		return value, cause
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return value, fault.New(fault.Failed, "%s after %s", timeoutMessage, c.Timeout())
	}
	return value, err
}

// excerpt returns the start of a text, for a row. It redacts secrets before it shortens the text.
func excerpt(c *engine.Call, text string) string {
	const maxLength, maxRead = 300, 64 << 10
	return report.Shorten(c.Env().Redactor().Head(text, maxRead), maxLength)
}
