package resources

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp"
	"kasmstar/backends/web/headed"
	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

// TabOf returns the tab behind an app, or nil.
func TabOf(c *engine.Call, app *engine.App) *cdp.Tab { return browsersOf(c).tabs[app] }

// CurrentTab returns the current app, which must be a page. With no app yet,
// under --cdp it is the tab that the browser already shows.
func CurrentTab(c *engine.Call) (*engine.App, *cdp.Tab, error) {
	c.Row.Backend = report.ViaCDP
	if c.Env().Config().Runner.CDP != "" && len(browsersOf(c).tabs) == 0 {
		if _, err := SwitchTab(c, "an open tab", func(cdp.TabInfo) bool { return true }, false); err != nil {
			return nil, nil, err
		}
	}
	app, err := c.Apps().Require()
	if err != nil {
		return nil, nil, err
	}
	if TabOf(c, app) == nil {
		return nil, nil, fault.New(fault.Scenario, "%s is for a page, and %s is a native app: call browse or use first", c.Builtin.Name, app.Name())
	}
	return app, TabOf(c, app), nil
}

// CurrentBrowser returns the browser and player of the current page, even one
// that has closed, else those of the latest page, else the scenario's own.
func CurrentBrowser(c *engine.Call) (*Browser, string, error) {
	c.Row.Backend = report.ViaCDP
	for _, app := range slices.Backward(append(c.Apps().All(), c.Apps().Current())) {
		tab := TabOf(c, app)
		for _, b := range browsersOf(c).open {
			if tab != nil && b.Browser == tab.Browser() {
				c.Row.Player = app.Player
				return b, tab.Player(), nil
			}
		}
	}
	b, err := BrowserFor(c, nil)
	return b, "", err
}

// UseTab makes a tab the current app, and holds it if it is new.
func (b *Browser) UseTab(c *engine.Call, tab *cdp.Tab) *engine.App {
	for _, app := range c.Apps().All() {
		if TabOf(c, app) == tab {
			c.Apps().Use(app)
			return app
		}
	}
	var page ui.App = tab
	if b.desktop != nil {
		page = headed.New(tab, *b.desktop)
	}
	return rememberTab(c, c.Apps().Add(page, cmp.Or(b.player, tab.Player())), tab)
}

// AddLaunched adds a launched program as an app that is driven through its tab.
func (b *Browser) AddLaunched(c *engine.Call, tab *cdp.Tab, process ui.App) *engine.App {
	return rememberTab(c, c.Apps().Add(headed.Launched(headed.New(tab, *b.desktop), process), b.player), tab)
}

// AddFailedTab keeps a tab whose page did not load, for its console and its release.
func AddFailedTab(c *engine.Call, tab *cdp.Tab, player string) {
	rememberTab(c, c.Apps().AddFailed(tab, player), tab)
}

func rememberTab(c *engine.Call, app *engine.App, tab *cdp.Tab) *engine.App {
	browsersOf(c).tabs[app] = tab
	return app
}

// SwitchTab waits for a tab that matches. Unless it is strict, it takes the first of several.
func SwitchTab(c *engine.Call, wanted string, matches func(cdp.TabInfo) bool, strict bool) (*engine.App, error) {
	b, player, err := CurrentBrowser(c)
	if err != nil {
		return nil, err
	}
	tab, err := b.AwaitTab(c, player, wanted, matches, strict)
	if err != nil {
		return nil, err
	}
	b.RecordAddress(c, tab.URL())
	c.Row.Result = "switched to " + tab.URL()
	app := b.UseTab(c, tab)
	return app, c.Send(app, 0, tab.Raise)
}

func (b *Browser) AwaitTab(c *engine.Call, player, wanted string, matches func(cdp.TabInfo) bool, strict bool) (tab *cdp.Tab, err error) {
	// A new title is not announced.
	err = c.Wait(engine.Goal{Wanted: wanted, Changed: b.Changed, Unannounced: true, Look: func() error {
		ctx, cancel := kit.CallContext(c)
		defer cancel()
		all, err := b.Tabs(ctx, player)
		if err != nil {
			return err
		}
		found := slices.DeleteFunc(slices.Clone(all), func(info cdp.TabInfo) bool { return !matches(info) })
		if len(found) > 1 {
			found = slices.DeleteFunc(found, func(info cdp.TabInfo) bool { return IsCurrentTab(c, info) })
		}
		switch {
		case len(found) == 0:
			return &engine.NotYet{Reason: "no match", Seen: DescribeTabs(all)}
		case len(found) > 1 && strict:
			return &engine.NotYet{Reason: "several matches", Seen: DescribeTabs(found), Explain: func(f *fault.Error) { f.Kind = fault.Scenario }}
		}
		tab, err = b.Drive(ctx, found[0])
		return err
	}})
	return tab, err
}

func IsCurrentTab(c *engine.Call, info cdp.TabInfo) bool {
	tab := TabOf(c, c.Apps().Current())
	return tab != nil && tab.ID() == info.ID
}

func DescribeTabs(tabs []cdp.TabInfo) string {
	entries := make([]string, len(tabs))
	for i, info := range tabs {
		entries[i] = fmt.Sprintf("%q at %s", info.Title, info.URL)
	}
	return cmp.Or(strings.Join(entries, ", "), "no tabs")
}

// FailOnObstacle makes a failure of an obstacle that outlasted a call with only one attempt.
func FailOnObstacle(err error) error {
	if obstacle, ok := errors.AsType[*ui.Obstacle](err); ok {
		return fault.New(fault.Failed, "timed out: %s", obstacle.Reason)
	}
	return err
}
