package web

import (
	"context"

	"go.starlark.net/starlark"

	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/config"
)

// wholeAddress resolves the argument url against the address of the current page, or else against web.base_url.
func wholeAddress(c *engine.Call, current string) (string, error) {
	address, settings := c.Text("url"), c.Env().Config().Web
	if whole, err := web.AbsoluteURL(current, address); err == nil {
		return whole, nil
	}
	if config.IsPath(address) {
		return settings.Resolve(address)
	}
	return web.AbsoluteURL(settings.BaseURL, address)
}

// navigate loads an address in the current tab. With a base URL, and before any page, it opens the first tab.
func navigate(c *engine.Call) (starlark.Value, error) {
	if settings := c.Env().Config(); c.Apps().Current() == nil && settings.Runner.CDP == "" {
		if _, err := wholeAddress(c, ""); err != nil {
			return nil, err
		}
		if settings.Web.BaseURL != "" {
			_, err := browse(c)
			return nil, err
		}
	}
	return navigateWith(func(ctx context.Context, c *engine.Call, tab *web.Tab, until web.Stage) (int, error) {
		address, err := wholeAddress(c, tab.URL())
		if err != nil {
			return 0, err
		}
		return tab.Navigate(ctx, address, until)
	})(c)
}
