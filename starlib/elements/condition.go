package elements

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/report"
	"kasmstar/starlib/host"
	"kasmstar/starlib/kit"
)

// conditionValue is the value that until returns.
type conditionValue struct {
	kit.Opaque
	condition engine.Condition
	source    string
}

var conditionType = decl.Type{Name: "condition", Accepts: []string{"condition"}}

func (c *conditionValue) Type() string                { return conditionType.Name }
func (c *conditionValue) String() string              { return c.source }
func (c *conditionValue) Condition() engine.Condition { return c.condition }

func (c *conditionValue) Unused() error {
	return fault.New(fault.Scenario, "%s only describes a condition: write expect(...) to wait for it", c)
}

var regexpType = decl.Type{Name: "regexp", Accepts: []string{"string", "regexp"}, Validate: func(value starlark.Value) error {
	_, err := regexpOf(value)
	return err
}}

func regexpOf(value starlark.Value) (*regexp.Regexp, error) {
	if compiled, ok := value.(*script.Regexp); ok {
		return compiled.Go(), nil
	}
	return regexp.Compile(decl.TextOf(value))
}

var valueType = decl.Type{Name: "string or number", Accepts: slices.Concat(kit.InputTextType.Accepts, []string{"regexp"})}

// conditionParams are the parameters that expect, check and until share.
var conditionParams = []decl.Param{
	kit.Optional("target", decl.Type{
		Name: "target, condition or bool", Accepts: slices.Concat(engine.ConditionType.Accepts, decl.Bool.Accepts),
		Validate: engine.TargetType.Validate,
	}, starlark.None, "The element that must be present, or the condition or bool that must be true."),
	kit.OptionalKeyword("text", negatable(decl.OneOrList(negatable(engine.PatternType))),
		"The element's whole text, matched like a name. A list is compared with all the matches, in order."),
	kit.OptionalKeyword("contains", negatable(kit.NameType), "Text that the element or the file must contain."),
	{
		Name: "matches", Type: negatable(kit.NonBlank(regexpType)), Default: starlark.None, Passing: decl.Keyword,
		Suspect: suspectRegexp, Doc: "An RE2 regular expression to find in the text of the element or the file.",
	},
	kit.OptionalKeyword("value", negatable(valueType), "The element's exact value, or a regular expression to find in it."),
	kit.OptionalKeyword("attrs", decl.DictOf(negatable(engine.PatternType)), "Attributes that the element must have."),
	kit.OptionalKeyword("count", negatable(decl.Count), "The expected number of matches."),
	kit.OptionalKeyword("state", decl.OneOrList(kit.StateType), "States that the element must have."),
	kit.Keyword("absent", decl.Bool, starlark.False,
		"If True, the target, window=, url=, title=, dialog=, response= or file= must not match anything."),
	kit.OptionalKeyword("window", engine.PatternType, "The title of a window, as a glob."),
	kit.OptionalKeyword("url", negatable(kit.URLGlobType), "The page's whole URL, as a glob."),
	kit.OptionalKeyword("title", negatable(engine.PatternType), "The title of the page or the current window, as a glob."),
	kit.OptionalKeyword("dialog", engine.PatternType, "The message of a JavaScript dialog, as a glob."),
	kit.OptionalKeyword("response", kit.URLGlobType, "The whole URL, as a glob, of a request that the latest action caused."),
	kit.OptionalKeyword("status", decl.IntBetween(100, 599), "The HTTP status of that response. By default the request must succeed."),
	{
		Name: "file", Type: kit.WithStringCheck(decl.Text, host.CheckSinglePath), Default: starlark.None, Passing: decl.Keyword,
		ReadsFile: true, Doc: "The path of a file that must exist.",
	},
	{
		Name: "looks_like", Type: kit.NonBlankString, Default: starlark.None, Passing: decl.Keyword,
		FromCaller: true, Doc: "The path of a reference image to compare with the target, or with the current window.",
	},
	kit.OptionalKeyword("mask", masksType, "Targets, or (x, y, w, h) boxes in the screenshot, that looks_like ignores."),
	kit.OptionalKeyword("tolerance", kit.ToleranceType,
		"How much the most different small area of the screenshot may differ, from 0 to below 1."),
	{
		Name: "tree", Type: kit.NonBlankString, Default: starlark.None, Passing: decl.Keyword, FromCaller: true, ReadsFile: true,
		Doc: "The path of a reference file with the roles, names, states and values inside the target, or the current window.",
	},
	{
		Name: "screen", Type: kit.NonBlankString, Default: starlark.None, Passing: decl.Keyword,
		ForModel: true, Doc: "A statement about the screen, for the vision model to judge.",
	},
	engine.TimeoutParam,
	kit.OptionalKeyword("hold", decl.Duration, "How long the condition must then stay true. The assertion fails as soon as it is false."),
}

