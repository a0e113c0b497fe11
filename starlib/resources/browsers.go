package resources

import (
	"cmp"
	"context"
	"fmt"
	"net"

	"kasmstar/backends/desktop"
	"kasmstar/backends/fault"
	"kasmstar/backends/native"
	"kasmstar/backends/ui"
	"kasmstar/backends/web"
	"kasmstar/backends/web/headed"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

// browserSet holds a session's browsers, and the rules that apply to all their tabs.
type browserSet struct {
	opened []*Browser
	// backend is the protocol of the browser that browse uses.
	backend report.Backend
	rules   web.Rules
	// tabs maps each app that is a page to its tab.
	tabs map[*engine.App]*web.Tab
}

// Browser is a browser that the session has started or attached to.
type Browser struct {
	*web.Browser
	// desktop is the desktop that shows its windows. It is nil for a headless browser, and for one attached with --cdp.
	desktop *headed.Desktop
	// launched is the program, if the scenario started it with launch. browse opens no tabs in it.
	launched ui.App
	// handle is the app that launch returned for it.
	handle *engine.App
	// player is the player who launched it.
	player string
}

var browsersState = engine.State[*browserSet]{Label: "the browsers"}

func browserSetOf(c *engine.Call) *browserSet {
	return browsersState.Ensure(c, func() *browserSet {
		set := &browserSet{tabs: map[*engine.App]*web.Tab{}, rules: web.Rules{KeepContent: c.Env().MayUse("requests")}}
		if set.backend = report.ViaCDP; c.Env().Config().Runner.CDP == "" {
			set.backend = report.Backend(web.ProtocolOf(c.Env().Config().Runner.Browser))
		}
		c.Record().AtFailure(func() report.File { return set.saveTraffic(c.Env(), c.Record()) })
		return set
	})
}

func (s *browserSet) Close() error {
	for _, b := range s.opened {
		b.Close()
	}
	return nil
}

// WebBackend names the protocol of the current page, or else that of the browser which browse would use.
func WebBackend(c *engine.Call) report.Backend {
	if tab := TabOf(c, c.Apps().Current()); tab != nil {
		return report.Backend(tab.Protocol())
	}
	return browserSetOf(c).backend
}

// Rules returns the routes and the dialog answer that apply to every tab.
func Rules(c *engine.Call) web.Rules { return browserSetOf(c).rules }

// SetRules changes the rules, both in the open browsers and in any that open later.
func SetRules(c *engine.Call, change func(*web.Rules)) error {
	set := browserSetOf(c)
	change(&set.rules)
	c.Row.Backend = WebBackend(c)
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	for _, b := range set.opened {
		if err := b.SetRules(ctx, set.rules); fault.Is(err, fault.Scenario) {
			return err
		} else if err != nil {
			return fault.Down(fault.Hung, "the browser did not answer in time")
		}
	}
	return nil
}

// BrowserFor returns the browser in which browse opens tabs, and starts or attaches to it on first use. If headless is nil,
// an open browser of either mode is reused. colorScheme is that of the first page, if it is not the one in the settings.
func BrowserFor(c *engine.Call, headless *bool, colorScheme string) (*Browser, error) {
	set, settings := browserSetOf(c), c.Env().Config()
	for _, b := range set.opened {
		if b.launched == nil && b.Connected() && (headless == nil || settings.Runner.CDP != "" || *headless == (b.desktop == nil)) {
			return b, nil
		}
	}
	if settings.Runner.CDP != "" {
		return connectBrowser(c, &Browser{}, func(ctx context.Context) (*web.Browser, error) {
			return web.Attach(ctx, settings.Runner.CDP, settings.Transport.CDPAllowRemote)
		})
	}
	options := web.Options{Program: settings.Runner.Browser, NoSandbox: settings.Runner.NoSandbox}
	options.ColorScheme = cmp.Or(colorScheme, settings.Web.ColorScheme)
	options.Width, options.Height, _ = config.ParseSize(settings.Runner.Screen) // unset gives the default size
	if _, opened := desktopState("").Get(c); headless == nil {
		options.Headed = opened || desktop.WouldAttach(DesktopOptions(settings))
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
		b.desktop = newHeadedDesktop(c, opened, func(pid int) bool { return b.Owns(pid) })
	}
	return connectBrowser(c, b, func(ctx context.Context) (*web.Browser, error) {
		if !options.Headed && mayBorrow(c) {
			return web.Borrow(ctx, c.Env().BrowserPool(), options)
		}
		return web.Start(ctx, options)
	})
}

// KeepBrowsers serves the address in Env.BrowserPool. It is the run.Runtime.KeepBrowsers.
func KeepBrowsers(listener *net.UnixListener, size int) { web.ServePool(listener, size) }

// mayBorrow reports whether the scenario can do with a browser that others have used. With cdp.call it could tell.
// So it could with the middle button, which pastes what was last selected in any browser context.
func mayBorrow(c *engine.Call) bool {
	if c.Env().BrowserPool() == "" || !c.Env().Config().Runner.ReuseBrowser {
		return false
	}
	file := c.Env().File()
	return !file.UsesMember("call") && !file.HasString("middle")
}

// ConnectLaunched connects to the DevTools address of a program that a player launched.
func ConnectLaunched(c *engine.Call, player, address string, program *native.App) (*Browser, error) {
	opened, err := desktopFor(c, player)
	if err != nil {
		return nil, err
	}
	b := &Browser{launched: program, player: player, desktop: newHeadedDesktop(c, opened, program.Owns)}
	return connectBrowser(c, b, func(ctx context.Context) (*web.Browser, error) {
		return web.Attach(ctx, address, c.Env().Config().Transport.CDPAllowRemote)
	})
}

// newHeadedDesktop describes the desktop that shows a browser's windows. owns reports whether a process belongs to that
// browser.
func newHeadedDesktop(c *engine.Call, opened *playerDesktop, owns func(pid int) bool) *headed.Desktop {
	return &headed.Desktop{Display: opened.Display, Owns: owns, Native: func(ctx context.Context, pid int) (ui.App, error) {
		nativeDesktop, err := NativeDesktopFor(c, opened.player)
		if err != nil {
			return nil, err
		}
		return nativeDesktop.Attach(ctx, native.Attach{PID: pid})
	}}
}

// connectBrowser calls connect, records the outcome, and adds b to the session. It uses the launch timeout, whatever the
// call's own timeout is.
func connectBrowser(c *engine.Call, b *Browser, connect func(context.Context) (*web.Browser, error)) (*Browser, error) {
	set := browserSetOf(c)
	ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Launch)
	defer cancel()
	backend := set.backend
	if b.launched != nil {
		backend = report.ViaCDP
	}
	var err error
	if b.Browser, err = connect(ctx); err != nil {
		c.Record().Event(report.CDP{Enabled: true, Error: err.Error()})
		c.Record().Event(report.Connection{Backend: backend, Detail: err.Error(), AtMS: c.Record().ElapsedMS()})
		return nil, err
	}
	set.opened = append(set.opened, b)
	b.RecordURL(c, "")
	detail := b.Product()
	if earlier := b.EarlierScenarios(); earlier > 0 {
		detail += fmt.Sprintf(", kept: this is its scenario number %d", earlier+1)
	}
	c.Record().Event(report.Connection{Backend: backend, Connected: true, Detail: detail, AtMS: c.Record().ElapsedMS()})
	if b.PID() != 0 {
		c.Record().Event(report.Probes{Process: fmt.Sprintf("%s started as pid %d", b.Product(), b.PID())})
	} else if b.launched == nil {
		c.Record().Event(report.Probes{Process: fmt.Sprintf("attached to %s at %s", b.Product(), b.Endpoint())})
	}
	c.ResetTimeout(c.Timeout())
	return b, b.SetRules(ctx, set.rules)
}

// RecordURL records the browser's endpoint and product, and the URL of the page that is being driven.
func (b *Browser) RecordURL(c *engine.Call, url string) {
	c.Record().Event(report.CDP{Enabled: true, Available: true, Endpoint: b.Endpoint(), Browser: b.Product(), TargetURL: url})
}
