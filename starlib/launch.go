package starlib

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mattn/go-shellwords"
	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/native"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/host"
)

var playerParam = clause("player", wordsType, "A participant, who gets a desktop or a browser context that nobody else shares.")

func launchTime(timing config.Timing) time.Duration { return timing.Launch }

func launchBuiltins() []engine.Builtin {
	return group("Apps",
		engine.Builtin{Timeout: launchTime, Run: launch, Signature: decl.Signature{
			Name: "launch", Effect: decl.Acts, Offer: decl.StartsPrograms, Returns: appType,
			Doc: "Starts a desktop app, waits for a new window of it, and makes it the current app.",
			Params: []decl.Param{
				required("cmd", decl.OneOrList(host.WordType), "A list, run as it is, or a string, which is split into words."),
				clause("window", nameType, "A glob of the title of the window to wait for."),
				clause("app", nameType, "Its name on the accessibility bus, if its process does not identify it."),
				clause("env", decl.DictOf(host.WordType), "Variables to add to its environment."),
				clause("cwd", decl.String, "The folder to start it in."),
				keyword("on_missing_window", decl.OneOf("choice", "fail", "continue"), starlark.String("fail"), "What to do when no window comes."),
				keyword("on_error_dialog", decl.OneOf("choice", "fail", "continue", "dismiss"), starlark.String("fail"), "What to do about an error dialog at the start."),
				playerParam,
				devToolsParam,
			},
			Example: `launch(["mousepad", "--disable-server"], window = "*Mousepad")`,
		}},
		engine.Builtin{Timeout: launchTime, Run: attach, Signature: decl.Signature{
			Name: "attach", Effect: decl.Acts, Offer: decl.Offered, Returns: appType,
			Doc: "Waits for an app that is already running, and makes it the current app. It is left running at the end.",
			Params: []decl.Param{
				optional("app", nameType, starlark.None, "Its name on the accessibility bus."),
				clause("window", nameType, "A glob of a window's title."),
				clause("pid", decl.IntBetween(1, 1<<30), "Its process id."),
				playerParam,
			},
			Example: `attach(window = "*Mousepad")`,
		}},
	)
}

type nativeDesktop struct{ *native.Desktop }

func (d *nativeDesktop) Close() error {
	d.Desktop.Close()
	return nil
}

// nativeFor returns a player's desktop with its accessibility bus connected.
func nativeFor(c *engine.Call, player string) (*nativeDesktop, error) {
	opened, err := desktopFor(c, player)
	if err != nil {
		return nil, err
	}
	state := engine.State[*nativeDesktop]{Label: "accessibility on " + desktopState(player).Label}
	return state.Open(c, func() (*nativeDesktop, error) {
		ctx, cancel := context.WithTimeout(c.Context(), c.Env().Config().Timing.Boot)
		defer cancel()
		connected, err := native.New(ctx, opened.Desktop)
		if err != nil {
			return nil, err
		}
		c.Apps().DependOn(connected)
		return &nativeDesktop{connected}, nil
	})
}

func optionalPattern(c *engine.Call, name string) *ui.Pattern {
	if !c.Has(name) {
		return nil
	}
	return new(c.Pattern(name))
}

// commandLine reads cmd as the words of a command.
func commandLine(c *engine.Call) ([]string, error) {
	words := c.Texts("cmd")
	if _, isList := c.Value("cmd").(starlark.Iterable); !isList {
		var err error
		parser := &shellwords.Parser{}
		if words, err = parser.Parse(c.Text("cmd")); err != nil || parser.Position >= 0 {
			return nil, fault.New(fault.Scenario, "the command has an unclosed quote or a shell's operator, and no shell runs it: "+
				`give a list of words, or ["sh", "-c", ...]`)
		}
	}
	if len(words) == 0 || words[0] == "" {
		return nil, fault.New(fault.Scenario, "the command is empty")
	}
	return words, nil
}

