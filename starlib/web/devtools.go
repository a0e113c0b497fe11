package web

import (
	"context"
	"encoding/json"

	"go.starlark.net/starlark"

	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
)

// devToolsBuiltins declares what only the DevTools protocol has.
func devToolsBuiltins() []engine.Builtin {
	return kit.Group("cdp", kit.Define(decl.Signature{
		Name: "cdp.call", Effect: decl.Acts, Pollable: true, Offer: decl.Restricted, Returns: decl.Any,
		Doc: "Sends a raw Chrome DevTools Protocol command to the current tab, and returns its result as a dict.",
		Params: []decl.Param{
			kit.Required("method", decl.String, `The command, such as "Emulation.setTimezoneOverride".`),
			{Name: "params", Type: decl.Any, Passing: decl.RestKeywords, Doc: "The command's parameters, with the protocol's own names."},
		},
		Example: helloPageExample + `cdp.call("Emulation.setTimezoneOverride", timezoneId = "Asia/Tokyo")`,
	}, callMethod))
}

func callMethod(c *engine.Call) (starlark.Value, error) {
	params := starlark.NewDict(len(c.RestKeywords))
	for _, pair := range c.RestKeywords {
		_ = params.SetKey(pair[0], pair[1]) // a string is always a valid key
	}
	encoded, err := encodeJSON(params)
	if err != nil {
		return nil, err
	}
	return runInPage(c, func(ctx context.Context, tab *web.Tab) (json.RawMessage, error) {
		return tab.Call(ctx, c.Text("method"), encoded)
	})
}
