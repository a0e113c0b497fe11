package resources

import (
	"context"
	"fmt"

	"kasmstar/backends/desktop"
	"kasmstar/backends/fault"
	"kasmstar/backends/native"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp"
	"kasmstar/backends/web/headed"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

// browsers is a session's browsers, and the rules that all their tabs follow.
type browsers struct {
	open  []*Browser
	rules cdp.Rules
	// tabs holds the tab of each app that is one.
	tabs map[*engine.App]*cdp.Tab
}

type Browser struct {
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

// Rules returns the routes and the dialog answer that every tab follows.
func Rules(c *engine.Call) cdp.Rules { return browsersOf(c).rules }

// SetRules changes the rules, in open browsers and in those to come.
func SetRules(c *engine.Call, change func(*cdp.Rules)) error {
	all := browsersOf(c)
	change(&all.rules)
	c.Row.Backend = report.ViaCDP
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	for _, b := range all.open {
		if err := b.SetRules(ctx, all.rules); err != nil {
			return fault.Down(fault.Hung, "the browser did not answer in time")
		}
	}
	return nil
}

// BrowserFor returns the browser in which browse opens tabs, and starts or
// attaches to it on first use. With headless nil, any that is open will do.
func BrowserFor(c *engine.Call, headless *bool) (*Browser, error) {
	all, settings := browsersOf(c), c.Env().Config()
	for _, b := range all.open {
		if !b.launched && (headless == nil || settings.Runner.CDP != "" || *headless == (b.desktop == nil)) {
			return b, nil
		}
	}
	if settings.Runner.CDP != "" {
		return connectBrowser(c, &Browser{}, func(ctx context.Context) (*cdp.Browser, error) {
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
	b := &Browser{}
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

// ConnectLaunched connects to the DevTools address of a program that a player launched.
func ConnectLaunched(c *engine.Call, player, address string, owns func(pid int) bool) (*Browser, error) {
	opened, err := desktopFor(c, player)
	if err != nil {
		return nil, err
	}
	b := &Browser{launched: true, player: player, desktop: showingOn(c, opened, owns)}
	return connectBrowser(c, b, func(ctx context.Context) (*cdp.Browser, error) {
		return cdp.Attach(ctx, address, c.Env().Config().Transport.CDPAllowRemote)
	})
}

func showingOn(c *engine.Call, opened *playerDesktop, owns func(pid int) bool) *headed.Desktop {
	return &headed.Desktop{Display: opened.Display, Owns: owns, Native: func(ctx context.Context, pid int) (ui.App, error) {
		accessible, err := NativeDesktopFor(c, opened.player)
		if err != nil {
			return nil, err
		}
		return accessible.Attach(ctx, native.Attach{PID: pid})
	}}
}

// connectBrowser gives a browser the time of a launch, whatever the call's own, and records how it went.
func connectBrowser(c *engine.Call, b *Browser, connect func(context.Context) (*cdp.Browser, error)) (*Browser, error) {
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
	b.RecordAddress(c, "")
	c.Record().Event(report.Connection{Backend: report.ViaCDP, Connected: true, Detail: b.Product(), AtMS: c.Record().ElapsedMS()})
	if b.PID() != 0 {
		c.Record().Event(report.Probes{Process: fmt.Sprintf("%s started as pid %d", b.Product(), b.PID())})
	} else if !b.launched {
		c.Record().Event(report.Probes{Process: fmt.Sprintf("attached to %s at %s", b.Product(), b.Endpoint())})
	}
	c.Allow(c.Timeout())
	return b, b.SetRules(ctx, all.rules)
}

func (b *Browser) RecordAddress(c *engine.Call, url string) {
	c.Record().Event(report.CDP{Enabled: true, Available: true, Endpoint: b.Endpoint(), Browser: b.Product(), TargetURL: url})
}
