package ui

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEqualsNormalizesText(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		equal         bool
	}{
		{"Save As...", "Save As…      ", true},
		{"Don't", "Don’t", true},
		{"Zoë", "Zoe\u0308", true},
		{"a b", " a\u00a0\n b", true},
		{"save", "Save", false},
		{"Save", "Save As", false},
	} {
		if got := Plain(c.pattern).Equals(c.text); got != c.equal {
			t.Errorf("%q equals %q: got %t", c.pattern, c.text, got)
		}
	}
	if !(Pattern{Regexp: regexp.MustCompile(`^a b\.`)}).Equals(" a  b… c") {
		t.Error("a regular expression is not searched for in the normalized text")
	}
}

func TestNormalizingTwiceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		once := Normalize(rapid.StringOf(rapid.SampledFrom([]rune("ae \t\u00a0\u0308…’.'中"))).Draw(t, "text"))
		if twice := Normalize(once); twice != once {
			t.Fatalf("%q became %q", once, twice)
		}
	})
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct {
		glob, text string
		matches    bool
	}{
		{"Save*", "Save As", true},
		{"Save", "Save As", false},
		{"*/cart?id=*", "http://shop/a/cart?id=3", true},
		{"[draft] (1).txt", "[draft] (1).txt", true},
		{"a.c", "abc", false},
		{`C:\*`, `C:\temp`, true},
		{"?", "中", true},
	} {
		if got := Plain(c.glob).MatchesGlob(c.text); got != c.matches {
			t.Errorf("%q globs %q: got %t", c.glob, c.text, got)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		if text := rapid.String().Draw(t, "text"); !Plain(text).MatchesGlob(text) {
			t.Fatalf("%q does not glob itself", text)
		}
	})
}

func TestChords(t *testing.T) {
	for text, want := range map[string]Chord{
		"a":              {Key: "a"},
		"A":              {Key: "A"},
		"+":              {Key: "+"},
		" ":              {Key: " "},
		"Return":         {Key: "Enter"},
		"page_down":      {Key: "PageDown"},
		"Ctrl+S":         {[]Key{Control}, "s"},
		"ctrl++":         {[]Key{Control}, "+"},
		"ctrl + alt + t": {[]Key{Control, Alt}, "t"},
		"shift+F10":      {[]Key{Shift}, "F10"},
	} {
		if got, err := ParseChord(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v, want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"ctlr+s": `did you mean "ctrl"`, "a+b": "not a modifier", "ctrl+": "unknown key", "": "unknown key", "hello": "unknown key",
	} {
		if _, err := ParseChord(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParseChord(f *testing.F) {
	for _, seed := range []string{"ctrl+s", "+", "ctrl++", "++", "alt+F4", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		chord, err := ParseChord(text)
		if err != nil {
			return
		}
		if _, isRune := chord.Key.Rune(); !isRune && !slices.Contains(NamedKeys(), chord.Key) {
			t.Fatalf("%q gives the key %q, which no backend knows", text, chord.Key)
		}
		if slices.ContainsFunc(chord.Modifiers, func(k Key) bool { return !k.IsModifier() }) {
			t.Fatalf("%q holds %v", text, chord.Modifiers)
		}
	})
}

func TestNearest(t *testing.T) {
	label := []Rect{{100, 100, 50, 20}}
	fields := []Rect{{0, 100, 90, 20}, {300, 100, 90, 20}, {170, 100, 90, 20}, {160, 125, 90, 20}, {100, 160, 90, 20}}
	for relation, want := range map[LinkKind][]int{Near: {0}, RightOf: {2}, Below: {4}} {
		if got := Nearest(relation, fields, label); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", relation, got, want)
		}
	}
	if got := Nearest(Near, []Rect{{0, 0, 10, 10}, {40, 0, 10, 10}}, []Rect{{20, 0, 10, 10}}); len(got) != 2 {
		t.Errorf("a tie gives %v", got)
	}
}

func TestAimCountsNegativeOffsetsFromTheFarEdge(t *testing.T) {
	if got := (Rect{10, 20, 100, 50}).PointAt(&Point{-1, 5}); got != (Point{109, 25}) {
		t.Errorf("got %v", got)
	}
}
