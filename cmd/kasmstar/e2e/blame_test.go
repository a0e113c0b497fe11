package e2e

import (
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"kasmstar/report"
)

func TestACommandThatCannotStartIsTheScenariosMistake(t *testing.T) {
	t.Parallel()
	const notFound, notExecutable = "was not found (exit code 127)", "cannot be executed (exit code 126)"
	const start = "job = shell.start('no-such-server')\neventually(lambda: not job.alive())\n"
	for _, c := range []struct {
		name, script string
		verdict      report.Verdict
		reason       string
	}{
		{"missing", `shell.run("no-such-tool a")`, report.TestError, notFound},
		{"missing and quiet", `shell.run("no-such-tool 2>/dev/null")`, report.TestError, notFound},
		{"through env", `shell.run(["env", "no-such-tool"])`, report.TestError, notFound},
		{"not executable", `shell.run("./case.star")`, report.TestError, notExecutable},
		{"polled", `eventually(lambda: shell.run("no-such-tool"), timeout = 0.2)`, report.TestError, notFound},
		{"compared", `expect_equal(shell.run("no-such-tool", check = False).stdout, "1")`, report.TestError, notFound},
		{"awaited and compared", `expect_equal(shell.start("no-such-tool").wait().code, 0)`, report.TestError, notFound},
		{"started", start + `expect(file = "ready", timeout = 0.1)`, report.TestError, notFound},
		{"started and checked", start + `check("up", job.alive())`, report.TestError, notFound},
		{"launched", `launch(["sh", "-c", "no-such-app"])`, report.TestError, notFound},
		{"launched as a page", `launch(["sh", "-c", "no-such-app"], cdp = True)`, report.TestError, notFound},

		{"the program's own code", `shell.run("exit 127")`, report.AppFailed, "exited with code 127"},
		{"a later failure", "expect_equal(shell.start('no-such-tool').wait().code, 127)\nexpect(False)", report.AppFailed, ""},
		{"expected", `expect_equal(shell.run("no-such-tool", check = False).code, 127)`, report.Pass, ""},
		{"expected of a launch", `launch(["sh", "-c", "no-such-app"], on_missing_window = "continue").wait()`, report.Pass, ""},
		{"there in the end", `eventually(lambda: shell.run("./tool || { code=$?; ln -s /bin/true tool; exit $code; }"))`, report.Pass, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			has(t, newWorld(t).Run(c.verdict, c.script).Why(), c.reason)
		})
	}
}

func TestAStoppedPartOfTheDesktopIsNotTheAppsHang(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ pids, reason string }{
		"window manager": {"pgrep -P $PPID -x openbox", "the window manager on :"},
		"accessibility bus": {
			"for p in $(pgrep -f 'dbus-daemo[n].*accessibility'); do grep -qzx HOME=$HOME /proc/$p/environ && echo $p; done",
			"the accessibility bus",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newCloserWorld(t)
			w.Names["PIDS"], w.Env["KASM_RUNTIME_TIMING_HANG"] = c.pids, "2s"
			r := w.Run(report.TestError, `
				launch([$CLOSER, "None", "None"])
				shell.run("kill -STOP $($PIDS)")
				click("Go", timeout = 1)
				attach(app = "closer*", timeout = 1)
			`)
			has(t, r.Why(), c.reason)
		})
	}
}

// runOnBusyProcessor clicks a button that evaluates onClick, in an app that shares one processor with two busy loops.
// prepare is a command that gets the app's process ID.
func runOnBusyProcessor(t *testing.T, verdict report.Verdict, onClick, prepare string) *result {
	var allowed unix.CPUSet
	must(t, unix.SchedGetaffinity(0, &allowed))
	processor := 0
	for !allowed.IsSet(processor) {
		processor++
	}
	w := newCloserWorld(t)
	w.Names["CPU"], w.Names["CLICK"], w.Names["PREPARE"] = strconv.Itoa(processor), onClick, prepare
	w.Env["KASM_RUNTIME_TIMING_HANG"] = "2s"
	return w.Run(verdict, `
		app = launch(["taskset", "-c", "$CPU", $CLOSER, "None", "$CLICK"])
		for _ in range(2):
		    shell.start(["taskset", "-c", "$CPU", "sh", "-c", "while :; do :; done"])
		shell.run("$PREPARE %d" % app.pid)
		click("Go", timeout = 1)
		expect("Go", timeout = 1)
	`)
}

// This test is not parallel, because its load would slow the others.
func TestLoadIsNotTheAppsHang(t *testing.T) {
	t.Run("starved", func(t *testing.T) {
		r := runOnBusyProcessor(t, report.TestError, "compute(0.3)", "chrt --idle -p 0")
		has(t, r.Why(), "the machine is too loaded", "the app was ready to run")
	})
	for name, onClick := range map[string]string{"spinning": "compute(1000)", "blocked": "time.sleep(1000)"} {
		t.Run(name, func(t *testing.T) { has(t, runOnBusyProcessor(t, report.AppFailed, onClick, "true").Why(), "has hung") })
	}
}
