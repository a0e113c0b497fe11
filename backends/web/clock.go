package web

import (
	"cmp"
	"context"
	"errors"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// SetClock puts every document of a player on a clock, from now on.
func (b *Browser) SetClock(ctx context.Context, player string, clock inject.Clock) error {
	return b.installClock(ctx, player, clock, true)
}

// installClock puts a player's new documents on a clock, and the present ones too if now is set.
func (b *Browser) installClock(ctx context.Context, player string, clock inject.Clock, now bool) error {
	id, err := b.contextOf(ctx, player)
	if err != nil {
		return b.translateError(err)
	}
	return b.driver.SetClock(id, clock.Script(), now)(ctx)
}

// AdvanceClock fires the timers of a player's documents. A document that loads meanwhile starts at the end of the advance.
func (b *Browser) AdvanceClock(ctx context.Context, player string, advance inject.Advance) (inject.Progress, error) {
	var progress inject.Progress
	err := b.installClock(ctx, player, advance.To, false)
	if err == nil {
		progress, err = advance.Run(ctx, b.documentsOf(player))
	}
	return progress, cmp.Or(err, b.SetClock(ctx, player, advance.To))
}

func (b *Browser) documentsOf(player string) (documents []inject.Evaluator) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Timers that are due at the same time fire in the same order in every run, at least between tabs.
	for _, tab := range b.tabs {
		if tab.player != player || tab.hasEnded {
			continue
		}
		for _, evaluate := range tab.driver.Worlds() {
			documents = append(documents, func(ctx context.Context, expression string) (inject.Progress, error) {
				reply, err := evaluate(ctx, expression)
				return progressOf(ctx, reply, err)
			})
		}
	}
	return documents
}

func progressOf(ctx context.Context, reply wire.JSON, failure error) (progress inject.Progress, err error) {
	thrown, threw := errors.AsType[*driver.Thrown](failure)
	switch {
	case threw:
		return progress, errors.New("kasmstar's clock failed in the page: " + thrown.Text)
	case failure != nil:
		return progress, ctx.Err() // otherwise the document has gone
	case len(reply) > 0:
		err = wire.Decode(reply, &progress)
	}
	return progress, err
}
