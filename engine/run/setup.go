package run

import (
	"cmp"
	"strings"

	"kasmstar/engine"
	"kasmstar/report"
)

type setupKey struct{ file, name, variant string }

// setup is work that the tests of one file share.
type setup struct {
	item    *Item
	done    chan struct{}
	outcome setupOutcome
}

// requestSetup calls answer, from another goroutine, with a setup's outcome. The first
// request starts the setup as a separate scenario.
func (r *Runner) requestSetup(requester *Item, scenario engine.Scenario, answer func(setupOutcome)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	scenario.File = requester.Scenario.File
	key := setupKey{scenario.File, scenario.Test, requester.Variant}
	s := r.setups[key]
	if s == nil {
		scenario.Name = r.redactor.Text(withVariant(scenario.Name, requester.Variant))
		item := &Item{Scenario: scenario, Variant: requester.Variant, Folder: r.names.Take(scenario.Name), requester: requester}
		s = &setup{item: item, done: make(chan struct{})}
		r.setups[key], requester.setups = s, append(requester.setups, s.item)
		r.setupsRunning.Go(func() { r.runSetup(s) })
	}
	for waiting := s.item; waiting != nil; waiting = waiting.awaited {
		if waiting == requester {
			go answer(setupOutcome{Problem: "it waits, in a cycle, for " + requester.Scenario.Test})
			return
		}
	}
	requester.awaited = s.item
	go func() {
		<-s.done
		r.mu.Lock()
		requester.awaited = nil
		r.mu.Unlock()
		answer(s.outcome)
	}()
}

func (r *Runner) runSetup(s *setup) {
	defer close(s.done)
	r.options.Console.Expect(1)
	last, entry := r.runItem(s.item), &s.item.entry
	switch {
	case entry.Verdict.Passes() && last.ending.Cause == report.CauseSkipped:
		s.outcome = setupOutcome{Skipped: true, Problem: last.ending.Failure.Message}
	case entry.Verdict.Passes() && last.data != nil:
		s.outcome = setupOutcome{Data: last.data, Secrets: r.settings().Secrets}
	default:
		s.outcome = setupOutcome{Problem: cmp.Or(strings.Join(entry.Reasons, "; "), "it gave no data")}
	}
}
