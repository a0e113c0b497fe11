package run

import (
	"cmp"
	"slices"
	"strings"

	"kasmstar/engine"
	"kasmstar/engine/run/service"
	"kasmstar/report"
	"kasmstar/report/redact"
)

// shared holds what a run's tests share. Runner.mu guards it.
type shared struct {
	setups map[setupKey]*setup
	// running may hold a setup whose test has stopped waiting for it.
	running []*setup
	// toTearDown holds the setups whose teardown has not started, in the order in which they finished.
	toTearDown []*setup
	teardowns  []*Item
	testsLeft  map[setupScope]int
	// held is set while Run is to be called again, with items that need the same setups and services.
	held bool

	// These change only while no item runs.
	services service.Group
	startErr *service.StartError
	// logSecrets holds the secrets that a service may write.
	logSecrets *redact.Redactor
}

// setupScope says which tests share a setup: those of one file, or with sharedAs those of every file, in one variant.
type setupScope struct{ file, sharedAs, variant string }

func fileScope(item *Item) setupScope {
	return setupScope{file: item.Scenario.File, variant: item.Variant}
}

type setupKey struct {
	scope setupScope
	name  string
}

func keyOf(requester *Item, scenario engine.Scenario) setupKey {
	scope := fileScope(requester)
	if scenario.SharedAs != "" {
		scope.file, scope.sharedAs = "", scenario.SharedAs
	}
	return setupKey{scope, scenario.Test}
}

// setup is work that tests share.
type setup struct {
	key setupKey
	// declared is the scenario as its file names it.
	declared engine.Scenario
	item     *Item
	done     chan struct{}
	outcome  setupOutcome
}

// itemFor returns an item for a setup or its teardown, whose name ends in suffix. The caller holds r.mu.
func (r *Runner) itemFor(requester *Item, scenario engine.Scenario, suffix string) *Item {
	id := setupIdentity(requester, scenario, suffix)
	scenario.File, scenario.Name = requester.Scenario.File, r.redactor.Text(withVariant(scenario.Name+suffix, requester.Variant))
	return &Item{Scenario: scenario, Variant: requester.Variant, Folder: r.names.Take(scenario.Name), identity: id, requester: requester}
}

// requestSetup calls answer, from another goroutine, with a setup's outcome. The first
// request starts the setup as a separate scenario.
func (r *Runner) requestSetup(requester *Item, scenario engine.Scenario, answer func(setupOutcome)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := keyOf(requester, scenario)
	s := r.shared.setups[key]
	if s == nil {
		s = &setup{key: key, declared: scenario, item: r.itemFor(requester, scenario, ""), done: make(chan struct{})}
		if r.shared.setups == nil {
			r.shared.setups = map[setupKey]*setup{}
		}
		r.shared.setups[key], r.shared.running = s, append(r.shared.running, s)
		requester.setups = append(requester.setups, s.item)
		go r.runSetup(s)
	}
	for waiting := s.item; waiting != nil; waiting = waiting.awaited {
		if waiting == requester {
			go answer(setupOutcome{Problem: "the setups depend on each other in a cycle, and it waits for " + requester.Scenario.Test})
			return
		}
	}
	requester.awaited = s.item
	go func() {
		<-s.done
		r.mu.Lock()
		requester.awaited = nil
		r.mu.Unlock()
		outcome := s.outcome
		if requester.Scenario.Teardown && outcome.Data != nil {
			outcome.Problem = "" // a setup that only a strict run fails has still done its work
		}
		answer(outcome)
	}()
}

func (r *Runner) runSetup(s *setup) {
	defer close(s.done)
	r.options.Console.Expect(1)
	last, entry := r.runItem(s.item), &s.item.entry
	s.outcome = setupOutcome{Data: last.data, Secrets: r.settings().Secrets}
	switch {
	case entry.Verdict.Passes() && last.ending.Cause == report.CauseSkipped:
		s.outcome.Skipped, s.outcome.Problem = true, last.ending.Failure.Message
	case !entry.Verdict.Passes() || last.data == nil:
		s.outcome.Problem = cmp.Or(strings.Join(entry.Reasons, "; "), "it returned no data")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shared.running = slices.DeleteFunc(r.shared.running, func(other *setup) bool { return other == s })
	if s.item.Scenario.HasTeardown && last.data != nil {
		r.shared.toTearDown = append(r.shared.toTearDown, s)
	}
}
