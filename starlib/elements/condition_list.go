package elements

// This file holds the conditions on all of a locator's matches, such as their count or their texts.

import (
	"fmt"
	"math"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/report"
	"kasmstar/starlib/kit"
)

// listCondition is a condition on all the matches of a target: count=, or text= with a list.
type listCondition struct {
	target   ui.Locator
	matchers []matcher
	count    int // -1 for any
	hasTexts bool
	texts    []starlark.Value
	// These are set when the count, or the whole list, was given to other_than.
	otherCount, otherTexts bool
}

func (l listCondition) wantsNone() bool { return l.hasTexts && len(l.texts) == 0 && !l.otherTexts }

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
	if l.otherCount {
		wanted = fmt.Sprintf("some matches for %s, but not %d", l.target, l.count)
	}
	if l.otherTexts {
		wanted += " with texts other than " + starlark.NewList(l.texts).String()
	} else if l.hasTexts {
		wanted += " with the texts " + starlark.NewList(l.texts).String()
	}
	return wanted + describeMatchers(l.matchers)
}

func (l listCondition) look(c *engine.Call) (string, error) {
	if l.hasTexts && l.count >= 0 && l.count != len(l.texts) && !l.otherCount && !l.otherTexts {
		return "", fault.New(fault.Scenario, "count = %d contradicts the list of %d texts", l.count, len(l.texts))
	}
	if l.wantsNone() {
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
	if l.count >= 0 && (matches.Count == l.count) == l.otherCount {
		miss := &engine.NotYet{Reason: seen, Seen: seen + ": " + matches.List() + inertLeftOut(matches)}
		if other := l.compareTexts(c, matches.Elements); other != nil {
			miss.Diff = other.Diff
		}
		return "", miss
	}
	for _, element := range matches.Elements {
		if _, err := matchElement(element, l.matchers); err != nil {
			return "", err
		}
	}
	if miss := l.compareTexts(c, matches.Elements); miss != nil {
		miss.Seen = seen + miss.Seen + inertLeftOut(matches)
		return "", miss
	}
	c.NoteMatch(matches.App, matches.Elements[0])
	c.WarnIfPartial(matches)
	return seen, nil
}

// compareTexts returns nil if the elements agree with the list of texts, or there is no list.
func (l listCondition) compareTexts(c *engine.Call, elements []ui.Element) *engine.NotYet {
	if !l.hasTexts {
		return nil
	}
	texts := make([]string, len(elements))
	for i, element := range elements {
		if why := whyTextIsUnread(element); l.otherTexts && why != "" {
			return &engine.NotYet{Reason: "unread texts", Seen: fmt.Sprintf(", and %s has %s", element, why)}
		}
		texts[i] = element.Text
	}
	equal := slices.EqualFunc(elements, l.texts, func(element ui.Element, want starlark.Value) bool {
		_, matched := wholeTextMatcher(want).match(element)
		return matched
	})
	if equal != l.otherTexts {
		return nil
	}
	miss := &engine.NotYet{Reason: "other texts", Seen: " with the texts " + kit.QuotedList(texts)}
	if l.otherTexts {
		miss.Reason = "the same texts"
	} else {
		miss.Seen, miss.Diff = miss.Seen+hiddenDifference(l.texts, texts), listDiff(c, l.texts, texts)
	}
	return miss
}
