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

// matcher is one requirement on an element, such as its text or a state.
type matcher struct {
	keyword string
	wanted  string
	// match describes what the element has, and reports whether that meets the requirement.
	match func(ui.Element) (string, bool)
}

// elementCondition builds the part of a condition that applies to its target.
func elementCondition(c *engine.Call) engine.Condition {
	target, matchers := c.Target("target"), matchersOf(c)
	condition := engine.Present(target)
	_, hasTexts := c.Value("text").(starlark.Iterable)
	switch {
	case c.Bool("absent") || c.Has("count") && c.Int("count") == 0:
		return absentCondition(target)
	case hasTexts || c.Has("count"):
		list := listCondition{target: target, matchers: matchers, count: -1, hasTexts: hasTexts}
		if hasTexts {
			list.texts = decl.Items(c.Value("text"))
		}
		if c.Has("count") {
			list.count = c.Int("count")
		}
		condition.Kind, condition.Wanted, condition.Look = list.kind(), list.wanted(), list.look
		condition.Absent = hasTexts && len(list.texts) == 0
	case len(matchers) > 0:
		condition.Kind, condition.Wanted = report.Word(matchers[0].keyword), "one match for "+target.String()+describeMatchers(matchers)
		condition.Look = func(c *engine.Call) (string, error) { return lookForOne(c, target, matchers) }
	}
	return condition
}

func absentCondition(target ui.Locator) engine.Condition {
	condition := engine.Present(target)
	condition.Kind, condition.Wanted, condition.Absent = "absent", "no match for "+target.String(), true
	condition.Look = func(c *engine.Call) (string, error) { return lookForAbsence(c, target) }
	return condition
}

// describeMatchers returns a message suffix that lists what the matchers want.
func describeMatchers(matchers []matcher) string {
	wanted := make([]string, len(matchers))
	for i, m := range matchers {
		wanted[i] = m.wanted
	}
	if len(wanted) == 0 {
		return ""
	}
	return ", " + strings.Join(wanted, ", ")
}

func matchersOf(c *engine.Call) []matcher {
	var matchers []matcher
	addTextMatcher := func(keyword, wanted string, accepts func(string) bool) {
		matchers = append(matchers, matcher{keyword, wanted, func(e ui.Element) (string, bool) {
			return fmt.Sprintf("the text %q", e.Text), accepts(e.Text)
		}})
	}
	if _, hasTexts := c.Value("text").(starlark.Iterable); c.Has("text") && !hasTexts {
		addTextMatcher("text", "with the text "+c.Pattern("text").String(), c.Pattern("text").Equals)
	}
	if c.Has("contains") {
		addTextMatcher("contains", "whose text contains "+c.Pattern("contains").String(), c.Pattern("contains").OccursIn)
	}
	if c.Has("matches") {
		re, _ := regexpOf(c.Value("matches")) // already validated by the parameter's type
		addTextMatcher("matches", fmt.Sprintf("whose text matches %q", re), func(s string) bool {
			return re.MatchString(s) || re.MatchString(ui.Normalize(s))
		})
	}
	if c.Has("value") {
		matchers = append(matchers, valueMatcher(c.Value("value")))
	}
	if attrs, ok := c.Value("attrs").(*starlark.Dict); ok {
		for name, want := range attrs.Entries() {
			matchers = append(matchers, attrMatcher(decl.TextOf(name), engine.PatternOf(want)))
		}
	}
	for _, state := range c.Texts("state") {
		matchers = append(matchers, matcher{"state", state, func(e ui.Element) (string, bool) {
			return fmt.Sprintf("the states %v", e.States), e.Is(ui.State(state))
		}})
	}
	return matchers
}

var fieldRoles = []string{"textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider", "progressbar"}

func valueMatcher(value starlark.Value) matcher {
	want := decl.TextOf(value)
	_, isNumber := starlark.AsFloat(value)
	return matcher{"value", "with the value " + value.String(), func(e ui.Element) (string, bool) {
		// Without this check, value = "" would hold for any label, whatever its text.
		if e.Value == "" && e.Text != "" && !e.Is(ui.Editable) && !slices.Contains(fieldRoles, e.Role) {
			return fmt.Sprintf("no value, being no field, and the text %q", e.Text), false
		}
		matched := e.Value == want || isNumber && hasNumber(e, want) || !isNumber && e.Role == "spinbutton" && e.Text == want && want != ""
		if e.Masked {
			return fmt.Sprintf("%d masked characters, which cannot be read", utf8.RuneCountInString(e.Value)), matched
		}
		return fmt.Sprintf("the value %q", e.Value), matched
	}}
}

