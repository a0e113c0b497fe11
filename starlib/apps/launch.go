package apps

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mattn/go-shellwords"
	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/shell"
	"kasmstar/backends/native"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/host"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

func launchBuiltins() []engine.Builtin {
	return kit.Group("Apps",
		engine.Builtin{Timeout: kit.LaunchTimeout, Run: launch, Signature: decl.Signature{
			Name: "launch", Effect: decl.Acts, NeverLeftOut: true, Offer: decl.StartsPrograms, Returns: HandleType,
			Doc: "Starts a desktop app, waits for it to open a new window, and makes it the current app.",
			Params: []decl.Param{
				kit.Required("cmd", decl.OneOrList(host.ArgType),
					"The command, as a list of arguments or as a string that is split into words. No shell runs it."),
				kit.OptionalKeyword("window", kit.NameType, "The title of the window to wait for, as a glob."),
				kit.OptionalKeyword("app", kit.NameType,
					"The app's name on the accessibility bus. Give it if the app cannot be identified by its process."),
				kit.OptionalKeyword("env", decl.DictOf(host.ArgType), "Extra environment variables for the app."),
				kit.OptionalKeyword("cwd", decl.String, "The app's working folder."),
				kit.Keyword("on_missing_window", decl.OneOf("choice", "fail", "continue"), starlark.String("fail"),
					"What to do if no window appears."),
				kit.Keyword("on_error_dialog", decl.OneOf("choice", "fail", "continue", "dismiss"), starlark.String("fail"),
					"What to do if the app shows an error dialog as it starts."),
				kit.PlayerParam,
				devToolsParam,
			},
			Example: `launch(["mousepad", "--disable-server"], window = "*Mousepad")`,
		}},
		engine.Builtin{Timeout: kit.LaunchTimeout, Run: attach, Signature: decl.Signature{
			Name: "attach", Effect: decl.Acts, NeverLeftOut: true, Offer: decl.Offered, Returns: HandleType,
			Doc: "Connects to an app that is already running, and makes it the current app. It waits for the app to appear. " +
				"The app keeps running after the scenario ends, unless the scenario launched it.",
			Params: []decl.Param{
				kit.Optional("app", kit.NameType, starlark.None, "The app's name on the accessibility bus."),
				kit.OptionalKeyword("window", kit.NameType, "The title of one of the app's windows, as a glob."),
				kit.OptionalKeyword("pid", decl.IntBetween(1, 1<<30), "The app's process id."),
				kit.PlayerParam,
			},
			Example: `attach(window = "*Mousepad")`,
		}},
	)
}

