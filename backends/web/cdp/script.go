package cdp

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
)

// scriptReply is the injected script's reply to a request.
type scriptReply[T any] struct {
	Value      T      `json:"value"`
	Obstacle   string `json:"obstacle"`
	BadRequest string `json:"mistake"`
	Layout     string `json:"layout"`
}

// callScript makes one of the requests that inject/js/main.js lists.
func callScript[T any](ctx context.Context, d *document, request string, args ...any) (T, error) {
	var reply scriptReply[T]
	object, err := d.call(ctx, "([request, ...args]) => globalThis.kasmstar?.answer?.(request, args)", true,
		append([]any{request}, args...)...)
	if err == nil {
		err = wire.Decode(object.Value, &reply)
	}
	if d.parent == nil && reply.Layout != "" {
		locked(d.tab, func() bool { d.tab.layout = reply.Layout; return true })
	}
	switch {
	case reply.Obstacle != "":
		err = &ui.Obstacle{Reason: reply.Obstacle}
	case reply.BadRequest != "":
		err = fault.New(fault.Scenario, "%s", reply.BadRequest)
	}
	return reply.Value, err
}

// callScriptNoResult makes a request that has no result.
func callScriptNoResult(ctx context.Context, d *document, request string, args ...any) error {
	_, err := callScript[struct{}](ctx, d, request, args...)
	return err
}

// nodeHandle returns a handle on an element. The caller must release it.
func (d *document) nodeHandle(ctx context.Context, ref string) (runtime.RemoteObjectID, error) {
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

// call calls a JavaScript function in the world. The function must return undefined only if the injected script is
// missing. In that case call injects the script and tries once more.
func (d *document) call(ctx context.Context, function string, byValue bool, args ...any) (*runtime.RemoteObject, error) {
	var result runtime.CallFunctionOnResult
	err := d.send(function, byValue, args...).Wait(ctx, &result)
	if err == nil && result.Result.Type == runtime.RemoteObjectTypeUndefined {
		wire.Send(d.world.session.Session, runtime.Evaluate, runtime.EvaluateParams{
			Expression: inject.Script(), UniqueContextID: d.world.id,
		})
		err = d.send(function, byValue, args...).Wait(ctx, &result)
	}
	switch {
	case err != nil:
		return nil, d.tab.translateError(ctx, err)
	case result.ExceptionDetails != nil:
		return nil, errors.New("kasmstar's page script failed: " + describeException(result.ExceptionDetails))
	case result.Result.Type == runtime.RemoteObjectTypeUndefined:
		return nil, errors.New("kasmstar's page script does not run in this browser, which may be too old")
	}
	return result.Result, nil
}

func (d *document) send(function string, byValue bool, args ...any) *wire.Reply {
	// The arguments go as one list, because cdproto omits an empty argument.
	encoded, _ := jsonv2.Marshal(args, chromedp.DefaultMarshalOptions) // plain data of our own types
	return wire.Send(d.world.session.Session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: function, Arguments: []*runtime.CallArgument{{Value: encoded}},
		UniqueContextID: d.world.id, ReturnByValue: &byValue, AwaitPromise: new(true),
	})
}
