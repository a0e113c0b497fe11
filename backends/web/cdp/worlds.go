package cdp

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
)

// world is where the injected script runs in one document.
type world struct {
	session *tabSession
	// id is never reused, so a request cannot reach the next document by mistake.
	id string
	// number is how events name it.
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

// forgetWorlds needs the lock.
func (t *Tab) forgetWorlds(gone func(world) bool) {
	maps.DeleteFunc(t.worlds, func(_ cdp.FrameID, w world) bool { return gone(w) })
}

// worldOf returns a frame's world, which a document older than the session lacks at first.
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
	_, err := wire.Call(ctx, session.Session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: inject.World})
	if err != nil {
		return world{}, t.explain(ctx, err)
	}
	if w := locked(t, known); w.session != nil {
		return w, nil
	}
	return world{}, errDocumentGone
}

// document is the page's own document or a frame's, and the way to it.
type document struct {
	tab   *Tab
	world world
	// A frame's document has a parent, and its element there.
	parent *document
	owner  string
}

// top returns the page's own document, once any navigation that has begun has got there.
func (t *Tab) top(ctx context.Context) (*document, error) {
	if err := t.awaitCommit(ctx); err != nil {
		return nil, t.explain(ctx, err)
	}
	w, err := t.worldOf(ctx, t.session.frame, t.session)
	return &document{tab: t, world: w}, err
}

// enter returns the document of a frame element.
func (d *document) enter(ctx context.Context, owner string) (*document, error) {
	object, err := d.node(ctx, owner)
	if err != nil {
		return nil, err
	}
	defer d.release(object)
	described, err := wire.Call(ctx, d.world.session.Session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: object})
	if err != nil {
		return nil, d.tab.explain(ctx, err)
	}
	w, err := d.tab.worldOf(ctx, described.Node.FrameID, d.world.session)
	return &document{tab: d.tab, world: w, parent: d, owner: owner}, err
}

// An Element.Ref is the path of frame elements to it, and then its own name.
const refSeparator = "/"

func (d *document) ref(local string) string {
	if d.parent == nil {
		return local
	}
	return d.parent.ref(d.owner) + refSeparator + local
}

func localRef(ref string) string { return ref[strings.LastIndex(ref, refSeparator)+1:] }

// resolve returns an element's document and its name there.
func (t *Tab) resolve(ctx context.Context, element ui.Element) (*document, string, error) {
	path := strings.Split(element.Ref, refSeparator)
	d, err := t.top(ctx)
	for _, owner := range path[:len(path)-1] {
		if err == nil {
			d, err = d.enter(ctx, owner)
		}
	}
	return d, path[len(path)-1], err
}

// outward lists the document and those around it, innermost first.
func (d *document) outward() []*document {
	if d == nil {
		return nil
	}
	return slices.Concat([]*document{d}, d.parent.outward())
}

// view is where a document's viewport lies in another's.
type view struct {
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Scale float64 `json:"scale"`
}

// view returns where the document lies in the page.
func (d *document) view(ctx context.Context) (view, error) {
	if d.parent == nil {
		return view{Scale: 1}, nil
	}
	outer, err := d.parent.view(ctx)
	if err != nil {
		return view{}, err
	}
	inner, err := ask[view](ctx, d.parent, "view", d.owner)
	return view{outer.X + inner.X*outer.Scale, outer.Y + inner.Y*outer.Scale, outer.Scale * inner.Scale}, err
}

func (v view) inverse() view {
	if v.Scale == 0 {
		return v
	}
	return view{-v.X / v.Scale, -v.Y / v.Scale, 1 / v.Scale}
}

func (v view) apply(r ui.Rect) ui.Rect {
	scaled := func(n int, from float64) int { return int(math.Round(from + float64(n)*v.Scale)) }
	return ui.Rect{X: scaled(r.X, v.X), Y: scaled(r.Y, v.Y), W: scaled(r.W, 0), H: scaled(r.H, 0)}
}

// answer is the script's reply to a request.
type answer[T any] struct {
	Value    T      `json:"value"`
	Obstacle string `json:"obstacle"`
	Mistake  string `json:"mistake"`
}

// ask makes one of the requests that inject/js/main.js lists.
func ask[T any](ctx context.Context, d *document, request string, args ...any) (T, error) {
	var reply answer[T]
	object, err := d.call(ctx, "([request, ...args]) => globalThis.kasmstar?.answer?.(request, args)", true, append([]any{request}, args...)...)
	if err == nil {
		err = wire.Decode(object.Value, &reply)
	}
	switch {
	case reply.Obstacle != "":
		err = &ui.Obstacle{Reason: reply.Obstacle}
	case reply.Mistake != "":
		err = fault.New(fault.Scenario, "%s", reply.Mistake)
	}
	return reply.Value, err
}

// tell makes a request that has no result.
func tell(ctx context.Context, d *document, request string, args ...any) error {
	_, err := ask[struct{}](ctx, d, request, args...)
	return err
}

// node returns a handle on an element, to be released.
func (d *document) node(ctx context.Context, ref string) (runtime.RemoteObjectID, error) {
	object, err := d.call(ctx, "([ref]) => globalThis.kasmstar?.nodeOf?.(ref)", false, ref)
	if err != nil {
		return "", err
	}
	if object.ObjectID == "" {
		return "", ui.Obstructed("no longer in the page")
	}
	return object.ObjectID, nil
}

func (d *document) release(object runtime.RemoteObjectID) {
	wire.Send(d.world.session.Session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
}

// call calls a function that returns undefined only while the script is missing from the world.
func (d *document) call(ctx context.Context, function string, byValue bool, args ...any) (*runtime.RemoteObject, error) {
	var result runtime.CallFunctionOnResult
	err := d.send(function, byValue, args...).Wait(ctx, &result)
	if err == nil && result.Result.Type == runtime.RemoteObjectTypeUndefined {
		wire.Send(d.world.session.Session, runtime.Evaluate, runtime.EvaluateParams{Expression: inject.Script(), UniqueContextID: d.world.id})
		err = d.send(function, byValue, args...).Wait(ctx, &result)
	}
	switch {
	case err != nil:
		return nil, d.tab.explain(ctx, err)
	case result.ExceptionDetails != nil:
		return nil, errors.New("kasmstar's page script failed: " + describeException(result.ExceptionDetails))
	case result.Result.Type == runtime.RemoteObjectTypeUndefined:
		return nil, errors.New("kasmstar's page script does not run in this browser, which may be too old")
	}
	return result.Result, nil
}

func (d *document) send(function string, byValue bool, args ...any) *wire.Reply {
	// They go as one list, because cdproto leaves out an argument that is empty.
	encoded, _ := jsonv2.Marshal(args, chromedp.DefaultMarshalOptions) // plain data of our own types
	return wire.Send(d.world.session.Session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: function, Arguments: []*runtime.CallArgument{{Value: encoded}},
		UniqueContextID: d.world.id, ReturnByValue: &byValue, AwaitPromise: new(true),
	})
}
