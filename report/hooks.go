package report

// hookSteps returns the IDs of the steps that are hooks, and of the steps inside them.
func (r *Report) hookSteps() map[int]bool {
	ids := map[int]bool{}
	for _, g := range r.Groups { // a step comes after its parent
		if g.Hook || ids[g.Parent] {
			ids[g.ID] = true
		}
	}
	return ids
}

// ownOutcomes says whether the test itself has a step or a check, and whether one of them passed. Its hooks do not
// count, or a test that skipped at once would have passed.
func (r *Report) ownOutcomes() (some, passed bool) {
	inHook := r.hookSteps()
	for _, c := range r.Checks {
		if !inHook[c.GroupID] {
			some, passed = true, passed || c.Outcome == Passed
		}
	}
	for _, g := range r.Groups {
		if !inHook[g.ID] {
			some, passed = true, passed || g.Outcome == Passed
		}
	}
	return some, passed
}
