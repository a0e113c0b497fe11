package cdp

import (
	"context"
	"maps"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// world is the isolated execution context in which the injected script runs in one document. It implements driver.Document.
type world struct {
	session *tabSession
	// id is never reused, so a request cannot reach the next document by mistake.
	id string
	// number identifies the world in events.
	number runtime.ExecutionContextID
	frame  driver.FrameID
}

func (s *tabSession) handleWorlds(event wire.Message) {
	t := s.tab
	on(event, runtime.ExecutionContextCreated, func(e runtime.EventExecutionContextCreated) {
		var owner struct {
			Frame driver.FrameID `json:"frameId"`
		}
		if e.Context.Name == inject.World && wire.Decode(e.Context.AuxData, &owner) == nil {
			t.worlds[owner.Frame] = &world{session: s, id: e.Context.UniqueID, number: e.Context.ID, frame: owner.Frame}
		}
		t.browser.emit(driver.DocumentsChanged{From: s.from()})
	})
	on(event, runtime.ExecutionContextDestroyed, func(e runtime.EventExecutionContextDestroyed) {
		t.forgetWorlds(func(w *world) bool { return w.id == e.ExecutionContextUniqueID })
	})
	on(event, runtime.ExecutionContextsCleared, func(runtime.EventExecutionContextsCleared) {
		t.forgetWorlds(func(w *world) bool { return w.session == s })
	})
}

// forgetWorlds removes the worlds for which gone returns true. The caller holds the browser's lock.
func (t *tab) forgetWorlds(gone func(*world) bool) {
	maps.DeleteFunc(t.worlds, func(_ driver.FrameID, w *world) bool { return gone(w) })
}

func (t *tab) Document(ctx context.Context) (driver.Document, error) {
	return t.worldOf(ctx, t.session.frame, t.session)
}

// worldOf returns a frame's world. It creates one for a document that was loaded before the session began.
func (t *tab) worldOf(ctx context.Context, frame driver.FrameID, session *tabSession) (driver.Document, error) {
	known := func() *world {
		t.browser.mu.Lock()
		defer t.browser.mu.Unlock()
		for _, own := range t.browser.sessions {
			if own.frame == frame && own.tab == t {
				session = own
			}
		}
		return t.worlds[frame]
	}
	if w := known(); w != nil && w.session == session {
		return w, nil
	}
	_, err := call(ctx, session.Session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{
		FrameID: cdp.FrameID(frame), WorldName: inject.World,
	})
	if err != nil {
		return nil, err
	}
	if w := known(); w != nil {
		return w, nil
	}
	return nil, wire.ErrGone
}

func (w *world) Frame() driver.FrameID { return w.frame }

func (w *world) Inject() {
	send(w.session.Session, runtime.Evaluate, runtime.EvaluateParams{Expression: inject.Script(), UniqueContextID: w.id})
}

func (w *world) Call(function string, args []any) driver.Call {
	reply := w.send(function, true, args)
	return driver.Call{Reply: reply, Result: func(ctx context.Context) (wire.JSON, error) {
		object, err := objectOf(ctx, reply)
		if err != nil {
			return nil, err
		}
		return object.Value, nil
	}}
}

func (w *world) send(function string, byValue bool, args []any) *wire.Reply {
	// The arguments go as one list, because cdproto omits an empty argument.
	encoded, _ := wire.Encode(args) // plain data of our own types
	return send(w.session.Session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: function, Arguments: []*runtime.CallArgument{{Value: encoded}},
		UniqueContextID: w.id, ReturnByValue: &byValue, AwaitPromise: new(true),
	})
}

// objectOf waits for the result of an evaluation or a call.
func objectOf(ctx context.Context, reply *wire.Reply) (*runtime.RemoteObject, error) {
	var result runtime.CallFunctionOnResult
	if err := reply.Wait(ctx, &result); err != nil {
		return nil, err
	}
	if result.ExceptionDetails != nil {
		return nil, &driver.Thrown{Text: describeException(result.ExceptionDetails)}
	}
	return result.Result, nil
}

func release(session *wire.Session, object runtime.RemoteObjectID) {
	send(session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
}

func (w *world) nodeOf(ctx context.Context, ref string) (*cdp.Node, error) {
	object, err := objectOf(ctx, w.send("([ref]) => globalThis.kasmstar?.nodeOf?.(ref)", false, []any{ref}))
	if err != nil {
		return nil, err
	}
	if object.ObjectID == "" {
		return nil, driver.ErrNoElement
	}
	defer release(w.session.Session, object.ObjectID)
	described, err := call(ctx, w.session.Session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: object.ObjectID})
	return described.Node, err
}

func (w *world) Enter(ctx context.Context, ref string) (driver.Document, error) {
	node, err := w.nodeOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	return w.session.tab.worldOf(ctx, driver.FrameID(node.FrameID), w.session)
}

// InsertText goes to the document's own process, because the browser may not know yet that the focus is in that frame.
func (w *world) InsertText(ctx context.Context, text string) error {
	return send(w.session.Session, input.InsertText, input.InsertTextParams{Text: text}).Wait(ctx, nil)
}
