package web

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/cdp"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var bodyType = decl.Type{Name: "string, bytes, dict or list", Accepts: []string{"string", "secret", "bytes", "dict", "list", "tuple"}}

const stubbedSiteExample = "web.route(\"http://localhost/*\", body = \"<h1>Stub</h1>\")\nbrowse(\"http://localhost/\")\n"

func routeBuiltins() []engine.Builtin {
	globParam := kit.Required("glob", kit.URLGlobType, `A glob of the whole address, such as "*/api/items*".`)
	return []engine.Builtin{
		kit.Define(decl.Signature{
			Name: "web.route", Alias: "cdp.route", Effect: decl.Acts, NeverLeftOut: true, Offer: decl.Restricted,
			Doc: "Answers the requests that match in place of the server, in every tab, from now on. The latest route that matches wins.",
			Params: []decl.Param{
				globParam,
				kit.Keyword("status", decl.IntBetween(200, 599), starlark.MakeInt(200), "The HTTP status."),
				kit.Keyword("body", bodyType, starlark.String(""), "The body. A dict or list is sent as JSON."),
				kit.OptionalKeyword("headers", decl.DictOf(decl.Text),
					"Headers of the reply. The content type is guessed if it is not among them."),
				kit.OptionalKeyword("method", decl.String, `Only requests of this method, such as "POST".`),
				kit.Keyword("abort", decl.Bool, starlark.False, "Fail the request as a lost connection would."),
			},
			Example: stubbedSiteExample + `expect("Stub")`,
		}, addRoute),
		kit.Define(decl.Signature{
			Name: "web.unroute", Alias: "cdp.unroute", Effect: decl.Acts, NeverLeftOut: true, Offer: decl.Restricted,
			Doc:     "Removes the routes that were added with a glob.",
			Params:  []decl.Param{globParam},
			Example: stubbedSiteExample + `web.unroute("http://localhost/*")`,
		}, removeRoute),
	}
}

func addRoute(c *engine.Call) (starlark.Value, error) {
	route := cdp.Route{
		URL: c.Pattern("glob"), Method: c.Text("method"), Status: c.Int("status"), Abort: c.Bool("abort"), Headers: map[string]string{},
	}
	switch body := c.Value("body").(type) {
	case starlark.Bytes:
		route.Body = []byte(body)
	case *starlark.Dict, *starlark.List, starlark.Tuple:
		encoded, err := encodeJSON(body)
		if err != nil {
			return nil, err
		}
		route.Body, route.Headers["content-type"] = encoded, "application/json"
	default:
		route.Body = []byte(decl.TextOf(body))
	}
	for name, value := range c.TextMap("headers") {
		// The browser would reject a reply with such a header, and leave the request hanging.
		if name == "" || strings.ContainsAny(name, " :\t\r\n\x00") || strings.ContainsAny(value, "\r\n\x00") {
			return nil, fault.New(fault.Scenario, "the header %q has a character that HTTP does not allow", name)
		}
		route.Headers[strings.ToLower(name)] = value
	}
	c.Row.Result, route.Matched = "routed", new(atomic.Bool)
	origin := c.Origin()
	c.Flow().OnPass(func() {
		if !route.Matched.Load() {
			c.Record().Warn(origin, report.UnusedRoute, fmt.Sprintf("the route %s answered no request", route.URL),
				`check the glob against the whole address, as in "*/api/items*", and add the route before the request`)
		}
	})
	return nil, resources.SetRules(c, func(rules *cdp.Rules) { rules.Routes = append(slices.Clone(rules.Routes), route) })
}

func removeRoute(c *engine.Call) (starlark.Value, error) {
	hasGlob := func(route cdp.Route) bool { return route.URL.String() == c.Pattern("glob").String() }
	if !slices.ContainsFunc(resources.Rules(c).Routes, hasGlob) {
		return nil, fault.New(fault.Scenario, "no route was added with %s", c.Pattern("glob"))
	}
	c.Row.Result = "removed"
	return nil, resources.SetRules(c, func(rules *cdp.Rules) { rules.Routes = slices.DeleteFunc(slices.Clone(rules.Routes), hasGlob) })
}
