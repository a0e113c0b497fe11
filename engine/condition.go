package engine

import (
	"fmt"
	"slices"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// Condition is a predicate that a call can check or wait for.
type Condition struct {
	// Kind and Arg identify the condition in a row's postconditions.
	Kind   report.Word
	Arg    string
	Wanted string
	// Look evaluates the condition once. It returns what it saw if the condition holds,
	// a NotYet if it does not hold yet, and an Unjudged if it cannot be evaluated.
	Look func(*Call) (string, error)
	// These mean the same as in Goal.
	Pixels, FastPoll bool
	// Timeout, if set, overrides the timeout of the call that waits for the condition.
	Timeout *time.Duration
	// Hold is how long the condition must stay true once it is met.
	Hold time.Duration
	// Absent is set for a condition that holds when something is not there.
	Absent bool
	// Contains, if set, reports whether an element is inside the thing that must be absent.
	Contains func(ui.Element) bool
}

// Unjudged is the error of a look that needs a model when none is available.
type Unjudged struct{ Reason string }

func (u *Unjudged) Error() string { return "not judged: " + u.Reason }

// Conditioner is a Starlark value that converts to a Condition.
type Conditioner interface{ Condition() Condition }

// ConditionType is the type of a condition, or of a target that must be present.
var ConditionType = decl.Type{
	Name: "condition", Accepts: slices.Concat(TargetType.Accepts, []string{"condition"}), Validate: TargetType.Validate,
}

// ConditionOf converts a value of ConditionType.
func ConditionOf(value starlark.Value) Condition {
	if condition, ok := value.(Conditioner); ok {
		return condition.Condition()
	}
	return Present(TargetOf(value))
}

// Present returns a condition that holds when something matches the target.
func Present(target ui.Locator) Condition {
	return Condition{
		Kind: "present", Arg: target.String(), Wanted: "a match for " + target.String(),
		Pixels: target.Uses(ui.LinkKind.IsPixelLink),
		Look: func(c *Call) (string, error) {
			matches, err := c.FindAwaited(target, 1)
			if err != nil {
				return "", err
			}
			if matches.Count == 0 {
				return "", c.NoMatch(matches)
			}
			c.NoteMatch(matches.App, matches.Elements[0])
			return "found " + matches.Elements[0].String(), nil
		},
	}
}

// NoteMatch records an element that met a condition as the row's target. Its window becomes
// an expected one, unless the builtin only reads.
func (c *Call) NoteMatch(app *App, element ui.Element) {
	c.SetTargetBox(element.Rect)
	c.NoteEvidence(fmt.Sprintf("%s in %d", element.Ref, element.WindowID))
	if c.Builtin.Effect == decl.Reads {
		return
	}
	app.ExpectWindow(element.WindowID)
	if app.Page != nil {
		app.checkedDocuments[app.Page.Document()] = true
	}
}

// Await waits until a condition holds, and returns what was seen.
func (c *Call) Await(condition Condition) (string, error) {
	if condition.Timeout != nil {
		c.ResetTimeout(*condition.Timeout)
	}
	var seen string
	var changed <-chan struct{}
	c.looks = 0
	err := c.Wait(Goal{
		Wanted: condition.Wanted, Pixels: condition.Pixels, FastPoll: condition.FastPoll,
		Look: func() (err error) {
			if app := c.session.Current(); app != nil && condition.Absent {
				changed = app.Changed()
			}
			c.looks, c.evidence, c.matches = c.looks+1, nil, Matches{}
			seen, err = condition.Look(c)
			return err
		},
	})
	if err == nil && condition.Hold > 0 {
		seen, err = fmt.Sprintf("%s, for %s", seen, condition.Hold), c.Hold(condition)
	}
	if err != nil {
		return "", err
	}
	if !condition.Absent {
		c.session.absences.noteHeld(condition)
		c.session.flow.lastPass = time.Now()
	} else if c.Builtin.Effect != decl.Reads && !condition.Pixels {
		c.noteAbsence(condition, changed)
	}
	return seen, nil
}
