package run

import (
	"cmp"
	"strings"

	"kasmstar/engine"
)

type setupKey struct{ file, name string }

// setup is work that the tests of one file share.
type setup struct {
	item    *Item
	done    chan struct{}
	outcome setupOutcome
}

// setupFor calls answer, from another goroutine, with what a setup gave. The
// first to ask starts it, as a scenario of its own.
func (r *Runner) setupFor(asker *Item, scenario engine.Scenario, answer func(setupOutcome)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	scenario.File = asker.Scenario.File
	key := setupKey{scenario.File, scenario.Test}
	s := r.setups[key]
	if s == nil {
		scenario.Name = r.redactor.Text(scenario.Name)
		s = &setup{item: &Item{Scenario: scenario, Folder: r.names.Take(scenario.Name), asker: asker}, done: make(chan struct{})}
		r.setups[key], asker.setups = s, append(asker.setups, s.item)
		r.setupsRunning.Go(func() { r.runSetup(s) })
	}
	for waiting := s.item; waiting != nil; waiting = waiting.awaited {
		if waiting == asker {
			go answer(setupOutcome{Problem: "it waits, in a cycle, for " + asker.Scenario.Test})
			return
		}
	}
	asker.awaited = s.item
	go func() {
		<-s.done
		r.mu.Lock()
		asker.awaited = nil
		r.mu.Unlock()
		answer(s.outcome)
	}()
}

func (r *Runner) runSetup(s *setup) {
	defer close(s.done)
	r.options.Console.Expect(1)
	s.outcome.Data = r.runItem(s.item)
	if entry := &s.item.entry; s.outcome.Data == nil || !entry.Verdict.Passes() {
		s.outcome = setupOutcome{Problem: cmp.Or(strings.Join(entry.Reasons, "; "), "it gave no data")}
	}
}
