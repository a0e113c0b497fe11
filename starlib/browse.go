package starlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

var (
	loadStages     = map[string]cdp.Stage{"commit": cdp.Committed, "domcontentloaded": cdp.Parsed, "load": cdp.Loaded}
	waitUntilParam = keyword("wait_until", decl.OneOf("stage", "load", "domcontentloaded", "commit"), starlark.String("load"),
		"How far the page must have loaded.")
	tabType = decl.Struct("tab", "title", "url", "current")
)

const twoPages = "browse(\"data:text/html,<title>One</title>\")\nbrowse(\"data:text/html,<title>Two</title>\")\n"

func browseBuiltins() []engine.Builtin {
	loads := func(signature decl.Signature, run func(*engine.Call) (starlark.Value, error)) engine.Builtin {
		signature.Effect, signature.Offer, signature.Params = decl.Acts, decl.Offered, append(signature.Params, waitUntilParam)
		return engine.Builtin{Signature: signature, Timeout: launchTime, Run: run}
	}
	const visitTwo = "browse(\"data:text/html,One\")\ncdp.navigate(\"data:text/html,Two\")\n"
	opening := loads(decl.Signature{
		Name: "browse", Returns: appType,
		Doc: "Opens an address in a new tab, waits for it to load, and makes it the current app. The first call starts the browser.",
		Params: []decl.Param{
			required("url", decl.Text, "The address."),
			clause("headless", decl.Bool, "Whether to show no window. Unset, the browser is headless when there is no desktop to show it on."),
			playerParam,
		},
		Example: "browse(\"data:text/html,<h1>Hello</h1>\")\nexpect(\"Hello\")",
	}, browse)
	opening.Offer = decl.StartsPrograms
	return slices.Concat(group("Apps", opening), group("cdp",
		loads(decl.Signature{
			Name: "cdp.navigate", Doc: "Loads another address in the current tab.",
			Params:  []decl.Param{required("url", decl.Text, "The address, which may be relative to the current one.")},
			Example: visitTwo + `expect("Two")`,
		}, navigation(func(ctx context.Context, c *engine.Call, tab *cdp.Tab, until cdp.Stage) (int, error) {
			return tab.Navigate(ctx, c.Text("url"), until)
		})),
		loads(decl.Signature{
			Name: "cdp.back", Doc: "Goes back one page in the tab's history.",
			Example: visitTwo + `cdp.back(expect = "One")`,
		}, history(-1)),
		loads(decl.Signature{
			Name: "cdp.forward", Doc: "Goes forward one page in the tab's history.",
			Example: visitTwo + "cdp.back()\ncdp.forward(expect = \"Two\")",
		}, history(1)),
		loads(decl.Signature{
			Name: "cdp.reload", Doc: "Loads the current page again.",
			Example: "browse(\"data:text/html,Hello\")\ncdp.reload(expect = \"Hello\")",
		}, navigation(func(ctx context.Context, _ *engine.Call, tab *cdp.Tab, until cdp.Stage) (int, error) {
			return tab.Reload(ctx, until)
		})),
		define(decl.Signature{
			Name: "cdp.tabs", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.ListOf(tabType), MustUse: true,
			Doc:     "Lists the current player's tabs and pop-ups, oldest first. It does not wait.",
			Example: twoPages + `expect_equal([tab.title for tab in cdp.tabs()], ["One", "Two"])`,
		}, listTabs),
		define(decl.Signature{
			Name: "cdp.switch_tab", Effect: decl.Acts, Offer: decl.Offered, Returns: appType,
			Doc: "Waits for a tab or pop-up of the current player, and makes it the current app. " +
				"Another tab is preferred to the current one, and several others that match are a mistake.",
			Params:  []decl.Param{clause("title", nameType, "A glob of its title."), clause("url", addressType, "A glob of its whole address.")},
			Example: twoPages + `cdp.switch_tab(title = "One")`,
		}, switchTabByGlob),
		define(decl.Signature{
			Name: "cdp.close_tab", Effect: decl.Acts, Offer: decl.Offered,
			Doc:     "Closes the current tab, and returns to the one that opened it, else to the player's latest.",
			Example: twoPages + `cdp.close_tab(expect = until(title = "One"))`,
		}, closeTab),
	))
}

func browse(c *engine.Call) (starlark.Value, error) {
	player := c.Text("player")
	c.Row.Backend, c.Row.Player = report.ViaCDP, player
	var headless *bool
	if c.Has("headless") {
		headless = new(c.Bool("headless"))
	}
	defer timeLaunch(c)()
	b, err := browserFor(c, headless)
	if err != nil {
		return nil, err
	}
	opening, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Launch)
	defer cancel()
	tab, err := b.Open(opening, player)
	if err != nil {
		return nil, fmt.Errorf("opening a tab: %w", err)
	}
	c.Allow(c.Timeout())
	ctx, cancel := context.WithDeadline(c.Context(), c.Deadline())
	defer cancel()
	status, err := tab.Navigate(ctx, c.Text("url"), loadStages[c.Text("wait_until")])
	b.record(c, tab.URL())
	if err != nil {
		rememberTab(c, c.Apps().AddFailed(tab, player), tab)
		c.Record().Event(report.Probes{Window: err.Error()})
		return nil, err
	}
	app := b.useTab(c, tab)
	c.Sent, c.Row.Result = true, loaded(tab, status)
	c.Record().Event(report.Probes{Window: c.Row.Result})
	return appValue(c, app), finishLaunch(c, app)
}

