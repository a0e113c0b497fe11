package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"kasmstar/report"
)

const (
	// contractTimeout bounds a wait that should succeed. It is far above what a loaded machine needs.
	contractTimeout = 20 * time.Second
	// contractStallTimeout bounds the waits for the app and for kasmstar that belong to no case.
	contractStallTimeout = 2 * time.Minute
	contractPollInterval = 4 * time.Millisecond
	// maxContractFailures stops a run in which many cases fail, as each of them may take contractTimeout.
	maxContractFailures = 10
)

// runContractCases runs the cases and returns their outcomes by name. A launch takes much longer than a case, so the cases share
// one run, and the app resets itself between them. If a case ends the run, a new run takes the remaining cases.
func runContractCases(t *testing.T, surface contractSurface, cases []contractCase, timeout time.Duration) map[string]contractOutcome {
	// The cases that should end a run come first. The last run then completes, and its verdict is that of its failed steps.
	endsRun := func(c contractCase) bool { return c.verdict == report.TestError }
	cases = slices.Concat(
		slices.DeleteFunc(slices.Clone(cases), func(c contractCase) bool { return !endsRun(c) }),
		slices.DeleteFunc(slices.Clone(cases), endsRun))
	byName := map[string]contractOutcome{}
	for len(cases) > 0 {
		outcomes := startContractRun(t, surface, cases, timeout).finish()
		for i, outcome := range outcomes {
			byName[cases[i].name] = outcome
		}
		cases = cases[len(outcomes):]
	}
	return byName
}

// contractRun is one `kasmstar run` of driver.star. The scenario pauses by posting to the test's server.
type contractRun struct {
	t        *testing.T
	w        *world
	kasmstar *child
	cases    []contractCase
	pauses   chan contractPause
	// caseStart is the index of the current case's first line in the app's log.
	caseStart int
	// timeout bounds each wait of a case.
	timeout time.Duration
	// failures counts the cases that have failed so far, apart from gaps.
	failures int
}

// contractPause is a request of the scenario that the test has not answered yet.
type contractPause struct {
	// caseReturned is true at the first pause after a case in which no call failed.
	caseReturned bool
	// Closing resume answers the request.
	resume chan struct{}
}

func startContractRun(t *testing.T, surface contractSurface, cases []contractCase, timeout time.Duration) *contractRun {
	w := newWorld(t)
	r := &contractRun{t: t, w: w, cases: cases, timeout: timeout, pauses: make(chan contractPause, 1)}
	url := w.Serve(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		resume := make(chan struct{})
		r.pauses <- contractPause{caseReturned: request.FormValue("result") == "returned", resume: resume}
		select {
		case <-resume:
		case <-request.Context().Done():
		}
	}))

	w.Env["KASM_RUNTIME_TIMING_WAIT"] = timeout.String()
	for _, setting := range []string{"LAUNCH", "BOOT", "HANG", "FREEZE", "COMMAND"} {
		w.Env["KASM_RUNTIME_TIMING_"+setting] = contractStallTimeout.String()
	}
	w.Env["KASM_RUNTIME_TIMING_SCENARIO"] = "1h"

	must(t, os.CopyFS(w.Path("testdata/contract"), os.DirFS("testdata/contract")))
	var loads, entries strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&loads, "load(%q, case_%s = %[2]q)\n", c.file, c.name)
		fmt.Fprintf(&entries, "    %q: case_%[1]s,\n", c.name)
	}
	script := w.WriteBytes("contract.star", fmt.Appendf(nil,
		"load(\"testdata/contract/driver.star\", \"run_cases\")\n%s\n%s\nrun_cases(%q, {\n%s})\n",
		&loads, surface.open(w), url, &entries))
	r.kasmstar = w.Start("run", script, "--out", w.Out)
	return r
}

