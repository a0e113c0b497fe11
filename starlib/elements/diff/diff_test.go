package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"pgregory.net/rapid"

	"kasmstar/report/redact"
)

func asIs(text string) string { return text }

func TestAlignFindsTheFewestEdits(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(rapid.IntRange(0, 3), 0, 12)
		want, got := items.Draw(t, "want"), items.Draw(t, "got")
		match := func(i, j int) bool { return want[i] == got[j] || want[i] == 0 } // 0 is a pattern
		most := make([][13]int, len(want)+1)
		for i := range want {
			for j := range got {
				if most[i+1][j+1] = max(most[i][j+1], most[i+1][j]); match(i, j) {
					most[i+1][j+1] = most[i][j] + 1
				}
			}
		}
		edits := Align(len(want), len(got), match)
		same := countSame(edits)
		isFalse := func(e Edit) bool { return e.Mark == Same && !match(e.Want, e.Got) }
		if same != most[len(want)][len(got)] || len(edits) != len(want)+len(got)-same || slices.ContainsFunc(edits, isFalse) {
			t.Fatalf("the edits are %v", edits)
		}
	})
}

func TestAnyOneChangeIsShownBriefly(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.StringOfN(rapid.SampledFrom([]rune("abé \n…")), 0, 30, -1)
		before := strings.Repeat(piece.Draw(t, "before"), rapid.IntRange(0, 200).Draw(t, "times"))
		after := strings.Repeat(piece.Draw(t, "after"), rapid.IntRange(0, 200).Draw(t, "times"))
		shown := Texts(before+after, before+"\u200b"+after, asIs)
		if !strings.Contains(shown, `\u200b`) || len(shown) > 3000 {
			t.Fatalf("the diff is\n%s", shown)
		}
	})
}

func TestValues(t *testing.T) {
	t.Parallel()
	const items = `["Item %d" % i for i in range(5000)]`
	secrets := redact.New()
	secrets.Add("first-line-of-key\nsecond-line-of-key")
	secrets.Add("correct-horse-battery-staple-0123456789")
	for _, c := range []struct{ want, got, shown string }{
		{`"Paid"`, `"Unpaid"`, ""},
		{`[1, 2]`, `[1, 3]`, ""},
		{`"a b"`, `"a  b"`, "- \"a b\"\n+ \"a  b\"\n     ^ (wanted \"b\", seen a space)"},
		{`"pay"`, `"pаy"`, `(wanted "a", seen U+0430)`},
		{`"a\nb"`, `"a\r\nb"`, `+ 1 | "a\r"`},
		{`"a\nb"`, `"a\nb\n"`, `+ 3 | ""`},
		{`"x" * 900 + "1" + "y" * 900 + "2"`, `"x" * 900 + "3" + "y" * 900 + "4"`, "^ at character 1802"},
		{`"x" * 3000000`, `"y" + "x" * 3000000`, "^ at character 1"},
		{items, `["First"] + ` + items + `[:4998] + ["Item 4999"]`, "  [4998] | \"Item 4997\"\n- [4998] | \"Item 4998\""},
		{items, `[str(i) for i in range(5000)]`, "… and 4990 more"},
		{`{"b": ` + items + `, "a": 1}`, `{"a": 1, "b": ` + items + ` + [7]}`, `+ ["b"][5000] | 7`},
		{`{"name": "Ann Example", "city": "Lisbon", "age": 7}`, `{"age": 8, "city": "Lisbon", "name": "Ann Example"}`,
			"- \"age\": 7\n+ \"age\": 8\n  \"city\""},
		{`"first-line-of-key\nsecond-line-of-key\na"`, `"first-line-of-key\nsecond-line-of-key\nb"`, `1 | "[redacted]"`},
		{`"x" * 200 + "correct-horse-battery-staple-0123456789 a"`, `"x" * 200 + "correct-horse-battery-staple-0123456789 b"`,
			`[redacted] b"`},
		{`"first-line-of-key\nsecond-line-of-key"`, `"correct-horse-battery-staple-0123456789"`, "they differ only in a secret"},
	} {
		pair, err := starlark.EvalOptions(&syntax.FileOptions{}, &starlark.Thread{}, "", fmt.Sprintf("(%s, %s)", c.want, c.got), nil)
		if err != nil {
			t.Fatal(err)
		}
		shown := Values(pair.(starlark.Tuple)[0], pair.(starlark.Tuple)[1], secrets.Text)
		if !strings.Contains(shown, c.shown) || c.shown == "" && shown != "" || len(shown) > 3000 || strings.Contains(shown, "-of-") {
			t.Errorf("%s against %s lacks %q:\n%s", c.want, c.got, c.shown, shown)
		}
	}
}
