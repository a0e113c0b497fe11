package store

import (
	"maps"
	"slices"

	"kasmstar/report"
)

// Difference compares the results of one test, in one environment, in two builds.
type Difference struct {
	// Kind is broke, blocked, fixed, failing, more-bugs, fewer-bugs, skipped, added, removed, slower, faster or same.
	Kind report.Word `json:"kind"`
	Base *Entry      `json:"base,omitempty"`
	Head *Entry      `json:"head,omitempty"`
}

// runsByEnv holds the run that stands for a test in each environment of a build.
type runsByEnv map[string]*Entry

// runsOf returns a build's runs by their test's id.
func (v *View) runsOf(build string) map[string]runsByEnv {
	tests := map[string]runsByEnv{}
	for _, e := range runsWith(v.sorted["build"], buildOrder(build), buildOrderOf) {
		if tests[e.Run.TestID] == nil {
			tests[e.Run.TestID] = runsByEnv{}
		}
		runs := tests[e.Run.TestID]
		runs[e.Run.Env] = representativeRun(runs[e.Run.Env], e)
	}
	return tests
}

// Compare compares each test's latest run in one build with its latest run in another.
func (v *View) Compare(base, head string) []Difference {
	before, after := v.runsOf(base), v.runsOf(head)
	tests := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(tests)
	differences := []Difference{}
	for _, test := range slices.Compact(tests) {
		for _, d := range pairRuns(before[test], after[test]) {
			d.Kind = differenceKind(d.Base, d.Head)
			differences = append(differences, d)
		}
	}
	return differences
}

// pairRuns pairs a test's runs by environment. An environment that only the base has and one that only the head has
// are taken to be one that was renamed.
func pairRuns(base, head runsByEnv) []Difference {
	var pairs []Difference
	var unpaired []*Entry
	for _, env := range slices.Sorted(maps.Keys(head)) {
		pairs = append(pairs, Difference{Base: base[env], Head: head[env]})
	}
	for _, env := range slices.Sorted(maps.Keys(base)) {
		if head[env] == nil {
			unpaired = append(unpaired, base[env])
		}
	}
	// With several renamed, nothing says which is which, so the pairs that claim no change come first.
	for _, mustAgree := range []bool{true, false} {
		for i, pair := range pairs {
			old := slices.IndexFunc(unpaired, func(e *Entry) bool { return !mustAgree || e.Standing == pair.Head.Standing })
			if pair.Base == nil && old >= 0 {
				pairs[i].Base = unpaired[old]
				unpaired = slices.Delete(unpaired, old, old+1)
			}
		}
	}
	for _, e := range unpaired {
		pairs = append(pairs, Difference{Base: e})
	}
	return pairs
}

// representativeRun picks the later of two runs of a test, unless that says nothing about the app, or both are from one
// job and the earlier was worse.
func representativeRun(earlier, later *Entry) *Entry {
	switch {
	case earlier == nil:
		return later
	case earlier.Tried() != later.Tried():
		if earlier.Tried() {
			return earlier
		}
	case earlier.Job != later.Job:
	case report.WorstOutcome(earlier.Standing, later.Standing) != later.Standing:
		return earlier
	case earlier.Standing == later.Standing && earlier.Bugs > later.Bugs:
		return earlier
	}
	return later
}

func differenceKind(base, head *Entry) report.Word {
	// A duration counts as changed when it differs by over 50% and by over a second.
	const ratio, minSeconds = 1.5, 1
	switch {
	case head == nil:
		return "removed"
	case head.Standing == report.Failed && (base == nil || base.Standing != report.Failed):
		return "broke"
	case head.Standing == report.Blocked && (base == nil || base.Standing != report.Blocked):
		return "blocked"
	case base == nil:
		return "added"
	case head.Standing == report.Failed || head.Standing == report.Blocked:
		return "failing"
	case head.Standing == report.Skipped && base.Standing != report.Skipped:
		return "skipped"
	case base.Standing == report.Failed || base.Standing == report.Blocked:
		return "fixed"
	case base.Standing != head.Standing:
		return "added"
	case head.Bugs > base.Bugs:
		return "more-bugs"
	case head.Bugs < base.Bugs:
		return "fewer-bugs"
	case head.DurationS > max(base.DurationS*ratio, base.DurationS+minSeconds):
		return "slower"
	case base.DurationS > max(head.DurationS*ratio, head.DurationS+minSeconds):
		return "faster"
	}
	return "same"
}
