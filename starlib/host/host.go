// Package host declares the builtins that look past the user interface:
// shell, files and http.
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

// Builtins declares shell, files and http.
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

// within runs work under the call's deadline. late says what it means for time to run out.
func within[T any](c *engine.Call, late string, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithDeadline(c.Context(), c.Deadline())
	defer cancel()
	value, err := work(ctx)
	if stopped := context.Cause(c.Context()); stopped != nil {
		return value, stopped
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return value, fault.New(fault.Failed, "%s after %s", late, c.Timeout())
	}
	return value, err
}

// excerpt returns the start of a text for a row. Secrets go before it is cut.
func excerpt(c *engine.Call, text string) string {
	const longest, margin = 300, 64 << 10 // the margin is room for a secret that the cut would halve
	return report.Shorten(c.Env().Redactor().Text(text[:min(len(text), margin)]), longest)
}
