package apps

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/native"
	"kasmstar/backends/web/cdp"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var devToolsParam = kit.OptionalKeyword("cdp", decl.Bool,
	"Whether to drive a Chromium or Electron app as a page, through DevTools. "+
		"Unset, it is so when the command has --remote-debugging-port.")

// commandWithDevTools returns the command to run, and reports whether to drive the app as a page. With cdp = True it adds
// the flags that DevTools needs.
func commandWithDevTools(c *engine.Call, argv []string) ([]string, bool) {
	const portFlag = "--remote-debugging-port"
	hasPortFlag := slices.ContainsFunc(argv, func(word string) bool { return strings.HasPrefix(word, portFlag+"=") })
	if !c.Bool("cdp") {
		return argv, hasPortFlag && !c.Has("cdp")
	}
	if !hasPortFlag {
		argv = append(argv, portFlag+"=0")
	}
	if cdp.NeedsNoSandbox(c.Env().Config().Runner.NoSandbox) && !slices.Contains(argv, "--no-sandbox") {
		argv = append(argv, "--no-sandbox")
	}
	return argv, true
}

// finishPageLaunch waits for a launched program to show a page, and adds that page as the current app.
func finishPageLaunch(c *engine.Call, started *native.App, record *report.Launch) (starlark.Value, error) {
	player := c.Text("player")
	b, tab, err := awaitFirstPage(c, started)
	if err != nil {
		c.Apps().AddFailed(started, player)
		failure := fault.Of(err)
		if engine.IsTimeout(err) {
			failure.Kind, failure.Code = fault.AppDown, fault.NotLaunched
		}
		failure.Seen = strings.TrimSpace(failure.Seen + "\n" + engine.OutputTail(started.Output()))
		record.WindowMissed, record.MissedReason = true, failure.Error()
		c.Record().Event(report.Probes{Window: failure.Error()})
		return nil, failure
	}
	b.RecordURL(c, tab.URL())
	c.Row.Result = fmt.Sprintf("pid %d shows %s", started.PID(), tab.URL())
	c.Record().Event(report.Probes{Window: c.Row.Result})
	app := b.AddLaunched(c, tab, started)
	return NewHandle(c, app), resources.FinishLaunch(c, app)
}

// awaitFirstPage waits for a program to print its DevTools address, connects to it, and waits for a page that matches
// window=.
func awaitFirstPage(c *engine.Call, started *native.App) (*resources.Browser, *cdp.Tab, error) {
	listeningLine := regexp.MustCompile(`DevTools listening on (ws://\S+)\n`)
	var address []string
	err := c.Wait(engine.Goal{Wanted: started.Name() + " to listen for DevTools", FastPoll: true, Look: func() error {
		if address = listeningLine.FindStringSubmatch(started.Output()); address != nil {
			return nil
		}
		select {
		case <-started.Ended():
			return fault.Down(fault.NotLaunched, "%s ended before it listened for DevTools; "+
				"Chromium and Chrome need a --user-data-dir of their own", started.Name())
		default:
			return engine.Unmet("it has printed no DevTools address")
		}
	}})
	if err != nil {
		return nil, nil, err
	}
	b, err := resources.ConnectLaunched(c, c.Text("player"), address[1], started.Owns)
	if err != nil {
		return nil, nil, err
	}
	tab, err := b.AwaitTab(c, "", "a page"+titleSuffix(c), func(info cdp.TabInfo) bool {
		return info.URL != "" && (!c.Has("window") || c.Pattern("window").MatchesGlob(info.Title))
	}, false)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	return b, tab, resources.ObstacleToFailure(tab.AwaitFirstPage(ctx))
}
