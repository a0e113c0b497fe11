package kit

import (
	"context"

	"kasmstar/backends/ui"
	"kasmstar/engine"
)

// CallContext returns a context that ends after the call's timeout or the hang timeout, whichever is longer.
func CallContext(c *engine.Call) (context.Context, context.CancelFunc) {
	return context.WithTimeout(c.Context(), max(c.Timeout(), c.Env().Config().Timing.Hang))
}

// OptionalPattern returns the named argument as a pattern, or nil if it is None.
func OptionalPattern(c *engine.Call, name string) *ui.Pattern {
	if !c.Has(name) {
		return nil
	}
	return new(c.Pattern(name))
}
