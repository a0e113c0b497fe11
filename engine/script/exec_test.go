package script_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine/script"
)

// fakeLocator is a locator whose type the static check cannot infer.
type fakeLocator struct{ starlark.Value }

func (fakeLocator) Type() string  { return "locator" }
func (fakeLocator) Unused() error { return errors.New("a dropped locator") }

// fakeHost predeclares a print that records its argument and whether a library called it.
type fakeHost struct {
	printed []string
	thread  starlark.Thread
}

func (h *fakeHost) predeclared() starlark.StringDict {
	names := script.Values()
	record := func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		h.printed = append(h.printed, fmt.Sprint(args[0], " ", script.InLibrary(thread)))
		return starlark.None, nil
	}
	param := func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error) {
		return starlark.NewList([]starlark.Value{fakeLocator{starlark.True}}), nil
	}
	names["print"] = starlark.NewBuiltin("print", record)
	names["scenario"] = names["print"]
	names["param"] = starlark.NewBuiltin("param", param)
	return names
}

func open(t *testing.T, files map[string]string) *script.File {
	t.Helper()
	writeFiles(t, files)
	file, err := newLoader().Open("a.star")
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestLibrariesRunOnceAndTheHeadStopsAtScenario(t *testing.T) {
	file := open(t, map[string]string{
		"a.star": `load("lib/b.star", "b")
load("//lib/c.star", "seen")
def early():
    return late
scenario("head")
late = 0
while late < 2:
    late += 1
print([b, early(), seen, set([1])])`,
		"lib/b.star": "load('c.star', 'seen')\nseen.append('b')\nb = 1",
		"lib/c.star": "print('c')\nseen = []",
	})
	var head, whole fakeHost
	wantHead := []string{`"c" true`, `"head" false`}
	if _, err := file.ExecHead(&head.thread, head.predeclared()); err != nil || !slices.Equal(head.printed, wantHead) {
		t.Errorf("the head printed %q, %v", head.printed, err)
	}
	want := []string{`"c" true`, `"head" false`, `[1, 2, ["b"], set([1])] false`}
	if _, err := file.Exec(&whole.thread, whole.predeclared()); err != nil || !slices.Equal(whole.printed, want) {
		t.Errorf("the file printed %q, %v", whole.printed, err)
	}
}

func TestRunTimeErrorsHaveAdvice(t *testing.T) {
	const prelude = "x = list(param('a'))[0]\n"
	for text, want := range map[string]string{
		"x":                               "a dropped locator",
		"if x: pass":                      "cannot be used as True or False",
		"y = not x":                       "cannot be used as True or False",
		"y = x or 1":                      "cannot be used as True or False",
		"y = 1 if x else 2":               "cannot be used as True or False",
		"y = [1 for _ in [1] if x]":       "cannot be used as True or False",
		"y = all([True, x])":              "cannot be used as True or False",
		"def f(n): return f(n + 1)\nf(0)": "f: recursion over the limit of 1000",
		"f = lambda: sorted([1], lambda _: f())\nf()": "recursion over the limit",
		"y = ('%' + '.2f') % 1":                       "format(value, spec)",
		"y = '{:>3}'.format(1)":                       "format(value, spec)",
		"y = [c for c in repr(1)]":                    "codepoints()",
		"y = 'a' + 1":                                 "str(value)",
		"repr(1).zfill(3)":                            "format(value, spec)",
	} {
		var h fakeHost
		_, err := open(t, map[string]string{"a.star": prelude + text}).Exec(&h.thread, h.predeclared())
		if err == nil || !strings.Contains(script.Advise(err.Error()), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestGuardsPreserveValuesAndAllowDeepRecursion(t *testing.T) {
	var h fakeHost
	_, err := open(t, map[string]string{"a.star": `
def count(n):
    "Counts."
    return n and 1 + count(n - 1)
print([count(900), (lambda: 0)(), [] or "b", bool([]), any((0, 1))])`}).Exec(&h.thread, h.predeclared())
	if want := `[900, 0, "b", False, True] false`; err != nil || h.printed[0] != want {
		t.Errorf("got %q, %v; want %s", h.printed, err, want)
	}
}

func TestFileListsTestsSecretsAndOutline(t *testing.T) {
	file := open(t, map[string]string{
		"a.star": `load("b.star", "pay")
def test_one():
    step("open", lambda: check("shown", True))
    pay()
def test_two():
    check("other", True)`,
		"b.star": "PIN = 'CARD_PIN'\ndef pay():\n    step('pay', pay)\n    type_text(secret(PIN))",
	})
	var outline []string
	for _, planned := range file.Outline("test_one") {
		kind := map[bool]string{true: "step", false: "check"}[planned.IsStep]
		outline = append(outline, fmt.Sprint(kind, " ", planned.Name, " ", planned.Pos))
	}
	got := fmt.Sprint(file.IsSuite(), file.Tests(), file.Secrets(), outline, file.Outline(""))
	if want := "true [test_one test_two] [CARD_PIN] [step open a.star:3:9 check shown a.star:3:31 step pay b.star:3:9] []"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestProblemsAreScenarioFaults(t *testing.T) {
	_, err := newLoader().Open("missing.star")
	if !fault.Is(err, fault.Scenario) || err.Error() != "missing.star:1:1: cannot read it: no such file" {
		t.Errorf("got %v", err)
	}
}

func TestPromptKeepsVariablesAndSurvivesMistakes(t *testing.T) {
	writeFiles(t, map[string]string{"b.star": "def twice(n):\n    return 2 * n"})
	var h fakeHost
	prompt := newLoader().Prompt(&h.thread, h.predeclared(), starlark.StringDict{"x": starlark.MakeInt(1)})
	for _, c := range [][2]string{
		{"load('b.star', 'twice')", "None"},
		{"x = twice(x); y = 1 // 0", "division by zero"},
		{"y", `unknown name "y"`},
		{"x += 1", "None"},
		{"twice(x) == 6", "True"},
	} {
		var value starlark.Value
		entry, err := prompt.Read(c[0])
		if err == nil {
			value, err = entry.Run()
		}
		if got := fmt.Sprint(value, err); !strings.Contains(got, c[1]) || (err == nil) != (c[1] == "None" || c[1] == "True") {
			t.Errorf("%s: got %s, want %s", c[0], got, c[1])
		}
	}
	writeFiles(t, map[string]string{"b.star": "def twice(n):\n    return [n, n]"})
	entry, err := prompt.Read("load('b.star', 'twice')\ntwice(x)")
	if err != nil {
		t.Fatal(err)
	}
	if value, err := entry.Run(); err != nil || value.String() != "[3, 3]" {
		t.Errorf("after an edit: got %v, %v", value, err)
	}
}
