package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

func cookieBuiltins() []engine.Builtin {
	return []engine.Builtin{
		kit.Define(decl.Signature{
			Name: "web.cookies", Alias: "cdp.cookies", Effect: decl.Reads, Offer: decl.Restricted,
			Returns: decl.ListOf(decl.DictOf(decl.Any)), MustUse: true,
			Doc: "Returns the current player's cookies. Each is a dict with name, value, domain, path, expires, http_only, " +
				"secure and same_site.",
			Example: stubbedSiteExample + "web.eval(\"document.cookie = 'theme=dark'\")\n" +
				"expect_equal(web.cookies()[0][\"value\"], \"dark\")",
		}, listCookies),
		kit.Define(decl.Signature{
			Name: "web.set_cookies", Alias: "cdp.set_cookies", Effect: decl.Acts, Offer: decl.Restricted,
			Doc: "Adds cookies for the current player. You can call it before browse.",
			Params: []decl.Param{{
				Name: "cookies", Type: decl.ListOf(decl.DictOf(decl.Any)), AddSecrets: addCookieSecrets, Shown: showCookies,
				Doc: "Dicts in the format that web.cookies returns. A cookie with no domain and no url is set for the current page's site.",
			}},
			Example: stubbedSiteExample + `web.set_cookies([{"name": "theme", "value": "dark"}])`,
		}, setCookies),
		kit.Define(decl.Signature{
			Name: "web.clear_cookies", Alias: "cdp.clear_cookies", Effect: decl.Acts, Offer: decl.Restricted,
			Doc:     "Deletes all of the current player's cookies.",
			Example: stubbedSiteExample + "web.clear_cookies()\nexpect_equal(web.cookies(), [])",
		}, clearCookies),
	}
}

func listCookies(c *engine.Call) (starlark.Value, error) {
	b, player, err := settledPlayer(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	cookies, err := b.Cookies(ctx, player)
	if err != nil {
		return nil, err
	}
	for _, cookie := range cookies {
		c.Env().Redactor().AddCookie(cookie.Name, cookie.Value, cookie.HTTPOnly)
	}
	c.Row.Result = fmt.Sprintf("%d in all", len(cookies)) // the values are credentials, so they stay out of the record
	encoded, err := json.Marshal(cookies)
	if err != nil {
		return nil, err
	}
	return script.DecodeJSON(string(encoded))
}

func setCookies(c *engine.Call) (starlark.Value, error) {
	encoded, err := encodeJSON(c.Value("cookies"))
	if err != nil {
		return nil, err
	}
	var cookies []web.Cookie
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
