package cdp

import (
	"context"

	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// guard is the runner's side of inject/js/guard.js, which swallows input that
// would begin on the wrong element.
type guard struct {
	// documents are the target's and those around it. A bare position has none.
	documents []*document
	// pointer is set when an event is sure to be seen if the input arrives.
	pointer bool
}

func (t *Tab) guardPointer(ctx context.Context, at ui.Spot) (guard, error) {
	locked(t, func() bool { t.missed = false; return true })
	if at.Element == nil {
		return guard{}, t.checkInView(ctx, at)
	}
	// The browser picks the process for an event from the last frame that it drew.
	// Move makes sure of it, since a frame beside the target has no guard.
	if t.hasRemoteFrames() {
		if err := t.Move(ctx, at); err != nil {
			return guard{}, err
		}
	}
	d, ref, err := t.resolve(ctx, *at.Element)
	if err != nil {
		return guard{}, err
	}
	g := guard{documents: d.outward(), pointer: true}
	for _, each := range g.documents {
		if err := tell(ctx, each, "guard", ref); err != nil {
			g.sendLower()
			return guard{}, err
		}
		ref = ""
	}
	return g, nil
}

func (t *Tab) hasRemoteFrames() bool {
	return locked(t, func() bool {
		for _, session := range t.browser.sessions {
			if session.tab == t && session != t.session {
				return true
			}
		}
		return false
	})
}

func (g guard) sendLower() []*wire.Reply {
	var replies []*wire.Reply
	for _, d := range g.documents {
		replies = append(replies, d.send("() => kasmstar.lowerGuard()", true))
	}
	return replies
}

// lower returns an obstacle only if it is certain that the page saw none of the input.
func (g guard) lower(ctx context.Context) error {
	for i, reply := range g.sendLower() {
		t := g.documents[i].tab
		var outcome struct {
			Landed bool   `json:"landed"`
			Missed string `json:"missed"`
		}
		var result runtime.CallFunctionOnResult
		answered, err := t.awaitUnlessNavigating(ctx, reply, &result)
		switch {
		case err != nil:
			return err
		case !answered || wire.Decode(result.Result.Value, &outcome) != nil:
			if locked(t, func() bool { return t.missed }) {
				return errDocumentGone
			}
			return nil
		case outcome.Missed != "":
			return ui.Obstructed("covered by %s", outcome.Missed)
		case outcome.Landed && i == 0:
			return nil
		}
	}
	if g.pointer {
		return ui.Obstructed("the page does not take input; the browser may be asking whether to open another app, or for a password")
	}
	return nil
}

// awaitUnlessNavigating waits for a reply from a document that may be on its way out.
func (t *Tab) awaitUnlessNavigating(ctx context.Context, reply *wire.Reply, result any) (answered bool, err error) {
	for {
		changed := t.changed.Next()
		if locked(t, func() bool { return t.over || t.loading.towards != "" }) {
			return false, nil
		}
		select {
		case <-changed:
			continue
		case <-reply.Orphaned():
		case <-reply.Done():
		case <-ctx.Done():
			return false, ctx.Err()
		}
		return reply.Wait(ctx, result) == nil, nil
	}
}
