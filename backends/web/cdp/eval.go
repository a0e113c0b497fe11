package cdp

import (
	"context"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

func (t *tab) Evaluate(ctx context.Context, source string) (driver.Value, error) {
	s := t.session.Session
	// REPL mode allows a top-level await and a repeated let.
	object, err := objectOf(ctx, send(s, runtime.Evaluate, runtime.EvaluateParams{
		Expression: source, ReplMode: new(true), AwaitPromise: new(true), UserGesture: new(true),
	}))
	if err != nil {
		return driver.Value{}, err
	}
	if object.ObjectID == "" {
		return driver.Value{JSON: primitiveJSON(object)}, nil
	}
	apply := func(ctx context.Context, function string, args wire.JSON) (string, error) {
		defer release(s, object.ObjectID)
		result, err := objectOf(ctx, send(s, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			FunctionDeclaration: function, ObjectID: object.ObjectID, Arguments: []*runtime.CallArgument{{Value: args}},
			AwaitPromise: new(true), UserGesture: new(true),
		}))
		if err != nil {
			return "", err
		}
		return describeValue(result), nil
	}
	return driver.Value{IsFunction: object.Type == runtime.RemoteObjectTypeFunction, Apply: apply}, nil
}

func primitiveJSON(object *runtime.RemoteObject) wire.JSON {
	switch special := string(object.UnserializableValue); {
	case object.Type == runtime.RemoteObjectTypeBigint:
		return wire.JSON(strings.TrimSuffix(special, "n"))
	case special == "-0":
		return wire.JSON("0")
	case len(object.Value) == 0:
		return wire.JSON("null")
	default:
		return object.Value
	}
}
