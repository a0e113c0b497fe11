package starlib

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kasmstar/backends/desktop"
	"kasmstar/backends/fault"
	"kasmstar/backends/native"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp"
	"kasmstar/backends/web/headed"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/report"
)

// browsers is a session's browsers, and the rules that all their tabs follow.
type browsers struct {
	open  []*browser
	rules cdp.Rules
	// tabs holds the tab of each app that is one.
	tabs map[*engine.App]*cdp.Tab
}

type browser struct {
	*cdp.Browser
	// desktop is where it shows, if that is known.
	desktop *headed.Desktop
	// launched is set for a program of the scenario's own, in which browse opens no tabs.
	launched bool
	// player is who launched it.
	player string
}

var browsersState = engine.State[*browsers]{Label: "the browsers"}

func browsersOf(c *engine.Call) *browsers {
	return browsersState.Ensure(c, func() *browsers { return &browsers{tabs: map[*engine.App]*cdp.Tab{}} })
}

func (all *browsers) Close() error {
	for _, b := range all.open {
		b.Close()
	}
	return nil
}

// setRules changes the rules, in open browsers and in those to come.
func setRules(c *engine.Call, change func(*cdp.Rules)) error {
	all := browsersOf(c)
	change(&all.rules)
	c.Row.Backend = report.ViaCDP
	ctx, cancel := callContext(c)
	defer cancel()
	for _, b := range all.open {
		if err := b.SetRules(ctx, all.rules); err != nil {
			return fault.Down(fault.Hung, "the browser did not answer in time")
		}
	}
	return nil
}

// callContext returns a context that lasts for the call's time, and no less than a hang takes.
func callContext(c *engine.Call) (context.Context, context.CancelFunc) {
	return context.WithTimeout(c.Context(), max(c.Timeout(), c.Env().Config().Timing.Hang))
}

// browserFor returns the browser in which browse opens tabs, and starts or
// attaches to it on first use. With headless nil, any that is open will do.
func browserFor(c *engine.Call, headless *bool) (*browser, error) {
	all, settings := browsersOf(c), c.Env().Config()
	for _, b := range all.open {
		if !b.launched && (headless == nil || settings.Runner.CDP != "" || *headless == (b.desktop == nil)) {
			return b, nil
		}
	}
	if settings.Runner.CDP != "" {
		return connectBrowser(c, &browser{}, func(ctx context.Context) (*cdp.Browser, error) {
			return cdp.Attach(ctx, settings.Runner.CDP, settings.Transport.CDPAllowRemote)
		})
	}
	options := cdp.Options{Program: settings.Runner.Browser, NoSandbox: settings.Runner.NoSandbox}
	options.Width, options.Height, _ = config.ParseSize(settings.Runner.Screen) // unset gives the default size
	if _, opened := desktopState("").Get(c); headless == nil {
		options.Headed = opened || desktop.Available(DesktopOptions(settings))
	} else {
		options.Headed = !*headless
	}
	b := &browser{}
	if options.Headed {
		opened, err := desktopFor(c, "")
		if err != nil {
			return nil, err
		}
		options.Env, options.Platform = opened.Env(), opened.Display.Platform()
		options.Width, options.Height = opened.Display.Size()
		b.desktop = showingOn(c, opened, func(pid int) bool { return b.Owns(pid) })
	}
	return connectBrowser(c, b, func(ctx context.Context) (*cdp.Browser, error) { return cdp.Start(ctx, options) })
}

func showingOn(c *engine.Call, opened *playerDesktop, owns func(pid int) bool) *headed.Desktop {
	return &headed.Desktop{Display: opened.Display, Owns: owns, Native: func(ctx context.Context, pid int) (ui.App, error) {
		accessible, err := nativeFor(c, opened.player)
		if err != nil {
			return nil, err
		}
		return accessible.Attach(ctx, native.Attach{PID: pid})
	}}
}

// connectBrowser gives a browser the time of a launch, whatever the call's own, and records how it went.
func connectBrowser(c *engine.Call, b *browser, connect func(context.Context) (*cdp.Browser, error)) (*browser, error) {
	all := browsersOf(c)
	ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Launch)
	defer cancel()
	var err error
	if b.Browser, err = connect(ctx); err != nil {
		c.Record().Event(report.CDP{Enabled: true, Error: err.Error()})
		c.Record().Event(report.Connection{Backend: report.ViaCDP, Detail: err.Error(), AtMS: c.Record().ElapsedMS()})
		return nil, err
	}
	all.open = append(all.open, b)
	b.record(c, "")
	c.Record().Event(report.Connection{Backend: report.ViaCDP, Connected: true, Detail: b.Product(), AtMS: c.Record().ElapsedMS()})
	if b.PID() != 0 {
		c.Record().Event(report.Probes{Process: fmt.Sprintf("%s started as pid %d", b.Product(), b.PID())})
	} else if !b.launched {
		c.Record().Event(report.Probes{Process: fmt.Sprintf("attached to %s at %s", b.Product(), b.Endpoint())})
	}
	c.Allow(c.Timeout())
	return b, b.SetRules(ctx, all.rules)
}

func (b *browser) record(c *engine.Call, url string) {
	c.Record().Event(report.CDP{Enabled: true, Available: true, Endpoint: b.Endpoint(), Browser: b.Product(), TargetURL: url})
}

// tabOf returns the tab behind an app, or nil.
func tabOf(c *engine.Call, app *engine.App) *cdp.Tab { return browsersOf(c).tabs[app] }

// currentTab returns the current app, which must be a page. With no app yet,
// under --cdp it is the tab that the browser already shows.
func currentTab(c *engine.Call) (*engine.App, *cdp.Tab, error) {
	c.Row.Backend = report.ViaCDP
	if c.Env().Config().Runner.CDP != "" && len(browsersOf(c).tabs) == 0 {
		if _, err := switchTab(c, "an open tab", func(cdp.TabInfo) bool { return true }, false); err != nil {
			return nil, nil, err
		}
	}
	app, err := c.Apps().Require()
	if err != nil {
		return nil, nil, err
	}
	if tabOf(c, app) == nil {
		return nil, nil, fault.New(fault.Scenario, "%s is for a page, and %s is a native app: call browse or use first", c.Builtin.Name, app.Name())
	}
	return app, tabOf(c, app), nil
}

// currentBrowser returns the browser and player of the current page, even one
// that has closed, else those of the latest page, else the scenario's own.
func currentBrowser(c *engine.Call) (*browser, string, error) {
	c.Row.Backend = report.ViaCDP
	for _, app := range slices.Backward(append(c.Apps().All(), c.Apps().Current())) {
		tab := tabOf(c, app)
		for _, b := range browsersOf(c).open {
			if tab != nil && b.Browser == tab.Browser() {
				c.Row.Player = app.Player
				return b, tab.Player(), nil
			}
		}
	}
	b, err := browserFor(c, nil)
	return b, "", err
}

// useTab makes a tab the current app, and holds it if it is new.
func (b *browser) useTab(c *engine.Call, tab *cdp.Tab) *engine.App {
	for _, app := range c.Apps().All() {
		if tabOf(c, app) == tab {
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

func rememberTab(c *engine.Call, app *engine.App, tab *cdp.Tab) *engine.App {
	browsersOf(c).tabs[app] = tab
	return app
}
