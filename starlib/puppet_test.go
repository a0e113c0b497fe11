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

// puppet is an app with one button, "Go", whose click injects a fault. Its text
// counts the clicks.
type puppet struct {
	// The methods that no test needs.
	ui.App
	ui.Elements
	ui.Program

	onClick string
	clicks  int
	hung    bool
	exit    ui.Exit
	ended   chan struct{}
	end     func()
	display *display
}

// display is a lifeline that is only ever found dead by asking it.
type display struct{ dead chan struct{} }

func (d *display) Lost() <-chan struct{} { return nil }

func (d *display) Check(context.Context) error {
	select {
	case <-d.dead:
		return fault.New(fault.Environment, "the display has gone")
	default:
		return nil
	}
}

func puppetBuiltins() []engine.Builtin {
	return []engine.Builtin{kit.Define(decl.Signature{
		Name: "puppet", Effect: decl.Acts, Returns: apps.HandleType, Params: []decl.Param{kit.Keyword("on_click", decl.String, starlark.String(""), "")},
	}, func(c *engine.Call) (starlark.Value, error) {
		p := &puppet{onClick: c.Text("on_click"), ended: make(chan struct{}), display: &display{make(chan struct{})}}
		p.end = sync.OnceFunc(func() { close(p.ended) })
		c.Apps().DependOn(p.display)
		return apps.Handle(c, c.Apps().Add(p, "")), nil
	})}
}

func (p *puppet) Click(context.Context, ui.Spot, ui.Click) error {
	p.clicks++
	switch p.onClick {
	case "crash":
		p.exit.Crash = "SIGSEGV"
	case "restart":
		p.exit.Restarted = true
	case "exit":
		p.exit.Code = new(3)
	case "kill the display":
		close(p.display.dead)
		p.exit.Code = new(1)
	case "lose the answer":
		return errors.New("the answer was lost")
	default:
		p.hung = p.onClick == "hang"
		return nil
	}
	p.end()
	return nil
}

func (p *puppet) Settle(ctx context.Context) error {
	if p.hung {
		<-ctx.Done()
	}
	return ctx.Err()
}

func (p *puppet) Find(ctx context.Context, target ui.Locator, _ int) (ui.Found, error) {
	if err := p.Settle(ctx); err != nil || !target.Subject().Pattern.Equals("Go") {
		return ui.Found{}, err
	}
	return ui.Found{Count: 1, Elements: []ui.Element{p.button()}}, nil
}

func (p *puppet) button() ui.Element {
	return ui.Element{Ref: "go", Role: "button", Name: "Go", Text: strconv.Itoa(p.clicks), States: []ui.State{ui.Enabled}}
}

func (p *puppet) Tree(ctx context.Context) ([]ui.Node, error) {
	return []ui.Node{{Element: p.button()}}, p.Settle(ctx)
}

func (p *puppet) Reach(_ context.Context, element ui.Element, _ ui.Need) (ui.Spot, error) {
	return ui.Spot{Element: &element}, nil
}

func (p *puppet) ErrorDialogs(context.Context) ([]ui.ErrorDialog, error) {
	if p.onClick != "complain" || p.clicks == 0 {
		return nil, nil
	}
	return []ui.ErrorDialog{{Window: ui.Window{ID: 7, Title: "Error"}, Text: "The disk is full"}}, nil
}

func (p *puppet) Capture(context.Context) (*image.RGBA, error) {
	return image.NewRGBA(image.Rect(0, 0, 8, 8)), nil
}

func (p *puppet) Close(context.Context) error       { p.end(); return nil }
func (p *puppet) Release(ctx context.Context) error { return p.Close(ctx) }
func (p *puppet) Mechanisms() ui.Mechanisms         { return ui.Mechanisms{Read: "atspi", Input: "xtest"} }
func (p *puppet) Abilities() ui.Abilities           { return ui.Abilities{Elements: p, Program: p} }
func (p *puppet) Supports(ui.LinkKind) bool         { return true }
func (p *puppet) Name() string                      { return "puppet" }
func (p *puppet) PID() int                          { return 1 }
func (p *puppet) Ended() <-chan struct{}            { return p.ended }
func (p *puppet) Exit() ui.Exit                     { return p.exit }
func (p *puppet) Output() string                    { return "" }
func (p *puppet) Changed() <-chan struct{}          { return nil }
func (p *puppet) Repainted() <-chan struct{}        { return nil }
