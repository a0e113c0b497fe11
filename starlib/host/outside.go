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

// Desktop is what these builtins need to know of a scenario's desktop.
type Desktop struct {
	// Environ returns the environment of the desktop's apps, or this process's
	// while the scenario has no desktop.
	Environ func(*engine.Call) []string
	// Open makes sure that the scenario has its desktop.
	Open func(*engine.Call) error
}

// Builtins declares shell, files and http.
func Builtins(desktop Desktop) []engine.Builtin {
	builtins := slices.Concat(desktop.shellBuiltins(), desktop.fileBuiltins(), dataBuiltins(), transferBuiltins(), httpBuiltins())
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

func keyword(name string, t decl.Type, usual starlark.Value, doc string) decl.Param {
	return decl.Param{Name: name, Type: t, Default: usual, Passing: decl.Keyword, Doc: doc}
}

func listOf(texts []string) *starlark.List {
	items := make([]starlark.Value, len(texts))
	for i, text := range texts {
		items[i] = starlark.String(text)
	}
	return starlark.NewList(items)
}