// suspectRegexp warns about an expression that is found in every text, because it can match nothing at all.
func suspectRegexp(value starlark.Value) *decl.Warning {
	re, err := regexpOf(value)
	if err != nil || isNegated(value) || !re.MatchString("") || !re.MatchString("\ufffd") || !re.MatchString("a 0\n.") {
		return nil
	}
	return &decl.Warning{
		Code: report.CannotFail, Message: fmt.Sprintf("matches = %s is found in every text, even an empty one", value),
		Try: "write + in place of *, or anchor the expression with ^ and $",
	}
}

// elementKeywords are the keywords that constrain a target's matches. The first three also apply to the content of file=.
var elementKeywords = []string{"text", "contains", "matches", "value", "attrs", "count", "state"}

func until(c *engine.Call) (starlark.Value, error) {
	if _, isBool := c.Value("target").(starlark.Bool); isBool {
		return nil, fault.New(fault.Scenario, "until got a bool, which is already computed and cannot change: use eventually(...)")
	}
	built, err := conditionOf(c)
	if c.Has("timeout") {
		built.Timeout = new(c.Timeout())
	}
	return &conditionValue{condition: built, source: "until(" + formatConditionArgs(c) + ")"}, err
}

// formatConditionArgs formats the call's arguments as Starlark source.
func formatConditionArgs(c *engine.Call) string {
	var parts []string
	for i, p := range conditionParams {
		if !c.Given(p.Name) {
			continue
		}
		if parts = append(parts, c.Value(p.Name).String()); i > 0 {
			parts[len(parts)-1] = p.Name + " = " + parts[len(parts)-1]
		}
	}
	return strings.Join(parts, ", ")
}

// awaitCondition waits for the condition that the call's arguments describe, and returns what it saw.
func awaitCondition(c *engine.Call) (string, error) {
	if err := validateConditionArgs(c); err != nil {
		return "", err
	}
	if truth, isBool := c.Value("target").(starlark.Bool); isBool {
		if !truth {
			return "", fault.New(fault.Failed, "the value is False")
		}
		return "true", nil
	}
	built, err := conditionOf(c)
	if err != nil {
		return "", err
	}
	if c.Has("timeout") {
		built.Timeout = nil
	}
	return c.Await(built)
}

// validateConditionArgs rejects any argument that would be ignored, because a check that ignores an argument can pass when
// it should fail.
func validateConditionArgs(c *engine.Call) error {
	var given []string
	if c.Has("hold") && c.Value("target").Type() == "bool" {
		return fault.New(fault.Scenario, "%s: hold= does not go with a bool, which cannot change", c.Builtin.Name)
	}
	for _, p := range conditionParams[1:] {
		if p.Name == "timeout" || p.Name == "hold" {
			continue
		}
		if c.Given(p.Name) && !c.Has(p.Name) && p.Name != "mask" && p.Name != "tolerance" {
			return fault.New(fault.Scenario, "%s: %s= is None, so it would check nothing", c.Builtin.Name, p.Name)
		}
		if (p.Name == "attrs" || p.Name == "state") && starlark.Len(c.Value(p.Name)) == 0 {
			return fault.New(fault.Scenario, "%s: %s= is empty, so it would check nothing", c.Builtin.Name, p.Name)
		}
		if c.Has(p.Name) && c.Value(p.Name) != starlark.False {
			given = append(given, p.Name)
		}
	}
	for _, name := range given {
		if reason := misplacedKeywordReason(c, name); reason != "" {
			return fault.New(fault.Scenario, "%s: %s= %s", c.Builtin.Name, name, reason)
		}
	}
	if len(given) == 0 && !c.Has("target") || len(given) == 1 && given[0] == "absent" && !c.Has("target") {
		return fault.New(fault.Scenario, "%s has nothing to check: give it a target, a bool or a keyword such as window=", c.Builtin.Name)
	}
	return nil
}

