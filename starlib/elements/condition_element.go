package elements

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// matcher is one requirement on an element, such as its text or a state.
type matcher struct {
	keyword string
	wanted  string
	negated bool
	// match describes what the element has, and reports whether that meets the requirement.
	match func(ui.Element) (string, bool)
	// diff, if set, shows how an element that does not match differs.
	diff func(ui.Element) string
}

// reason names a mismatch in the list of tries.
func (m matcher) reason() string {
	if m.negated {
		return "no other " + m.keyword
	}
	return "another " + m.keyword
}

// elementCondition builds the part of a condition that applies to its target.
func elementCondition(c *engine.Call) engine.Condition {
	target, matchers := c.Target("target"), matchersOf(c)
	condition := engine.Present(target)
	hasTexts := hasTextList(c)
	switch {
	case c.Bool("absent") || wantsNoMatch(c):
		return absentCondition(target)
	case hasTexts || c.Has("count"):
		list := listCondition{target: target, matchers: matchers, count: -1, hasTexts: hasTexts}
		if texts, negated := unwrap(c.Value("text")); hasTexts {
			list.texts, list.otherTexts = decl.Items(texts), negated
		}
		if count, negated := unwrap(c.Value("count")); c.Has("count") {
			list.count, _ = starlark.AsInt32(count) // already validated by the parameter's type
			list.otherCount = negated
		}
		condition.Kind, condition.Wanted, condition.Look = list.kind(), list.wanted(), list.look
		condition.Absent = list.wantsNone()
	case len(matchers) > 0:
		condition.Kind, condition.Wanted = report.Word(matchers[0].keyword), "one match for "+target.String()+describeMatchers(matchers)
		condition.Look = func(c *engine.Call) (string, error) { return lookForOne(c, target, matchers) }
	}
	if part, negated := unwrap(c.Value("contains")); negated {
		condition.Look = warningIfPartlyDrawn(condition.Look, target, engine.PatternOf(part))
	} else if source, negated := unwrap(c.Value("matches")); negated {
		re, _ := regexpOf(source) // already validated by the parameter's type
		condition.Look = warningIfPartlyDrawn(condition.Look, target, ui.Pattern{Regexp: re})
	}
	return condition
}

// hasTextList reports whether text= is a list, or other_than of one.
func hasTextList(c *engine.Call) bool {
	text, _ := unwrap(c.Value("text"))
	_, isList := text.(starlark.Iterable)
	return isList
}

