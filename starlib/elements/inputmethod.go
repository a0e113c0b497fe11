package elements

import (
	"context"
	"fmt"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/report"
)

const avoidInputMethod = "switch to a plain keyboard layout, or let launch start the app, which then ignores the input method"

// noteInputMethod says in the row that typed keys went through an input method. Unless checked says that the step has
// looked at what arrived, it warns too. err is the step's error, which it returns with the cause added.
func noteInputMethod(c *engine.Call, checked bool, err error) error {
	app := c.Apps().Current()
	if app == nil || app.InputMethod == nil || !c.Sent || !app.Alive() {
		return err
	}
	method, _ := engine.Ask(c, app, func(ctx context.Context) (ui.InputMethod, error) { return app.InputMethod(ctx), nil })
	if method.Name == "" {
		return err
	}
	message := "the keys went through the input method " + method.Name
	c.Row.Result += "; " + message
	if engine.IsTimeout(err) {
		failure := fault.Of(err)
		failure.Err = fmt.Errorf("%s: %w", message, failure.Err)
	}
	if !method.Chosen && (err != nil || !checked && !hasPostcondition(c)) {
		c.Warn(report.InputMethod, message+", so the app may have received different text", avoidInputMethod)
	}
	return err
}
