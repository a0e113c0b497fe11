//go:build dist

package e2e

import (
	"os"
	"strings"
	"testing"
)

// newRepository makes a Git repository, and runs kasmstar init in one of its folders.
func newRepository(t *testing.T, dir string) (*world, *workflowRunner) {
	w := newWorld(t)
	w.output("git", "init", "--quiet")
	w.Write(".git/info/exclude", "*.gz\n") // as many projects do
	code, output := w.CLI("init", dir)
	if code != 0 {
		t.Fatal(output)
	}
	return w, newWorkflowRunner(t, w.Dir)
}

// push commits every file, runs the workflow, and returns the junit.xml of its artifact.
func push(t *testing.T, w *world, runner *workflowRunner, wantGreen bool) string {
	t.Helper()
	w.output("git", "add", "--all")
	w.output("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--message", "Add tests")
	if green := runner.Run(); green != wantGreen {
		t.Fatalf("the workflow's success is %v:\n%s", green, runner.Log)
	}
	has(t, readText(t, runner.Artifact("kasmstar-report", "report.html")), "<html")
	return readText(t, runner.Artifact("kasmstar-report", "junit.xml"))
}

func TestWorkflowThatInitWrites(t *testing.T) {
	w, runner := newRepository(t, ".")
	has(t, push(t, w, runner, true), `tests="1" failures="0" errors="0"`)
	has(t, runner.Summary, "kasmstar: pass\n")
	same(t, "DONE", readText(t, runner.Artifact("kasmstar-report", "DONE")), "pass\n")

	// A user adds a desktop app and its package, and breaks the page's test.
	const file = ".github/workflows/gui-tests.yml"
	w.WriteBytes(file, []byte(strings.Replace(w.Read(file), " openbox ", " openbox galculator ", 1)))
	w.WriteBytes("tests/calculator.star", []byte(readText(t, checkout("examples", "calculator.star"))))
	w.WriteBytes("tests/notes.star", []byte(strings.Replace(w.Read("tests/notes.star"), `["Buy tea"`, `["Buy milk"`, 1)))
	has(t, push(t, w, runner, false), `tests="2" failures="1" errors="0"`)
	has(t, runner.Log, "::error file=tests/notes.star,line=")

	// The same holds for a project in a subfolder, once its workflow has been moved as init says.
	w.output("git", "rm", "--quiet", "-r", ".")
	_, output := w.CLI("init", "gui tests")
	has(t, output, "move gui tests/"+file+" to "+w.Path(file))
	must(t, os.MkdirAll(w.Path(".github/workflows"), 0o755))
	must(t, os.Rename(w.Path("gui tests/"+file), w.Path(file)))
	has(t, push(t, w, runner, true), `tests="1" failures="0" errors="0"`)
}

func TestWorkflowWithShards(t *testing.T) {
	w, runner := newRepository(t, ".")
	w.WriteBytes(".github/workflows/gui-tests.yml", []byte(readText(t, checkout("examples", "ci", "github-actions.yml"))))
	const cases = `
		def greets(name):
		    browse("data:text/html,Hello", expect = name)

		test(greets, cases = {"a": "Hello", "b: <c>?": "Hello", ".d": "Hello"})
	`
	w.Write("tests/greets.star", cases)
	has(t, push(t, w, runner, true), `tests="4" failures="0" errors="0"`)

	// The second run divides the scenarios by the first one's durations.
	w.Write("tests/greets.star", strings.Replace(cases, `"a": "Hello"`, `"a": "Goodbye"`, 1))
	has(t, push(t, w, runner, false), `tests="4" failures="1" errors="0"`)
	has(t, readText(t, runner.Artifact("durations", "durations.json")), "greets")
	same(t, "annotations", strings.Count(runner.Log, "::error file=tests/greets.star"), 1)
}
