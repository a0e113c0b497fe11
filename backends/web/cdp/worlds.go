package cdp

import (
	"context"
	"maps"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
)

// world is the isolated execution context in which the injected script runs in one document.
type world struct {
	session *tabSession
	// id is never reused, so a request cannot reach the next document by mistake.
	id string
	// number identifies the world in events.
	number runtime.ExecutionContextID
	frame  cdp.FrameID
}

func (t *Tab) handleWorlds(from *tabSession, event wire.Event) {
	wire.On(event, runtime.ExecutionContextCreated, func(e runtime.EventExecutionContextCreated) {
		var owner struct {
			Frame cdp.FrameID `json:"frameId"`
		}
		if e.Context.Name == inject.World && wire.Decode(e.Context.AuxData, &owner) == nil {
			t.worlds[owner.Frame] = world{session: from, id: e.Context.UniqueID, number: e.Context.ID, frame: owner.Frame}
		}
		t.changed.Fire()
	})
	wire.On(event, runtime.ExecutionContextDestroyed, func(e runtime.EventExecutionContextDestroyed) {
		t.forgetWorlds(func(w world) bool { return w.id == e.ExecutionContextUniqueID })
	})
	wire.On(event, runtime.ExecutionContextsCleared, func(runtime.EventExecutionContextsCleared) {
		t.forgetWorlds(func(w world) bool { return w.session == from })
	})
}

// forgetWorlds removes the worlds for which gone returns true. The caller holds the browser's lock.
func (t *Tab) forgetWorlds(gone func(world) bool) {
	maps.DeleteFunc(t.worlds, func(_ cdp.FrameID, w world) bool { return gone(w) })
}

// worldOf returns a frame's world. It creates one for a document that was loaded before the session began.
func (t *Tab) worldOf(ctx context.Context, frame cdp.FrameID, session *tabSession) (world, error) {
	known := func() world {
		for _, own := range t.browser.sessions {
			if own.frame == frame && own.tab == t {
				session = own
			}
		}
		return t.worlds[frame]
	}
	if w := locked(t, known); w.session == session {
		return w, nil
	}
	_, err := wire.Call(ctx, session.Session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{
		FrameID: frame, WorldName: inject.World,
	})
	if err != nil {
		return world{}, t.translateError(ctx, err)
	}
	if w := locked(t, known); w.session != nil {
		return w, nil
	}
	return world{}, errDocumentGone
}