// commandLine returns the call's cmd as an argument list. It splits a string into words without running a shell.
func commandLine(c *engine.Call) ([]string, error) {
	words := c.Texts("cmd")
	if _, isList := c.Value("cmd").(starlark.Iterable); !isList {
		var err error
		parser := &shellwords.Parser{}
		if words, err = parser.Parse(c.Text("cmd")); err != nil || parser.Position >= 0 {
			return nil, fault.New(fault.Scenario, "the command has an unclosed quote or a shell operator, but launch does not use a "+
				`shell: give a list of words, or ["sh", "-c", ...]`)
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
	argv, asPage := commandWithDevTools(c, argv)
	spec := native.Launch{Argv: argv, Dir: c.Text("cwd"), Window: kit.OptionalPattern(c, "window"), App: kit.OptionalPattern(c, "app")}
	if spec.Env, err = host.ExtraEnv(c); err != nil {
		return nil, err
	}
	record := report.Launch{
		Cmd: argv, OnMissingWindow: report.Word(c.Text("on_missing_window")), OnErrorDialog: report.Word(c.Text("on_error_dialog")),
	}
	c.OnDone(func(error) { c.Record().Event(record) })
	c.Row.Backend, c.Row.Player = report.ViaShell, c.Text("player")

	desktop, err := resources.NativeDesktopFor(c, c.Text("player"))
	if err != nil {
		return nil, err
	}
	defer resources.StartLaunchTimer(c)()
	started, err := desktop.Launch(c.Context(), spec)
	if err != nil {
		c.Record().Event(report.Subject{App: argv[0]})
		c.Record().Event(report.Probes{Process: err.Error()})
		return nil, err
	}
	c.Record().Event(report.Probes{Process: fmt.Sprintf("%s started as pid %d", started.Name(), started.PID())})
	if asPage {
		return finishPageLaunch(c, started, &record)
	}
	app, err := awaitWindow(c, started, &record)
	if err == nil && app.Alive() {
		// Dismissing an error dialog may end the app, if that dialog is its only window.
		if err = finishNativeLaunch(c, app, started, &record); err != nil && c.Apps().ExitMayBeAwaited(err) {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	return NewHandle(c, app), nil
}

// awaitWindow waits for a launched app's window, and adds the app to the scenario. If no window appears, it applies
// on_missing_window=.
func awaitWindow(c *engine.Call, started *native.App, record *report.Launch) (*engine.App, error) {
	ctx, cancel := context.WithDeadline(c.Context(), c.Deadline())
	defer cancel()
	stalls := c.Apps().WatchStalls(started, c.Timeout())
	defer stalls.Stop()
	window, err := started.AwaitWindow(ctx)
	if err == nil {
		c.Row.Result = strings.TrimSpace(fmt.Sprintf("pid %d shows %q %s", started.PID(), window.Title, window.Protocol))
		c.Record().Event(report.Probes{Window: fmt.Sprintf("%q appeared, %dx%d", window.Title, window.Rect.W, window.Rect.H)})
		return c.Apps().Add(started, c.Text("player")), nil
	}
	timedOut := errors.Is(err, context.DeadlineExceeded) && c.Context().Err() == nil
	if timedOut {
		err = fault.Down(fault.NotLaunched, "%s showed no window%s in %s", started.Name(), titleSuffix(c), c.Timeout())
	} else if c.Text("on_missing_window") != "continue" {
		c.Record().Event(report.Probes{Process: err.Error()})
	}
	app, err := handleMissingWindow(c, started, record, stalls, fault.Of(err))
	if err != nil && timedOut {
		failure := fault.Of(err)
		others, _ := resources.DesktopWindows(c)
		for _, other := range others {
			failure.Near = append(failure.Near, fmt.Sprintf("window %q", other.Title))
		}
	}
	return app, err
}

// handleMissingWindow applies on_missing_window= to a launch that has failed to show its window or its page.
func handleMissingWindow(
	c *engine.Call, started *native.App, record *report.Launch, stalls *engine.StallWatch, failure *fault.Error,
) (*engine.App, error) {
	record.WindowMissed, record.MissedReason = true, failure.Error()
	c.Record().Event(report.Probes{Window: failure.Error()})
	if c.Text("on_missing_window") == "continue" && failure.Kind == fault.AppDown {
		c.Row.Result = "going on: " + failure.Error()
		app, argv := c.Apps().Add(started, c.Text("player")), record.Cmd
		c.Apps().Suspect(func(blamed engine.Blamed) error {
			if blamed.Code != fault.Exited || app.Awaited() {
				return nil
			}
			return missingCommand(argv, started)
		})
		return app, nil
	}
	c.Apps().AddFailed(started, c.Text("player"))
	if missing := missingCommand(record.Cmd, started); missing != nil {
		failure = fault.New(fault.Scenario, "%w", missing)
	} else if overload := stalls.Overload(started, false); overload != nil && failure.Kind == fault.AppDown && !hasEnded(started) {
		failure = fault.New(fault.Environment, "%w, but %w", failure.Err, overload.Err)
	}
	if output := engine.OutputTail(started.Output()); failure.Seen != output {
		failure.Seen = strings.TrimSpace(failure.Seen + "\n" + output)
	}
	return nil, failure
}

// missingCommand returns an error if the launch ran a shell that could not start its command. An app's own start script is
// part of the app, and does not count.
func missingCommand(argv []string, started *native.App) error {
	if !shell.IsShell(argv) || !hasEnded(started) || started.Exit().Code == nil {
		return nil
	}
	if why := shell.NotStarted(argv, *started.Exit().Code, started.Exit().Stderr); why != "" {
		return fmt.Errorf("the command that %s was to launch %s", argv[0], why)
	}
	return nil
}

func hasEnded(started *native.App) bool {
	select {
	case <-started.Ended():
		return true
	default:
		return false
	}
}

// titleSuffix returns a message suffix that names the call's window=, or "" if it has none.
func titleSuffix(c *engine.Call) string {
	if !c.Has("window") {
		return ""
	}
	return " titled " + c.Pattern("window").String()
}

func attach(c *engine.Call) (starlark.Value, error) {
	query := native.Attach{App: kit.OptionalPattern(c, "app"), Window: kit.OptionalPattern(c, "window"), PID: c.Int("pid")}
	if query == (native.Attach{}) {
		return nil, fault.New(fault.Scenario, "attach needs app=, window= or pid=")
	}
	c.Row.Backend, c.Row.Player = report.ViaATSPI, c.Text("player")
	if err := resources.CheckAttachable(c, c.Text("player")); err != nil {
		return nil, err
	}
	desktop, err := resources.NativeDesktopFor(c, c.Text("player"))
	if err != nil {
		return nil, err
	}
	defer resources.StartLaunchTimer(c)()
	var found *native.App
	err = c.Wait(engine.Goal{Wanted: "a running app", Changed: desktop.Changed, Look: func() (err error) {
		ctx, cancel := context.WithDeadline(c.Context(), c.Deadline().Add(c.Env().Config().Timing.Hang))
		defer cancel()
		found, err = desktop.Attach(ctx, query)
		return err
	}})
	if engine.IsTimeout(err) {
		missed := fault.Of(err)
		missed.Kind, missed.Code = fault.AppDown, fault.NotLaunched
		c.Record().Event(report.Probes{Process: "no app was found to attach to", Window: missed.Seen})
	}
	if err != nil {
		return nil, err
	}
	app := c.Apps().Add(found, c.Text("player"))
	host.LeaveEndToApp(c, app.PID())
	c.Row.Result = fmt.Sprintf("attached to %s, pid %d", app.Name(), app.PID())
	c.Record().Event(report.Probes{Process: c.Row.Result})
	if windows, _ := engine.Ask(c, app, app.Windows); len(windows) > 0 {
		c.Record().Event(report.Probes{Window: fmt.Sprintf("%q was there", windows[0].Title)})
	}
	probeAccessibility(c, app, found)
	return NewHandle(c, app), resources.FinishLaunch(c, app)
}