// wantsNoMatch reports whether the call has count = 0.
func wantsNoMatch(c *engine.Call) bool {
	return c.Value("count").Type() == "int" && c.Int("count") == 0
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

// textMatcher compares an element's text with a value, which may be an other_than. is and isNot start its description.
func textMatcher(keyword string, value starlark.Value, is, isNot string, accepts func(starlark.Value, string) bool) matcher {
	inner, negated := unwrap(value)
	if negated {
		is = isNot
	}
	return matcher{keyword, is + " " + engine.PatternOf(inner).String(), negated, func(e ui.Element) (string, bool) {
		if why := whyTextIsUnread(e); negated && why != "" {
			return why, false
		}
		return fmt.Sprintf("the text %q", e.Text), accepts(inner, e.Text) != negated
	}, nil}
}

func wholeTextMatcher(value starlark.Value) matcher {
	return textMatcher("text", value, "with the text", "with a text other than", func(want starlark.Value, text string) bool {
		return engine.PatternOf(want).Equals(text)
	})
}

func matchersOf(c *engine.Call) []matcher {
	var matchers []matcher
	if c.Has("text") && !hasTextList(c) {
		m := wholeTextMatcher(c.Value("text"))
		m.diff = foldedDiff(c, c.Value("text"), func(e ui.Element) string { return e.Text })
		matchers = append(matchers, m)
	}
	if c.Has("contains") {
		matchers = append(matchers, textMatcher("contains", c.Value("contains"), "whose text contains", "whose text does not contain",
			func(want starlark.Value, text string) bool { return engine.PatternOf(want).OccursIn(text) }))
	}
	if c.Has("matches") {
		source, _ := unwrap(c.Value("matches"))
		re, _ := regexpOf(source) // already validated by the parameter's type
		matchers = append(matchers, textMatcher("matches", c.Value("matches"), "whose text matches", "whose text does not match",
			func(_ starlark.Value, text string) bool {
				return re.MatchString(text) || ui.Pattern{Regexp: re}.Equals(text)
			}))
	}
	if c.Has("value") {
		m := valueMatcher(c.Value("value"))
		m.diff = valueDiff(c, c.Value("value"))
		matchers = append(matchers, m)
	}
	if attrs, ok := c.Value("attrs").(*starlark.Dict); ok {
		for name, want := range attrs.Entries() {
			m := attrMatcher(decl.TextOf(name), want)
			m.diff = foldedDiff(c, want, func(e ui.Element) string { return e.Attrs[decl.TextOf(name)] })
			matchers = append(matchers, m)
		}
	}
	for _, state := range c.Texts("state") {
		matchers = append(matchers, matcher{"state", state, false, func(e ui.Element) (string, bool) {
			return fmt.Sprintf("the states %v", e.States), e.Is(ui.State(state))
		}, nil})
	}
	return matchers
}

var fieldRoles = []string{"textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider", "progressbar"}

func valueMatcher(value starlark.Value) matcher {
	want, negated := unwrap(value)
	wanted := "with the value "
	if negated {
		wanted = "with a value other than "
	}
	return matcher{"value", wanted + want.String(), negated, func(e ui.Element) (string, bool) {
		// Without this check, value = "" would hold for any label, whatever its text.
		if e.Value == "" && (e.Text != "" || negated) && !e.Is(ui.Editable) && !slices.Contains(fieldRoles, e.Role) {
			return fmt.Sprintf("no value, because it is not a field, and the text %q", e.Text), false
		}
		matched := hasValue(e, want) != negated
		if e.Masked {
			// Only whether it is empty can be told from the mask.
			isKnown := !negated || e.Value == "" || want == starlark.String("")
			return fmt.Sprintf("%d masked characters, which cannot be read", utf8.RuneCountInString(e.Value)), matched && isKnown
		}
		if negated && e.Value == "" && (e.Role == "slider" || e.Role == "progressbar") {
			return "no number that can be read", false
		}
		return fmt.Sprintf("the value %q", e.Value), matched
	}, nil}
}

func hasValue(e ui.Element, value starlark.Value) bool {
	want := decl.TextOf(value)
	if re := engine.PatternOf(value).Regexp; re != nil {
		return re.MatchString(e.Value)
	}
	if _, isNumber := starlark.AsFloat(value); isNumber {
		return e.Value == want || hasNumber(e, want)
	}
	isOption := (e.Role == "combobox" || e.Role == "listbox") && !e.Is(ui.Editable)
	// The text of a drop-down may have more than its choice, such as an arrow.
	showsValue := e.Role == "spinbutton" || e.Role == "combobox" && e.Text != e.Name
	return e.Value == want || showsValue && e.Text == want && want != "" ||
		isOption && ui.WithoutInvisible(e.Value) == ui.WithoutInvisible(want)
}

func attrMatcher(name string, value starlark.Value) matcher {
	inner, negated := unwrap(value)
	want, relation := engine.PatternOf(inner), "="
	if negated {
		relation = "other than"
	}
	return matcher{"attrs", fmt.Sprintf("with %s %s %s", name, relation, want), negated, func(e ui.Element) (string, bool) {
		got, has := e.Attrs[name]
		if !has {
			return "no attribute " + name, false
		}
		return fmt.Sprintf("%s = %q", name, got), want.Equals(got) != negated
	}, nil}
}

// matchElement applies the matchers to an element and describes what it has. It returns an engine.NotYet for the first
// matcher that fails.
func matchElement(element ui.Element, matchers []matcher) (string, error) {
	var descriptions []string
	for _, m := range matchers {
		seen, matched := m.match(element)
		if !matched {
			miss := &engine.NotYet{Reason: m.reason(), Seen: fmt.Sprintf("%s%s has %s", element, element.InertNote(), seen)}
			if m.diff != nil {
				miss.Diff = func() string { return m.diff(element) }
			}
			return "", miss
		}
		descriptions = append(descriptions, seen)
	}
	return fmt.Sprintf("%s%s has %s", element, element.InertNote(), strings.Join(slices.Compact(descriptions), " and ")), nil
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
		miss.Seen = "its scope has no match, so kasmstar cannot tell whether the element is absent from that scope"
		return "", miss
	case matches.Partial != "":
		return "no match in a partial search: " + matches.Partial, nil
	}
	return "no match", nil
}

// inertLeftOut returns a message suffix for matches that do not include the inert ones.
func inertLeftOut(matches engine.Matches) string {
	if !matches.SkippedInert {
		return ""
	}
	return "; what is inert or behind a modal dialog is left out, unless the locator has .include_hidden()"
}
