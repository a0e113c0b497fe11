package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"kasmstar/report"
)

// watching is a kasmstar run --watch.
type watching struct {
	*child
	waits int
}

// next waits until the command waits again, and returns the names of the scenarios in its output folder.
func (c *watching) next() string {
	c.w.t.Helper()
	c.waits++
	c.w.Await("the next run", func() bool { return strings.Count(c.Console.String(), "waiting for a change") >= c.waits || c.Ended() })
	var summary report.Summary
	readJSON(c.w.t, filepath.Join(c.Out, "summary.json"), &summary)
	var names []string
	for _, s := range summary.Scenarios {
		names = append(names, s.Name+"="+string(s.Verdict))
	}
	return strings.Join(names, " ")
}

// save replaces a file as many editors do, and checks the run that follows.
func (c *watching) save(name, text, want string) {
	c.w.t.Helper()
	must(c.w.t, os.MkdirAll(filepath.Dir(c.w.Path(name)), 0o777))
	must(c.w.t, os.Rename(c.w.Write(".saving", text), c.w.Path(name)))
	same(c.w.t, "the run after saving "+name, c.next(), want)
}

func TestWatchRerunsWhatASavedFileAffects(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("tests/a.star", `
		load("../lib/one.star", "one")
		def test_library():
		    expect_equal(one, 1)
		def test_data():
		    expect_contains(files.read("data/in.txt"), "good")
		def test_own_file():
		    expect_contains(files.read(files.path("beside")), "good")
	`)
	w.Write("lib/one.star", "load('deep.star', 'deep')\none = deep")
	w.Write("lib/deep.star", "deep = 1")
	w.Write("data/in.txt", "good")
	w.Write("tests/b.star", "expect(True)")
	c := &watching{child: w.Start("run", "tests", "--watch", "--out", w.Out, "-k", "not ignored")}
	same(t, "the first run", c.next(), "a.test_library=pass a.test_data=pass a.test_own_file=test-error b=pass")

	c.save("tests/beside", "good", "a.test_own_file=pass")
	c.save("data/in.txt", "bad", "a.test_data=app-failed")
	c.save("lib/deep.star", "deep = (", "a=test-error")
	c.save("lib/deep.star", "deep = 1", "a.test_library=pass a.test_data=app-failed a.test_own_file=pass")
	c.save("tests/new/c.star", "load('//lib/later.star', 'later')\nexpect(later)", "c=test-error")
	c.save("lib/later.star", "later = True", "c=pass")
	has(t, c.Console.String(), "changed: lib/later.star", "1 earlier failure")
	c.save("tests/ignored.star", "expect(True)", "c=pass")
	must(t, os.Remove(w.Path("tests/a.star")))
	same(t, "the folder after a removal", c.next(), "c=pass")
	c.save("kasmstar.yaml", "runner: [", "b=test-error ignored=test-error c=test-error")
	c.save("kasmstar.yaml", "variants: {x: }", "b@x=pass c@x=pass")

	// A scenario that writes a file runs once more, in case a person saved that file meanwhile.
	c.save("tests/b.star", "files.write('made.txt', unique())", "b@x=pass")
	c.next()
	c.save("lib/later.star", "later = False", "c@x=app-failed")

	c.Signal(syscall.SIGINT)
	c.Finish(report.AppFailed)
}

func TestWatchSeesASaveDuringARunAndStopsInOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("case.star", "load('_lib.star', 'command')\nshell.run(command)")
	w.Write("_lib.star", "command = 'touch first; until test -e go; do sleep 0.05; done'")
	c := w.Start("run", "case.star", "--watch", "--out", w.Out)
	w.Await("the first run", func() bool { return w.Exists("first") })
	w.Write("_lib.star", "command = 'touch second; sleep 60'")
	w.Write("go", "")
	w.Await("the second run", func() bool { return w.Exists("second") })
	c.Signal(syscall.SIGINT)
	has(t, c.Finish(report.TestError).Why(), "interrupted")
	same(t, "how often it said that it stops", strings.Count(c.Console.String(), "stopping;") <= 1, true)

	has(t, w.RunPaths(report.TestError, "case.star", "--watch", "--shard", "1/2").Why(), "--watch", "--shard")
}

func TestLastFailedSurvivesAKilledRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("a.star", "shell.run('test -e started || { touch started; sleep 60; }')")
	w.Write("b.star", "fail('always')")
	w.Write("c.star", "expect(True)")
	w.RunPaths(report.AppFailed, "b.star", "c.star")
	c := w.Start("run", "a.star", "--out", w.Out)
	w.Await("the scenario", func() bool { return w.Exists("started") })
	c.Signal(syscall.SIGKILL)
	c.Wait()
	w.Await("the worker's end", func() bool { return len(c.Processes("")) == 0 })
	reports := w.RunPaths(report.AppFailed, ".", "--last-failed").Reports
	same(t, "a and b ran, and c did not", reports["a"] != nil && reports["b"] != nil && reports["c"] == nil, true)
}

func TestWatchKeepsServicesUpUntilTheyChangeOrDie(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const settings = "services:\n  db:\n    ready: up\n" +
		"    command: [sh, -c, 'echo NAME >> starts; echo up; until test -e die; do sleep 0.05; done; rm die']\n"
	first := strings.ReplaceAll(settings, "NAME", "first")
	w.Write("kasmstar.yaml", first)
	w.Write("case.star", "expect(True)")
	c := &watching{child: w.Start("run", "case.star", "--watch", "--out", w.Out)}
	c.next()
	c.save("case.star", "expect(", "case=test-error")
	c.save("case.star", "expect(1 < 2)", "case=pass")
	c.save("kasmstar.yaml", "runner: {retries: 1}\n"+first, "case=pass")
	same(t, "the starts", w.Read("starts"), "first\n")

	c.save("kasmstar.yaml", strings.ReplaceAll(settings, "NAME", "second"), "case=pass")
	w.Write("die", "")
	w.Await("the service's end", func() bool { return len(c.Processes(">> starts")) == 0 })
	c.save("case.star", "expect(2 < 3)", "case=pass")
	same(t, "the starts", w.Read("starts"), "first\nsecond\nsecond\n")
	c.Signal(syscall.SIGINT)
	c.Finish(report.Pass)
}
