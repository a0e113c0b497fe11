package engine

// This file notices a click that came before the app had finished with an earlier step: its target then moves, or is replaced.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/report"
)

// maxShiftsInFailure limits the clicks that a failure mentions to the latest ones.
const maxShiftsInFailure = 2

// itemRoles lists the roles that a view puts in order. Other elements often move because they were clicked.
var itemRoles = []string{"cell", "row", "listitem", "treeitem", "img"}

// clicked is the latest click, until the next input.
type clicked struct {
	origin Origin
	app    *App
	target ui.Locator
	spot   ui.Spot
	// opens is set for a double click, after which a view rightly shows other items.
	opens bool
}

// WatchClicked makes the next action, or a failure before it, check that a clicked element has stayed in its place.
func (c *Call) WatchClicked(target ui.Locator, spot ui.Spot, how ui.Click) {
	inMenu := spot.Element != nil && (strings.HasPrefix(spot.Element.Role, "menuitem") || spot.Element.Role == "option")
	if spot.Element != nil && !inMenu && len(c.session.actions) > 1 {
		c.session.clicked = &clicked{origin: c.Origin(), app: c.app, target: target, spot: spot, opens: how.Count > 1}
	}
}

// checkClickedBefore is checkClicked before an action on a target. Clicks on one button in a row need no check.
func (s *Session) checkClickedBefore(target ui.Locator) {
	click := s.clicked
	if click != nil && !slices.Contains(itemRoles, click.spot.Element.Role) && click.target.String() == target.String() {
		s.clicked = nil
	}
	s.checkClicked()
}

// checkClicked ends the watch. Call it before anything is sent to the app, or scrolled.
func (s *Session) checkClicked() {
	click := s.clicked
	if s.clicked = nil; click == nil || click.app.hasEnded() {
		return
	}
	if change := s.describeShift(click); change != "" {
		s.Record().Event(report.RowNoted{Row: click.origin.Row, Text: "just after the click, " + change + "; " + shiftAdvice})
		s.shifts = append(s.shifts, fmt.Sprintf("just after row %d, %s, %s", click.origin.Row, click.origin.Action, change))
	}
}

const shiftAdvice = "if the app was still busy with an earlier step, give that step an expect= for its result, such as the new item, " +
	"or confirm the race with --pace 1s"

// describeShift says how a clicked element has left its place, or returns "".
func (s *Session) describeShift(click *clicked) string {
	was, at := *click.spot.Element, click.spot.Point
	found, ok := s.glanceFor(click.app, click.target)
	if !ok || found.Count > 1 {
		return ""
	}
	isItem := slices.Contains(itemRoles, was.Role)
	if found.Count == 1 {
		switch now := found.Elements[0]; {
		case now.Rect.Contains(at) && isItem && !click.opens && now.Name != was.Name && now.Name != "" && was.Name != "":
			return fmt.Sprintf("%s was replaced by %s", was, now)
		case now.Rect.Contains(at) || now.Rect.Empty() || now.Name != was.Name || now.WindowID != was.WindowID:
			return ""
		}
	} else if !isItem || click.opens {
		return ""
	}
	other, _ := Ask(s.glance(), click.app, func(ctx context.Context) (*ui.Element, error) { return click.app.Elements.ElementAt(ctx, at) })
	isPeer := other != nil && other.Role == was.Role && other.Name != was.Name && other.WindowID == was.WindowID
	switch {
	case found.Count == 1 && isPeer:
		return fmt.Sprintf("%s moved, and %s took its place", was, other)
	case isPeer:
		return fmt.Sprintf("%s was replaced by %s", was, other)
	case found.Count == 1 && (isItem || was.Role == "label"):
		now := found.Elements[0].Rect
		return fmt.Sprintf("%s moved from %d,%d to %d,%d", was, was.Rect.X, was.Rect.Y, now.X, now.Y)
	}
	return ""
}

// mentionShifts adds to a failure of the app the earlier clicks that may have caused it.
func (s *Session) mentionShifts(failed *locatedError) {
	if failed.cause.Kind != fault.Failed || s.flow.pollDepth > 0 {
		return
	}
	if s.checkClicked(); len(s.shifts) > 0 {
		latest := s.shifts[max(0, len(s.shifts)-maxShiftsInFailure):]
		failed.failure.Message += " (" + strings.Join(latest, "; ") + "; " + shiftAdvice + ")"
	}
}
