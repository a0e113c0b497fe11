package elements

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

// trait is one thing that a match must agree with.
type trait struct {
	keyword string
	wanted  string
	// judge says what the element has, and whether that agrees.
	judge func(ui.Element) (string, bool)
}

// elementCondition builds the part of a condition that is about its target.
func elementCondition(c *engine.Call) engine.Condition {
	target, traits := c.Target("target"), traitsOf(c)
	condition := engine.Present(target)
	_, listed := c.Value("text").(starlark.Iterable)
	switch {
	case c.Bool("absent") || c.Has("count") && c.Int("count") == 0:
		condition.Kind, condition.Wanted = "absent", "no match for "+target.String()
		condition.Look = func(c *engine.Call) (string, error) { return lookAbsent(c, target) }
	case listed || c.Has("count"):
		all := allMatches{target: target, traits: traits, count: -1, listed: listed}
		if listed {
			all.texts = decl.Items(c.Value("text"))
		}
		if c.Has("count") {
			all.count = c.Int("count")
		}
		condition.Kind, condition.Wanted, condition.Look = all.kind(), all.wanted(), all.look
	case len(traits) > 0:
		condition.Kind, condition.Wanted = report.Word(traits[0].keyword), "one match for "+target.String()+with(traits)
		condition.Look = func(c *engine.Call) (string, error) { return lookOne(c, target, traits) }
	}
	return condition
}

func with(traits []trait) string {
	wanted := make([]string, len(traits))
	for i, t := range traits {
		wanted[i] = t.wanted
	}
	if len(wanted) == 0 {
		return ""
	}
	return ", " + strings.Join(wanted, ", ")
}

func traitsOf(c *engine.Call) []trait {
	var traits []trait
	text := func(keyword, wanted string, agrees func(string) bool) {
		traits = append(traits, trait{keyword, wanted, func(e ui.Element) (string, bool) {
			return fmt.Sprintf("the text %q", e.Text), agrees(e.Text)
		}})
	}
	if _, listed := c.Value("text").(starlark.Iterable); c.Has("text") && !listed {
		text("text", "with the text "+c.Pattern("text").String(), c.Pattern("text").Equals)
	}
	if c.Has("contains") {
		text("contains", "whose text contains "+c.Pattern("contains").String(), c.Pattern("contains").Within)
	}
	if c.Has("matches") {
		re, _ := regexpOf(c.Value("matches")) // its type has checked it
		text("matches", fmt.Sprintf("whose text matches %q", re), func(s string) bool { return re.MatchString(s) || re.MatchString(ui.Normalize(s)) })
	}
	if c.Has("value") {
		traits = append(traits, valueTrait(c.Value("value")))
	}
	if attrs, ok := c.Value("attrs").(*starlark.Dict); ok {
		for name, want := range attrs.Entries() {
			traits = append(traits, attrTrait(decl.TextOf(name), engine.PatternOf(want)))
		}
	}
	for _, state := range c.Texts("state") {
		traits = append(traits, trait{"state", state, func(e ui.Element) (string, bool) {
			return fmt.Sprintf("the states %v", e.States), e.Is(ui.State(state))
		}})
	}
	return traits
}

var fieldRoles = []string{"textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider", "progressbar"}

func valueTrait(value starlark.Value) trait {
	want := decl.TextOf(value)
	_, isNumber := starlark.AsFloat(value)
	return trait{"value", "with the value " + value.String(), func(e ui.Element) (string, bool) {
		// Otherwise value = "" would hold of any label, whatever it says.
		if e.Value == "" && e.Text != "" && !e.Is(ui.Editable) && !slices.Contains(fieldRoles, e.Role) {
			return fmt.Sprintf("no value, being no field, and the text %q", e.Text), false
		}
		agrees := e.Value == want || isNumber && sameNumber(e.Value, want)
		if e.Masked {
			return fmt.Sprintf("%d masked characters, which cannot be read", utf8.RuneCountInString(e.Value)), agrees
		}
		return fmt.Sprintf("the value %q", e.Value), agrees
	}}
}

