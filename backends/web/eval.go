package web

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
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
	if err := t.awaitParsed(ctx); err != nil {
		return nil, err
	}
	value, err := t.driver.Evaluate(ctx, source)
	switch {
	case err != nil:
		return nil, t.evalFailure(ctx, err)
	case len(args) > 0 && !value.IsFunction:
		return nil, fault.New(fault.Scenario, `to take arguments, the script must be a function, such as "(a, b) => a + b"`)
	case value.Apply == nil:
		return json.RawMessage(value.JSON), nil
	}
	list, err := json.Marshal(append([]json.RawMessage{}, args...))
	if err != nil {
		return nil, err
	}
	result, err := value.Apply(ctx, finishEval, list)
	return json.RawMessage(result), t.evalFailure(ctx, err)
}

// awaitParsed keeps a script from running before the page's own, as after a click that navigates.
// It leaves the script half of the time.
func (t *Tab) awaitParsed(ctx context.Context) error {
	start := time.Now()
	deadline, hasDeadline := ctx.Deadline()
	for {
		changed := t.changed.Next()
		info, err := t.info(ctx)
		if err != nil || !info.AwaitsParsing || hasDeadline && time.Since(start) > time.Until(deadline) {
			return err
		}
		if err := waitForChange(ctx, changed); err != nil {
			return err
		}
	}
}

// evalFailure returns the error of an evaluation, or nil. It never returns an obstacle, since the script may have run.
func (t *Tab) evalFailure(ctx context.Context, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	thrown, threw := errors.AsType[*driver.Thrown](err)
	if !threw {
		if err = t.translateError(ctx, err); errors.Is(err, errDocumentGone) {
			return fault.New(fault.Failed, "the page was replaced before the script had finished")
		}
		return err
	}
	message, _, hasStack := strings.Cut(thrown.Text, "\n    at ")
	// An error from parsing the source has no stack, unlike one from JSON.parse.
	if strings.HasPrefix(message, "SyntaxError") && !hasStack {
		return fault.New(fault.Scenario, "the script does not parse: %s", message)
	}
	return fault.New(fault.Failed, "the script threw %s", message)
}

// Call sends any DevTools command to the tab, and returns its result as JSON.
func (t *Tab) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	locked(t, func() bool { t.browser.altered = true; return true })
	result, err := t.driver.Call(ctx, method, wire.JSON(params))
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return nil, fault.New(fault.Scenario, "the browser refused %w", refusal)
	}
	return json.RawMessage(result), t.evalFailure(ctx, err)
}
