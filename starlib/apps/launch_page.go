package apps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/native"
	"kasmstar/backends/ui"
	"kasmstar/backends/web"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var devToolsParam = kit.OptionalKeyword("cdp", decl.Bool,
	"Whether to drive a Chromium or Electron app as a web page, through DevTools. "+
		"By default this is on if the command has --remote-debugging-port.")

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
	if web.NeedsNoSandbox(c.Env().Config().Runner.NoSandbox) && !slices.Contains(argv, "--no-sandbox") {
		argv = append(argv, "--no-sandbox")
	}
	return argv, true
}

// finishPageLaunch waits for a launched program to show a page, and adds that page as the current app.
func finishPageLaunch(c *engine.Call, started *native.App, record *report.Launch) (starlark.Value, error) {
	stalls := c.Apps().WatchStalls(started, c.Timeout())
	defer stalls.Stop()
	dialogs := launchDialogs{started: started, app: engine.NewApp(started, c.Text("player")), record: record}
	b, tab, err := awaitFirstPage(c, started, func() error { return dialogs.handle(c) })
	if err == nil {
		err = dialogs.handle(c)
	}
	if err != nil && fault.Of(err).Code == fault.ErrorDialog {
		c.Apps().AddFailed(started, c.Text("player"))
		return nil, err
	}
	if err != nil {
		failure := fault.Of(err)
		if engine.IsTimeout(err) {
			failure.Kind, failure.Code = fault.AppDown, fault.NotLaunched
		}
		app, err := handleMissingWindow(c, started, record, stalls, failure)
		if err != nil {
			return nil, err
		}
		for _, window := range dialogs.kept {
			app.ExpectWindow(window)
		}
		return NewHandle(c, app), nil
	}
	b.RecordURL(c, tab.URL())
	c.Row.Result = fmt.Sprintf("pid %d shows %s", started.PID(), tab.URL())
	c.Record().Event(report.Probes{Window: c.Row.Result})
	if record.ErrorDialogCleared {
		c.Row.Result += dismissedNote
	}
	app := b.AddLaunched(c, tab)
	return NewHandle(c, app), resources.FinishLaunch(c, app)
}

// awaitFirstPage waits for a program to print its DevTools address, connects to it, and waits for a page that matches
// window=. It calls before ahead of each look, and stops on its error.
func awaitFirstPage(c *engine.Call, started *native.App, before func() error) (*resources.Browser, *web.Tab, error) {
	listeningLine := regexp.MustCompile(`DevTools listening on (ws://\S+)\n`)
	var address []string
	err := c.Wait(engine.Goal{Wanted: started.Name() + " to listen for DevTools", FastPoll: true, Look: func() error {
		if address = listeningLine.FindStringSubmatch(started.Output()); address != nil {
			return nil
		}
		if hasEnded(started) {
			return fault.Down(fault.NotLaunched, "%s ended before it listened for DevTools; "+
				"Chromium and Chrome need a --user-data-dir of their own", started.Name())
		}
		return cmp.Or[error](before(), engine.Unmet("it has printed no DevTools address"))
	}})
	if err != nil {
		return nil, nil, err
	}
	b, err := resources.ConnectLaunched(c, c.Text("player"), address[1], started)
	if err != nil {
		return nil, nil, err
	}
	tab, err := b.AwaitFirstTab(c, "a page"+titleSuffix(c), before, func(info web.TabInfo) bool {
		return info.URL != "" && (!c.Has("window") || c.Pattern("window").MatchesGlob(info.Title))
	})
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := kit.CallContext(c)
	defer cancel()
	return b, tab, resources.ObstacleToFailure(tab.AwaitFirstPage(ctx))
}

// launchDialogs applies on_error_dialog= while a program that is driven as a page starts. Electron shows a fault of its main
// process in a native dialog, and no page comes while that is open.
type launchDialogs struct {
	started *native.App
	app     *engine.App
	record  *report.Launch
	// kept lists the dialogs that on_error_dialog = "continue" has left open.
	kept []uint32
}

func (d *launchDialogs) handle(c *engine.Call) error {
	// Reading a browser over the accessibility bus slows it down, so it is read only if a window could report an error.
	windows, err := engine.Ask(c, d.app, d.started.Program.Windows)
	windows = slices.DeleteFunc(windows, func(w ui.DesktopWindow) bool {
		return !w.Mapped || slices.Contains(d.kept, w.ID) ||
			w.Type != "dialog" && !w.Modal && !strings.Contains(strings.ToLower(w.Title), "error")
	})
	if err != nil || len(windows) == 0 {
		return err
	}
	_, err = answerErrorDialogs(c, d.app, d.started, d.record, func(window uint32) { d.kept = append(d.kept, window) })
	return err
}
