package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"kasmstar/report"
)

// endings returns "verdict state result" for each scenario.
func endings(r *result) map[string]string {
	all := map[string]string{}
	for name, rep := range r.Reports {
		all[name] = strings.TrimSpace(fmt.Sprint(rep.Outcome, " ", rep.Run.State, " ", rep.Run.Result))
	}
	return all
}

func scenarioNames(r *result) []string { return slices.Sorted(maps.Keys(r.Reports)) }

func TestRunChoosesAndNamesScenarios(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("t/a/x.star", `scenario(tags = ["smoke"])`)
	w.Write("t/b/x.star", `scenario(name = "../DONE")`)
	w.Write("t/c/x.star", `expect(param("p") == "a,b")`)
	w.Write("t/lib/no.star", `fail("a library")`)
	w.Write("t/sum.star", `
		def add(n):
		    expect(n != 2)
		test(add, cases = [1, 2], tags = ["smoke", "slow"])
	`)
	r := w.RunPaths(report.AppFailed, "t", "--param", "p=a,b", "--junit", "ci/results.xml")
	same(t, "names", scenarioNames(r), []string{"_DONE", "a.x", "c.x", "sum.add-1", "sum.add-2"})
	has(t, r.Console, "t/sum.star:2", "> expect(n != 2)", "rerun: kasmstar run t/sum.star::add-2 --param p=a,b", "4 passed, 1 failed")
	lacks(t, r.Console, "\x1b")
	same(t, "the copy of junit.xml", w.Read("ci/results.xml"), w.Read("out/junit.xml"))

	same(t, "by path", scenarioNames(w.RunPaths(report.AppFailed, "t/sum.star::add-2")), []string{"sum.add-2"})
	same(t, "whether an earlier run's folder stays", w.Exists("out/a.x"), false)
	same(t, "by tag", scenarioNames(w.RunPaths(report.Pass, "t", "--tag", "smoke and not slow", "--repeat", "2")), []string{"a.x", "a.x~2"})
	same(t, "by name", scenarioNames(w.RunPaths(report.Pass, "t", "-k", "add-1")), []string{"sum.add-1"})
	has(t, w.RunPaths(report.TestError, "t", "-k", "nothing").Console, "no scenario fits")
	has(t, w.RunPaths(report.TestError, "t/sum.star::ad-1", "gone.star").Why(), `did you mean "add-1"`, "gone.star")
	has(t, w.RunPaths(report.TestError, "t/sum.star", "--jobs", "many").Why(), "runner.jobs")

	code, listed := w.CLI("list", "t", "--tag", "slow")
	same(t, "list", fmt.Sprint(code, strings.Fields(listed)), "0 [sum.add-1 t/sum.star::add-1 smoke, slow sum.add-2 t/sum.star::add-2 smoke, slow]")

	w.Write("t/broken.star", "def (")
	same(t, "a file that may hold the tag", scenarioNames(w.RunPaths(report.TestError, "t", "--tag", "nothing")), []string{"broken"})
}

func TestRunTakesAnyFileName(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Out = w.Path("r\xe9sultats")
	for _, name := range []string{"caf\xe9", "my t\u00ebst (1)", "-dash", "a::b", "new\nline", strings.Repeat("x", 250)} {
		w.Write(name+".star", "data = setup(lambda: 1)\ndef test_a():\n    expect_equal(data(), 1)")
	}
	same(t, "scenarios", len(w.RunPaths(report.Pass, ".").Reports), 12)
	same(t, "scenarios named one by one", len(w.RunPaths(report.Pass, "a::b.star", "--", "-dash.star").Reports), 4)
}

