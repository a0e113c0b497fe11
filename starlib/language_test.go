package starlib

import (
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"kasmstar/engine/script"
	"kasmstar/report"
)

// endingMarker matches a comment that gives the verdict with which a scenario must end on that line, and part of the reason:
// "### app-failed: some words of the reason".
var endingMarker = regexp.MustCompile(`### ([a-z-]+): (.*)`)

// TestScenarios runs each file of each archive in testdata. A file with no marker must pass.
func TestScenarios(t *testing.T) {
	t.Setenv("SHOP_PASSWORD", "open sesame")
	archives, _ := filepath.Glob("testdata/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			t.Run(filepath.Base(path)+"/"+file.Name, func(t *testing.T) {
				h := newHarness(t, fakeAppBuiltins()...)
				h.options.Config.Timing.Hang /= 25
				h.options.Config.Timing.Freeze /= 50
				h.options.Params = map[string]string{"size": "3"}
				got := h.run(string(file.Data))[0]
				assertEnding(t, string(file.Data), got)
				assertWarnings(t, string(file.Data), "warns|lints", got.Warnings)
				static := h.options.Loader.Read(filepath.Join(h.dir, "case.star")).Warnings()
				assertWarnings(t, string(file.Data), "lints", mapSlice(static, script.Warning.Report))
			})
		}
	}
}

// assertEnding checks a report against the ending markers in source.
func assertEnding(t *testing.T, source string, got *report.Report) {
	t.Helper()
	verdict, reasons := report.Pass, strings.Join(got.Reasons, "\n")
	for i, line := range strings.Split(source, "\n") {
		m := endingMarker.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		verdict = report.Verdict(m[1])
		if !strings.Contains(reasons, m[2]) {
			t.Errorf("the reasons lack %q:\n%s", m[2], reasons)
		}
		// A marker on a line of its own describes an ending that has no source position.
		if position := fmt.Sprintf("case.star:%d", i+1); !strings.HasPrefix(line, "###") && !strings.Contains(reasons, position) {
			t.Errorf("the reasons lack %s:\n%s", position, reasons)
		}
	}
	if got.Verdict != verdict {
		t.Errorf("got %s, want %s:\n%s", got.Verdict, verdict, reasons)
	}
}

// assertWarnings checks warnings against the markers in source that start with one of the verbs, as in
// "### warns empty-loop: some words of the message".
func assertWarnings(t *testing.T, source, verbs string, got []report.Warning) {
	t.Helper()
	marker := regexp.MustCompile(`### (?:` + verbs + `) ([a-z-]+):(.*)`)
	for i, line := range strings.Split(source, "\n") {
		m := marker.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		at := slices.IndexFunc(got, func(w report.Warning) bool {
			return w.Line == i+1 && string(w.Code) == m[1] && strings.Contains(w.Message, strings.TrimSpace(m[2])) && w.Try != ""
		})
		if at < 0 {
			t.Errorf("line %d has no warning for %s", i+1, m[0])
			continue
		}
		got = slices.Delete(slices.Clone(got), at, at+1)
	}
	for _, extra := range got {
		t.Errorf("no line is marked %s for %s", verbs, extra.Headline())
	}
}

func assertEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func mapSlice[T, U any](items []T, convert func(T) U) []U {
	var converted []U
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func rowActions(r *report.Report) []string {
	return mapSlice(r.Steps, func(row report.Row) string { return fmt.Sprintf("%d %s", row.N, row.Action) })
}

func TestEventuallyRecordsOnlyLastAttempt(t *testing.T) {
	r := newHarness(t).run(`
tries = []
def third():
    tries.append(1)
    print(len(tries))
    expect(len(tries) == 3)
eventually(third)
print("after")
`)[0]
	assertEqual(t, "rows", rowActions(r), []string{"1 eventually(<function third>)", "2 print(3)", "3 expect(True)", `4 print("after")`})
	assertEqual(t, "verdict", r.Verdict, report.Pass)
}

func TestDeferredFunctionsRunInReverseOrderOnEveryEnding(t *testing.T) {
	for ending, verdict := range map[string]report.Verdict{
		"pass": report.Pass, `fail("x")`: report.AppFailed, "[][0]": report.TestError, `skip("x")`: report.Pass,
		"sleep(60)": report.TestError, `puppet(on_click = "crash")` + "\nclick(\"Go\")\nsleep(60)": report.AppFailed,
	} {
		r := newHarness(t, fakeAppBuiltins()...).run("scenario(timeout = 0.5)\ndefer(print, 1)\ndefer(print, 2)\n" + ending)[0]
		assertEqual(t, ending, mapSlice(r.Steps[len(r.Steps)-2:], func(row report.Row) string { return row.Result }), []string{"2", "1"})
		assertEqual(t, ending, r.Verdict, verdict)
	}
}

func TestStepsHaveTheirOwnOutcomes(t *testing.T) {
	r := newHarness(t).run(`
def outer():
    step("inner", lambda: check("soft", False))
    return 7
expect_equal(step("outer", outer), 7)
step("needs a failed one", lambda: fail("ran"), needs = "outer")
step("skipped", lambda: skip("no"))
step("needs a skipped one", lambda: None, needs = ["skipped"])
step("hard", lambda: fail("x"), keep_going = True)
step("fine", lambda: None)
step("last", lambda: fail("y"))
step("unreached", lambda: check("late", True))
`)[0]
	late := r.Checks[len(r.Checks)-1]
	assertEqual(t, "the unreached check",
		fmt.Sprint(late.Name, " ", late.Outcome, " ", late.Group, " ", late.GroupID), "late never-reached unreached 9")
	assertEqual(t, "steps", mapSlice(r.Groups, func(g report.Group) string { return g.Name + " " + string(g.Outcome) }), []string{
		"outer failed", "inner failed", "needs a failed one blocked", "skipped skipped", "needs a skipped one blocked",
		"hard failed", "fine passed", "last failed", "unreached never-reached",
	})
}

func TestSuitesListTheirTestsInOrder(t *testing.T) {
	reports := newHarness(t).run(`
scenario(tags = ["all"])
shared = setup(lambda: {"n": 2})
broken = setup(lambda: fail("no"))
def adds(case):
    expect_equal(case, shared()["n"])
test(adds, cases = [2, 3], tags = ["all", "sum"])
def test_blocked():
    broken()
test(adds, name = "keyed", cases = {"two": 2})
def test_known():
    fail("known")
test(test_known, xfail = "a known bug")
test(lambda: fail("ran"), name = "later", skip = True)
`)
	summary := func(r *report.Report) string { return fmt.Sprint(r.Run.Name, " ", r.Run.Result, " ", r.Run.Tags) }
	assertEqual(t, "tests", mapSlice(reports, summary), []string{
		"case.adds-1 passed [all sum]", "case.adds-2 failed [all sum]", "case.test_blocked blocked [all]",
		"case.keyed-two passed [all]", "case.test_known skipped [all]", "case.later skipped [all]",
	})
}

func TestRowSourceIsInLoadedLibrary(t *testing.T) {
	h := newHarness(t)
	h.write("lib/a.star", "def hello():\n    print(\"hi\", 1)\n")
	row := h.run("load(\"lib/a.star\", \"hello\")\nhello()\n")[0].Steps[0]
	assertEqual(t, "row", []string{filepath.Base(row.Source), row.Code, row.Action, row.Result},
		[]string{"a.star:2:10", `print("hi", 1)`, `print("hi", 1)`, "hi 1"})
	assertEqual(t, "stack", mapSlice(row.Stack, filepath.Base), []string{"case.star:2:6 in <toplevel>", "a.star:2:10 in hello"})
}

func TestWaitAnyUsesConditionTimeout(t *testing.T) {
	h := newHarness(t)
	h.options.Config.Timing.Wait = 0
	assertEnding(t, "### app-failed: after 20ms", h.run(`wait_any(until(file = "no/such/file", timeout = 0.02))`)[0])
}

func TestParamNotesMisspeltNameWhenUsingDefault(t *testing.T) {
	h := newHarness(t)
	h.options.Params = map[string]string{"urll": "a"}
	r := h.run(`print(param("url", "b"), param("size", 1))`)[0]
	assertEqual(t, "notes", r.Notes, []string{`param("url") used its default, although a similar parameter, --param urll, was given`})
}
