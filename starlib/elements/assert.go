package elements

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/starlib/elements/diff"
	"kasmstar/starlib/kit"
)

// comparableValueType accepts any value except a locator or a condition. Comparing one of those would compare the value
// itself, not what it finds.
var comparableValueType = decl.Type{Name: "value", Validate: func(value starlark.Value) error {
	if _, isLazy := value.(script.MustUse); isLazy {
		return fmt.Errorf("got a %s: use expect(...), or read(...) it first", value.Type())
	}
	return nil
}}

func assertBuiltins() []engine.Builtin {
	return kit.Group("Assert",
		kit.Define(decl.Signature{
			Name: "expect", Effect: decl.Checks, Offer: decl.Offered, Params: conditionParams, AwaitsCondition: true,
			Doc:     "Asserts a condition, and waits until it is true. If the timeout passes first, the scenario fails and stops.",
			Example: `expect(by.role("status"), text = "Saved")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			seen, err := awaitCondition(c)
			return nil, c.Assert("", seen, err)
		}),
		kit.Define(decl.Signature{
			Name: "check", Effect: decl.Checks, Offer: decl.Offered, Returns: decl.Bool,
			Structure: decl.NamesCheck, AwaitsCondition: true,
			Params: slices.Concat(
				[]decl.Param{kit.Required("name", kit.NonBlankString, "The assertion's name in the report.")}, conditionParams),
			Doc: "Makes a soft assertion: it waits as expect does, but the scenario continues after a failure. " +
				"It returns whether the assertion passed. A failed check still fails the run.",
			Example: `check("the total is right", by.id("total"), text = "42")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			seen, err := awaitCondition(c)
			passed, err := c.Check(c.Text("name"), seen, err)
			return starlark.Bool(passed), err
		}),
		kit.Define(decl.Signature{
			Name: "until", Returns: conditionType, MustUse: true, Params: conditionParams,
			Doc: "Builds a condition for an action's expect= or for wait_any. " +
				"It takes the arguments of expect, and does not wait by itself.",
			Example: `click("Close", expect = until(window = "Preferences", absent = True))`,
		}, until),
		kit.Define(decl.Signature{
			Name: "expect_equal", Effect: decl.Checks,
			Doc: "Asserts that two values are equal, and fails the scenario if they are not. It does not wait.",
			Params: []decl.Param{
				kit.Required("got", comparableValueType, "The actual value."),
				kit.Required("want", comparableValueType, "The expected value."),
			},
			Example: "expect_equal(6 * 7, 42)",
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, c.Assert("", "equal", expectEqual(c, kit.RevealSecret(c.Value("got")), kit.RevealSecret(c.Value("want"))))
		}),
		kit.Define(decl.Signature{
			Name: "expect_contains", Effect: decl.Checks,
			Doc: "Asserts that a string contains a substring, a list contains an item, or a dict contains a key. " +
				"Otherwise it fails the scenario. It does not wait.",
			Params: []decl.Param{
				kit.Required("whole", comparableValueType, "The string, list or dict to search."),
				kit.Required("part", comparableValueType, "The substring, item or key to find."),
			},
			Example: `expect_contains("3 files saved", "saved")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, c.Assert("", "contained", expectContains(kit.RevealSecret(c.Value("whole")), kit.RevealSecret(c.Value("part"))))
		}),
		kit.Define(decl.Signature{
			Name: "eventually", Effect: decl.Checks, Returns: decl.Any,
			Callback: &decl.Callback{Param: "fn", Result: decl.ResultPolled},
			Doc: "Polls a function until it succeeds, and returns its result. " +
				"An attempt is unsuccessful if the function fails, or returns False, 0 or an empty value. None counts as success. " +
				"Only the last attempt is recorded. The function may read and assert, but must not act on an app. " +
				"It may call shell.run, web.eval and cdp.call.",
			Params: []decl.Param{
				kit.Required("fn", decl.Function, "The function to poll."),
				kit.Optional("timeout", decl.Duration, starlark.None, "How long to keep polling."),
			},
			Example: `eventually(lambda: len(read_all(by.role("row"))) > 3)`,
		}, func(c *engine.Call) (starlark.Value, error) {
			value, err := c.Eventually(c.Function("fn"))
			return value, c.Assert("", "passed", err)
		}),
		kit.Define(decl.Signature{
			Name: "fail", Effect: decl.Checks, AlwaysFails: true,
			Doc: "Fails the scenario with a message. The failure counts as the app's, not as a test error.",
			Params: []decl.Param{
				kit.Optional("message", decl.Any, starlark.String("the scenario called fail"), "The failure message."),
				kit.Rest("more", decl.Any, "More values to add to the message, separated by spaces."),
			},
			Example: `fail("the total is negative")`,
		}, func(c *engine.Call) (starlark.Value, error) {
			return nil, fault.New(fault.Failed, "%s", kit.JoinValues(slices.Concat(starlark.Tuple{c.Value("message")}, c.Rest), " "))
		}),
	)
}

func expectEqual(c *engine.Call, got, want starlark.Value) error {
	const maxDepth = 100
	equal, err := starlark.EqualDepth(got, want, maxDepth)
	if err != nil {
		return fault.New(fault.Scenario, "expect_equal: %w", err)
	}
	if equal {
		return nil
	}
	failure := fault.New(fault.Failed, "the values differ%s", firstDifference(got, want))
	failure.Wanted, failure.Seen, failure.Diff = want.String(), got.String(), diff.Values(want, got, c.Env().Redactor().Text)
	return failure
}

// firstDifference returns a message suffix that says where two unequal values differ. It returns "" if the difference is
// easy to see.
func firstDifference(got, want starlark.Value) string {
	const minLength = 20
	if got.Type() != want.Type() {
		return fmt.Sprintf(": got %s, want %s", got.Type(), want.Type())
	}
	a, indexable := got.(starlark.Indexable)
	b, _ := want.(starlark.Indexable)
	if !indexable || len(got.String()) < minLength {
		return ""
	}
	for i := range min(a.Len(), b.Len()) {
		if equal, _ := starlark.Equal(a.Index(i), b.Index(i)); !equal {
			return fmt.Sprintf(", first at index %d", i)
		}
	}
	return fmt.Sprintf(": got a length of %d, want %d", a.Len(), b.Len())
}

func expectContains(whole, part starlark.Value) error {
	if part == starlark.String("") && whole.Type() == "string" {
		return fault.New(fault.Scenario, "expect_contains: the part is empty, so it would check nothing")
	}
	var contained starlark.Value
	var err error
	if re, ok := part.(*script.Regexp); ok && whole.Type() == "string" {
		contained = starlark.Bool(re.Go().MatchString(decl.TextOf(whole)))
	} else if contained, err = starlark.Binary(syntax.IN, part, whole); err != nil {
		return fault.New(fault.Scenario, "expect_contains: %w", err)
	}
	if contained == starlark.True {
		return nil
	}
	failure := fault.New(fault.Failed, "the part is missing")
	failure.Wanted, failure.Seen = "something that contains "+part.String(), whole.String()
	return failure
}
