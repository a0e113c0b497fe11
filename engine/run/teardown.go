package run

import (
	"slices"
	"strings"

	"kasmstar/report"
)

// expectTests notes the items that are about to run, so that testEnded can tell the last one of a file.
func (r *Runner) expectTests(items []*Item) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shared.testsLeft = map[setupScope]int{}
	for _, item := range items {
		r.shared.testsLeft[fileScope(item)]++
	}
}

// testEnded runs the teardowns of a file after its last test.
func (r *Runner) testEnded(item *Item) {
	scope := fileScope(item)
	r.mu.Lock()
	r.shared.testsLeft[scope]--
	isLast := r.shared.testsLeft[scope] == 0 && !r.shared.held
	r.mu.Unlock()
	if isLast {
		r.tearDown(func(s *setup) bool { return s.key.scope == scope })
	}
}

// endShared runs the remaining teardowns and stops the services. It returns the entries of all the teardowns.
// It does nothing while more items are to come.
func (r *Runner) endShared() []report.Scenario {
	if r.shared.held {
		return nil
	}
	r.tearDown(everySetup)
	r.stopServices()
	entries := entriesOf(r.shared.teardowns)
	r.shared.teardowns = nil
	return entries
}

// endOnlyRecord ends what is shared, in a run whose one record is the output folder itself. That record's DONE ends
// the whole run, so it must come last and carry a teardown's failure.
func (a *attempt) endOnlyRecord() error {
	entries := a.runner.endShared()
	i := slices.IndexFunc(entries, func(entry report.Scenario) bool { return !entry.Verdict.Passes() })
	if i < 0 || !a.report.Verdict.Passes() {
		return nil
	}
	message := entries[i].Name + " did not pass: " + strings.Join(entries[i].Reasons, "; ")
	ending := report.Ended{Cause: report.CauseFailed, Failure: &report.Failure{Message: message}}
	if s := a.item.Scenario; entries[i].Verdict != report.AppFailed || s.XFail != "" || s.Type == report.Discovery {
		ending.Cause = report.CauseBlocked // the last two would excuse a failure
	}
	return a.endWith(ending)
}

// entriesOf returns the summary entries of finished items, each after those of the setups that it was the first to need.
func entriesOf(items []*Item) []report.Scenario {
	var entries []report.Scenario
	for _, item := range items {
		entries = append(append(entries, entriesOf(item.setups)...), item.entry)
	}
	return entries
}

func everySetup(*setup) bool { return true }

// tearDown runs the teardowns of some setups. The setup that finished last goes first, because it may depend on the others.
func (r *Runner) tearDown(wanted func(*setup) bool) {
	for {
		r.awaitSetups(wanted) // each time, because a teardown may start a setup
		item := r.nextTeardown(wanted)
		if item == nil {
			return
		}
		r.options.Console.Expect(1)
		r.runItem(item)
	}
}

// awaitSetups waits for setups that have outlived the tests that asked for them.
func (r *Runner) awaitSetups(wanted func(*setup) bool) {
	for {
		r.mu.Lock()
		i := slices.IndexFunc(r.shared.running, wanted)
		if i < 0 {
			r.mu.Unlock()
			return
		}
		done := r.shared.running[i].done
		r.mu.Unlock()
		<-done
	}
}

func (r *Runner) nextTeardown(wanted func(*setup) bool) *Item {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, s := range slices.Backward(r.shared.toTearDown) {
		if !wanted(s) {
			continue
		}
		r.shared.toTearDown = slices.Delete(r.shared.toTearDown, i, i+1)
		item := r.itemFor(s.item.requester, s.declared, ".teardown")
		item.Scenario.Teardown, item.Scenario.Retries = true, new(0)
		r.shared.teardowns, s.item.teardown = append(r.shared.teardowns, item), item
		return item
	}
	return nil
}
