package web

import (
	"context"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// guard is the Go side of inject/js/guard.js, which blocks input that would begin on the wrong element.
type guard struct {
	// documents are the target's document and its ancestors. A position without an element has none.
	documents []*document
	// expectsEvent is set for pointer input, which always fires an event if it reaches the page.
	expectsEvent bool
}

// guardPointer arms the guard in the spot's document and its ancestors.
func (t *Tab) guardPointer(ctx context.Context, at ui.Spot) (guard, error) {
	locked(t, func() bool { t.inputMissed = false; return true })
	if at.Element == nil {
		return guard{}, t.checkInView(ctx, at)
	}
	// The browser routes an event to a process by the last picture that it drew.
	// Move checks that routing, since an iframe beside the target has no guard.
	if t.routesByPicture() {
		if err := t.Move(ctx, at); err != nil {
			return guard{}, err
		}
	}
	d, ref, err := t.resolve(ctx, *at.Element)
	if err != nil {
		return guard{}, err
	}
	g := guard{documents: d.withAncestors(), expectsEvent: true}
	for _, each := range g.documents {
		if err := callScriptNoResult(ctx, each, "guard", ref); err != nil {
			g.sendLower()
			return guard{}, err
		}
		ref = ""
	}
	return g, nil
}

// routesByPicture reports whether the browser has several processes to choose from for the pointer's events.
func (t *Tab) routesByPicture() bool {
	return !t.browser.driver.Gaps().FrameInput && t.driver.HasRemoteFrames()
}

func (g guard) sendLower() []driver.Call {
	var replies []driver.Call
	for _, d := range g.documents {
		replies = append(replies, d.send("() => kasmstar.lowerGuard()"))
	}
	return replies
}

// lower disarms the guard. It returns an obstacle only if it is certain that the page saw none of the input.
func (g guard) lower(ctx context.Context) error {
	for i, reply := range g.sendLower() {
		t := g.documents[i].tab
		var outcome struct {
			Landed bool   `json:"landed"`
			Missed string `json:"missed"`
		}
		result, err := t.awaitUnlessNavigating(ctx, reply)
		switch {
		case err != nil:
			return err
		case wire.Decode(result, &outcome) != nil:
			if locked(t, func() bool { return t.inputMissed }) {
				return errDocumentGone
			}
			return nil
		case outcome.Missed != "":
			return ui.Obstructed("covered by %s", outcome.Missed)
		case outcome.Landed && i == 0:
			return nil
		}
	}
	if g.expectsEvent {
		return ui.Obstructed("the page does not take input; the browser may be asking whether to open another app, or for a password")
	}
	return nil
}

// awaitUnlessNavigating waits for a result, but gives up and returns nil if the tab ends or starts to load another document.
func (t *Tab) awaitUnlessNavigating(ctx context.Context, reply driver.Call) (wire.JSON, error) {
	for {
		changed := t.changed.Next()
		if locked(t, func() bool { return t.hasEnded || t.loading.pendingURL != "" }) {
			return nil, nil
		}
		select {
		case <-changed:
			continue
		case <-reply.SessionEnded():
		case <-reply.Done():
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		result, _ := reply.Result(ctx) // a call that fails has no answer either
		return result, nil
	}
}