func attrMatcher(name string, want ui.Pattern) matcher {
	return matcher{"attrs", fmt.Sprintf("with %s = %s", name, want), func(e ui.Element) (string, bool) {
		got, has := e.Attrs[name]
		if !has {
			return "no attribute " + name, false
		}
		return fmt.Sprintf("%s = %q", name, got), want.Equals(got)
	}}
}

// matchElement applies the matchers to an element and describes what it has. It returns an engine.NotYet for the first
// matcher that fails.
func matchElement(element ui.Element, matchers []matcher) (string, error) {
	var descriptions []string
	for _, m := range matchers {
		seen, matched := m.match(element)
		if !matched {
			return "", &engine.NotYet{Reason: "another " + m.keyword, Seen: fmt.Sprintf("%s has %s", element, seen)}
		}
		descriptions = append(descriptions, seen)
	}
	return fmt.Sprintf("%s has %s", element, strings.Join(slices.Compact(descriptions), " and ")), nil
}

func lookForOne(c *engine.Call, target ui.Locator, matchers []matcher) (string, error) {
	element, app, err := c.FindOne(target)
	if err != nil {
		return "", err
	}
	seen, err := matchElement(element, matchers)
	if err == nil {
		c.NoteMatch(app, element)
	}
	return seen, err
}

func lookForAbsence(c *engine.Call, target ui.Locator) (string, error) {
	const maxListed = 4
	matches, err := c.Find(target.Exhaustively(), maxListed)
	switch {
	case err != nil && c.Apps().ExitMayBeAwaited(err):
		return "the app has exited", nil
	case err != nil:
		return "", err
	case matches.Count > 0:
		c.SetTargetBox(matches.Elements[0].Rect)
		return "", &engine.NotYet{Reason: "still there", Seen: "still there: " + matches.List()}
	case matches.NoScope:
		miss := c.NoMatch(matches)
		miss.Seen = "its scope has no match, so that nothing can be said of what is in it"
		return "", miss
	case matches.Partial != "":
		return "no match in a partial search: " + matches.Partial, nil
	}
	return "no match", nil
}

// listCondition is a condition on all the matches of a target: count=, or text= with a list.
type listCondition struct {
	target   ui.Locator
	matchers []matcher
	count    int // -1 for any
	hasTexts bool
	texts    []starlark.Value
}

func (l listCondition) kind() report.Word {
	if l.hasTexts {
		return "text"
	}
	return "count"
}

func (l listCondition) wanted() string {
	wanted := "the matches for " + l.target.String()
	if l.count >= 0 {
		wanted = kit.Pluralize(l.count, "match", "matches") + " for " + l.target.String()
	}
	if l.hasTexts {
		wanted += " with the texts " + starlark.NewList(l.texts).String()
	}
	return wanted + describeMatchers(l.matchers)
}

func (l listCondition) look(c *engine.Call) (string, error) {
	if l.hasTexts && l.count >= 0 && l.count != len(l.texts) {
		return "", fault.New(fault.Scenario, "count = %d and %d texts can never both hold", l.count, len(l.texts))
	}
	if l.hasTexts && len(l.texts) == 0 {
		return lookForAbsence(c, l.target)
	}
	limit := 8
	if l.hasTexts || len(l.matchers) > 0 {
		limit = math.MaxInt32
	}
	matches, err := c.FindAwaited(l.target, limit)
	if err != nil {
		return "", err
	}
	if matches.Count == 0 {
		return "", c.NoMatch(matches)
	}
	seen := kit.Pluralize(matches.Count, "match", "matches")
	if l.count >= 0 && matches.Count != l.count {
		return "", &engine.NotYet{Reason: seen, Seen: seen + ": " + matches.List()}
	}
	texts := make([]string, len(matches.Elements))
	for i, element := range matches.Elements {
		if _, err := matchElement(element, l.matchers); err != nil {
			return "", err
		}
		texts[i] = element.Text
	}
	textEquals := func(got string, want starlark.Value) bool { return engine.PatternOf(want).Equals(got) }
	if l.hasTexts && !slices.EqualFunc(texts, l.texts, textEquals) {
		return "", &engine.NotYet{Reason: "other texts", Seen: seen + " with the texts " + kit.QuotedList(texts)}
	}
	c.NoteMatch(matches.App, matches.Elements[0])
	c.WarnIfPartial(matches)
	return seen, nil
}
