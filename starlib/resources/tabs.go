package resources

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web"
	"kasmstar/backends/web/headed"
	"kasmstar/engine"
	"kasmstar/starlib/kit"
)

// TabOf returns an app's tab, or nil if the app is not a page.
func TabOf(c *engine.Call, app *engine.App) *web.Tab { return browserSetOf(c).tabs[app] }

// CurrentTab returns the current app and its tab. It fails if the app is not a page. Under --cdp, if the scenario has no tab
// yet, it first switches to a tab that the browser already has open.
func CurrentTab(c *engine.Call) (*engine.App, *web.Tab, error) {
	c.Row.Backend = WebBackend(c)
	if c.Env().Config().Runner.CDP != "" && len(browserSetOf(c).tabs) == 0 {
		if _, err := SwitchTab(c, "an open tab", func(web.TabInfo) bool { return true }, false); err != nil {
			return nil, nil, err
		}
	}
	app, err := c.Apps().Require()
	if err != nil {
		return nil, nil, err
	}
	if TabOf(c, app) == nil {
		return nil, nil, fault.New(fault.Scenario,
			"%s is for a page, and %s is a native app: call browse or use first", c.Builtin.Name, app.Name())
	}
	return app, TabOf(c, app), nil
}

// CurrentBrowser returns the browser and player of the current page, even if that page has closed. If the current app is not
// a page, it uses the most recent page. With no page at all, it returns the browser that browse would use.
func CurrentBrowser(c *engine.Call) (*Browser, string, error) {
	c.Row.Backend = WebBackend(c)
	for _, app := range slices.Backward(append(c.Apps().All(), c.Apps().Current())) {
		tab := TabOf(c, app)
		for _, b := range browserSetOf(c).opened {
			if tab != nil && b.Browser == tab.Browser() {
				c.Row.Player = app.Player
				return b, tab.Player(), nil
			}
			if app != nil && app.App == b.launched { // it had no page when launch returned
				c.Row.Player = app.Player
				return b, "", nil
			}
		}
	}
	b, err := BrowserFor(c, nil, "")
	return b, "", err
}

// UseTab makes a tab the current app. It adds the tab to the scenario's apps if it is new.
func (b *Browser) UseTab(c *engine.Call, tab *web.Tab) *engine.App {
	for _, app := range c.Apps().All() {
		if TabOf(c, app) == tab {
			c.Apps().Use(app)
			return app
		}
	}
	var page ui.App = tab
	if b.launched != nil {
		page = headed.NewProgramTab(headed.New(tab, *b.desktop), b.launched)
	} else if b.desktop != nil {
		page = headed.New(tab, *b.desktop)
	}
	return registerTab(c, c.Apps().Add(page, cmp.Or(b.player, tab.Player())), tab)
}

// AddLaunched adds a launched program as an app that is driven through its tab.
func (b *Browser) AddLaunched(c *engine.Call, tab *web.Tab) *engine.App {
	b.handle = c.Apps().Add(headed.NewProgram(headed.New(tab, *b.desktop), b.launched), b.player)
	return registerTab(c, b.handle, tab)
}

// EndingWith lists an app and the others that end when it does. If the app is a whole browser, those are the browser's
// pages, and the same browser as a native app.
func EndingWith(c *engine.Call, app *engine.App) []*engine.App {
	apps := []*engine.App{app}
	isLaunched := slices.ContainsFunc(browserSetOf(c).opened, func(b *Browser) bool { return b.handle == app })
	if app.Program == nil && !isLaunched || app.PID() == 0 {
		return apps
	}
	for _, other := range c.Apps().All() {
		// Two native apps may share a process, and then each ends with its own windows.
		if other != app && other.PID() == app.PID() && (app.Page != nil || other.Page != nil) {
			apps = append(apps, other)
		}
	}
	return apps
}

// AddFailedTab adds a tab whose page did not load, so that its console is recorded and the tab is released at the end.
func AddFailedTab(c *engine.Call, tab *web.Tab, player string) {
	registerTab(c, c.Apps().AddFailed(tab, player), tab)
}

