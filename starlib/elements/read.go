package elements

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

var elementType = decl.Struct("element", "name", "role", "text", "value", "description", "states", "attrs", "rect").
	WithFieldType(decl.String, "name", "role", "text", "value", "description")

var rowsType = decl.Type{
	Name: "count or range", Accepts: []string{"int", "range", "tuple", "list"},
	Validate: func(value starlark.Value) error {
		_, err := spanOf(value)
		return err
	},
}

func readBuiltins() []engine.Builtin {
	return kit.Group("Ask",
		kit.Define(decl.Signature{
			Name: "exists", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.Bool, MustUse: true,
			Doc: "Returns whether a matching element exists, and does not fail if there is none. " +
				"An unresponsive app causes an error, never False.",
			Params: []decl.Param{
				kit.TargetParam("The element to search for."),
				kit.Optional("timeout", decl.Duration, starlark.MakeInt(0), "How long to wait for the element to appear."),
			},
			Example: "if exists(\"Not now\"):\n    click(\"Not now\")",
		}, exists),
		kit.Define(decl.Signature{
			Name: "read", Effect: decl.Reads, Offer: decl.Offered, Returns: elementType,
			Doc: "Returns an element's text, value, states and other properties. " +
				"It waits for the target to have exactly one match. The result's rect has x, y, w and h, in screenshot pixels.",
			Params:  []decl.Param{kit.TargetParam("The element to read."), engine.TimeoutParam},
			Example: `total = read(by.id("total")).text`,
		}, read),
		kit.Define(decl.Signature{
			Name: "read_all", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.ListOf(elementType),
			Doc:     "Returns the properties of every matching element, as read does, in reading order. It does not wait for a match.",
			Params:  []decl.Param{kit.TargetParam("The elements to read.")},
			Example: `names = [item.text for item in read_all(by.role("listitem"))]`,
		}, readAll),
		kit.Define(decl.Signature{
			Name: "read_table", Effect: decl.Reads, Offer: decl.Offered, Returns: decl.ListOf(decl.ListOf(decl.String)),
			Doc: "Returns the text of a table's cells as a list of rows, with the header first. " +
				"In a page, it scrolls through a virtualised grid and then scrolls back, unless timeout= is 0. " +
				"In a very large native table, it reads only the rows on screen, unless you give rows=.",
			Params: []decl.Param{
				kit.TargetParam("The table."),
				kit.Optional("rows", rowsType, starlark.None, "The rows to read: a count from the top, range(start, end) or (start, end)."),
				engine.TimeoutParam,
			},
			Example: `expect_equal(read_table(by.role("table"))[1], ["Apple", "3"])`,
		}, readTable),
		kit.Define(decl.Signature{
			Name: "wait_any", Effect: decl.Reads, Returns: decl.Int, OnlyWaits: true,
			Doc: "Waits until any one of several conditions is true, and returns that condition's index, from 0.",
			Params: []decl.Param{
				kit.Rest("conditions", engine.ConditionType, "Targets, or conditions from until(...)."), engine.TimeoutParam,
			},
			Example: `which = wait_any("Welcome", "Wrong password")`,
		}, waitAny),
	)
}

func exists(c *engine.Call) (starlark.Value, error) {
	target, answered := c.Target("target"), false
	target.Exhaustive = c.Flow().Polling() // each try's answer may be the last
	usesPixels := target.Uses(ui.LinkKind.IsPixelLink)
	err := c.Wait(engine.Goal{Wanted: "an answer about " + target.String(), Pixels: usesPixels, Look: func() error {
		matches, err := c.FindAwaited(target, 1)
		if answered = err == nil; answered && matches.Count == 0 {
			return engine.Unmet("no match")
		}
		return err
	}})
	if engine.IsTimeout(err) && !answered {
		// The last look could not search the app. That does not mean that nothing matches, so search again.
		var matches engine.Matches
		matches, err = findWhenSearchable(c, target, 1)
		c.Row.Result = starlark.Bool(matches.Count > 0).String()
		return starlark.Bool(matches.Count > 0), err
	}
	found := starlark.Bool(err == nil)
	if c.Row.Result = found.String(); engine.IsTimeout(err) {
		err = nil
		if c.Timeout() == 0 { // a timeout says how long the absence must last
			c.NoteNoMatch(absentCondition(target))
		}
	}
	return found, err
}

// findWhenSearchable returns a target's current matches. It waits only while the app cannot be searched.
func findWhenSearchable(c *engine.Call, target ui.Locator, limit int) (matches engine.Matches, err error) {
	c.ResetTimeout(c.Env().Config().Timing.Wait)
	err = c.Wait(engine.Goal{Wanted: "an answer about " + target.String(), Look: func() (err error) {
		matches, err = c.Find(target.Exhaustively(), limit)
		return err
	}})
	return matches, err
}

// ElementValue converts an element to the struct that read returns.
func ElementValue(e ui.Element) starlark.Value {
	return elementType.New(starlark.String(e.Name), starlark.String(e.Role), starlark.String(e.Text), starlark.String(e.Value),
		starlark.String(e.Description), kit.StringList(e.States), kit.StringDict(e.Attrs), kit.RectValue(e.Rect))
}

