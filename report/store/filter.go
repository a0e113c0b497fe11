package store

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"kasmstar/report"
)

// Filter selects runs. Its zero value selects all of them.
type Filter struct{ predicates []func(*Entry) bool }

// Matches reports whether a run passes the filter.
func (f Filter) Matches(e *Entry) bool {
	for _, test := range f.predicates {
		if !test(e) {
			return false
		}
	}
	return true
}

// Criterion is a field that runs can be filtered by, in a URL query or with a flag.
type Criterion struct {
	Name, Doc string
	// Choices lists the only values that it takes, if there are few.
	Choices []string
	matches func(e *Entry, value string) bool
}

// Criteria returns the fields that ParseFilter reads, other than q, since and until.
func Criteria() []Criterion {
	return []Criterion{
		{"state", "how the run ended", []string{"completed", "stopped", "timeout", "error", "incomplete"},
			func(e *Entry, v string) bool { return string(e.Run.State) == v }},
		{"result", "the run's result", []string{"passed", "failed", "blocked", "skipped", "success", "no success", "bugs", "no bugs"},
			func(e *Entry, v string) bool { return string(e.Run.Result) == v }},
		{"verdict", "the run's verdict", []string{"pass", "pass-with-concerns", "app-failed", "test-error"},
			func(e *Entry, v string) bool { return string(e.Verdict) == v }},
		{"standing", "the run's overall status, for any type and state", []string{"passed", "failed", "blocked", "skipped"},
			func(e *Entry, v string) bool { return string(e.Standing) == v }},
		{"type", "the test's type", []string{"verification", "task", "discovery"},
			func(e *Entry, v string) bool { return string(e.Run.Type) == v }},
		{"bugs", "whether the run found bugs", []string{"any", "unreviewed"},
			func(e *Entry, v string) bool { return e.Bugs > 0 && (v == "any" || len(e.Reviewed) < e.Bugs) }},
		{"test", "the test's name or test_id", nil, func(e *Entry, v string) bool { return e.Run.Name == v || e.Run.TestID == v }},
		{"build", "the build", nil, func(e *Entry, v string) bool { return e.Run.Build == v }},
		{"env", "the environment", nil, func(e *Entry, v string) bool { return e.Run.Env == v }},
		{"tag", "one of the test's tags", nil, func(e *Entry, v string) bool { return slices.Contains(e.Run.Tags, v) }},
		{"by", "who started the run", nil, func(e *Entry, v string) bool { return e.Run.StartedBy == v }},
		{"job", "the id of the job", nil, func(e *Entry, v string) bool { return string(e.Job) == v }},
		{"id", "the run's id", nil, func(e *Entry, v string) bool { return string(e.Run.ID) == v }},
	}
}

// FilterKeys returns every key that ParseFilter reads.
func FilterKeys() []string {
	keys := []string{"q", "since", "until"}
	for _, criterion := range Criteria() {
		keys = append(keys, criterion.Name)
	}
	return keys
}

// ParseFilter reads the Criteria, a search q, and the times since and until. A run must meet every criterion, by any
// one of its values. An unknown key or an empty value is an error, because ignoring it would select more runs.
func ParseFilter(values url.Values, now time.Time) (Filter, error) {
	var f Filter
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if keys := FilterKeys(); !slices.Contains(keys, key) {
			return f, fmt.Errorf("there is no filter %q; the filters are %s", report.Shorten(key, 80), strings.Join(keys, ", "))
		}
		if key != "q" && slices.Contains(values[key], "") {
			return f, fmt.Errorf("the filter %s is empty", key)
		}
	}
	for _, criterion := range Criteria() {
		wanted := values[criterion.Name]
		for _, value := range wanted {
			if criterion.Choices != nil && !slices.Contains(criterion.Choices, value) {
				return f, fmt.Errorf("%s must be one of %s, not %q", criterion.Name, strings.Join(criterion.Choices, ", "), value)
			}
		}
		requireAny(&f, wanted, criterion.matches)
	}
	for _, name := range []string{"since", "until"} {
		var limits []time.Time
		for _, value := range values[name] {
			limit, err := ParseTime(value, now)
			if err != nil {
				return f, fmt.Errorf("%s: %w", name, err)
			}
			limits = append(limits, limit)
		}
		requireAny(&f, limits, func(e *Entry, limit time.Time) bool { return e.Run.Started.Before(limit) == (name == "until") })
	}
	for word := range strings.FieldsSeq(strings.ToLower(strings.Join(values["q"], " "))) {
		f.predicates = append(f.predicates, func(e *Entry) bool { return strings.Contains(e.searchText, word) })
	}
	return f, nil
}

// requireAny makes a filter pass only the runs that match one of the values, if there are any.
func requireAny[T any](f *Filter, values []T, matches func(*Entry, T) bool) {
	if len(values) > 0 {
		f.predicates = append(f.predicates, func(e *Entry) bool {
			return slices.ContainsFunc(values, func(value T) bool { return matches(e, value) })
		})
	}
}

func searchTextOf(e *Entry) string {
	run := &e.Run
	fields := []string{run.Name, run.File, run.TestID, string(run.ID), string(e.Job), run.Build, run.Env, run.StartedBy, e.Reason}
	return strings.ToLower(strings.Join(append(fields, run.Tags...), "\n"))
}

// ParseTime reads a date, an RFC 3339 time, or an age such as 30d or 12h.
func ParseTime(text string, now time.Time) (time.Time, error) {
	const maxDays = 100 * 365
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t, nil
		}
	}
	if number, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.Atoi(number); err == nil && days >= 0 && days <= maxDays {
			return now.AddDate(0, 0, -days), nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	return time.Time{}, fmt.Errorf("%s is not a date such as 2026-03-31, or an age such as 30d or 12h",
		strconv.Quote(report.Shorten(text, 80)))
}
