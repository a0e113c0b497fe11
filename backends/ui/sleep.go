package ui

import (
	"context"
	"time"
)

// Sleep pauses until the time has passed or the context ends, and returns the context's cause.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-ctx.Done():
		case <-timer.C:
		}
	}
	return context.Cause(ctx)
}
