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

// OnPopup registers a handler to call whenever the target appears while a call waits.
func (v Apps) OnPopup(target ui.Locator, handler starlark.Callable) {
	v.call.session.popups = append(v.call.session.popups, &popup{target: target, handler: handler})
}

// handlePopups runs the handler of each visible pop-up. It extends the call's deadline
// by the time that the handlers take.
func (c *Call) handlePopups() error {
	s := c.session
	if len(s.popups) == 0 || s.flow.pollDepth > 0 {
		return nil
	}
	for _, p := range s.popups {
		app := s.Current()
		if p.handling || app == nil || app.hasEnded() || !canFind(app, p.target) {
			continue
		}
		// The search uses a separate Call, so that it does not change the row.
		search := &Call{session: s, Builtin: c.Builtin, deadline: c.deadline}
		search.Row.N = c.Row.N
		matches, err := search.Find(p.target, 1)
		if _, notYet := AsNotYet(err); notYet || err == nil && matches.Count == 0 || app.hasEnded() {
			continue
		}
		if err != nil {
			return err
		}
		start := time.Now()
		if err := search.runPopupHandler(p); err != nil {
			return err
		}
		c.deadline = c.deadline.Add(time.Since(start))
	}
	return nil
}

// runPopupHandler runs a handler and waits for its pop-up to disappear, so that each
// appearance is handled once.
func (c *Call) runPopupHandler(p *popup) error {
	p.handling = true
	defer func() { p.handling = false }()
	if _, err := c.Flow().CallFunction(p.handler); err != nil {
		return err
	}
	c.ResetTimeout(c.Env().Config().Timing.Wait)
	return c.Wait(Goal{Wanted: p.target.String() + " to disappear after its on_popup function ran", Look: func() error {
		matches, err := c.Find(p.target, 1)
		if err == nil && matches.Count > 0 {
			return Unmet("it is still visible")
		}
		return err
	}})
}

func canFind(app *App, target ui.Locator) bool {
	return !target.Uses(func(kind ui.LinkKind) bool { return !kind.IsPixelLink() && !app.Elements.Supports(kind) })
}
