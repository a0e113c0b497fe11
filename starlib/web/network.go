package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/cdp"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var bodyType = decl.Type{Name: "string, bytes, dict or list", Accepts: []string{"string", "secret", "bytes", "dict", "list", "tuple"}}

const stubbedSite = "cdp.route(\"http://localhost/*\", body = \"<h1>Stub</h1>\")\nbrowse(\"http://localhost/\")\n"

func pageNetworkBuiltins() []engine.Builtin {
	globParam := kit.Required("glob", kit.AddressType, `A glob of the whole address, such as "*/api/items*".`)
	return []engine.Builtin{
		kit.Define(decl.Signature{
			Name: "cdp.route", Effect: decl.Acts, Offer: decl.Restricted,
			Doc: "Answers the requests that match in place of the server, in every tab, from now on. The latest route that matches wins.",
			Params: []decl.Param{
				globParam,
				kit.Keyword("status", decl.IntBetween(200, 599), starlark.MakeInt(200), "The HTTP status."),
				kit.Keyword("body", bodyType, starlark.String(""), "The body. A dict or list is sent as JSON."),
				kit.OptionalKeyword("headers", decl.DictOf(decl.Text), "Headers of the reply. The content type is guessed if it is not among them."),
				kit.OptionalKeyword("method", decl.String, `Only requests of this method, such as "POST".`),
				kit.Keyword("abort", decl.Bool, starlark.False, "Fail the request as a lost connection would."),
			},
			Example: stubbedSite + `expect("Stub")`,
		}, addRoute),
		kit.Define(decl.Signature{
			Name: "cdp.unroute", Effect: decl.Acts, Offer: decl.Restricted,
			Doc:     "Removes the routes that were added with a glob.",
			Params:  []decl.Param{globParam},
			Example: stubbedSite + `cdp.unroute("http://localhost/*")`,
		}, removeRoute),
		kit.Define(decl.Signature{
			Name: "cdp.cookies", Effect: decl.Reads, Offer: decl.Restricted, Returns: decl.ListOf(decl.DictOf(decl.Any)), MustUse: true,
			Doc:     "Lists the current player's cookies as dicts of name, value, domain, path, expires, http_only, secure and same_site.",
			Example: stubbedSite + "cdp.eval(\"document.cookie = 'theme=dark'\")\nexpect_equal(cdp.cookies()[0][\"value\"], \"dark\")",
		}, listCookies),
		kit.Define(decl.Signature{
			Name: "cdp.set_cookies", Effect: decl.Acts, Offer: decl.Restricted,
			Doc: "Adds cookies to the current player's. It may come before browse.",
			Params: []decl.Param{kit.Required("cookies", decl.ListOf(decl.DictOf(decl.Any)),
				"Dicts as cdp.cookies returns them. One with neither domain nor url is for the current page's site.")},
			Example: stubbedSite + `cdp.set_cookies([{"name": "theme", "value": "dark"}])`,
		}, setCookies),
		kit.Define(decl.Signature{
			Name: "cdp.clear_cookies", Effect: decl.Acts, Offer: decl.Restricted,
			Doc:     "Removes all of the current player's cookies.",
			Example: stubbedSite + "cdp.clear_cookies()\nexpect_equal(cdp.cookies(), [])",
		}, clearCookies),
	}
}

func addRoute(c *engine.Call) (starlark.Value, error) {
	route := cdp.Route{URL: c.Pattern("glob"), Method: c.Text("method"), Status: c.Int("status"), Abort: c.Bool("abort"), Headers: map[string]string{}}
	switch body := c.Value("body").(type) {
	case starlark.Bytes:
		route.Body = []byte(body)
	case *starlark.Dict, *starlark.List, starlark.Tuple:
		encoded, err := jsonOf(body)
		if err != nil {
			return nil, err
		}
		route.Body, route.Headers["content-type"] = encoded, "application/json"
	default:
		route.Body = []byte(decl.TextOf(body))
	}
	for name, value := range c.TextMap("headers") {
		// The browser would refuse the reply, and leave the request hanging.
		if name == "" || strings.ContainsAny(name, " :\t\r\n\x00") || strings.ContainsAny(value, "\r\n\x00") {
			return nil, fault.New(fault.Scenario, "the header %q has a character that HTTP does not allow", name)
		}
		route.Headers[strings.ToLower(name)] = value
	}
	c.Row.Result = "routed"
	return nil, resources.SetRules(c, func(rules *cdp.Rules) { rules.Routes = append(slices.Clone(rules.Routes), route) })
}

func removeRoute(c *engine.Call) (starlark.Value, error) {
	added := func(route cdp.Route) bool { return route.URL.String() == c.Pattern("glob").String() }
	if !slices.ContainsFunc(resources.Rules(c).Routes, added) {
		return nil, fault.New(fault.Scenario, "no route was added with %s", c.Pattern("glob"))
	}
	c.Row.Result = "removed"
	return nil, resources.SetRules(c, func(rules *cdp.Rules) { rules.Routes = slices.DeleteFunc(slices.Clone(rules.Routes), added) })
}

func listCookies(c *engine.Call) (starlark.Value, error) {
	b, player, err := resources.CurrentBrowser(c)
	if err != nil {
		return nil, err
	}
	// What the last input stored reaches the browser once the page has handled it.
	if app := c.Apps().Current(); resources.TabOf(c, app) != nil && app.Alive() {
		if _, err := settledTab(c); err != nil {
			return nil, err
		}
	}
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	cookies, err := b.Cookies(ctx, player)
	if err != nil {
		return nil, err
	}
	c.Row.Result = fmt.Sprintf("%d in all", len(cookies)) // their values are credentials
	encoded, err := json.Marshal(cookies)
	if err != nil {
		return nil, err
	}
	return script.DecodeJSON(string(encoded))
}

func setCookies(c *engine.Call) (starlark.Value, error) {
	encoded, err := jsonOf(c.Value("cookies"))
	if err != nil {
		return nil, err
	}
	var cookies []cdp.Cookie
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&cookies); err != nil {
		return nil, fault.New(fault.Scenario, "a cookie has the strings name, value, url, domain, path and same_site, "+
			"the bools http_only and secure, and the number expires: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	b, player, err := resources.CurrentBrowser(c)
	if err != nil {
		return nil, err
	}
	for i, cookie := range cookies {
		if tab := resources.TabOf(c, c.Apps().Current()); tab != nil && cookie.URL == "" && cookie.Domain == "" {
			cookies[i].URL = tab.URL()
		}
	}
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	c.Row.Result = fmt.Sprintf("set %d", len(cookies))
	return nil, b.SetCookies(ctx, player, cookies)
}

func clearCookies(c *engine.Call) (starlark.Value, error) {
	b, player, err := resources.CurrentBrowser(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	c.Row.Result = "cleared"
	return nil, b.ClearCookies(ctx, player)
}