func TestCommandLineMistakes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("a.star", "pass")
	for line, advice := range map[string]string{
		"": "COMMANDS", "rnu": `did you mean "run"`, "a.star": "kasmstar run a.star", "run": "PATH", "worker": "started by kasmstar",
		"run a.star --fail-fats": `"--fail-fast"`, "run a.star --out": "needs a value", "run a.star --repeat x": "repeat",
		"run a.star --out a.star": "output folder", "merge --out o": "DIR", "completion csh": "bash",
		"doctor a.star": "takes no argument", "runs prune --keep 1 a": "takes no argument", "inspect --wait soon": "want seconds",
	} {
		code, said := w.CLI(strings.Fields(line)...)
		same(t, "the exit code of kasmstar "+line, code, 2)
		has(t, said, advice)
	}
	for line, wanted := range map[string]string{"run a.star --help": "--fail-fast", "runs list a -h": "--standing", "--version": " linux/"} {
		code, said := w.CLI(strings.Fields(line)...)
		same(t, "the exit code of kasmstar "+line, code, 0)
		has(t, said, wanted)
	}
	complete := w.Spawn(w.Command("bash", "-c", `source <("$0" completion bash); COMP_WORDS=(kasmstar run x --fa) COMP_CWORD=3; _kasmstar; echo $COMPREPLY`, w.Binary))
	same(t, "completion", fmt.Sprint(complete.Wait(), " ", &complete.Console), "0 --fail-fast\n")
}

func TestRunWithNoArguments(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.RunPaths(report.Pass, w.Write("earlier.star", "pass"))
	w.Write("suite.star", "def test_a():\n    pass\ndef test_b():\n    fail('no')")
	w.Env["TESTBENCH_OUT"], w.Env["KASM_RUNTIME_SCENARIO"] = w.Out, "suite.star::test_b"
	r := w.Start().Finish(report.AppFailed)
	same(t, "folders", scenarioNames(r), []string{""})
	same(t, "legacy names", r.Agent.LegacyEnv, []report.Word{"TESTBENCH_OUT"})

	w.Env["KASM_RUNTIME_SCENARIO"] = "suite.star"
	has(t, w.Start().Finish(report.TestError).Why(), "holds 2")
	w.Env["KASM_RUNTIME_CONFIG"] = w.Write("bad.yaml", "evidence: [")
	has(t, w.Start().Finish(report.TestError).Why(), "bad.yaml")
}

func TestRetriesStrictnessAndFailFast(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const flaky = `
		again = files.exists("$DIR/once")
		files.write("$DIR/once", str(again))
		files.get("$DIR/once")
		expect(again)
	`
	r := w.Run(report.PassWithConcerns, flaky, "--retries", "3")
	same(t, "attempts", r.Run.Attempts, 2)
	same(t, "each attempt's evidence", r.File("attempts/1/files/once")+r.File("files/once"), "FalseTrue")
	has(t, r.File("attempts/1/report.json"), `"app-failed"`)
	has(t, w.Read("out/junit.xml"), "<flakyFailure")

	must(t, os.Remove(w.Path("once")))
	same(t, "attempts when strict", w.Run(report.AppFailed, flaky, "--retries", "3", "--strict").Run.Attempts, 2)

	r = w.Run(report.AppFailed, `
		test(lambda: fail("no"), name = "a", retries = 1)
		test(lambda: files.write("$DIR/ran", ""), name = "b")
	`, "--fail-fast")
	same(t, "endings", endings(r), map[string]string{"case.a": "app-failed completed failed", "case.b": "pass completed skipped"})
	same(t, "attempts, and whether b ran", fmt.Sprint(r.Run.Attempts, w.Exists("ran")), "2 false")
}

func TestSetupRunsOnceOnItsOwnTime(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.Run(report.TestError, `
		def login():
		    shell.run("echo login >> $LOG; sleep 2.2")
		    return {"user": "ann"}
		def broken():
		    fail("no server")
		def hen():
		    return eggs()
		def egg():
		    return hens()
		account, server, hens, eggs = setup(login), setup(broken), setup(hen), setup(egg)
		test(lambda n: expect_equal(account()["user"], "ann"), name = "uses", cases = [1, 2], timeout = 2)
		test(lambda: server(), name = "blocked")
		test(lambda: hens(), name = "cycle")
	`, "--jobs", "4")
	const passed, blocked = "pass completed passed", "test-error completed blocked"
	same(t, "endings", endings(r), map[string]string{
		"case.login": passed, "case.uses-1": passed, "case.uses-2": passed, "case.broken": "app-failed completed failed",
		"case.blocked": blocked, "case.cycle": blocked, "case.hen": blocked, "case.egg": blocked,
	})
	same(t, "logins", w.Events(), []string{"login"})
	has(t, r.Why(), "no server", "cycle")
}

func TestShardsMergeOnlyIntoAWholeRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		w.Write("t/"+name+".star", fmt.Sprintf("expect(%q != 'c')", name))
	}
	w.Write("earlier.json", `{"schema": "nix-testbench-report/1", "scenarios": [{"name": "a", "duration_s": 1},
		{"name": "b", "duration_s": 9}, {"name": "c", "duration_s": 1}, {"name": "d", "duration_s": 1}]}`)
	w.Env["JOB_COMPLETION_INDEX"] = "1"
	same(t, "the first shard", scenarioNames(w.RunPaths(report.Pass, "t", "--shard", "1/2", "--durations", "earlier.json")), []string{"b"})
	must(t, os.Rename(w.Out, w.Path("p1")))
	w.CLI("run", "t", "--shard", "k8s/2", "--durations", "earlier.json", "--out", "p2")
	w.CLI("run", "t", "--shard", "2/2", "--out", "unbalanced")
	must(t, os.CopyFS(w.Path("p2-again"), os.DirFS(w.Path("p2"))))

	w.Env["GITHUB_ACTIONS"], w.Env["GITHUB_WORKSPACE"], w.Env["GITHUB_STEP_SUMMARY"] = "true", w.Dir, w.Path("job.md")
	r := w.Start("merge", "p2", "p1", "--out", w.Out).Finish(report.AppFailed)
	same(t, "the merged scenarios", scenarioNames(r), []string{"a", "b", "c", "d"})
	has(t, r.Console, "\n::error file=t/c.star,line=1,"[1:], "rerun: kasmstar run t/c.star")
	has(t, w.Read("job.md"), "3 passed, 1 failed")
	has(t, w.Read("out/junit.xml"), `tests="4" failures="1"`)

	must(t, os.CopyFS(w.Path("unfinished"), os.DirFS(w.Path("p2"))))
	must(t, os.Remove(w.Path("unfinished/DONE")))
	for parts, why := range map[string]string{
		"p1": "missing: 2/2", "p1 p2 p2": "repeated", "p1 p2 p2-again": "repeated", "p1 unbalanced": "differently", "p1 unfinished": "no finished run",
	} {
		code, said := w.CLI(append([]string{"merge", "--out", w.Out}, strings.Fields(parts)...)...)
		same(t, "the exit code and DONE of merge "+parts, fmt.Sprint(code, w.Exists("out/DONE")), "2 false")
		has(t, said, why)
	}
	must(t, os.CopyFS(w.Path("out/a"), os.DirFS(w.Path("p2"))))
	for range 2 {
		r = w.Start("merge", "p1", "out/a", "--out", w.Out).Finish(report.AppFailed)
		same(t, "the scenarios, beside a shard with the name of one", scenarioNames(r), []string{"a~2", "b", "c", "d"})
	}

	w.CLI("run", "t", "--shard", "1/1", "-k", "nothing", "--out", "empty")
	has(t, w.Start("merge", "empty", "-o", w.Out).Finish(report.TestError).Console, "no scenario fits")

	code, _ := w.CLI("merge", "p1", "p2", "--out", "p1")
	same(t, "the exit code of a merge into its input, and whether that stays", fmt.Sprint(code, w.Exists("p1/DONE")), "2 true")
}

