package starlib

import (
	"fmt"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"kasmstar/report"
)

// marker is a comment that says how a scenario must end on that line:
// "### app-failed: some words of the reason".
var marker = regexp.MustCompile(`### ([a-z-]+): (.*)`)

// TestScenarios runs each file of each archive. One with no marker must pass.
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
				b := newBench(t, puppetBuiltins()...)
				b.options.Config.Timing.Hang /= 25
				b.options.Config.Timing.Freeze /= 50
				b.options.Params = map[string]string{"size": "3"}
				wantEnding(t, string(file.Data), b.run(string(file.Data))[0])
			})
		}
	}
}

func wantEnding(t *testing.T, source string, got *report.Report) {
	t.Helper()
	verdict, reasons := report.Pass, strings.Join(got.Reasons, "\n")
	for i, line := range strings.Split(source, "\n") {
		m := marker.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		verdict = report.Verdict(m[1])
		if !strings.Contains(reasons, m[2]) {
			t.Errorf("the reasons lack %q:\n%s", m[2], reasons)
		}
		// A marker on a line of its own is for an ending that has no line.
		if place := fmt.Sprintf("case.star:%d", i+1); !strings.HasPrefix(line, "###") && !strings.Contains(reasons, place) {
			t.Errorf("the reasons lack %s:\n%s", place, reasons)
		}
	}
	if got.Verdict != verdict {
		t.Errorf("got %s, want %s:\n%s", got.Verdict, verdict, reasons)
	}
}

func wantSame[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func each[T, U any](items []T, part func(T) U) []U {
	var parts []U
	for _, item := range items {
		parts = append(parts, part(item))
	}
	return parts
}

func actions(r *report.Report) []string {
	return each(r.Steps, func(row report.Row) string { return fmt.Sprintf("%d %s", row.N, row.Action) })
}

func TestEventuallyRecordsOnlyItsLastTry(t *testing.T) {
	r := newBench(t).run(`
tries = []
def third():
    tries.append(1)
    print(len(tries))
    expect(len(tries) == 3)
eventually(third)
print("after")
`)[0]
	wantSame(t, "rows", actions(r), []string{"1 eventually(<function third>)", "2 print(3)", "3 expect(True)", `4 print("after")`})
	wantSame(t, "verdict", r.Verdict, report.Pass)
}

func TestDeferredFunctionsRunLastFirstHoweverItEnds(t *testing.T) {
	for ending, verdict := range map[string]report.Verdict{
		"pass": report.Pass, `fail("x")`: report.AppFailed, "[][0]": report.TestError, `skip("x")`: report.Pass,
		"sleep(60)": report.TestError, `puppet(on_click = "crash")` + "\nclick(\"Go\")\nsleep(60)": report.AppFailed,
	} {
		r := newBench(t, puppetBuiltins()...).run("scenario(timeout = 0.5)\ndefer(print, 1)\ndefer(print, 2)\n" + ending)[0]
		wantSame(t, ending, each(r.Steps[len(r.Steps)-2:], func(row report.Row) string { return row.Result }), []string{"2", "1"})
		wantSame(t, ending, r.Verdict, verdict)
	}
}

func TestStepsHaveTheirOwnOutcomes(t *testing.T) {
	r := newBench(t).run(`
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
	wantSame(t, "the unreached check", fmt.Sprint(late.Name, " ", late.Outcome, " ", late.Group, " ", late.GroupID), "late never-reached unreached 9")
	wantSame(t, "steps", each(r.Groups, func(g report.Group) string { return g.Name + " " + string(g.Outcome) }), []string{
		"outer failed", "inner failed", "needs a failed one blocked", "skipped skipped", "needs a skipped one blocked",
		"hard failed", "fine passed", "last failed", "unreached never-reached",
	})
}

func TestSuitesListTheirTestsInOrder(t *testing.T) {
	reports := newBench(t).run(`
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
	wantSame(t, "tests", each(reports, func(r *report.Report) string { return fmt.Sprint(r.Run.Name, " ", r.Run.Result, " ", r.Run.Tags) }), []string{
		"case.adds-1 passed [all sum]", "case.adds-2 failed [all sum]", "case.test_blocked blocked [all]",
		"case.keyed-two passed [all]", "case.test_known skipped [all]", "case.later skipped [all]",
	})
}

func TestARowPointsIntoItsLibrary(t *testing.T) {
	b := newBench(t)
	b.write("lib/a.star", "def hello():\n    print(\"hi\", 1)\n")
	row := b.run("load(\"lib/a.star\", \"hello\")\nhello()\n")[0].Steps[0]
	wantSame(t, "row", []string{filepath.Base(row.Source), row.Code, row.Action, row.Result}, []string{"a.star:2:10", `print("hi", 1)`, `print("hi", 1)`, "hi 1"})
	wantSame(t, "stack", each(row.Stack, filepath.Base), []string{"case.star:2:6 in <toplevel>", "a.star:2:10 in hello"})
}

func TestWaitAnyGivesAConditionItsOwnTime(t *testing.T) {
	b := newBench(t)
	b.options.Config.Timing.Wait = 0
	wantEnding(t, "### app-failed: after 20ms", b.run(`wait_any(until(file = "no/such/file", timeout = 0.02))`)[0])
}

func TestADefaultBesideAMisspeltParameterIsNoted(t *testing.T) {
	b := newBench(t)
	b.options.Params = map[string]string{"urll": "a"}
	r := b.run(`print(param("url", "b"), param("size", 1))`)[0]
	wantSame(t, "notes", r.Notes, []string{`param("url") took its default, though --param urll was given`})
}
