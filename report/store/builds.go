package store

import (
	"cmp"
	"slices"
	"strings"
	"time"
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

// buildOrder returns a key that sorts build names with each run of digits as a number, so that 10 follows 9.
func buildOrder(name string) string {
	const digits = "0123456789"
	var key strings.Builder
	for rest := name; rest != ""; {
		number := rest[:len(rest)-len(strings.TrimLeft(rest, digits))]
		if number == "" {
			key.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		rest, number = rest[len(number):], strings.TrimLeft(number, "0")
		key.Write([]byte{'0', byte(min(len(number), 255))}) // a longer number is a larger one
		key.WriteString(number)
	}
	return key.String() + "\x00\x00" + name // the name tells 07 from 7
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