func launch(c *engine.Call) (starlark.Value, error) {
	argv, err := commandLine(c)
	if err != nil {
		return nil, err
	}
	argv, asPage := withDevTools(c, argv)
	spec := native.Launch{Argv: argv, Dir: c.Text("cwd"), Window: optionalPattern(c, "window"), App: optionalPattern(c, "app")}
	if spec.Env, err = host.AddedEnv(c); err != nil {
		return nil, err
	}
	record := report.Launch{Cmd: argv, OnMissingWindow: report.Word(c.Text("on_missing_window")), OnErrorDialog: report.Word(c.Text("on_error_dialog"))}
	c.OnDone(func(error) { c.Record().Event(record) })
	c.Row.Backend, c.Row.Player = report.ViaShell, c.Text("player")

	desktop, err := nativeFor(c, c.Text("player"))
	if err != nil {
		return nil, err
	}
	defer timeLaunch(c)()
	started, err := desktop.Launch(c.Context(), spec)
	if err != nil {
		c.Record().Event(report.Subject{App: argv[0]})
		c.Record().Event(report.Probes{Process: err.Error()})
		return nil, err
	}
	if asPage {
		return driveLaunched(c, started, &record)
	}
	app, err := awaitWindow(c, started, &record)
	if err == nil && app.Alive() {
		// Dismissing its only window may well end it.
		if err = finishNativeLaunch(c, app, started, &record); err != nil && c.Apps().ExitMayBeAwaited(err) {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	return appValue(c, app), nil
}

// timeLaunch starts the launch's own time, which a desktop's boot is no part
// of, and returns what records it.
func timeLaunch(c *engine.Call) func() {
	began := time.Now()
	c.Allow(c.Timeout())
	return func() { c.Record().Event(report.Timings{Launch: time.Since(began).Seconds()}) }
}

func awaitWindow(c *engine.Call, started *native.App, record *report.Launch) (*engine.App, error) {
	c.Record().Event(report.Probes{Process: fmt.Sprintf("%s started as pid %d", started.Name(), started.PID())})
	ctx, cancel := context.WithDeadline(c.Context(), c.Deadline())
	defer cancel()
	window, err := started.AwaitWindow(ctx)
	if err == nil {
		c.Row.Result = fmt.Sprintf("pid %d shows %q", started.PID(), window.Title)
		c.Record().Event(report.Probes{Window: fmt.Sprintf("%q appeared, %dx%d", window.Title, window.Rect.W, window.Rect.H)})
		return c.Apps().Add(started, c.Text("player")), nil
	}

	timedOut := errors.Is(err, context.DeadlineExceeded) && c.Context().Err() == nil
	if timedOut {
		err = fault.Down(fault.NotLaunched, "%s showed no window%s in %s", started.Name(), titled(c), c.Timeout())
	}
	record.WindowMissed, record.MissedReason = true, err.Error()
	c.Record().Event(report.Probes{Window: err.Error()})
	if c.Text("on_missing_window") == "continue" && fault.Is(err, fault.AppDown) {
		c.Row.Result = "going on: " + err.Error()
		return c.Apps().Add(started, c.Text("player")), nil
	}
	c.Apps().AddFailed(started, c.Text("player"))
	failure := fault.Of(err)
	if failure.Seen = engine.OutputTail(started.Output()); timedOut {
		others, _ := desktopWindows(c)
		for _, other := range others {
			failure.Near = append(failure.Near, fmt.Sprintf("window %q", other.Title))
		}
	} else {
		c.Record().Event(report.Probes{Process: err.Error()})
	}
	return nil, failure
}

func titled(c *engine.Call) string {
	if !c.Has("window") {
		return ""
	}
	return " titled " + c.Pattern("window").String()
}

func attach(c *engine.Call) (starlark.Value, error) {
	query := native.Attach{App: optionalPattern(c, "app"), Window: optionalPattern(c, "window"), PID: c.Int("pid")}
	if query == (native.Attach{}) {
		return nil, fault.New(fault.Scenario, "attach needs app=, window= or pid=")
	}
	c.Row.Backend, c.Row.Player = report.ViaATSPI, c.Text("player")
	desktop, err := nativeFor(c, c.Text("player"))
	if err != nil {
		return nil, err
	}
	defer timeLaunch(c)()
	var found *native.App
	err = c.Wait(engine.Goal{Wanted: "a running app", Changed: desktop.Changed, Look: func() (err error) {
		ctx, cancel := context.WithDeadline(c.Context(), c.Deadline().Add(c.Env().Config().Timing.Hang))
		defer cancel()
		found, err = desktop.Attach(ctx, query)
		return err
	}})
	if engine.TimeRanOut(err) {
		missed := fault.Of(err)
		missed.Kind, missed.Code = fault.AppDown, fault.NotLaunched
		c.Record().Event(report.Probes{Process: "no app was found to attach to", Window: missed.Seen})
	}
	if err != nil {
		return nil, err
	}
	app := c.Apps().Add(found, c.Text("player"))
	c.Row.Result = fmt.Sprintf("attached to %s, pid %d", app.Name(), app.PID())
	c.Record().Event(report.Probes{Process: c.Row.Result})
	if windows, _ := engine.Ask(c, app, app.Windows); len(windows) > 0 {
		c.Record().Event(report.Probes{Window: fmt.Sprintf("%q was there", windows[0].Title)})
	}
	probeAccessibility(c, app, found)
	return appValue(c, app), finishLaunch(c, app)
}
