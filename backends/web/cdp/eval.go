package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/cdp/wire"
)

// finishEval awaits or calls an expression's value, and returns the result as JSON.
// It stringifies in the page, so that a Date or a DOMRect goes through its toJSON.
const finishEval = `async function (args = []) {
	const value = await (typeof this === "function" ? this(...args) : this);
	return JSON.stringify(value, (_, v) => (v instanceof globalThis.Node ? v.outerHTML ?? v.textContent : v)) ?? "null";
}`

// Eval runs JavaScript in the page's own world, and returns its value as JSON.
// A promise is awaited, and a function is called with the arguments.
func (t *Tab) Eval(ctx context.Context, source string, args []json.RawMessage) (json.RawMessage, error) {
	if err := t.Settle(ctx); err != nil {
		return nil, err
	}
	// REPL mode allows a top-level await and a repeated let.
	evaluated, err := wire.Call(ctx, t.session.Session, runtime.Evaluate, runtime.EvaluateParams{
		Expression: source, ReplMode: new(true), AwaitPromise: new(true), UserGesture: new(true),
	})
	if err := t.evalFailure(ctx, evaluated.ExceptionDetails, err); err != nil {
		return nil, err
	}
	object := evaluated.Result
	if len(args) > 0 && object.Type != runtime.RemoteObjectTypeFunction {
		return nil, fault.New(fault.Scenario, `arguments are for a function, such as "(a, b) => a + b"`)
	}
	if object.ObjectID == "" {
		return primitiveJSON(object), nil
	}
	defer wire.Send(t.session.Session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object.ObjectID})
	params := runtime.CallFunctionOnParams{
		FunctionDeclaration: finishEval, ObjectID: object.ObjectID, AwaitPromise: new(true), UserGesture: new(true),
	}
	if len(args) > 0 {
		list, err := json.Marshal(args)
		if err != nil {
			return nil, err
		}
		params.Arguments = []*runtime.CallArgument{{Value: list}}
	}
	called, err := wire.Call(ctx, t.session.Session, runtime.CallFunctionOn, params)
	if err := t.evalFailure(ctx, called.ExceptionDetails, err); err != nil {
		return nil, err
	}
	return json.RawMessage(describeValue(called.Result)), nil
}

func primitiveJSON(object *runtime.RemoteObject) json.RawMessage {
	switch special := string(object.UnserializableValue); {
	case object.Type == runtime.RemoteObjectTypeBigint:
		return json.RawMessage(strings.TrimSuffix(special, "n"))
	case special == "-0":
		return json.RawMessage("0")
	case len(object.Value) == 0:
		return json.RawMessage("null")
	default:
		return json.RawMessage(object.Value)
	}
}

// evalFailure returns the error of an evaluation, or nil. It never returns an obstacle, since the script may have run.
func (t *Tab) evalFailure(ctx context.Context, thrown *runtime.ExceptionDetails, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if err = t.translateError(ctx, err); errors.Is(err, errDocumentGone) {
		return fault.New(fault.Failed, "the page was replaced before the script had finished")
	}
	if err != nil || thrown == nil {
		return err
	}
	message, _, _ := strings.Cut(describeException(thrown), "\n    at ")
	// An error from parsing the source has no stack, unlike one from JSON.parse.
	if strings.HasPrefix(message, "SyntaxError") && message == describeException(thrown) {
		return fault.New(fault.Scenario, "the script does not parse: %s", message)
	}
	return fault.New(fault.Failed, "the script threw %s", message)
}

// Call sends any DevTools command to the tab, and returns its result as JSON.
func (t *Tab) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	locked(t, func() bool { t.browser.altered = true; return true })
	var result jsonv2.Value
	err := t.session.Send(method, jsonv2.Value(params)).Wait(ctx, &result)
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return nil, fault.New(fault.Scenario, "the browser refused %w", refusal)
	}
	return json.RawMessage(result), t.evalFailure(ctx, nil, err)
}