func TestAnInterruptedRunAccountsForEveryScenario(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	c := w.StartRun(`
		def test_waits():
		    defer(shell.run, "echo cleaned >> $LOG")
		    shell.start("setsid env -i sleep 600 & echo up >> $LOG")
		    sleep(600)
		def test_later():
		    pass
	`)
	w.AwaitEvent("up")
	code, said := w.CLI("run", "case.star", "--out", w.Out)
	same(t, "the exit code of a second run", code, 2)
	has(t, said, "another run")

	c.Signal(syscall.SIGINT)
	r := c.Finish(report.TestError)
	same(t, "endings", endings(r), map[string]string{"case.test_waits": "interrupted stopped", "case.test_later": "interrupted stopped"})
	same(t, "who stopped it", r.Run.StoppedBy, "SIGINT")
	same(t, "events", w.Events(), []string{"up", "cleaned"})
	has(t, w.Read("out/junit.xml"), `tests="2" failures="0" errors="2"`)
}

func TestRunawayFilesCostOnlyTheirOwnScenario(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const hoard = "x = []\nwhile True:\n    x.append('a' * 999999)\n"
	w.Env["KASM_RUNTIME_RUNNER_MEMORY_MB"] = "128"
	w.Write("t/a_hoards.star", hoard)
	w.Write("t/b_hoards_when_listed.star", hoard+"def test_a():\n    pass")
	w.Write("t/c_spins.star", "scenario(timeout = 0.2)\nwhile True:\n    pass")
	w.Write("t/d_passes.star", "pass")
	r := w.RunPaths(report.TestError, "t")
	same(t, "endings", endings(r), map[string]string{
		"a_hoards": "test-error error", "b_hoards_when_listed": "test-error error", "c_spins": "test-error timeout", "d_passes": "pass completed passed",
	})
	same(t, "how often the limit is named", strings.Count(r.Why(), "128 MiB"), 2)
}

func TestSecretsStayOutOfWhatTheParentWrites(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["EARLY"], w.Env["LATE"] = "sesame-1", "sesame-2"
	w.Write("t/a.star", `test(lambda c: fail(env("EARLY")), name = "t", cases = {env("EARLY"): 1})`)
	w.Write("t/b.star", `secret("EARLY")`)
	w.RunPaths(report.AppFailed, "t", "--param", "db_password=sesame-3").NowhereHolds("sesame")

	r := w.Run(report.Pass, "print(env('LATE'))\nsecret('la'.upper() + 'TE')", "--quiet")
	r.NowhereHolds("sesame")
}

func TestConsoleMakesTextHarmless(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.Run(report.AppFailed, `fail("a\x1b[2J\rb\n::stop-commands::x ##[error]y")`)
	has(t, r.Console, `a\x1b[2J\rb`)
	lacks(t, r.Console, "\x1b", "\r", "\n::", "##[")
}

func TestNoEarlierJUnitCopyOutlivesTheStartOfARunOrMerge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Run(report.Pass, `expect(True)`, "--junit", "copy.xml")
	w.Run(report.Pass, `expect(not files.exists("$DIR/copy.xml"))`, "--junit", "copy.xml")
	same(t, "a copy after the run", w.Exists("copy.xml"), true)
	code, _ := w.CLI("merge", "missing", "--out", "merged", "--junit", "copy.xml")
	same(t, "a refused merge's exit code", code, 2)
	same(t, "a copy after it", w.Exists("copy.xml"), false)
}

func TestAKilledWorkersUnmarkedDaemonEndsWithIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	// Like Chromium's helpers, it has lost its parent and its environment.
	w.Write("daemon.sh", `echo $$ > "$DIR/pid"; echo up >> "$LOG"; while :; do /bin/mkdir -p "$1/again"; /bin/sleep 0.01; done`)
	c := w.StartRun(`
		def test_killed():
		    shell.start("setsid -f env -i /bin/sh $DIR/daemon.sh " + env("TMPDIR"))
		    sleep(600)
		def test_next():
		    shell.run("! kill -0 $(cat $DIR/pid)")
	`)
	w.AwaitEvent("up")
	c.Kill(w.Binary + " worker")
	same(t, "endings", endings(c.Finish(report.TestError)), map[string]string{"case.test_killed": "test-error error", "case.test_next": "pass completed passed"})
}