func read(c *engine.Call) (starlark.Value, error) {
	target := c.Target("target")
	var value starlark.Value
	err := c.WaitFor(target, "one match for "+target.String(), func(element ui.Element, _ *engine.App) error {
		value, c.Row.Result = ElementValue(element), fmt.Sprintf("%s with the text %q", element, element.Text)
		return nil
	})
	return value, err
}

func readAll(c *engine.Call) (starlark.Value, error) {
	matches, err := findWhenSearchable(c, c.Target("target"), math.MaxInt32)
	if c.Row.Result = kit.Pluralize(matches.Count, "match", "matches"); err == nil && matches.Count == 0 {
		c.NoteNoMatch(absentCondition(matches.Target))
	}
	c.WarnIfPartial(matches)
	return kit.ListOf(matches.Elements, ElementValue), err
}

// spanOf converts a value of rowsType to a span of rows.
func spanOf(value starlark.Value) (ui.Span, error) {
	at := func(rows starlark.Indexable, i int) int {
		n, err := starlark.AsInt32(rows.Index(i))
		if err != nil {
			return -1
		}
		return n
	}
	var span ui.Span
	if rows, ok := value.(starlark.Indexable); !ok {
		span.End, _ = starlark.AsInt32(value)
	} else if n := rows.Len(); value.Type() == "range" && n > 0 && at(rows, n-1)-at(rows, 0) == n-1 {
		span = ui.Span{Start: at(rows, 0), End: at(rows, n-1) + 1}
	} else if value.Type() != "range" && n == 2 {
		span = ui.Span{Start: at(rows, 0), End: at(rows, 1)}
	}
	if span.Start < 0 || span.End <= span.Start {
		return span, fmt.Errorf("got %s, want a count, range(start, end) or (start, end) that holds a row", value)
	}
	return span, nil
}

func readTable(c *engine.Call) (starlark.Value, error) {
	target := c.Target("target")
	span, _ := spanOf(c.Value("rows")) // None gives the zero span
	var rows [][]string
	err := c.WaitFor(target, "one match for "+target.String(), func(table ui.Element, app *engine.App) (err error) {
		if table.Ref == "" {
			return fault.New(fault.Scenario, "read_table needs an element, but the target is only an area of the screen")
		}
		rows, err = engine.Ask(c, app, func(ctx context.Context) ([][]string, error) { return app.Elements.Table(ctx, table, span) })
		if partly, ok := errors.AsType[*ui.PartlyRead](err); ok {
			rows, err = readUndrawnRows(c, app, rows, partly)
		}
		return err
	})
	c.Row.Result = kit.Pluralize(len(rows), "row", "rows")
	return kit.ListOf(rows, func(cells []string) starlark.Value { return kit.StringList(cells) }), err
}

// readUndrawnRows scrolls through a table, unless the call has no time for that, and warns if rows are still missing.
func readUndrawnRows(c *engine.Call, app *engine.App, rows [][]string, partly *ui.PartlyRead) ([][]string, error) {
	missing := partly.Reason
	if partly.Continue != nil && (c.Timeout() > 0 || !c.Has("timeout")) {
		var err error
		if rows, missing, err = c.ScrollThrough(app, partly); err != nil || missing == "" {
			return rows, err
		}
	}
	c.Warn(report.AbsenceUnsure, fmt.Sprintf("%s was read only in part: %s", c.Target("target"), missing),
		"filter the table in the app until it is short, or say which rows to read with rows =")
	return rows, nil
}

func waitAny(c *engine.Call) (starlark.Value, error) {
	if len(c.Rest) == 0 {
		return nil, fault.New(fault.Scenario, "wait_any needs at least one condition")
	}
	conditions := make([]engine.Condition, len(c.Rest))
	for i, value := range c.Rest {
		conditions[i] = engine.ConditionOf(value)
		if own := conditions[i].Timeout; own != nil && *own > c.Timeout() && !c.Has("timeout") {
			c.ResetTimeout(*own)
		}
	}
	held := 0
	either := combineConditions(conditions, " or ")
	either.Look = func(c *engine.Call) (string, error) {
		var misses []string
		for held = range conditions {
			seen, err := conditions[held].Look(c)
			if _, unjudged := errors.AsType[*engine.Unjudged](err); unjudged {
				return "", fault.New(fault.Scenario, "wait_any needs a model to judge screen=, so set model.endpoint: %s", err.Error())
			}
			if err == nil {
				err = c.Hold(conditions[held])
			}
			if engine.DidNotHold(err) {
				err = engine.Unmet("%v", err)
			}
			miss, notYet := engine.AsNotYet(err)
			if !notYet {
				return seen, err
			}
			misses = append(misses, miss.Error())
		}
		return "", &engine.NotYet{Reason: "no condition was true", Seen: strings.Join(misses, "; ")}
	}
	seen, err := c.Await(either)
	c.Row.Result = fmt.Sprintf("%d: %s", held, cmp.Or(seen, "holds"))
	return starlark.MakeInt(held), err
}
