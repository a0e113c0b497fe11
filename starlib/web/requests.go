package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/host"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var requestType = decl.Struct("request", "method", "url", "status", "error",
	"request_headers", "request_body", "response_headers", "response_body").WithFieldType(decl.String, "method", "url", "error")

func requestBuiltins() []engine.Builtin {
	return []engine.Builtin{kit.Define(decl.Signature{
		Name: "web.requests", Effect: decl.Reads, Offer: decl.Restricted, Returns: decl.ListOf(requestType), MustUse: true,
		Doc: "Lists the network requests that the current player's pages have made, oldest first. " +
			"It waits only for a body that has started to arrive. " +
			"In each entry, status is None until there is a response, and error is empty unless the request failed. " +
			"An unknown body is None. Header names are case-insensitive.",
		Params: []decl.Param{
			kit.Optional("glob", kit.URLGlobType, starlark.String("*"), `The request's whole URL, as a glob, such as "*/api/items*".`),
			engine.TimeoutParam,
		},
		Example: stubbedSiteExample + `expect_equal(web.requests("http://localhost/")[0].response_body, "<h1>Stub</h1>")`,
	}, listRequests)}
}

// settledPlayer returns the current browser and player, once the page has handled its input. Only then has the browser heard
// of the cookies and requests that the input caused.
func settledPlayer(c *engine.Call) (*resources.Browser, string, error) {
	b, player, err := resources.CurrentBrowser(c)
	if app := c.Apps().Current(); err == nil && resources.TabOf(c, app) != nil && app.Alive() {
		_, err = settledTab(c)
	}
	return b, player, err
}

func listRequests(c *engine.Call) (starlark.Value, error) {
	b, player, err := settledPlayer(c)
	if err == nil && !resources.Rules(c).KeepContent {
		err = resources.SetRules(c, func(rules *web.Rules) { rules.KeepContent = true })
	}
	if err != nil {
		return nil, err
	}
	var all []ui.Exchange
	err = c.Wait(engine.Goal{Wanted: "the bodies of the responses", Look: func() error {
		// A worker that has stopped never gives the bodies that it had.
		ctx, cancel := context.WithTimeout(c.Context(), max(time.Until(c.Deadline()), c.Env().Config().Timing.Hang))
		defer cancel()
		var arriving bool
		all, arriving, err = b.ExchangesInFull(ctx, player, c.Pattern("glob"))
		if err == nil && arriving {
			return engine.Unmet("a body is arriving")
		}
		return err
	}})
	if err != nil && !engine.IsTimeout(err) && !errors.Is(err, context.DeadlineExceeded) {
		return nil, err
	}
	c.Row.Result = fmt.Sprintf("%d so far", len(all)) // headers and bodies hold credentials, so they stay out of the record
	if hidden := b.HiddenRequests(player); hidden != "" {
		c.Row.Result += "; " + hidden
	}
	return kit.ListOf(all, func(e ui.Exchange) starlark.Value { return requestValue(c, e) }), nil
}

func requestValue(c *engine.Call, e ui.Exchange) starlark.Value {
	headers := func(all http.Header) starlark.Value {
		for name, values := range all {
			for _, value := range values {
				c.Env().Redactor().AddTrafficHeader(name, value)
			}
		}
		return host.HeadersValue(all)
	}
	body := func(text *string) starlark.Value {
		if text == nil {
			return starlark.None
		}
		return starlark.String(*text)
	}
	var status starlark.Value = starlark.None
	if e.Status != 0 {
		status = starlark.MakeInt(e.Status)
	}
	// The error is never None, which eventually would take for success.
	return requestType.New(starlark.String(e.Method), starlark.String(e.URL), status, starlark.String(e.Failure),
		headers(e.RequestHeaders), body(e.RequestBody), headers(e.ResponseHeaders), body(e.ResponseBody))
}
