package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/apps"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var (
	loadStages     = map[string]web.Stage{"commit": web.Committed, "domcontentloaded": web.Parsed, "load": web.Loaded}
	waitUntilParam = kit.Keyword("wait_until", decl.OneOf("stage", "load", "domcontentloaded", "commit"), starlark.String("load"),
		"The load event to wait for.")
	tabType = decl.Struct("tab", "title", "url", "current")
)

const twoTabsExample = "browse(\"data:text/html,<title>One</title>\")\nbrowse(\"data:text/html,<title>Two</title>\")\n"

func browseBuiltins() []engine.Builtin {
	defineLoader := func(signature decl.Signature, run func(*engine.Call) (starlark.Value, error)) engine.Builtin {
		signature.Effect, signature.Offer, signature.Params = decl.Acts, decl.Offered, append(signature.Params, waitUntilParam)
		return engine.Builtin{Signature: signature, Timeout: kit.LaunchTimeout, Run: run}
	}
	const historyExample = "browse(\"data:text/html,One\")\ncdp.navigate(\"data:text/html,Two\")\n"
	browseBuiltin := defineLoader(decl.Signature{
		Name: "browse", NeverLeftOut: true, Returns: apps.HandleType,
		Doc: "Opens a URL in a new browser tab, waits for the page to load, and makes it the current app. " +
			"The first call starts the browser.",
		Params: append([]decl.Param{
			kit.Required("url", decl.Text, "The URL. It may be relative to web.base_url."),
			kit.OptionalKeyword("headless", decl.Bool,
				"Whether to run the browser without a window. By default it is headless if there is no desktop to show it on."),
			kit.PlayerParam,
			stateParam,
		}, optionParams()...),
		Example: "browse(\"data:text/html,<h1>Hello</h1>\")\nexpect(\"Hello\")",
	}, browse)
	browseBuiltin.Offer = decl.StartsPrograms
	return slices.Concat(kit.Group("Apps", browseBuiltin), kit.Group("web",
		defineLoader(decl.Signature{
			Name: "web.navigate", Alias: "cdp.navigate", Doc: "Goes to a URL in the current tab.",
			Params:  []decl.Param{kit.Required("url", decl.Text, "The URL. It may be relative to the current page.")},
			Example: historyExample + `expect("Two")`,
		}, navigate),
		defineLoader(decl.Signature{
			Name: "web.back", Alias: "cdp.back", Doc: "Goes back one page in the tab's history.",
			Example: historyExample + `web.back(expect = "One")`,
		}, moveInHistory(-1)),
		defineLoader(decl.Signature{
			Name: "web.forward", Alias: "cdp.forward", Doc: "Goes forward one page in the tab's history.",
			Example: historyExample + "web.back()\ncdp.forward(expect = \"Two\")",
		}, moveInHistory(1)),
		defineLoader(decl.Signature{
			Name: "web.reload", Alias: "cdp.reload", Doc: "Reloads the current page.",
			Example: "browse(\"data:text/html,Hello\")\ncdp.reload(expect = \"Hello\")",
		}, navigateWith(func(ctx context.Context, _ *engine.Call, tab *web.Tab, until web.Stage) (int, error) {
			return tab.Reload(ctx, until)
		})),
		kit.Define(decl.Signature{
			Name: "web.tabs", Alias: "cdp.tabs", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.ListOf(tabType), MustUse: true,
			Doc:     "Lists the current player's tabs and pop-up windows, oldest first. It does not wait.",
			Example: twoTabsExample + `expect_equal([tab.title for tab in web.tabs()], ["One", "Two"])`,
		}, listTabs),
		kit.Define(decl.Signature{
			Name: "web.switch_tab", Alias: "cdp.switch_tab", Effect: decl.Acts, NeverLeftOut: true, Offer: decl.Offered,
			Passive: true, Returns: apps.HandleType,
			Doc: "Switches to one of the current player's tabs or pop-up windows, and makes it the current app. It waits for a match. " +
				"If the current tab and another both match, it picks the other. If several other tabs match, that is a scenario error.",
			Params: []decl.Param{
				kit.OptionalKeyword("title", kit.NameType, "The tab's title, as a glob."),
				kit.OptionalKeyword("url", kit.URLGlobType, "The tab's whole URL, as a glob."),
			},
			Example: twoTabsExample + `web.switch_tab(title = "One")`,
		}, switchTabByGlob),
		kit.Define(decl.Signature{
			Name: "web.close_tab", Alias: "cdp.close_tab", Effect: decl.Acts, NeverLeftOut: true, Offer: decl.Offered,
			Doc: "Closes the current tab, and switches to the tab that opened it. " +
				"If there is no such tab, it switches to the player's latest tab.",
			Example: twoTabsExample + `web.close_tab(expect = until(title = "One"))`,
		}, closeTab),
	), clockBuiltins())
}

