package cdp

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
)

// installClock puts the session's new documents on a clock, and the present ones too if now is set. The caller holds the lock.
func (s *tabSession) installClock(clock inject.Clock, now bool) *wire.Reply {
	s.scripts.clock = replaceScript(s.Session, s.scripts.clock, clock.Script(), now)
	return s.scripts.clock
}

// SetClock puts every document of a player on a clock, from now on.
func (b *Browser) SetClock(ctx context.Context, player string, clock inject.Clock) error {
	return b.installClock(ctx, player, clock, true)
}

func (b *Browser) installClock(ctx context.Context, player string, clock inject.Clock, now bool) error {
	var replies []*wire.Reply
	b.mu.Lock()
	b.stateOf(player).clock = clock
	for _, session := range b.sessionsOf(player) {
		replies = append(replies, session.installClock(clock, now))
	}
	b.mu.Unlock()
	return awaitEach(ctx, replies)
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
	sessions := b.sessionsOf(player)
	// Timers that are due at the same time fire in the same order in every run, at least between tabs.
	slices.SortFunc(sessions, func(x, y *tabSession) int { return slices.Index(b.tabs, x.tab) - slices.Index(b.tabs, y.tab) })
	for _, session := range sessions {
		for _, id := range session.scripts.worlds {
			documents = append(documents, func(ctx context.Context, expression string) (inject.Progress, error) {
				return evaluateProgress(ctx, session.Session, id, expression)
			})
		}
	}
	return documents
}

func evaluateProgress(ctx context.Context, session *wire.Session, world, expression string) (progress inject.Progress, err error) {
	reply, err := wire.Call(ctx, session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: expression, UniqueContextID: world, AwaitPromise: new(true), ReturnByValue: new(true),
	})
	switch {
	case err != nil:
		return progress, ctx.Err() // otherwise the document has gone
	case reply.ExceptionDetails != nil:
		return progress, errors.New("kasmstar's clock failed in the page: " + describeException(reply.ExceptionDetails))
	case len(reply.Result.Value) > 0:
		err = wire.Decode(reply.Result.Value, &progress)
	}
	return progress, err
}
