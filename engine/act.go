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
	Need   ui.Requirements
	// ExtraTime is added to the call's timeout for input that takes long to send.
	ExtraTime time.Duration
	// Do sends the input. It is retried only if it returns a ui.Obstacle, which
	// guarantees that nothing was sent.
	Do func(context.Context, *App, ui.Spot) error
}

// Act waits until the target is ready, sends the input once, and returns the spot that it acted on.
func (c *Call) Act(action Action) (ui.Spot, error) {
	var spot ui.Spot
	if c.pauseIsDue {
		if err := c.pauseAfterAction(); err != nil {
			return spot, err
		}
	}
	sentBefore := c.Sent
	if actions := c.session.actions; len(actions) > 0 && actions[len(actions)-1].origin.Row == c.Row.N {
		actions[len(actions)-1].target = action.Target.String()
	}
	err := c.WaitFor(action.Target, describeNeed(action), func(element ui.Element, app *App) (err error) {
		c.session.checkClickedBefore(action.Target)
		if action.Need.Enabled || action.Need.Editable { // for a hover or a scroll, reaching the target is the work itself
			c.noteTargetReady()
		}
		if spot, err = c.spotFor(app, element, action); err != nil {
			return err
		}
		if action.Do == nil {
			return nil
		}
		return c.SendTo(app, spot, action.ExtraTime, func(ctx context.Context) error { return action.Do(ctx, app, spot) })
	})
	if IsTimeout(err) && !sentBefore {
		failure := fault.Of(err)
		failure.Err = fmt.Errorf("%w; nothing was sent to the app", failure.Err)
	}
	return spot, err
}

// SendTo sends input to a spot, and records the input backend in the row.
func (c *Call) SendTo(app *App, spot ui.Spot, extra time.Duration, send func(context.Context) error) error {
	if c.Row.Backend != report.ViaVision {
		c.Row.Backend = report.Backend(app.Mechanisms().Input)
	}
	if !c.Sent { // the look for the target has let the app finish with the action before
		c.session.searchOutputs()
	}
	c.session.checkClicked()
	if c.beforeInput != nil {
		c.beforeInput(c, spot)
	}
	c.snapshotBeforeInput(app, spot)
	sent := time.Now()
	err := c.Send(app, extra, func(ctx context.Context) error {
		if err := c.heldKeys().follow(ctx, app); err != nil {
			return err
		}
		return send(ctx)
	})
	if _, isObstacle := AsNotYet(err); !isObstacle {
		c.Sent, c.pauseIsDue = true, true
		c.session.evidence.noteInput(sent)
		if spot.Element != nil {
			app.ExpectWindow(spot.Element.WindowID)
		}
	}
	return err
}

func (c *Call) spotFor(app *App, element ui.Element, action Action) (ui.Spot, error) {
	if element.Ref == "" {
		return ui.Spot{Point: element.Rect.PointAt(action.Target.Offset)}, nil
	}
	need := action.Need
	need.Offset = action.Target.Offset
	if len(action.Target.Links) > 0 {
		c.reached = reachedTarget{action.Target, element.Ref}
	}
	rect := element.Rect
	return c.reachForInput(app, rect, func() (ui.Spot, error) {
		spot, err := Ask(c, app, func(ctx context.Context) (ui.Spot, error) { return app.Elements.Reach(ctx, element, need) })
		if err != nil || spot.Element == nil {
			return spot, err
		}
		if spot.Element.Ref == element.Ref && spot.Element.Rect != rect {
			app.noteScrolled()
		}
		rect = spot.Element.Rect
		c.SetTargetBox(rect)
		return spot, nil
	})
}

func describeNeed(action Action) string {
	qualities := "visible"
	if action.Need.Enabled {
		qualities += ", enabled"
	}
	if action.Need.Editable {
		qualities += ", editable"
	}
	return fmt.Sprintf("one %s match for %s", qualities, action.Target)
}

// RungOf returns where the coordinates of a click on the target come from.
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
