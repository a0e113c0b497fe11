package apps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

// appHandle is the value that launch, attach and browse return.
type appHandle struct {
	kit.Opaque
	env engine.Env
	app *engine.App
}

var (
	// HandleType is the type of the values that NewHandle returns.
	HandleType = decl.Type{Name: "app", Accepts: []string{"app"}, Fields: []string{"pid"}}
	exitType   = decl.Struct("exit", "code", "stdout", "stderr").
			WithFieldType(decl.Int, "code").WithFieldType(decl.String, "stdout", "stderr")
)

// NewHandle wraps an app as a Starlark value.
func NewHandle(c *engine.Call, app *engine.App) starlark.Value {
	return appHandle{env: c.Env(), app: app}
}

func (h appHandle) Type() string   { return HandleType.Name }
func (h appHandle) String() string { return fmt.Sprintf("<app %s>", h.app.Name()) }
func (h appHandle) AttrNames() []string {
	return slices.Concat(HandleType.Fields, h.env.MethodNames(h))
}

func (h appHandle) Attr(name string) (starlark.Value, error) {
	if name == "pid" {
		return starlark.MakeInt(h.app.PID()), nil
	}
	return h.env.Method(h, name), nil
}

// appMethod declares a method of an app handle. The call's row is attributed to that app.
func appMethod(signature decl.Signature, run func(*engine.Call, *engine.App) (starlark.Value, error)) engine.Builtin {
	signature.Method = true
	return kit.Define(signature, func(c *engine.Call) (starlark.Value, error) {
		app := c.Receiver.(appHandle).app
		c.Apps().SetSubject(app)
		if c.Row.Backend = report.ViaShell; app.Page != nil {
			c.Row.Backend = report.Backend(app.Page.Protocol())
		}
		return run(c, app)
	})
}

func appBuiltins() []engine.Builtin {
	return kit.Group("Apps",
		kit.Define(decl.Signature{
			Name: "use", Effect: decl.Acts, Passive: true, NeverLeftOut: true, Offer: decl.Offered,
			Doc:     "Switches to another app. Later calls search for their targets in this app, which is called the current app.",
			Params:  []decl.Param{kit.Required("app", HandleType, "The app that launch, attach or browse returned.")},
			Example: "calculator = launch(\"galculator\")\nlaunch(\"mousepad\")\nuse(calculator)",
		}, use),
		appMethod(decl.Signature{
			Name: "app.alive", Effect: decl.Reads, Returns: decl.Bool, MustUse: true,
			Doc:     "Returns whether the app is still running.",
			Example: "app = launch(\"galculator\")\nexpect(app.alive())",
		}, func(c *engine.Call, app *engine.App) (starlark.Value, error) {
			alive := starlark.Bool(app.Alive())
			c.Row.Result = alive.String()
			return alive, nil
		}),
		appMethod(decl.Signature{
			Name: "app.output", Effect: decl.Reads, Returns: decl.String,
			Doc: "Returns the latest stdout and stderr output of a launched app, or the console output of a page. " +
				"Calling it on an attached app is an error.",
			Example: "app = launch([\"sh\", \"-c\", \"echo ready; exec galculator\"])\neventually(lambda: \"ready\" in app.output())",
		}, readOutput),
		appMethod(decl.Signature{
			Name: "app.close", Effect: decl.Acts, NeverLeftOut: true, Offer: decl.Offered,
			Doc: "Closes the app's windows, and kills the app if it does not exit. " +
				"The step fails if a native app crashes while it closes.",
			Example: "app = launch(\"galculator\")\napp.close()",
		}, Close),
		appMethod(decl.Signature{
			Name: "app.wait", Effect: decl.Reads, Returns: exitType, OnlyWaits: true,
			Doc: "Waits for the app to exit, and returns its exit code and output. " +
				"It fails on a timeout, but never because of the exit code. For an attached app, code is None.",
			Params: []decl.Param{
				kit.Optional("timeout", decl.Duration, starlark.None, "How long to wait. The default is the setting timing.wait."),
			},
			Example: "app = launch([\"zenity\", \"--question\"])\nclick(\"Yes\")\nexpect_equal(app.wait().code, 0)",
		}, waitForExit),
	)
}

func use(c *engine.Call) (starlark.Value, error) {
	c.Apps().Use(c.Value("app").(appHandle).app)
	app, err := c.Apps().Require()
	if err != nil {
		return nil, err
	}
	c.Row.Result = "now using " + app.Name()
	if app.Page != nil {
		err = c.Send(app, 0, app.Page.Raise)
	}
	return nil, err
}

func readOutput(c *engine.Call, app *engine.App) (starlark.Value, error) {
	if app.Program != nil && app.Program.IsAttached() {
		return nil, fault.New(fault.Scenario, "%s was attached to, not launched, so kasmstar cannot read its output: "+
			"start it with launch, or read its log with files.read", app.Name())
	}
	output := app.Output()
	app.NoteOutputRead(output)
	c.ShowOutput(output)
	return starlark.String(output), nil
}

// Close implements app.close. It fails if the app had already crashed or hung, or if it crashes while it closes.
func Close(c *engine.Call, app *engine.App) (starlark.Value, error) {
	if err := c.Apps().CheckBeforeClose(app); err != nil {
		return nil, err
	}
	for _, closing := range resources.EndingWith(c, app) {
		closing.MarkClosed()
	}
	if c.Row.Result = "closed"; !app.Alive() {
		c.Row.Result = "it had already ended"
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(c.Context(), c.Timeout()+c.Env().Config().Timing.Hang)
	defer cancel()
	if err := app.Close(ctx); err != nil || app.Alive() {
		return nil, err
	}
	// Crash is never set for a signal that kasmstar sent.
	switch exit := app.Exit(); {
	case exit.Crash != "" && app.Program != nil:
		failure := fault.Down(fault.Crashed, "%s crashed when it was asked to close: %s", app.Name(), exit.Crash)
		failure.Seen = engine.OutputTail(app.Output())
		return nil, failure
	case exit.Crash != "":
		warnOfUncleanClose(c, app, "crashed ("+exit.Crash+")")
	case exit.Unclean != "":
		warnOfUncleanClose(c, app, exit.Unclean)
	}
	return nil, nil
}

// warnOfUncleanClose warns at the end of the scenario, unless a later app.wait has looked at the exit.
func warnOfUncleanClose(c *engine.Call, app *engine.App, how string) {
	c.Row.Result = "closed: it " + how
	origin, record := c.Origin(), c.Record()
	c.Apps().BeforeClose(func() {
		if !app.Awaited() {
			record.Warn(origin, report.UncleanExit, fmt.Sprintf("%s was asked to close, and %s", app.Name(), how),
				"expect_equal(app.wait().code, 0) after app.close(), or the code that the app is meant to give")
		}
	})
}

func waitForExit(c *engine.Call, app *engine.App) (starlark.Value, error) {
	timer := time.NewTimer(c.Timeout())
	defer timer.Stop()
	select {
	case <-app.Ended():
	case <-timer.C:
	case <-c.Context().Done():
	}
	if app.Alive() {
		return nil, fault.New(fault.Failed, "%s is still running after %s", app.Name(), c.Timeout())
	}
	for _, ended := range resources.EndingWith(c, app) {
		ended.MarkAwaited()
	}
	exit := app.Exit()
	var code starlark.Value = starlark.None
	if exit.Code != nil {
		code = starlark.MakeInt(*exit.Code)
	}
	c.Row.Result = "exited with code " + code.String()
	return exitType.New(code, starlark.String(exit.Stdout), starlark.String(exit.Stderr)), app.ExitError()
}
