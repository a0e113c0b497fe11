package engine

import (
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
)

type popup struct {
	target   ui.Locator
	handler  starlark.Callable
	handling bool
}

// OnPopup has a function called whenever a target shows while a call waits.
func (v Apps) OnPopup(target ui.Locator, handler starlark.Callable) {
	v.call.session.popups = append(v.call.session.popups, &popup{target: target, handler: handler})
}

// handlePopups runs the handler of each pop-up that shows. The time that takes
// is not the call's.
func (c *Call) handlePopups() error {
	s := c.session
	if len(s.popups) == 0 || s.flow.polling > 0 {
		return nil
	}
	for _, p := range s.popups {
		app := s.Current()
		if p.handling || app == nil || app.gone() || !canFind(app, p.target) {
			continue
		}
		// The search is no part of the row, so it has a call of its own.
		aside := &Call{session: s, Builtin: c.Builtin, deadline: c.deadline}
		aside.Row.N = c.Row.N
		matches, err := aside.Find(p.target, 1)
		if _, unready := AsNotYet(err); unready || err == nil && matches.Count == 0 || app.gone() {
			continue
		}
		if err != nil {
			return err
		}
		began := time.Now()
		if err := aside.dismiss(p); err != nil {
			return err
		}
		c.deadline = c.deadline.Add(time.Since(began))
	}
	return nil
}

// dismiss runs a handler and waits for its pop-up to go, so that one showing is
// handled once.
func (c *Call) dismiss(p *popup) error {
	p.handling = true
	defer func() { p.handling = false }()
	if _, err := c.Flow().CallFunction(p.handler); err != nil {
		return err
	}
	c.Allow(c.Env().Config().Timing.Wait)
	return c.Wait(Goal{Wanted: p.target.String() + " to go after its on_popup function ran", Look: func() error {
		matches, err := c.Find(p.target, 1)
		if err == nil && matches.Count > 0 {
			return Unmet("it still shows")
		}
		return err
	}})
}

func canFind(app *App, target ui.Locator) bool {
	return !target.Uses(func(kind ui.LinkKind) bool { return !kind.Pixels() && !app.Elements.Supports(kind) })
}