func attrTrait(name string, want ui.Pattern) trait {
	return trait{"attrs", fmt.Sprintf("with %s = %s", name, want), func(e ui.Element) (string, bool) {
		got, has := e.Attrs[name]
		if !has {
			return "no attribute " + name, false
		}
		return fmt.Sprintf("%s = %q", name, got), want.Equals(got)
	}}
}

// judge returns what an element has of each trait, or a NotYet for the first
// that disagrees.
func judge(element ui.Element, traits []trait) (string, error) {
	var has []string
	for _, t := range traits {
		seen, agrees := t.judge(element)
		if !agrees {
			return "", &engine.NotYet{Reason: "another " + t.keyword, Seen: fmt.Sprintf("%s has %s", element, seen)}
		}
		has = append(has, seen)
	}
	return fmt.Sprintf("%s has %s", element, strings.Join(slices.Compact(has), " and ")), nil
}

func lookOne(c *engine.Call, target ui.Locator, traits []trait) (string, error) {
	element, app, err := c.One(target)
	if err != nil {
		return "", err
	}
	seen, err := judge(element, traits)
	if err == nil {
		c.Saw(app, element)
	}
	return seen, err
}

func lookAbsent(c *engine.Call, target ui.Locator) (string, error) {
	const most = 4
	matches, err := c.Find(target, most)
	switch {
	case err != nil && c.Apps().ExitMayBeAwaited(err):
		return "the app has exited", nil
	case err != nil:
		return "", err
	case matches.Count > 0:
		c.Outline(matches.Elements[0].Rect)
		return "", &engine.NotYet{Reason: "still there", Seen: "still there: " + matches.List()}
	case matches.NoScope:
		miss := c.Missing(matches)
		miss.Seen = "its scope has no match, so that nothing can be said of what is in it"
		return "", miss
	}
	return "no match", nil
}

// allMatches is a condition on every match of a target.
type allMatches struct {
	target ui.Locator
	traits []trait
	count  int // -1 for any
	listed bool
	texts  []starlark.Value
}

func (a allMatches) kind() report.Word {
	if a.listed {
		return "text"
	}
	return "count"
}

func (a allMatches) wanted() string {
	wanted := "the matches for " + a.target.String()
	if a.count >= 0 {
		wanted = kit.Counted(a.count, "match", "matches") + " for " + a.target.String()
	}
	if a.listed {
		wanted += " with the texts " + starlark.NewList(a.texts).String()
	}
	return wanted + with(a.traits)
}

func (a allMatches) look(c *engine.Call) (string, error) {
	if a.listed && a.count >= 0 && a.count != len(a.texts) {
		return "", fault.New(fault.Scenario, "count = %d and %d texts can never both hold", a.count, len(a.texts))
	}
	if a.listed && len(a.texts) == 0 {
		return lookAbsent(c, a.target)
	}
	limit := 8
	if a.listed || len(a.traits) > 0 {
		limit = math.MaxInt32
	}
	matches, err := c.Find(a.target, limit)
	if err != nil {
		return "", err
	}
	if matches.Count == 0 {
		return "", c.Missing(matches)
	}
	seen := kit.Counted(matches.Count, "match", "matches")
	if a.count >= 0 && matches.Count != a.count {
		return "", &engine.NotYet{Reason: seen, Seen: seen + ": " + matches.List()}
	}
	texts := make([]string, len(matches.Elements))
	for i, element := range matches.Elements {
		if _, err := judge(element, a.traits); err != nil {
			return "", err
		}
		texts[i] = element.Text
	}
	if a.listed && !slices.EqualFunc(texts, a.texts, func(got string, want starlark.Value) bool { return engine.PatternOf(want).Equals(got) }) {
		return "", &engine.NotYet{Reason: "other texts", Seen: seen + " with the texts " + kit.QuotedList(texts)}
	}
	c.Saw(matches.App, matches.Elements[0])
	return seen, nil
}
