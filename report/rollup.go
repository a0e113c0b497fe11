package report

import (
	"slices"
	"strings"
)

// WorstOutcome returns the most severe of the outcomes, and NeverReached for none.
func WorstOutcome(outcomes ...Outcome) Outcome {
	return highest([]Outcome{NeverReached, Skipped, Passed, Blocked, Failed}, outcomes)
}

// Worst returns the worst of the verdicts, and Pass for none.
func Worst(verdicts ...Verdict) Verdict {
	return highest([]Verdict{Pass, PassWithConcerns, AppFailed, TestError}, verdicts)
}

// highest returns the value that comes latest in order. An unknown value ranks as the last, so that it can
// never count as a pass.
func highest[T comparable](order, values []T) T {
	top := 0
	for _, value := range values {
		rank := slices.Index(order, value)
		if rank < 0 {
			rank = len(order) - 1
		}
		top = max(top, rank)
	}
	return order[top]
}

// rollUp raises each group's outcome to the most severe of its own, its checks'
// and its inner groups'. The groups are in the order in which they began.
func rollUp(groups []Group, checks []Check) {
	byID := make(map[int]*Group, len(groups))
	for i := range groups {
		byID[groups[i].ID] = &groups[i]
	}
	raise := func(id int, outcome Outcome, reason string) {
		if g := byID[id]; g != nil && WorstOutcome(g.Outcome, outcome) != g.Outcome {
			g.Outcome = outcome
			if outcome != Passed {
				g.Reason = reason
			}
		}
	}
	for _, c := range checks {
		raise(c.GroupID, c.Outcome, joinText(": ", c.Name, c.Detail))
	}
	for _, g := range slices.Backward(groups) {
		raise(g.Parent, g.Outcome, joinText(": ", g.Name, g.Reason))
	}
}

// unreachedPart returns the part of an outline that a run did not get to.
func (o Outline) unreachedPart(groups []Group, checks []Check) Outline {
	o.Groups = unreached(o.Groups, groups, func(g Group) nameAndSource { return nameAndSource{g.Name, g.Source} })
	o.Checks = unreached(o.Checks, checks, func(c Check) nameAndSource { return nameAndSource{c.Name, c.Source} })
	lastID := 0
	if len(groups) > 0 {
		lastID = groups[len(groups)-1].ID
	}
	for i, g := range o.Groups {
		o.Groups[i] = Group{ID: lastID + i + 1, Name: g.Name, Source: g.Source, Outcome: NeverReached}
	}
	groupIDs := map[string]int{}
	for _, g := range slices.Concat(groups, o.Groups) {
		groupIDs[g.Name] = g.ID
	}
	for i, c := range o.Checks {
		o.Checks[i] = Check{Name: c.Name, Group: c.Group, GroupID: groupIDs[c.Group], Source: c.Source, Outcome: NeverReached}
	}
	return o
}

type nameAndSource struct{ name, source string }

// unreached matches by name, and by line too where a name is written twice.
func unreached[T any](declared, ran []T, keyOf func(T) nameAndSource) []T {
	onLine := func(item T) nameAndSource {
		p := keyOf(item)
		return nameAndSource{p.name, FileLine(p.source)}
	}
	times, named, reached := map[string]int{}, map[string]bool{}, map[nameAndSource]bool{}
	for _, item := range declared {
		times[keyOf(item).name]++
	}
	for _, item := range ran {
		named[keyOf(item).name], reached[onLine(item)] = true, true
	}
	var left []T
	for _, item := range declared {
		p := onLine(item)
		if !reached[p] && (times[p.name] > 1 || !named[p.name]) {
			reached[p] = true
			left = append(left, item)
		}
	}
	return left
}

// joinText joins the parts that are not empty.
func joinText(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}
