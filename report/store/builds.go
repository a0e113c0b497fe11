package store

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"kasmstar/report"
)

// Build summarizes the runs of one build.
type Build struct {
	Name      string    `json:"name"`
	URL       string    `json:"url,omitempty"`
	First     time.Time `json:"first"`
	Runs      int       `json:"runs"`
	Standings Tally     `json:"standings"`
	Bugs      int       `json:"bugs"`
	Reviewed  int       `json:"reviewed"`
	DurationS float64   `json:"duration_s"`
	Envs      []string  `json:"envs,omitempty"`
	// Previous is the build whose first run came before this one's.
	Previous string `json:"previous,omitempty"`
}

// Builds returns the builds, the newest first.
func (v *View) Builds() []Build { return v.builds() }

func (v *View) summarizeBuilds() []Build {
	builds := []Build{}
	index := map[string]int{"": -1}
	previous := ""
	for _, e := range v.sorted["started"] {
		i, known := index[e.Run.Build]
		if !known {
			i, index[e.Run.Build] = len(builds), len(builds)
			builds = append(builds, Build{Name: e.Run.Build, First: e.Run.Started, Previous: previous})
			previous = e.Run.Build
		}
		if i < 0 {
			continue
		}
		b := &builds[i]
		b.URL = cmp.Or(e.Run.BuildURL, b.URL)
		b.Runs, b.Bugs, b.Reviewed, b.DurationS = b.Runs+1, b.Bugs+e.Bugs, b.Reviewed+len(e.Reviewed), b.DurationS+e.DurationS
		b.Standings.add(e)
		if e.Run.Env != "" && len(b.Envs) < maxFacets && !slices.Contains(b.Envs, e.Run.Env) {
			b.Envs = append(b.Envs, e.Run.Env)
		}
	}
	slices.Reverse(builds)
	return builds
}

// Difference compares the results of one test, in one environment, in two builds.
type Difference struct {
	// Kind is broke, blocked, fixed, failing, skipped, added, removed, slower, faster or same.
	Kind report.Word `json:"kind"`
	Base *Entry      `json:"base,omitempty"`
	Head *Entry      `json:"head,omitempty"`
}

// Compare compares each test's latest run in one build with its latest run in another.
func (v *View) Compare(base, head string) []Difference {
	type subject struct{ test, file, env string }
	runs := slices.DeleteFunc(slices.Clone(v.sorted["started"]), func(e *Entry) bool { return e.Run.Build != base && e.Run.Build != head })
	shared := sharedNames(runs)
	pairs := map[subject]Difference{}
	for _, e := range runs {
		key := subject{test: e.Run.Name, env: e.Run.Env}
		if shared[e.Run.Name] { // else a file may have moved between the builds
			key.file = e.Run.File
		}
		pair := pairs[key]
		if e.Run.Build == base {
			pair.Base = representativeRun(pair.Base, e)
		}
		if e.Run.Build == head {
			pair.Head = representativeRun(pair.Head, e)
		}
		pairs[key] = pair
	}
	differences := []Difference{}
	for _, key := range slices.SortedFunc(maps.Keys(pairs), func(a, b subject) int {
		return cmp.Or(cmp.Compare(a.test, b.test), cmp.Compare(a.file, b.file), cmp.Compare(a.env, b.env))
	}) {
		d := pairs[key]
		d.Kind = differenceKind(d.Base, d.Head)
		differences = append(differences, d)
	}
	return differences
}

// sharedNames returns the names that tests of different files have within one build.
func sharedNames(runs []*Entry) map[string]bool {
	shared, files := map[string]bool{}, map[[2]string]string{}
	for _, e := range runs {
		key := [2]string{e.Run.Build, e.Run.Name}
		if file, seen := files[key]; seen && file != e.Run.File {
			shared[e.Run.Name] = true
		}
		files[key] = e.Run.File
	}
	return shared
}

// representativeRun picks the later of two runs of a test, unless both are from one job and the earlier was worse.
func representativeRun(earlier, later *Entry) *Entry {
	if earlier != nil && earlier.Job == later.Job && report.WorstOutcome(earlier.Standing, later.Standing) != later.Standing {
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
	case head.DurationS > max(base.DurationS*ratio, base.DurationS+minSeconds):
		return "slower"
	case base.DurationS > max(head.DurationS*ratio, head.DurationS+minSeconds):
		return "faster"
	}
	return "same"
}

const maxFacets = 200

// Facets holds the values that the newest runs have, for a filter to offer.
type Facets struct {
	Builds []string `json:"build"`
	Envs   []string `json:"env"`
	Tags   []string `json:"tag"`
	People []string `json:"by"`
	// Bugs is set if any run found a bug, so that there is something to review.
	Bugs bool `json:"bugs"`
}

// Facets returns the values to filter by: builds from the newest, the others by name.
func (v *View) Facets() Facets { return v.facets() }

func (v *View) collectFacets() Facets {
	var builds, envs, tags, people firstValues
	bugs := false
	for _, e := range slices.Backward(v.sorted["started"]) {
		builds.add(e.Run.Build)
		envs.add(e.Run.Env)
		people.add(e.Run.StartedBy)
		for _, tag := range e.Run.Tags {
			tags.add(tag)
		}
		bugs = bugs || e.Bugs > 0
	}
	return Facets{builds.inOrder, envs.byName(), tags.byName(), people.byName(), bugs}
}

// firstValues collects the first few different values.
type firstValues struct {
	seen    map[string]bool
	inOrder []string
}

func (f *firstValues) add(value string) {
	if value == "" || len(f.inOrder) == maxFacets || f.seen[value] {
		return
	}
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	f.seen[value], f.inOrder = true, append(f.inOrder, value)
}

func (f *firstValues) byName() []string { return slices.Sorted(slices.Values(f.inOrder)) }
