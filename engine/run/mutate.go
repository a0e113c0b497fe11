package run

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"kasmstar/engine"
	"kasmstar/report"
)

// maxMutantsPerSite limits how many calls from one place, such as the body of a loop, are left out.
const maxMutantsPerSite = 20

// Mutant is a run of a scenario with one action left out.
type Mutant struct {
	// Scenario is the name of the scenario's folder, and Folder that of the mutant's.
	Scenario, Folder string
	File             string
	Line             int
	// Action is the call as the scenario's own run recorded it.
	Action string
	// Noticed is set if the run's result was not that of the scenario itself.
	Noticed bool
	// Unclear says why the run shows nothing either way, or is "".
	Unclear string

	original *Item
}

// Warning describes a mutant that went unnoticed.
func (m *Mutant) Warning() report.Warning {
	return report.Warning{
		Code: report.UncheckedAction, File: m.File, Line: m.Line,
		Message: fmt.Sprintf("%s still passes without %s", m.Scenario, report.Shorten(m.Action, 200)),
		Try:     "check what the action changes, with expect= or a later expect(...); or remove it",
	}
}

// Mutations is the result of Mutate.
type Mutations struct {
	// Summary is that of the scenarios as they are written.
	Summary *report.Summary
	Mutants []*Mutant
	// Untried counts the calls that were not left out because their place had reached maxMutantsPerSite.
	Untried int
}

// Mutate runs the items, and then each that passed once more for each of its actions, with that action left out.
func (r *Runner) Mutate(items []*Item) Mutations {
	for _, item := range items {
		item.mutation, item.Scenario.Retries = &engine.Mutation{}, new(0)
	}
	r.shared.held = true
	result := Mutations{Summary: r.Run(items)}
	var runs []*Item
	for _, item := range items {
		if !item.entry.Verdict.Passes() || item.entry.Digest.Standing != report.Passed {
			continue
		}
		chosen, untried := chooseActions(item.mutation.Actions, item.actionTexts)
		result.Untried += untried
		for _, action := range chosen {
			run := r.mutantOf(item, action)
			runs, result.Mutants = append(runs, run), append(result.Mutants, run.mutant)
		}
	}
	r.Run(runs)
	r.shared.held = false
	result.Summary = report.NewSummary(append(result.Summary.Scenarios, r.endShared()...))
	return result
}

// chooseActions returns, for each place, the first call with each set of arguments and the last call.
func chooseActions(actions []engine.MutableAction, texts map[int]string) (chosen []engine.MutableAction, untried int) {
	last := map[string]int{}
	for _, action := range actions {
		last[action.ID.Site] = action.Row
	}
	bySite := map[string][]string{}
	for _, action := range actions {
		site, text := action.ID.Site, texts[action.Row]
		switch {
		case action.Row == last[site]:
		case slices.Contains(bySite[site], text):
			continue
		case len(bySite[site]) == maxMutantsPerSite-1:
			untried++
			continue
		}
		chosen, bySite[site] = append(chosen, action), append(bySite[site], text)
	}
	return chosen, untried
}

func (r *Runner) mutantOf(original *Item, action engine.MutableAction) *Item {
	// A loop that waits for the missing action's effect would otherwise run for the scenario's whole time limit.
	const slowdown, margin = 3, time.Minute
	scenario := original.Scenario
	took := time.Duration(original.entry.DurationS * float64(time.Second))
	limit := cmp.Or(scenario.Timeout, r.settingsFor(original.Variant).Config.Timing.Scenario)
	scenario.Timeout = min(limit, (slowdown*took + margin).Round(time.Second))
	folder := r.names.Take(fmt.Sprintf("%s.without-row-%d", original.Folder, action.Row))
	return &Item{
		Scenario: scenario, Variant: original.Variant, Folder: folder, mutation: &engine.Mutation{LeaveOut: &action.ID},
		identity: original.identity.withoutRow(action.Row),
		mutant: &Mutant{
			Scenario: original.Folder, Folder: folder, File: r.redactor.Text(action.File), Line: action.Line,
			Action: original.actionTexts[action.Row], original: original,
		},
	}
}

// noteMutation keeps what Mutate needs from a finished item.
func (a *attempt) noteMutation() {
	item := a.item
	if item.mutant == nil {
		item.actionTexts = map[int]string{}
		for _, action := range item.mutation.Actions {
			if row := a.report.Row(action.Row); row != nil {
				item.actionTexts[action.Row] = row.Action
			}
		}
		return
	}
	m, was, now := item.mutant, &item.mutant.original.entry, &item.entry
	switch cause := a.ending.Cause; {
	case a.serviceProblem != "" && !now.Verdict.Passes():
		m.Unclear = a.serviceProblem
	case cause == report.CauseEnvironment || cause == report.CauseInterrupted || !item.mutation.WasLeftOut && !now.Verdict.Passes():
		m.Unclear = cmp.Or(append(slices.Clone(now.Reasons), "the run did not finish")...)
	case !item.mutation.WasLeftOut:
		m.Unclear = "this time the scenario did not reach the action"
	default:
		m.Noticed = now.Verdict != was.Verdict || now.Bugs != was.Bugs || now.Result != was.Result && !now.Skipped()
	}
}
