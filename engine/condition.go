package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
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
	if c.Builtin.Effect != decl.Reads {
		app.ExpectWindow(element.WindowID)
	}
}

// Await waits until a condition holds, and returns what was seen.
func (c *Call) Await(condition Condition) (string, error) {
	if condition.Timeout != nil {
		c.ResetTimeout(*condition.Timeout)
	}
	var seen string
	err := c.Wait(Goal{
		Wanted: condition.Wanted, Pixels: condition.Pixels, FastPoll: condition.FastPoll,
		Look: func() (err error) {
			seen, err = condition.Look(c)
			return err
		},
	})
	return seen, err
}

// checkPostconditions waits for each condition of expect=, in order. The row keeps the
// backend and target of the action, and not those of the conditions.
func (c *Call) checkPostconditions() error {
	values := decl.Items(c.Value("expect"))
	if len(values) == 0 {
		return nil
	}
	backend, target := c.Row.Backend, c.Row.Target
	defer func() { c.Row.Backend, c.Row.Target = backend, target }()
	sources := make([]string, len(values))
	for i, value := range values {
		sources[i] = value.String()
	}
	c.Row.Expect = strings.Join(sources, ", ")

	for _, value := range values {
		condition, start := ConditionOf(value), time.Now()
		c.ResetTimeout(c.Duration("timeout", c.Env().Config().Timing.Wait))
		seen, err := c.Await(condition)
		post := report.Postcondition{
			Kind: condition.Kind, Arg: condition.Arg, Held: err == nil, Detail: seen, MS: ceilMS(time.Since(start)),
		}
		if err != nil {
			post.Detail = cmp.Or(fault.Of(err).Seen, err.Error())
		}
		c.Row.Post = append(c.Row.Post, post)
		if _, unjudged := errors.AsType[*Unjudged](err); unjudged {
			c.recordCheck(report.Check{Name: condition.Arg, Outcome: report.Blocked, Detail: post.Detail, Unjudged: true})
		} else if IsTimeout(err) {
			failure := fault.Of(err)
			failure.Code, failure.Err = "postcondition", fmt.Errorf("acted once, and its expect= %w", failure.Err)
			return err
		} else if err != nil {
			return err
		}
	}
	return nil
}