// misplacedKeywordReason returns why a keyword cannot be used with the call's other arguments, or "" if it can.
func misplacedKeywordReason(c *engine.Call, name string) string {
	kind := c.Value("target").Type()
	aboutContent := slices.Contains(elementKeywords, name)
	switch {
	case kind == "bool" || kind == "condition":
		return "does not go with a " + kind
	case c.Bool("absent") && isNegated(c.Value(name)):
		return "has other_than, which does not go with absent = True"
	case c.Bool("absent") && (aboutContent || name == "tree" || name == "looks_like" || name == "screen"):
		return "does not go with absent = True; to describe what must be absent, use .filter()"
	case name == "status" && !c.Has("response"):
		return "needs response="
	case name == "file" && c.Has("target"):
		return "does not go with a target"
	case aboutContent && !c.Has("target") && (!c.Has("file") || !slices.Contains(elementKeywords[:3], name)):
		return "needs a target"
	case (name == "value" || name == "state") && c.Target("target").Subject().Kind.IsPixelLink():
		return "needs an element, but the target is only an area of the screen"
	case aboutContent && name != "count" && wantsNoMatch(c):
		return "does not go with count = 0; to describe what must be absent, use .filter()"
	case name == "tree" && c.Has("target") && c.Target("target").Subject().Kind.IsPixelLink():
		return "needs an element, but the target is only an area of the screen"
	case (name == "mask" || name == "tolerance") && !c.Has("looks_like"):
		return "needs looks_like="
	}
	return ""
}

// conditionOf builds the condition that holds when all of the call's arguments hold.
func conditionOf(c *engine.Call) (engine.Condition, error) {
	if err := validateConditionArgs(c); err != nil {
		return engine.Condition{}, err
	}
	condition := combineArguments(c)
	if !c.Has("file") && slices.ContainsFunc(conditionParams, func(p decl.Param) bool { return isNegated(c.Value(p.Name)) }) {
		condition = onceLoaded(condition)
	}
	condition.Hold = c.Duration("hold", condition.Hold)
	return condition, nil
}

func combineArguments(c *engine.Call) engine.Condition {
	if given, ok := c.Value("target").(engine.Conditioner); ok {
		return given.Condition()
	}
	var all []engine.Condition
	if c.Has("target") {
		all = append(all, elementCondition(c))
	}
	for _, form := range standaloneConditions {
		if c.Has(form.keyword) {
			all = append(all, form.build(c))
		}
	}
	if len(all) == 1 {
		return all[0]
	}
	combined := combineConditions(all, " and ")
	combined.Absent = c.Bool("absent")
	combined.Look = func(c *engine.Call) (string, error) {
		seen := make([]string, len(all))
		for i, one := range all {
			var err error
			if seen[i], err = one.Look(c); err != nil {
				return "", err
			}
		}
		return strings.Join(seen, "; "), nil
	}
	return combined
}

// standaloneConditions lists the keywords that are conditions by themselves, cheapest first.
var standaloneConditions = []struct {
	keyword string
	build   func(*engine.Call) engine.Condition
}{
	{"window", windowCondition},
	{"url", urlCondition},
	{"title", titleCondition},
	{"dialog", dialogCondition},
	{"response", responseCondition},
	{"file", fileCondition},
	{"tree", treeCondition},
	{"looks_like", looksLikeCondition},
	{"screen", screenCondition},
}

// combineConditions merges the descriptions and wake-up flags of several conditions. The caller must set the result's Look.
func combineConditions(conditions []engine.Condition, conjunction string) engine.Condition {
	combined := engine.Condition{Kind: conditions[len(conditions)-1].Kind}
	var args, wanted []string
	for _, one := range conditions {
		args, wanted = append(args, one.Arg), append(wanted, one.Wanted)
		combined.Pixels = combined.Pixels || one.Pixels
		combined.FastPoll = combined.FastPoll || one.FastPoll
	}
	combined.Arg, combined.Wanted = strings.Join(args, conjunction), strings.Join(wanted, conjunction)
	return combined
}