func loaded(tab *cdp.Tab, status int) string {
	if status == 0 {
		return "loaded"
	}
	return fmt.Sprintf("loaded %s, status %d", tab.URL(), status)
}

func navigation(load func(context.Context, *engine.Call, *cdp.Tab, cdp.Stage) (int, error)) func(*engine.Call) (starlark.Value, error) {
	return func(c *engine.Call) (starlark.Value, error) {
		app, tab, err := currentTab(c)
		if err != nil {
			return nil, err
		}
		return nil, c.SendTo(app, ui.Spot{}, 0, func(ctx context.Context) error {
			ctx, cancel := context.WithDeadline(ctx, c.Deadline())
			defer cancel()
			status, err := load(ctx, c, tab, loadStages[c.Text("wait_until")])
			c.Row.Result = loaded(tab, status)
			return settled(err)
		})
	}
}

func history(steps int) func(*engine.Call) (starlark.Value, error) {
	return navigation(func(ctx context.Context, _ *engine.Call, tab *cdp.Tab, until cdp.Stage) (int, error) {
		return tab.Go(ctx, steps, until)
	})
}

// settled makes a failure of an obstacle that outlasted a call with only one attempt.
func settled(err error) error {
	if obstacle, ok := errors.AsType[*ui.Obstacle](err); ok {
		return fault.New(fault.Failed, "timed out: %s", obstacle.Reason)
	}
	return err
}

func isCurrent(c *engine.Call, info cdp.TabInfo) bool {
	tab := tabOf(c, c.Apps().Current())
	return tab != nil && tab.ID() == info.ID
}

func listTabs(c *engine.Call) (starlark.Value, error) {
	b, player, err := currentBrowser(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := callContext(c)
	defer cancel()
	tabs, err := b.Tabs(ctx, player)
	c.Row.Result = describeTabs(tabs)
	return listOf(tabs, func(info cdp.TabInfo) starlark.Value {
		return tabType.New(starlark.String(info.Title), starlark.String(info.URL), starlark.Bool(isCurrent(c, info)))
	}), err
}

func describeTabs(tabs []cdp.TabInfo) string {
	entries := make([]string, len(tabs))
	for i, info := range tabs {
		entries[i] = fmt.Sprintf("%q at %s", info.Title, info.URL)
	}
	return cmp.Or(strings.Join(entries, ", "), "no tabs")
}

func switchTabByGlob(c *engine.Call) (starlark.Value, error) {
	if !c.Has("title") && !c.Has("url") {
		return nil, fault.New(fault.Scenario, "cdp.switch_tab needs title= or url=")
	}
	wanted := []string{"one tab"}
	for _, key := range []string{"title", "url"} {
		if c.Has(key) {
			wanted = append(wanted, fmt.Sprintf("with the %s %s", key, c.Pattern(key)))
		}
	}
	app, err := switchTab(c, strings.Join(wanted, " "), func(info cdp.TabInfo) bool {
		return (!c.Has("title") || c.Pattern("title").Globs(info.Title)) && (!c.Has("url") || c.Pattern("url").Globs(info.URL))
	}, true)
	if err != nil {
		return nil, err
	}
	return appValue(c, app), nil
}

// switchTab waits for a tab that matches. Unless it is strict, it takes the first of several.
func switchTab(c *engine.Call, wanted string, matches func(cdp.TabInfo) bool, strict bool) (*engine.App, error) {
	b, player, err := currentBrowser(c)
	if err != nil {
		return nil, err
	}
	tab, err := b.awaitTab(c, player, wanted, matches, strict)
	if err != nil {
		return nil, err
	}
	b.record(c, tab.URL())
	c.Row.Result = "switched to " + tab.URL()
	app := b.useTab(c, tab)
	return app, c.Send(app, 0, tab.Raise)
}

func (b *browser) awaitTab(c *engine.Call, player, wanted string, matches func(cdp.TabInfo) bool, strict bool) (tab *cdp.Tab, err error) {
	// A new title is not announced.
	err = c.Wait(engine.Goal{Wanted: wanted, Changed: b.Changed, Unannounced: true, Look: func() error {
		ctx, cancel := callContext(c)
		defer cancel()
		all, err := b.Tabs(ctx, player)
		if err != nil {
			return err
		}
		found := slices.DeleteFunc(slices.Clone(all), func(info cdp.TabInfo) bool { return !matches(info) })
		if len(found) > 1 {
			found = slices.DeleteFunc(found, func(info cdp.TabInfo) bool { return isCurrent(c, info) })
		}
		switch {
		case len(found) == 0:
			return &engine.NotYet{Reason: "no match", Seen: describeTabs(all)}
		case len(found) > 1 && strict:
			return &engine.NotYet{Reason: "several matches", Seen: describeTabs(found), Explain: func(f *fault.Error) { f.Kind = fault.Scenario }}
		}
		tab, err = b.Drive(ctx, found[0])
		return err
	}})
	return tab, err
}

func closeTab(c *engine.Call) (starlark.Value, error) {
	app, tab, err := currentTab(c)
	if err != nil {
		return nil, err
	}
	if _, err := closeApp(c, app); err != nil {
		return nil, err
	}
	var next *engine.App
	for _, other := range c.Apps().All() {
		sibling := tabOf(c, other)
		if sibling != nil && other.Alive() && other.Player == app.Player && (next == nil || tabOf(c, next) != tab.Opener()) {
			next = other
		}
	}
	if next == nil {
		return nil, nil
	}
	c.Apps().Use(next)
	c.Row.Result = "closed, and returned to " + tabOf(c, next).URL()
	return nil, c.Send(next, 0, tabOf(c, next).Raise)
}
