package web

import (
	"context"
	"errors"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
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
	encoded, err := d.call(ctx, "([request, ...args]) => globalThis.kasmstar?.answer?.(request, args)", append([]any{request}, args...))
	if err == nil {
		err = wire.Decode(encoded, &reply)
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

// call calls a JavaScript function in the world. The function must return undefined only if the injected script is
// missing. In that case call injects the script and tries once more.
func (d *document) call(ctx context.Context, function string, args []any) (wire.JSON, error) {
	result, err := d.world.Call(function, args).Result(ctx)
	if err == nil && result == nil {
		d.world.Inject()
		result, err = d.world.Call(function, args).Result(ctx)
	}
	if err == nil && result == nil {
		return nil, errors.New("kasmstar's page script does not run in this browser, which may be too old")
	}
	return result, d.translateError(ctx, err)
}

// send calls a function in the world, and does not wait for it.
func (d *document) send(function string, args ...any) driver.Call {
	return d.world.Call(function, args)
}

func (d *document) translateError(ctx context.Context, err error) error {
	if thrown, threw := errors.AsType[*driver.Thrown](err); threw {
		return errors.New("kasmstar's page script failed: " + thrown.Text)
	}
	if errors.Is(err, driver.ErrNoElement) {
		return ui.Obstructed("no longer in the page")
	}
	return d.tab.translateError(ctx, err)
}
