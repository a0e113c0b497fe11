package elements

import (
	"fmt"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/starlib/elements/diff"
	"kasmstar/starlib/kit"
)

// foldedDiff returns a matcher's diff for a text that is compared as names are. Only a plain string has one.
func foldedDiff(c *engine.Call, value starlark.Value, textOf func(ui.Element) string) func(ui.Element) string {
	want, isPlain := value.(starlark.String)
	if !isPlain {
		return nil
	}
	redact := c.Env().Redactor().Text
	return func(e ui.Element) string {
		if got := textOf(e); got != "" && !e.Masked {
			return diff.FoldedTexts(string(want), got, ui.Normalize, redact)
		}
		return ""
	}
}

// valueDiff is foldedDiff for a field's value, in which every character counts.
func valueDiff(c *engine.Call, value starlark.Value) func(ui.Element) string {
	want, isPlain := value.(starlark.String)
	if !isPlain {
		return nil
	}
	redact := c.Env().Redactor().Text
	return func(e ui.Element) string {
		if e.Value != "" && !e.Masked {
			return diff.Texts(string(want), e.Value, redact)
		}
		return ""
	}
}

// listDiff returns the diff of a list of texts.
func listDiff(c *engine.Call, want []starlark.Value, got []string) func() string {
	return func() string {
		printed, patterns, texts := make([]string, len(want)), make([]ui.Pattern, len(want)), make([]string, len(got))
		for i, value := range want {
			printed[i], patterns[i] = value.String(), engine.PatternOf(value)
			patterns[i].Text = ui.Normalize(patterns[i].Text)
		}
		for i, text := range got {
			texts[i] = ui.Normalize(text) // once, since each is compared many times
		}
		return diff.Items(printed, got, func(i, j int) bool {
			if patterns[i].Regexp != nil {
				return patterns[i].Equals(got[j])
			}
			return patterns[i].Text == texts[j]
		}, c.Env().Redactor().Text)
	}
}

// hiddenDifference returns a message suffix that names the first text that differs, if kit.QuotedList leaves it out.
func hiddenDifference(want []starlark.Value, got []string) string {
	for i, text := range got {
		if i < len(want) && engine.PatternOf(want[i]).Equals(text) {
			continue
		}
		if i < kit.MaxListed {
			break
		}
		return fmt.Sprintf("; the first that differs is %q, at index %d", text, i)
	}
	return ""
}