func browse(c *engine.Call) (starlark.Value, error) {
	player := c.Text("player")
	c.Row.Backend, c.Row.Player = resources.WebBackend(c), player
	var headless *bool
	if c.Has("headless") {
		headless = new(c.Bool("headless"))
	}
	address, err := wholeAddress(c, "")
	if err != nil {
		return nil, err
	}
	defer resources.StartLaunchTimer(c)()
	b, err := resources.BrowserFor(c, headless, c.Text("color_scheme"))
	if err != nil {
		return nil, err
	}
	openCtx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Launch)
	defer cancel()
	if err := applyChoices(openCtx, c, b, player, address); err != nil {
		return nil, err
	}
	tab, err := b.Open(openCtx, player)
	if err != nil {
		return nil, fmt.Errorf("opening a tab: %w", err)
	}
	if err := tab.CheckTimezone(openCtx); err != nil {
		return nil, err
	}
	if err := restoreState(c, tab); err != nil {
		return nil, err
	}
	c.ResetTimeout(c.Timeout())
	ctx, cancel := context.WithDeadline(c.Context(), c.Deadline())
	defer cancel()
	status, err := tab.Navigate(ctx, address, loadStages[c.Text("wait_until")])
	b.RecordURL(c, tab.URL())
	if err != nil {
		resources.AddFailedTab(c, tab, player)
		c.Record().Event(report.Probes{Window: err.Error()})
		return nil, err
	}
	app := b.UseTab(c, tab)
	c.Sent, c.Row.Result = true, describeLoad(tab, status)
	c.Record().Event(report.Probes{Window: c.Row.Result})
	if err := tab.CheckSignedIn(status); err != nil {
		return nil, err
	}
	return apps.NewHandle(c, app), resources.FinishLaunch(c, app)
}

func describeLoad(tab *web.Tab, status int) string {
	if status == 0 {
		return "loaded"
	}
	return fmt.Sprintf("loaded %s, status %d", tab.URL(), status)
}

// navigateWith returns a builtin's implementation that calls load on the current tab. load returns the HTTP status.
func navigateWith(load func(context.Context, *engine.Call, *web.Tab, web.Stage) (int, error)) func(*engine.Call) (starlark.Value, error) {
	return func(c *engine.Call) (starlark.Value, error) {
		app, tab, err := resources.CurrentTab(c)
		if err != nil {
			return nil, err
		}
		return nil, c.SendTo(app, ui.Spot{}, 0, func(ctx context.Context) error {
			ctx, cancel := context.WithDeadline(ctx, c.Deadline())
			defer cancel()
			status, err := load(ctx, c, tab, loadStages[c.Text("wait_until")])
			c.Row.Result = describeLoad(tab, status)
			return cmp.Or(resources.ObstacleToFailure(err), tab.CheckSignedIn(status))
		})
	}
}

// moveInHistory returns a builtin's implementation that goes forward in the tab's history, or back if steps is negative.
func moveInHistory(steps int) func(*engine.Call) (starlark.Value, error) {
	return navigateWith(func(ctx context.Context, _ *engine.Call, tab *web.Tab, until web.Stage) (int, error) {
		return tab.NavigateHistory(ctx, steps, until)
	})
}

func listTabs(c *engine.Call) (starlark.Value, error) {
	b, player, err := resources.CurrentBrowser(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	tabs, err := b.Tabs(ctx, player)
	c.Row.Result = resources.DescribeTabs(tabs)
	return kit.ListOf(tabs, func(info web.TabInfo) starlark.Value {
		return tabType.New(starlark.String(info.Title), starlark.String(info.URL), starlark.Bool(resources.IsCurrentTab(c, info)))
	}), err
}

func switchTabByGlob(c *engine.Call) (starlark.Value, error) {
	if !c.Has("title") && !c.Has("url") {
		return nil, fault.New(fault.Scenario, "web.switch_tab needs title= or url=")
	}
	wanted := []string{"one tab"}
	for _, key := range []string{"title", "url"} {
		if c.Has(key) {
			wanted = append(wanted, fmt.Sprintf("with the %s %s", key, c.Pattern(key)))
		}
	}
	app, err := resources.SwitchTab(c, strings.Join(wanted, " "), func(info web.TabInfo) bool {
		return (!c.Has("title") || c.Pattern("title").MatchesGlob(info.Title)) && (!c.Has("url") || c.Pattern("url").MatchesGlob(info.URL))
	}, true)
	if err != nil {
		return nil, err
	}
	return apps.NewHandle(c, app), nil
}

func closeTab(c *engine.Call) (starlark.Value, error) {
	app, tab, err := resources.CurrentTab(c)
	if err != nil {
		return nil, err
	}
	if _, err := apps.Close(c, app); err != nil {
		return nil, err
	}
	var next *engine.App
	for _, other := range c.Apps().All() {
		sibling := resources.TabOf(c, other)
		if sibling != nil && other.Alive() && other.Player == app.Player && (next == nil || resources.TabOf(c, next) != tab.Opener()) {
			next = other
		}
	}
	if next == nil {
		return nil, nil
	}
	c.Apps().Use(next)
	c.Row.Result = "closed, and returned to " + resources.TabOf(c, next).URL()
	return nil, c.Send(next, 0, resources.TabOf(c, next).Raise)
}
