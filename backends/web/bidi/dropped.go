package bidi

// While a page waits for a synchronous XMLHttpRequest, the browser holds a person's input back, but drops a client's without a word.

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
)

// maxRequestLag is the longest that a page is expected to take to go on after its request has ended.
const maxRequestLag = 2 * time.Second

// countPresses counts the events of which a document reports the arrival.
func countPresses(events []driver.Input) (presses int) {
	for _, e := range events {
		if e.Kind == driver.KeyDown && !e.Key.IsModifier() || e.Kind == driver.MouseDown || e.Kind == driver.Wheel {
			presses++
		}
	}
	return presses
}

// sendUntilSeen calls send, and calls it again only if the page is known to have seen none of its presses.
func (f *frame) sendUntilSeen(ctx context.Context, presses int, send func() error) error {
	t, b := f.tab, f.tab.browser
	for {
		began, before := time.Now(), locked(b, func() int { return t.presses })
		documents := locked(b, func() int { return f.documents })
		seen := func() int { return locked(b, func() int { return t.presses - before }) }
		if err := send(); err != nil || seen() >= presses {
			return err
		}
		listens, err := t.listensForPresses(ctx)
		mayBeDropped := locked(b, func() bool { return f.documents == documents && began.Sub(t.lastXHR) < maxRequestLag })
		switch {
		case !listens || !mayBeDropped || seen() >= presses:
			return err
		case seen() > 0:
			return fault.New(fault.Environment, "Firefox dropped part of the input while the page waited for a synchronous request")
		}
		locked(b, func() bool { f.input.isUnknown = true; return true })
	}
}

// listensForPresses waits for the end of any synchronous request, and reports whether every document would have reported a press.
func (t *tab) listensForPresses(ctx context.Context) (bool, error) {
	frames := locked(t.browser, t.frames)
	isDeaf := func(f *frame) bool {
		value, err := valueOf(ctx, evaluate(t.session, target{f.id, inject.World}, "globalThis.kasmstarListens?.()"))
		return err != nil || string(value.Value) != "true"
	}
	return !slices.ContainsFunc(frames, isDeaf), ctx.Err()
}
