package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// Targeter is a Starlark value that converts to a locator.
type Targeter interface{ Locator() ui.Locator }

// TargetType is the type of a locator, or of a name used as shorthand for one.
var TargetType = decl.Type{
	Name: "target", Accepts: []string{"string", "locator", "regexp", "sighting"},
	Validate: func(value starlark.Value) error {
		if name, ok := value.(starlark.String); ok && ui.Normalize(string(name)) == "" {
			return errors.New("an empty name would match every element that has no name")
		}
		return nil
	},
}

// PatternType is the type of a name or glob, which may be a regular expression.
var PatternType = decl.Type{Name: "string or regexp", Accepts: []string{"string", "regexp", "secret"}}

// PatternOf converts a value of PatternType.
func PatternOf(value starlark.Value) ui.Pattern {
	if re, ok := value.(*script.Regexp); ok {
		return ui.Pattern{Regexp: re.Go()}
	}
	return ui.Plain(decl.TextOf(value))
}

// TargetOf converts a value of TargetType.
func TargetOf(value starlark.Value) ui.Locator {
	if target, ok := value.(Targeter); ok {
		return target.Locator()
	}
	return ui.By(ui.ByName, PatternOf(value))
}

// Target returns an argument of TargetType.
func (c *Call) Target(name string) ui.Locator { return TargetOf(c.Value(name)) }

// Pattern returns an argument of PatternType.
func (c *Call) Pattern(name string) ui.Pattern { return PatternOf(c.Value(name)) }

// Matches is the result of one look for a target.
type Matches struct {
	ui.Found
	App    *App
	Target ui.Locator
	// miss is set by a pixel search to explain why it found nothing.
	miss *NotYet
}

// Find looks once for a target. It counts all matches, and returns details of up to limit of them.
func (c *Call) Find(target ui.Locator, limit int) (Matches, error) {
	chooseApp := c.Apps().Require
	if target.Links[0].Kind.IsPixelLink() && target.Subject().Kind.IsPixelLink() {
		chooseApp = c.Apps().CurrentOrScreen
	}
	app, err := chooseApp()
	if err != nil {
		return Matches{}, err
	}
	if c.Row.Backend == report.ViaNone {
		c.Row.Backend = report.Backend(app.Mechanisms().Read)
	}
	if target.Uses(ui.LinkKind.IsPixelLink) {
		return c.findByPixels(app, target, limit)
	}
	return c.findElements(app, target, limit)
}

// FindAwaited is Find for each look of a wait for a target to appear. Only two of the looks search the rows that a large
// table has off screen: the one halfway to the deadline, and the last.
func (c *Call) FindAwaited(target ui.Locator, limit int) (Matches, error) {
	left, polling := time.Until(c.deadline), c.Flow().Polling()
	if left <= 0 && !polling {
		return c.Find(target.Exhaustively(), limit)
	}
	matches, err := c.Find(target, limit)
	if err != nil || matches.Count > 0 || matches.Partial == "" || polling || left > c.timeout/2 || c.searchedFor.Equal(c.deadline) {
		return matches, err
	}
	if matches, err = c.Find(target.Exhaustively(), limit); matches.Count > 0 {
		c.ResetTimeout(c.timeout) // the row was there all along, and an action has yet to scroll to it
	}
	c.searchedFor = c.deadline
	return matches, err
}

func (c *Call) findElements(app *App, target ui.Locator, limit int) (Matches, error) {
	target.Exhaustive = target.Exhaustive && !c.isGlance // a look that can only give a warning must be quick
	found, err := Ask(c, app, func(ctx context.Context) (ui.Found, error) { return app.Elements.Find(ctx, target, limit) })
	if partly, ok := errors.AsType[*ui.PartlyRead](err); ok {
		found, err = c.findByScrolling(app, target, limit, partly)
	}
	matches := Matches{Found: found, App: app, Target: target}
	if err == nil {
		c.noteFound(matches)
		c.warnIfUnproven(matches)
	}
	return matches, err
}

// maxListedMatches limits how many matches a message lists.
const maxListedMatches = 8

// FindOne looks once for a target's only match. It returns a NotYet for no match or several.
// Several matches at the deadline become a scenario error.
func (c *Call) FindOne(target ui.Locator) (ui.Element, *App, error) {
	matches, err := c.FindAwaited(target, maxListedMatches)
	switch {
	case err != nil:
		return ui.Element{}, nil, err
	case matches.Count == 0:
		return ui.Element{}, nil, c.NoMatch(matches)
	case matches.Count > 1:
		return ui.Element{}, nil, ambiguous(matches)
	}
	c.SetTargetBox(matches.Elements[0].Rect)
	return matches.Elements[0], matches.App, nil
}

// NoMatch returns the NotYet for a target that matched nothing. At the deadline it
// adds the near misses to the failure.
func (c *Call) NoMatch(matches Matches) *NotYet {
	miss := NotYet{Reason: "no match"}
	if matches.miss != nil {
		miss = *matches.miss
	} else if matches.NoScope {
		miss.Reason = "no match for its scope"
	}
	explain := miss.Explain
	miss.Explain = func(failure *fault.Error) {
		failure.Code = fault.NotFound
		if explain != nil {
			explain(failure)
		} else if tree, err := Ask(c, matches.App, matches.App.Elements.Tree); err == nil {
			failure.Near = nearMisses(c.missedLink(tree, matches))
		}
	}
	return &miss
}

func ambiguous(matches Matches) *NotYet {
	reason := fmt.Sprintf("%d matches", matches.Count)
	return &NotYet{Reason: reason, Seen: reason + ": " + matches.List(), Explain: func(failure *fault.Error) {
		failure.Kind, failure.Code = fault.Scenario, "ambiguous"
		failure.Err = fmt.Errorf("%s has %s: narrow it with a role, a scope, .filter() or .nth()", matches.Target, reason)
	}}
}

// List formats the first matches and their positions.
func (m Matches) List() string {
	var parts []string
	for _, element := range m.Elements[:min(len(m.Elements), maxListedMatches)] {
		part := element.String()
		if !element.Rect.Empty() {
			part += fmt.Sprintf(" at %d,%d", element.Rect.X, element.Rect.Y)
		}
		if element.Window != "" {
			part += fmt.Sprintf(" in %q", element.Window)
		}
		parts = append(parts, part+element.InertNote())
	}
	if more := m.Count - len(parts); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(parts, ", ")
}

// WaitFor waits until a target has exactly one match and use returns nil for it. A NotYet from use continues the wait.
func (c *Call) WaitFor(target ui.Locator, wanted string, use func(ui.Element, *App) error) error {
	return c.Wait(Goal{Wanted: wanted, Pixels: target.Uses(ui.LinkKind.IsPixelLink), Look: func() error {
		element, app, err := c.FindOne(target)
		if err != nil {
			return err
		}
		err = use(element, app)
		if miss, ok := AsNotYet(err); ok && miss.Seen == "" {
			miss.Seen = fmt.Sprintf("%s, %s", element, miss.Reason)
			if element.Window != "" {
				miss.Seen = fmt.Sprintf("%s in %q, %s", element, element.Window, miss.Reason)
			}
			return miss
		}
		return err
	}})
}