func registerTab(c *engine.Call, app *engine.App, tab *web.Tab) *engine.App {
	browserSetOf(c).tabs[app] = tab
	return app
}

// SwitchTab waits for a matching tab as AwaitTab does, makes it the current app and raises it.
func SwitchTab(c *engine.Call, wanted string, matches func(web.TabInfo) bool, strict bool) (*engine.App, error) {
	b, player, err := CurrentBrowser(c)
	if err != nil {
		return nil, err
	}
	tab, err := b.AwaitTab(c, player, wanted, matches, strict)
	if err != nil {
		return nil, err
	}
	b.RecordURL(c, tab.URL())
	c.Row.Result = "switched to " + tab.URL()
	app := b.UseTab(c, tab)
	return app, c.Send(app, 0, tab.Raise)
}

// AwaitTab waits for a matching tab of a player, and connects to it. wanted describes the tab in a failure. If several
// match, the current tab is left out. If several remain, AwaitTab takes the first, or keeps waiting if strict is set.
func (b *Browser) AwaitTab(c *engine.Call, player, wanted string, matches func(web.TabInfo) bool, strict bool) (*web.Tab, error) {
	return b.awaitTab(c, player, wanted, func() error { return nil }, matches, strict)
}

// AwaitFirstTab is AwaitTab for a launched program. It calls before ahead of each look, and stops on its error.
func (b *Browser) AwaitFirstTab(c *engine.Call, wanted string, before func() error, matches func(web.TabInfo) bool) (*web.Tab, error) {
	return b.awaitTab(c, "", wanted, before, matches, false)
}

func (b *Browser) awaitTab(
	c *engine.Call, player, wanted string, before func() error, matches func(web.TabInfo) bool, strict bool,
) (tab *web.Tab, err error) {
	// No event announces a change of title.
	err = c.Wait(engine.Goal{Wanted: wanted, Changed: b.Changed, FastPoll: true, Look: func() error {
		if err := before(); err != nil {
			return err
		}
		ctx, cancel := kit.CallContext(c)
		defer cancel()
		all, err := b.Tabs(ctx, player)
		if err != nil {
			return err
		}
		found := slices.DeleteFunc(slices.Clone(all), func(info web.TabInfo) bool { return !matches(info) })
		if len(found) > 1 {
			found = slices.DeleteFunc(found, func(info web.TabInfo) bool { return IsCurrentTab(c, info) })
		}
		switch {
		case len(found) == 0:
			return &engine.NotYet{Reason: "no match", Seen: DescribeTabs(all)}
		case len(found) > 1 && strict:
			return &engine.NotYet{
				Reason: "several matches", Seen: DescribeTabs(found), Explain: func(f *fault.Error) { f.Kind = fault.Scenario },
			}
		}
		tab, err = b.Drive(ctx, found[0])
		return err
	}})
	return tab, err
}

// IsCurrentTab reports whether a tab is the current app.
func IsCurrentTab(c *engine.Call, info web.TabInfo) bool {
	tab := TabOf(c, c.Apps().Current())
	return tab != nil && tab.ID() == info.ID
}

// DescribeTabs lists the tabs' titles and URLs for a message.
func DescribeTabs(tabs []web.TabInfo) string {
	entries := make([]string, len(tabs))
	for i, info := range tabs {
		entries[i] = fmt.Sprintf("%q at %s", info.Title, info.URL)
	}
	return cmp.Or(strings.Join(entries, ", "), "no tabs")
}

// ObstacleToFailure converts an obstacle to a timeout failure, for a call that makes only one attempt. It returns any other
// error unchanged.
func ObstacleToFailure(err error) error {
	if obstacle, ok := errors.AsType[*ui.Obstacle](err); ok {
		return fault.New(fault.Failed, "timed out: %s", obstacle.Reason)
	}
	return err
}
