package native

import (
	"context"

	"kasmstar/backends/native/record"
	"kasmstar/backends/ui"
)

var _ ui.Recordable = (*App)(nil)

// Record watches a person use the app.
func (a *App) Record(ctx context.Context, hotKey ui.Chord, report func(ui.Gesture)) error {
	return record.Record(ctx, a.x, a, hotKey, report)
}
