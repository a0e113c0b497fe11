package treetext

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kasmstar/backends/ui"
)

func mustParse(t rapid.TB, text string) []Line {
	lines, err := Parse(text)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return lines
}

func drawLines(t *rapid.T) []Line {
	text := rapid.OneOf(rapid.String(), rapid.StringOfN(rapid.RuneFrom([]rune("ab\"/\\[]:#- \n\u00a0")), 0, 4, -1))
	var nodes []ui.Node
	for i, depth := 0, 0; i == 0 || i < 12 && rapid.IntRange(0, 5).Draw(t, "more") > 0; i++ {
		if i > 0 {
			depth = rapid.IntRange(1, depth+1).Draw(t, "depth")
		}
		nodes = append(nodes, ui.Node{Depth: depth, Element: ui.Element{
			Role: rapid.SampledFrom([]string{"generic", "text", "textbox", "checkbox", "button"}).Draw(t, "role"),
			Name: text.Draw(t, "name"), Value: text.Draw(t, "value"),
			States: rapid.SliceOfN(rapid.SampledFrom(ui.States), 0, 2).Draw(t, "states"),
		}})
	}
	return FromNodes(nodes, func(text string) string { return text })
}

func TestAnUpdatedTextMatchesItsTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stored, actual := mustParse(t, Format(drawLines(t))), drawLines(t)
		if (Mismatch(stored, actual) == "") != (Diff(stored, actual, strings.Clone) == "") {
			t.Fatalf("the mismatch is %q, and the diff %q", Mismatch(stored, actual), Diff(stored, actual, strings.Clone))
		}
		if mismatch := Mismatch(mustParse(t, Format(Update(stored, actual))), actual); mismatch != "" {
			t.Fatal(mismatch)
		}
	})
}

func TestEveryPartOfALineIsCompared(t *testing.T) {
	stored := mustParse(t, "- list:\n    - link /^a[/]\\d+$/ [disabled]: \"It’s\"\n    - link\n")
	for actual, matches := range map[string]bool{
		`- link "a/12" [disabled]: "It's"|- link`:        true,
		`- link "a/x" [disabled]: "It's"|- link`:         false,
		`- link "a/12": "It's"|- link`:                   false,
		`- link "a/12" [disabled]|- link`:                false,
		`- tab "a/12" [disabled]: "It's"|- link`:         false,
		`- link "a/12" [disabled]: "It's"|- link "b"`:    false,
		`- link "a/12" [disabled]: "It's"|  - link`:      false,
		`- link "a/12" [disabled]: "It's"`:               false,
		`- link "a/12" [disabled]: "It's"|- link|- link`: false,
	} {
		if got := Mismatch(stored, mustParse(t, strings.ReplaceAll("- list|"+actual, "|", "\n  "))); (got == "") != matches {
			t.Errorf("%s: the mismatch is %q", actual, got)
		}
	}
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "line 1: it lists no element",
		"\n# only a comment\n":         "line 1: it lists no element",
		"- list\n  link":               "line 2: want a dash and a role",
		"- list\n\n  - buton":          `line 3: unknown role "buton"`,
		"- list\n\t- link":             "line 2: indent with spaces",
		"- list\n- list":               "line 2: the first element is the target",
		"- list\n    - link\n  - link": "line 3: its indentation",
		`- link "a`:                    "line 1: a text lacks its closing quote",
		`- link /a`:                    "line 1: a regular expression lacks",
		`- link //`:                    "line 1: a regular expression is empty",
		`- link /(/`:                   "line 1: error parsing regexp",
		`- link [focused]`:             "line 1: unknown state",
		`- link "a" b`:                 `line 1: unexpected "b"`,
	} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
