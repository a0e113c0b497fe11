package starlib

import (
	"context"
	"errors"
	"image"
	"strconv"
	"sync"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/apps"
	"kasmstar/starlib/kit"
)

// fakeApp is an app with one button, "Go". A click injects the fault that onClick names. The button's text is the number of
// clicks.
type fakeApp struct {
	// The nil interfaces supply the methods that no test calls.
	ui.App
	ui.Elements
	ui.Program

	onClick string
	clicks  int
	hung    bool
	exit    ui.Exit
	ended   chan struct{}
	end     func()
	display *fakeDisplay
}

// fakeDisplay is a dependency of the app that never signals its loss. Only Check detects that it has gone.
type fakeDisplay struct{ dead chan struct{} }

func (d *fakeDisplay) Lost() <-chan struct{} { return nil }

func (d *fakeDisplay) Check(context.Context) error {
	select {
	case <-d.dead:
		return fault.New(fault.Environment, "the display has gone")
	default:
		return nil
	}
}

// fakeAppBuiltins declares puppet, which starts a fakeApp.
func fakeAppBuiltins() []engine.Builtin {
	return []engine.Builtin{kit.Define(decl.Signature{
		Name: "puppet", Effect: decl.Acts, Returns: apps.HandleType,
		Params: []decl.Param{kit.Keyword("on_click", decl.String, starlark.String(""), "")},
	}, func(c *engine.Call) (starlark.Value, error) {
		a := &fakeApp{onClick: c.Text("on_click"), ended: make(chan struct{}), display: &fakeDisplay{make(chan struct{})}}
		a.end = sync.OnceFunc(func() { close(a.ended) })
		c.Apps().DependOn(a.display)
		return apps.NewHandle(c, c.Apps().Add(a, "")), nil
	})}
}

func (a *fakeApp) Click(context.Context, ui.Spot, ui.Click) error {
	a.clicks++
	switch a.onClick {
	case "crash":
		a.exit.Crash = "SIGSEGV"
	case "restart":
		a.exit.Restarted = true
	case "exit":
		a.exit.Code = new(3)
	case "kill the display":
		close(a.display.dead)
		a.exit.Code = new(1)
	case "lose the answer":
		return errors.New("the answer was lost")
	default:
		a.hung = a.onClick == "hang"
		return nil
	}
	a.end()
	return nil
}

func (a *fakeApp) Settle(ctx context.Context) error {
	if a.hung {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (a *fakeApp) Find(ctx context.Context, target ui.Locator, _ int) (ui.Found, error) {
	if err := a.Settle(ctx); err != nil || !target.Subject().Pattern.Equals("Go") {
		return ui.Found{}, err
	}
	return ui.Found{Count: 1, Elements: []ui.Element{a.button()}}, nil
}

func (a *fakeApp) button() ui.Element {
	return ui.Element{Ref: "go", Role: "button", Name: "Go", Text: strconv.Itoa(a.clicks), States: []ui.State{ui.Enabled}}
}

func (a *fakeApp) Tree(ctx context.Context) ([]ui.Node, error) {
	return []ui.Node{{Element: a.button()}}, a.Settle(ctx)
}

func (a *fakeApp) Reach(_ context.Context, element ui.Element, _ ui.Requirements) (ui.Spot, error) {
	return ui.Spot{Element: &element}, nil
}

func (a *fakeApp) ErrorDialogs(context.Context) ([]ui.ErrorDialog, error) {
	if a.onClick != "complain" || a.clicks == 0 {
		return nil, nil
	}
	return []ui.ErrorDialog{{Window: ui.Window{ID: 7, Title: "Error"}, Text: "The disk is full"}}, nil
}

func (a *fakeApp) Capture(context.Context) (*image.RGBA, error) {
	return image.NewRGBA(image.Rect(0, 0, 8, 8)), nil
}

func (a *fakeApp) Close(context.Context) error       { a.end(); return nil }
func (a *fakeApp) Release(ctx context.Context) error { return a.Close(ctx) }
func (a *fakeApp) Mechanisms() ui.Mechanisms         { return ui.Mechanisms{Read: "atspi", Input: "xtest"} }
func (a *fakeApp) Abilities() ui.Abilities           { return ui.Abilities{Elements: a, Program: a} }
func (a *fakeApp) Supports(ui.LinkKind) bool         { return true }
func (a *fakeApp) Name() string                      { return "puppet" }
func (a *fakeApp) PID() int                          { return 1 }
func (a *fakeApp) Ended() <-chan struct{}            { return a.ended }
func (a *fakeApp) Exit() ui.Exit                     { return a.exit }
func (a *fakeApp) Output() string                    { return "" }
func (a *fakeApp) Changed() <-chan struct{}          { return nil }
func (a *fakeApp) Repainted() <-chan struct{}        { return nil }
