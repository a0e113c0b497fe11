package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var bodyType = decl.Type{Name: "string, bytes, dict or list", Accepts: []string{"string", "secret", "bytes", "dict", "list", "tuple"}}

const stubbedSiteExample = "web.route(\"http://localhost/*\", body = \"<h1>Stub</h1>\")\nbrowse(\"http://localhost/\")\n"

func routeBuiltins() []engine.Builtin {
	globParam := kit.Required("glob", kit.URLGlobType, `The request's whole URL, as a glob, such as "*/api/items*".`)
	return []engine.Builtin{
		kit.Define(decl.Signature{
			Name: "web.route", Alias: "cdp.route", Effect: decl.Acts, Passive: true, NeverLeftOut: true, Offer: decl.Restricted,
			Doc: "Mocks or intercepts the matching network requests, in every tab, from now on. " +
				"It answers in place of the server, or forwards the request to it. If several routes match, the latest one is used.",
			Params: []decl.Param{
				globParam,
				kit.Keyword("status", decl.IntBetween(200, 599), starlark.MakeInt(200), "The HTTP status of the mock response."),
				kit.Keyword("body", bodyType, starlark.String(""), "The body of the mock response. A dict or list is sent as JSON."),
				{
					Name: "headers", Type: decl.DictOf(decl.Text), Default: starlark.None, Passing: decl.Keyword,
					Doc:        "The headers of the mock response. If they have no content type, it is guessed.",
					AddSecrets: addHeaderSecrets, Shown: showHeaders,
				},
				kit.OptionalKeyword("method", decl.String, `Matches only requests with this method, such as "POST".`),
				kit.Keyword("abort", decl.Bool, starlark.False, "If True, the request fails as if the connection was lost."),
				kit.OptionalKeyword("delay", decl.Duration,
					"How long to delay each request. To simulate a slow real server, add forward = True."),
				forwardParam,
			},
			Example: stubbedSiteExample + `expect("Stub")`,
		}, addRoute),
		kit.Define(decl.Signature{
			Name: "web.unroute", Alias: "cdp.unroute", Effect: decl.Acts, Passive: true, NeverLeftOut: true, Offer: decl.Restricted,
			Doc:     "Removes the routes that web.route added with the same glob.",
			Params:  []decl.Param{globParam},
			Example: stubbedSiteExample + `web.unroute("http://localhost/*")`,
		}, removeRoute),
	}
}

// bodyOf converts a value of bodyType.
func bodyOf(value starlark.Value) (body []byte, isJSON bool, err error) {
	switch value := value.(type) {
	case starlark.Bytes:
		return []byte(value), false, nil
	case *starlark.Dict, *starlark.List, starlark.Tuple:
		body, err = encodeJSON(value)
		return body, true, err
	}
	return []byte(decl.TextOf(value)), false, nil
}

func routeOf(c *engine.Call) (route web.Route, err error) {
	route = web.Route{URL: c.Pattern("glob"), Method: c.Text("method"), Abort: c.Bool("abort"), Delay: c.Duration("delay", 0)}
	if route.Forward, err = forwardOf(c.Value("forward")); route.Forward != nil {
		if route.Abort || c.Given("status") || c.Given("body") || c.Has("headers") {
			err = errors.New("forward= lets the server reply, so it does not go with status=, body=, headers= or abort=; " +
				`to change the request, write forward = {"headers": ..., "body": ...}`)
		}
		return route, err
	}
	var isJSON bool
	route.Status, route.Headers = c.Int("status"), map[string]string{}
	if route.Body, isJSON, err = bodyOf(c.Value("body")); isJSON {
		route.Headers["content-type"] = "application/json"
	}
	for name, value := range c.TextMap("headers") {
		err = cmp.Or(err, checkHeader(name, value))
		route.Headers[strings.ToLower(name)] = value
	}
	return route, err
}

func addRoute(c *engine.Call) (starlark.Value, error) {
	route, err := routeOf(c)
	if err != nil {
		return nil, fault.New(fault.Scenario, "%w", err)
	}
	c.Row.Result, route.Matched = "routed", new(atomic.Bool)
	origin := c.Origin()
	c.Flow().OnPass(func() {
		if !route.Matched.Load() {
			c.Record().Warn(origin, report.UnusedRoute, fmt.Sprintf("the route %s answered no request", route.URL),
				`check the glob against the whole address, as in "*/api/items*", and add the route before the request`)
		}
	})
	return nil, resources.SetRules(c, func(rules *web.Rules) { rules.Routes = append(slices.Clone(rules.Routes), route) })
}

func removeRoute(c *engine.Call) (starlark.Value, error) {
	hasGlob := func(route web.Route) bool { return route.URL.String() == c.Pattern("glob").String() }
	if !slices.ContainsFunc(resources.Rules(c).Routes, hasGlob) {
		return nil, fault.New(fault.Scenario, "no route was added with %s", c.Pattern("glob"))
	}
	c.Row.Result = "removed"
	return nil, resources.SetRules(c, func(rules *web.Rules) { rules.Routes = slices.DeleteFunc(slices.Clone(rules.Routes), hasGlob) })
}
