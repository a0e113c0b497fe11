package engine

import (
	"context"
	"fmt"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/report"
)

// Action is input to send to a target once it is ready.
type Action struct {
	Target ui.Locator
	Need   ui.Need
	// Extra is the time that a long job needs beyond the call's own.
	Extra time.Duration
	// Do sends the input. It runs again only if it returns an obstacle, which
	// promises that nothing was sent.
	Do func(context.Context, *App, ui.Spot) error
}

// Act waits until a target can be acted on, acts once, and returns where.
func (c *Call) Act(action Action) (ui.Spot, error) {
	var spot ui.Spot
	sentBefore := c.Sent
	err := c.WaitFor(action.Target, wanted(action), func(element ui.Element, app *App) (err error) {
		if spot, err = c.reach(app, element, action); err != nil {
			return err
		}
		if action.Do == nil {
			return nil
		}
		return c.SendTo(app, spot, action.Extra, func(ctx context.Context) error { return action.Do(ctx, app, spot) })
	})
	if TimeRanOut(err) && !sentBefore {
		failure := fault.Of(err)
		failure.Err = fmt.Errorf("%w; nothing was sent to the app", failure.Err)
	}
	return spot, err
}

// SendTo sends input to a spot, and notes in the row what sent it.
func (c *Call) SendTo(app *App, spot ui.Spot, extra time.Duration, send func(context.Context) error) error {
	if c.Row.Backend != report.ViaVision {
		c.Row.Backend = report.Backend(app.Mechanisms().Input)
	}
	if c.aimed != nil {
		c.aimed(c, spot)
	}
	err := c.Send(app, extra, send)
	if _, obstacle := AsNotYet(err); !obstacle {
		c.Sent = true
		if spot.Element != nil {
			app.ExpectWindow(spot.Element.WindowID)
		}
	}
	return err
}

func (c *Call) reach(app *App, element ui.Element, action Action) (ui.Spot, error) {
	if element.Ref == "" {
		return ui.Spot{Point: element.Rect.Aim(action.Target.Offset)}, nil
	}
	need := action.Need
	need.Offset = action.Target.Offset
	spot, err := Ask(c, app, func(ctx context.Context) (ui.Spot, error) { return app.Elements.Reach(ctx, element, need) })
	if err == nil && spot.Element != nil {
		c.Outline(spot.Element.Rect) // scrolling may have moved it
	}
	return spot, err
}

func wanted(action Action) string {
	qualities := "visible"
	if action.Need.Enabled {
		qualities += ", enabled"
	}
	if action.Need.Editable {
		qualities += ", editable"
	}
	return fmt.Sprintf("one %s match for %s", qualities, action.Target)
}

// RungOf says where the coordinates of a click on a target come from.
func RungOf(target ui.Locator) report.Rung {
	switch link := target.Subject(); {
	case link.Kind == ui.BySight:
		return report.RungGrounded
	case link.Kind == ui.ByPoint && link.Source != "":
		return report.RungDeclared
	case link.Kind == ui.ByPoint:
		return report.RungLiteral
	}
	return report.RungElement
}