// finish follows the run to its end, and returns the outcomes of the cases that it reached.
func (r *contractRun) finish() []contractOutcome {
	t := r.t
	if !r.atNextPause(func(contractPause) { r.awaitReady() }) {
		t.Fatalf("the app did not open:\n%s", &r.kasmstar.Console)
	}
	var outcomes []contractOutcome
	for _, c := range r.cases {
		log, reached := r.followCase(c)
		if !reached {
			break
		}
		outcomes = append(outcomes, contractOutcome{verdict: report.Pass, log: log})
		if r.failures >= maxContractFailures {
			r.kasmstar.Signal(syscall.SIGTERM)
			r.kasmstar.Wait()
			t.Fatalf("%d cases have failed, up to %s; kasmstar printed:\n%s", r.failures, c.name, &r.kasmstar.Console)
		}
	}
	r.kasmstar.Wait()
	record := r.kasmstar.Finish(report.Verdict(strings.TrimSpace(readText(t, filepath.Join(r.w.Out, "DONE")))))
	steps := record.Groups
	// Only a scenario error may end a run early. After a crash or a hang, the app's log is incomplete.
	if len(steps) != len(outcomes) || record.Run.State != report.Completed && record.Verdict != report.TestError {
		t.Fatalf("the run stopped after %d cases: %s", len(outcomes), record.Why())
	}
	for i, step := range steps {
		if step.Outcome == report.Passed {
			continue
		}
		outcome := &outcomes[i]
		outcome.verdict, outcome.message = record.Verdict, step.Reason
		if record.Run.State != report.Completed && i < len(steps)-1 {
			outcome.verdict = report.AppFailed // a run goes on after no other kind of failure
		}
		if step.Row > 0 {
			outcome.failedCode = strings.TrimSpace(record.Steps[step.Row-1].Code)
		}
	}
	causedVerdict := func(o contractOutcome) bool { return o.verdict == record.Verdict }
	if record.Verdict != report.Pass && !slices.ContainsFunc(outcomes, causedVerdict) {
		t.Fatalf("the verdict is %s, though no case caused it: %s", record.Verdict, record.Why())
	}
	return outcomes
}

// followCase waits for the scenario to run a case, resets the app, and returns what the app logged in between.
// The result is false if the run ends first.
func (r *contractRun) followCase(c contractCase) (contractLog, bool) {
	start := r.caseStart
	log := func() contractLog { return parseContractLog(r.t, r.w.Events()[start:]) }
	awaitLog := func(pause contractPause) {
		// An app may act on input some time after it has read the input. A case that has already failed is not worth the wait.
		endedAsWanted := pause.caseReturned == (c.verdict == report.Pass)
		complete := endedAsWanted && pollContract(r.timeout, func() bool { return !c.awaitsMore(log()) })
		if !complete && c.gap == nil {
			r.failures++
		}
	}
	reset := func(contractPause) {
		must(r.t, os.WriteFile(contractResetFile(r.w), nil, 0o644))
		r.awaitReady()
	}
	if !r.atNextPause(awaitLog) || !r.atNextPause(reset) {
		return contractLog{}, false
	}
	return log(), true
}

// atNextPause calls work while the scenario is paused. It returns false if the run ends instead of pausing.
func (r *contractRun) atNextPause(work func(contractPause)) bool {
	if !pollContract(2*contractStallTimeout, func() bool { return len(r.pauses) > 0 || r.kasmstar.Ended() }) {
		r.t.Fatalf("the scenario is stuck:\n%s", &r.kasmstar.Console)
	}
	select {
	case pause := <-r.pauses:
		defer close(pause.resume)
		work(pause)
		return true
	default:
		return false
	}
}

// awaitReady waits until the app logs that it is ready for the next case.
func (r *contractRun) awaitReady() {
	ready := -1
	pollContract(contractStallTimeout, func() bool {
		ended := r.kasmstar.Ended()
		ready = slices.Index(r.w.Events()[r.caseStart:], "@ready")
		return ready >= 0 || ended
	})
	if ready < 0 {
		r.t.Fatalf("the app did not get ready; it logged %q, and kasmstar printed:\n%s", r.w.Events()[r.caseStart:], &r.kasmstar.Console)
	}
	r.caseStart += ready + 1
}

// contractResetFile returns the file whose creation makes the app reset itself.
func contractResetFile(w *world) string { return w.Names["LOG"] + ".reset" }

// pollContract reports whether a condition comes to hold in time. It polls faster than world.Await, as each case waits three times.
func pollContract(timeout time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(timeout); !holds(); time.Sleep(contractPollInterval) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
