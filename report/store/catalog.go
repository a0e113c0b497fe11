package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"

	"kasmstar/report"
)

// Catalog keeps every run of a store in memory, sorted by each column. Any page then costs one pass, whatever
// its filter, order and offset. SQL would need an index for each combination.
type Catalog struct {
	store *Store

	mu     sync.Mutex
	serial int64
	byID   map[report.Word]*Entry
	view   *View
}

// View is an immutable snapshot of the store.
type View struct {
	sorted map[string][]*Entry
	// These are computed on first use.
	builds func() []Build
	tests  func() []Test
	facets func() Facets
}

// NewCatalog returns a catalog, which reads the store when it is first viewed.
func NewCatalog(s *Store) *Catalog { return &Catalog{store: s, byID: map[report.Word]*Entry{}} }

type ordering func(a, b *Entry) int

func byStart(a, b *Entry) int {
	if c := a.Run.Started.Compare(b.Run.Started); c != 0 {
		return c
	}
	return cmp.Compare(a.Run.ID, b.Run.ID)
}

// by orders by a key, and then by start.
func by[K cmp.Ordered](key func(*Entry) K) ordering {
	return func(a, b *Entry) int {
		if c := cmp.Compare(key(a), key(b)); c != 0 {
			return c
		}
		return byStart(a, b)
	}
}

func nameOf(e *Entry) string       { return e.Run.Name }
func testIDOf(e *Entry) string     { return e.Run.TestID }
func buildOrderOf(e *Entry) string { return e.buildOrder }

// runsWith returns the runs that have a value, from a list that is sorted by its key.
func runsWith(sorted []*Entry, value string, key func(*Entry) string) []*Entry {
	sorted = sorted[sort.Search(len(sorted), func(i int) bool { return key(sorted[i]) >= value }):]
	return sorted[:sort.Search(len(sorted), func(i int) bool { return key(sorted[i]) > value })]
}

var severities = []report.Outcome{report.Skipped, report.Passed, report.Blocked, report.Failed}

var orderings = map[string]ordering{
	"started":  byStart,
	"test":     by(nameOf),
	"test_id":  by(testIDOf),
	"review":   by(func(e *Entry) int { return e.Bugs - len(e.Reviewed) }),
	"state":    by(func(e *Entry) report.State { return e.Run.State }),
	"result":   by(func(e *Entry) int { return slices.Index(severities, e.Standing) }),
	"env":      by(func(e *Entry) string { return e.Run.Env }),
	"build":    by(buildOrderOf),
	"by":       by(func(e *Entry) string { return e.Run.StartedBy }),
	"duration": by(func(e *Entry) float64 { return e.DurationS }),
}

// View applies the changes that any process has made since the last call, and returns the current snapshot.
func (c *Catalog) View() (*View, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed, serial, err := c.store.changesSince(c.serial)
	if err != nil {
		return nil, err
	}
	if c.view != nil && len(changed) == 0 {
		return c.view, nil
	}
	var removed, added []*Entry
	for _, change := range changed {
		if old := c.byID[change.id]; old != nil {
			removed = append(removed, old)
			delete(c.byID, change.id)
		}
		if change.entry != nil {
			added = append(added, change.entry)
			c.byID[change.id] = change.entry
		}
	}
	before := cmp.Or(c.view, &View{})
	v := &View{sorted: map[string][]*Entry{}}
	for name, order := range orderings {
		v.sorted[name] = splice(before.sorted[name], removed, added, order)
	}
	v.builds, v.tests, v.facets = sync.OnceValue(v.summarizeBuilds), sync.OnceValue(v.summarizeTests), sync.OnceValue(v.collectFacets)
	c.serial, c.view = serial, v
	return v, nil
}

// change is the current state of a run. Its entry is nil if the run was deleted.
type change struct {
	id    report.Word
	entry *Entry
}

func (s *Store) changesSince(serial int64) (changed []change, latest int64, err error) {
	const query = `SELECT serial, id, folder, entry FROM changes LEFT JOIN runs USING (id) WHERE serial > ? ORDER BY serial`
	rows, err := s.db.Query(query, serial)
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	for rows.Next() {
		var next change
		var folder sql.NullString
		var data sql.RawBytes
		if err := rows.Scan(&serial, &next.id, &folder, &data); err != nil {
			return nil, 0, err
		}
		if folder.Valid {
			if next.entry, err = decodeEntry(folder.String, data); err != nil {
				return nil, 0, err
			}
		}
		changed = append(changed, next)
	}
	return changed, serial, rows.Err()
}

// splice returns a sorted list with some entries removed and others added. It finds each position by binary search.
func splice(sorted, removed, added []*Entry, order ordering) []*Entry {
	edits := slices.Concat(removed, added)
	slices.SortFunc(edits, order)
	gone := make(map[*Entry]bool, len(removed))
	for _, e := range removed {
		gone[e] = true
	}
	out := make([]*Entry, 0, len(sorted)+len(added))
	for _, e := range edits {
		i, _ := slices.BinarySearchFunc(sorted, e, order)
		out, sorted = append(out, sorted[:i]...), sorted[i:]
		if gone[e] {
			sorted = sorted[1:]
		} else {
			out = append(out, e)
		}
	}
	return append(out, sorted...)
}

// Query asks for one page of the table.
type Query struct {
	Filter Filter
	// Sort is a column name, with a leading minus for descending order. Empty means newest first.
	Sort string
	// Limit is the most runs to return; 0 is all.
	Offset, Limit int
}

// Page is one page of the runs that match a filter. Total and Standings count all of the matches.
type Page struct {
	Runs      []*Entry
	Total     int
	Standings Tally
}

// Page answers a query.
func (v *View) Page(q Query) (Page, error) {
	column, descending := strings.CutPrefix(cmp.Or(q.Sort, "-started"), "-")
	sorted, known := v.sorted[column]
	if !known {
		return Page{}, fmt.Errorf("sort must be one of %s, not %q", strings.Join(slices.Sorted(maps.Keys(orderings)), ", "), column)
	}
	page := Page{Runs: []*Entry{}}
	for i, e := range sorted {
		if descending {
			e = sorted[len(sorted)-1-i]
		}
		if !q.Filter.Matches(e) {
			continue
		}
		if page.Total >= q.Offset && (q.Limit == 0 || len(page.Runs) < q.Limit) {
			page.Runs = append(page.Runs, e)
		}
		page.Total++
		page.Standings.add(e)
	}
	return page, nil
}

// Tally counts runs by their standing.
type Tally struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Blocked int `json:"blocked"`
	Skipped int `json:"skipped"`
}

func (t *Tally) add(e *Entry) {
	switch e.Standing {
	case report.Passed:
		t.Passed++
	case report.Failed:
		t.Failed++
	case report.Skipped:
		t.Skipped++
	default:
		t.Blocked++
	}
}
