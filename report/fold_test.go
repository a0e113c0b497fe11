package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"kasmstar/report/redact"
)

func traceOf(events ...Event) *bytes.Buffer {
	var lines bytes.Buffer
	trace := NewTrace(&lines, time.Now(), redact.New())
	for _, event := range events {
		trace.Emit(event)
	}
	return &lines
}

func fold(t rapid.TB, events ...Event) *Report {
	t.Helper()
	r, err := Fold(traceOf(events...))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func ending(cause Cause) Ended {
	if cause == CauseFinished {
		return Ended{Cause: cause}
	}
	return Ended{Cause: cause, Failure: &Failure{Message: "why", Source: "a.star:9:1"}}
}

func TestEveryEnding(t *testing.T) {
	var (
		plain, strict, xfail = Started{}, Started{Strict: true}, Started{XFail: "known"}
		task, discovery      = Started{Run: Run{Type: Task}}, Started{Run: Run{Type: Discovery}}
		passed, failed       = Check{Name: "a", Outcome: Passed}, Check{Name: "b", Outcome: Failed, Row: 1}
		unjudged             = Check{Name: "c", Outcome: Blocked, Unjudged: true}
		skipped, blocked     = Group{ID: 1, Outcome: Skipped}, Group{ID: 2, Outcome: Blocked}
		concern, done        = Concern{Text: "slow"}, ending(CauseFinished)
	)
	for _, c := range []struct {
		want   string // outcome/state/result
		events []Event
	}{
		{"pass/completed/passed", []Event{plain, done}},
		{"pass/completed/passed", []Event{plain, skipped, passed, Bug{}, Row{N: 1, OK: false}, done}},
		{"pass/completed/passed", []Event{plain, failed, Group{ID: 1, Outcome: Failed}, Recovered{1, 1, 1, 1}, done}},
		{"pass/completed/skipped", []Event{plain, skipped, done}},
		{"pass/completed/skipped", []Event{plain, ending(CauseSkipped)}},
		{"pass/completed/skipped", []Event{xfail, failed, unjudged, ending(CauseFailed)}},
		{"pass/completed/skipped", []Event{xfail, passed, ending(CauseSkipped)}},
		{"pass-with-concerns/completed/passed", []Event{plain, concern, done}},
		{"pass-with-concerns/completed/passed", []Event{plain, Attempt{N: 1, Verdict: AppFailed}, done}},
		{"pass-with-concerns/completed/passed", []Event{plain, Agentic{Degraded: true}, done}},
		{"pass-with-concerns/completed/passed", []Event{plain, Plan{FailedStep: 2}, done}},
		{"pass-with-concerns/completed/blocked", []Event{plain, passed, unjudged, done}},
		{"app-failed/completed/failed", []Event{plain, failed, passed, done}},
		{"app-failed/completed/failed", []Event{plain, Group{ID: 1, Outcome: Failed}, blocked, done}},
		{"app-failed/completed/failed", []Event{plain, ending(CauseFailed)}},
		{"app-failed/completed/failed", []Event{plain, failed, ending(CauseBlocked)}},
		{"app-failed/completed/failed", []Event{plain, failed, ending(CauseSkipped)}},
		{"app-failed/completed/failed", []Event{plain, Check{Outcome: "misspelt"}, done}},
		{"app-failed/completed/failed", []Event{xfail, passed, done}},
		{"app-failed/completed/failed", []Event{strict, concern, done}},
		{"app-failed/error/", []Event{plain, ending(CauseAppDown)}},
		{"app-failed/error/", []Event{xfail, ending(CauseAppDown)}},
		{"app-failed/error/", []Event{discovery, ending(CauseAppDown)}},
		{"test-error/completed/blocked", []Event{plain, passed, ending(CauseBlocked)}},
		{"test-error/completed/blocked", []Event{plain, blocked, done}},
		{"test-error/completed/blocked", []Event{strict, unjudged, concern, done}},
		{"test-error/error/", []Event{plain, failed, ending(CauseScenario)}},
		{"test-error/error/", []Event{xfail, ending(CauseEnvironment)}},
		{"test-error/error/", []Event{plain, passed}},
		{"test-error/timeout/", []Event{plain, ending(CauseBudget)}},
		{"interrupted/stopped/", []Event{plain, ending(CauseInterrupted)}},
		{"escalated/stopped/", []Event{plain, ending(CauseEscalated)}},
		{"pass/completed/success", []Event{task, passed, done}},
		{"app-failed/completed/no success", []Event{task, ending(CauseFailed)}},
		{"pass-with-concerns/completed/no success", []Event{task, Agentic{ModelVerdict: "goal-not-met"}, done}},
		{"pass-with-concerns/completed/no success", []Event{task, Agentic{Degraded: true}, done}},
		{"pass-with-concerns/completed/success", []Event{task, Agentic{Degraded: true}, passed, done}},
		{"pass/completed/no bugs", []Event{discovery, done}},
		{"pass/completed/bugs", []Event{discovery, Bug{}, done}},
		{"pass-with-concerns/completed/bugs", []Event{discovery, failed, done}},
	} {
		r := fold(t, c.events...)
		if got := fmt.Sprintf("%s/%s/%s", r.Outcome, r.Run.State, r.Run.Result); got != c.want {
			t.Errorf("%+v\ngives %s, want %s", c.events, got, c.want)
		}
		if r.Verdict != Pass && len(r.Reasons) == 0 {
			t.Errorf("%+v gives no reason", c.events)
		}
		if r.Verdict == Pass && slices.ContainsFunc(r.Checks, func(c Check) bool { return WorstOutcome(c.Outcome, Passed) != Passed }) {
			t.Errorf("%+v passes with the checks %+v", c.events, r.Checks)
		}
	}
}

func TestAPassThatSkippedItsRestSaysSo(t *testing.T) {
	r := fold(t, Started{}, Check{Outcome: Passed}, ending(CauseSkipped))
	if r.Verdict != Pass || r.Run.Result != Result(Passed) || !slices.Equal(r.Reasons, []string{"the rest was skipped: why"}) {
		t.Errorf("got %s, %s, for the reasons %q", r.Verdict, r.Run.Result, r.Reasons)
	}
}

func TestTheMostSevereOutcomeWinsAtEveryLevel(t *testing.T) {
	outcomes := rapid.SampledFrom([]Outcome{Skipped, Passed, Blocked, Failed})
	rank := map[Outcome]int{Skipped: 1, Passed: 2, Blocked: 3, Failed: 4}
	rapid.Check(t, func(t *rapid.T) {
		events := []Event{Started{}}
		parent, top := map[int]int{}, map[int]int{} // group 0 is the run
		note := func(id int, outcome Outcome) {
			for ; id > 0; id = parent[id] {
				top[id] = max(top[id], rank[outcome])
			}
			top[0] = max(top[0], rank[outcome])
		}
		groups := rapid.IntRange(1, 6).Draw(t, "groups")
		for id := 1; id <= groups; id++ {
			g := Group{ID: id, Parent: rapid.IntRange(0, id-1).Draw(t, "parent"), Outcome: outcomes.Draw(t, "own")}
			parent[id], events = g.Parent, append(events, g)
			note(id, g.Outcome)
		}
		for range rapid.IntRange(0, 8).Draw(t, "checks") {
			c := Check{GroupID: rapid.IntRange(0, groups).Draw(t, "in"), Outcome: outcomes.Draw(t, "outcome")}
			events = append(events, c)
			note(c.GroupID, c.Outcome)
		}
		r := fold(t, append(events, ending(CauseFinished))...)
		for _, g := range r.Groups {
			if rank[g.Outcome] != top[g.ID] {
				t.Fatalf("step %d is %s", g.ID, g.Outcome)
			}
		}
		if rank[Outcome(r.Run.Result)] != top[0] || r.Verdict.Passes() != (top[0] <= rank[Passed]) {
			t.Fatalf("the run is %s, %s", r.Run.Result, r.Verdict)
		}
	})
}

func TestARunCutShort(t *testing.T) {
	failure := &Failure{Row: 1, Message: "no match", Action: `expect("OK")`, Source: "a.star:3:7", Wanted: "OK", Seen: "Cancel"}
	outline := Outline{
		Groups: []Group{{Name: "in"}, {Name: "out"}},
		Checks: []Check{{Name: "twice", Source: "a.star:2:1"}, {Name: "twice", Source: "a.star:8:1"}},
	}
	r := fold(t, Started{}, outline, GroupStarted{ID: 1, Name: "in"}, Check{Name: "twice", Source: "a.star:2:6", Outcome: Passed},
		Row{N: 1, Failure: failure}, Check{Name: "OK", Row: 1, Outcome: Failed}, RowStarted{N: 2},
		Ended{Cause: CauseFailed, Failure: failure})

	var got []string
	for _, g := range r.Groups {
		got = append(got, g.Name+" "+string(g.Outcome))
	}
	for _, c := range r.Checks {
		got = append(got, c.Name+" "+string(c.Outcome))
	}
	if want := []string{"in failed", "out never-reached", "twice passed", "OK failed", "twice never-reached"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if want := []string{`a.star:3: expect("OK"): no match; wanted: OK; seen: Cancel`}; !slices.Equal(r.Reasons, want) {
		t.Errorf("the reasons are %q, want %q", r.Reasons, want)
	}
	if open := r.Steps[1]; open.OK || open.Result != unfinishedReason || open.DurationMS < 1 {
		t.Errorf("the row that never ended is %+v", open)
	}
}

func TestEachFailureIsReportedOnce(t *testing.T) {
	late := func(n int, source string) Row { return Row{N: n, Source: source, Failure: &Failure{Message: "late"}} }
	step := func(id, parent, row int) Group {
		return Group{ID: id, Parent: parent, Row: row, Outcome: Failed, Reason: "late"}
	}
	r := fold(t, Started{}, late(1, "a.star:1:1"), step(2, 1, 1), step(1, 0, 1),
		late(2, "a.star:2:1"), Check{Row: 2, GroupID: 3, Outcome: Failed}, step(3, 0, 2),
		late(3, "a.star:3:1"), step(4, 0, 3), ending(CauseFinished))
	if want := []string{"a.star:1: late", "a.star:2: late", "a.star:3: late"}; !slices.Equal(r.Reasons, want) {
		t.Errorf("the reasons are %q, want %q", r.Reasons, want)
	}
}

func TestNoPrefixOfATracePasses(t *testing.T) {
	whole := traceOf(Started{}, Row{N: 1, OK: true}, ending(CauseFinished)).Bytes()
	for cut := range len(whole) - 1 {
		r, err := Fold(bytes.NewReader(whole[:cut]))
		if !errors.Is(err, ErrNoTrace) && (err != nil || r.Verdict != TestError) {
			t.Fatalf("the first %d bytes give %+v, %v", cut, r, err)
		}
	}
	damaged := bytes.Replace(whole, []byte(`"step"`), []byte(`"step`), 1)
	if _, err := Fold(bytes.NewReader(damaged)); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("damage in the middle gives %v", err)
	}
}

func TestSecretsAreRedactedBeforeTextIsShortened(t *testing.T) {
	redactor := redact.New()
	redactor.Add("passed")
	var lines bytes.Buffer
	trace := NewTrace(&lines, time.Now(), redactor)
	failure := &Failure{Near: []string{"passed"}, Seen: strings.Repeat("passed.", maxTextBytes)}
	trace.Emit(Started{Agent: Agent{OperatorConfig: json.RawMessage(`{"passed": ["x passed"]}`)}})
	trace.Emit(Check{Name: "passed", Outcome: Passed})
	trace.Emit(Row{N: 1, Failure: failure})

	r, err := Fold(&lines)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := string(r.Agent.OperatorConfig), `{"passed":["x [redacted]"]}`; got != want {
		t.Errorf("the configuration is %s, want %s", got, want)
	}
	if c := r.Checks[0]; c.Name != redact.Placeholder || c.Outcome != Passed {
		t.Errorf("the check is %+v", c)
	}
	if got := r.Steps[0].Failure; len(got.Seen) > maxTextBytes || strings.Contains(got.Seen, "pa") || got.Near[0] != redact.Placeholder {
		t.Errorf("the failure holds %d bytes and %q", len(got.Seen), got.Near)
	}
	if failure.Near[0] != "passed" {
		t.Error("the caller's value was changed")
	}
}

func FuzzFold(f *testing.F) {
	f.Add(traceOf(Started{XFail: "x"}, Outline{Groups: []Group{{Name: "a"}}}, GroupStarted{ID: 1, Parent: 1}, RowStarted{N: 7},
		Check{Row: 7, Outcome: Failed}, Recovered{First: 1, Last: 2}, ending(CauseFailed)).Bytes())
	f.Fuzz(func(t *testing.T, trace []byte) {
		r, err := Fold(bytes.NewReader(trace))
		if err == nil && (r.Run.Result == "") == (r.Run.State == Completed) {
			t.Errorf("the state %q comes with the result %q", r.Run.State, r.Run.Result)
		}
	})
}

func BenchmarkTraceAndFold20000Rows(b *testing.B) {
	events := []Event{Started{}}
	for n := 1; n <= 20000; n++ {
		row := Row{N: n, Action: "expect_equal(1, 1)", Source: "a.star:2:17", Code: "expect_equal(i, i)", Result: "held", OK: true}
		events = append(events, RowStarted(row), Check{Name: row.Action, Row: n, Outcome: Passed}, row)
	}
	for b.Loop() {
		fold(b, events...)
	}
}
