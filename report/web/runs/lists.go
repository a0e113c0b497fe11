package runs

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"kasmstar/report/page"
	"kasmstar/report/store"
)

const (
	defaultPageSize = 50
	maxPageSize     = 500
	maxPage         = 1 << 20
)

// paging says which page of a list a response holds.
type paging struct {
	Page int `json:"page"`
	Size int `json:"size"`
}

func parsePaging(values url.Values) (paging, error) {
	number := func(name string, fallback, limit int) (int, error) {
		n, err := strconv.Atoi(cmp.Or(values.Get(name), strconv.Itoa(fallback)))
		if err != nil || n < 1 || n > limit {
			return 0, badRequest(fmt.Errorf("%s must be a number from 1 to %d", name, limit))
		}
		return n, nil
	}
	page, err := number("page", 1, maxPage)
	if err != nil {
		return paging{}, err
	}
	size, err := number("size", defaultPageSize, maxPageSize)
	return paging{page, size}, err
}

func (p paging) offset() int { return (p.Page - 1) * p.Size }

// clamp moves a page that lies past the end, as after a deletion, back to the last one.
func (p paging) clamp(total int) paging {
	p.Page = min(p.Page, max((total+p.Size-1)/p.Size, 1))
	return p
}

// query returns the runs that a request's query string selects. A limit of 0 returns all of them.
func query(r *http.Request, view *store.View, offset, limit int) (store.Page, error) {
	values, err := url.ParseQuery(r.URL.RawQuery) // r.URL.Query would drop a filter that it cannot read
	if err != nil {
		return store.Page{}, badRequest(fmt.Errorf("cannot read the address: %w", err))
	}
	order := values.Get("sort")
	for _, key := range []string{"sort", "page", "size", "token"} {
		values.Del(key)
	}
	filter, err := store.ParseFilter(values, time.Now())
	if err != nil {
		return store.Page{}, badRequest(err)
	}
	found, err := view.Page(store.Query{Filter: filter, Sort: order, Offset: offset, Limit: limit})
	if err != nil {
		return found, badRequest(err)
	}
	return found, nil
}

func listRuns(w http.ResponseWriter, r *http.Request, view *store.View) error {
	wanted, err := parsePaging(r.URL.Query())
	if err != nil {
		return err
	}
	found, err := query(r, view, wanted.offset(), wanted.Size)
	at := wanted.clamp(found.Total)
	if err == nil && at != wanted {
		found, err = query(r, view, at.offset(), at.Size)
	}
	if err != nil {
		return err
	}
	page.ReplyJSON(w, struct {
		paging
		Runs      []*store.Entry `json:"items"`
		Total     int            `json:"total"`
		Standings store.Tally    `json:"standings"`
		Facets    store.Facets   `json:"facets"`
	}{at, found.Runs, found.Total, found.Standings, view.Facets()})
	return nil
}

func listIDs(w http.ResponseWriter, r *http.Request, view *store.View) error {
	found, err := query(r, view, 0, 0)
	if err == nil {
		page.ReplyJSON(w, store.IDs(found.Runs))
	}
	return err
}

// replyWithList serves one page of the items whose names contain the search text.
func replyWithList[T any](w http.ResponseWriter, r *http.Request, all []T, name func(T) string) error {
	at, err := parsePaging(r.URL.Query())
	if err != nil {
		return err
	}
	search := strings.ToLower(r.URL.Query().Get("q"))
	found := slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !strings.Contains(strings.ToLower(name(item)), search) })
	at = at.clamp(len(found))
	page.ReplyJSON(w, struct {
		paging
		Items []T `json:"items"`
		Total int `json:"total"`
	}{at, found[at.offset():min(at.offset()+at.Size, len(found))], len(found)})
	return nil
}

func listBuilds(w http.ResponseWriter, r *http.Request, view *store.View) error {
	return replyWithList(w, r, view.Builds(), func(b store.Build) string { return b.Name })
}

func findBuild(view *store.View, name string) (store.Build, error) {
	i := slices.IndexFunc(view.Builds(), func(b store.Build) bool { return b.Name == name })
	if i < 0 {
		return store.Build{}, httpError{http.StatusNotFound, fmt.Errorf("no run has the build %q", name)}
	}
	return view.Builds()[i], nil
}

func getBuild(w http.ResponseWriter, r *http.Request, view *store.View) error {
	build, err := findBuild(view, r.URL.Query().Get("name"))
	if err == nil {
		page.ReplyJSON(w, build)
	}
	return err
}

// compareBuilds compares the newest build with the previous one, unless the query string names other builds.
func compareBuilds(w http.ResponseWriter, r *http.Request, view *store.View) error {
	answer := struct {
		Base        string             `json:"base"`
		Head        string             `json:"head"`
		Builds      []string           `json:"builds"`
		Differences []store.Difference `json:"differences"`
	}{Builds: view.Facets().Builds}
	if len(answer.Builds) > 1 {
		head, err := findBuild(view, cmp.Or(r.URL.Query().Get("head"), view.Builds()[0].Name))
		if err != nil {
			return err
		}
		base, err := findBuild(view, cmp.Or(r.URL.Query().Get("base"), head.Previous, head.Name))
		if err != nil {
			return err
		}
		answer.Base, answer.Head, answer.Differences = base.Name, head.Name, view.Compare(base.Name, head.Name)
	}
	page.ReplyJSON(w, answer)
	return nil
}

func listTests(w http.ResponseWriter, r *http.Request, view *store.View) error {
	column, descending := strings.CutPrefix(cmp.Or(r.URL.Query().Get("sort"), "-flaky"), "-")
	key, known := map[string]func(store.Test) float64{
		"test":     func(store.Test) float64 { return 0 }, // the tests are already sorted by name
		"flaky":    func(t store.Test) float64 { return float64(t.Flaky) / float64(len(t.Recent)) },
		"failed":   func(t store.Test) float64 { return float64(t.Standings.Failed) / float64(len(t.Recent)) },
		"duration": func(t store.Test) float64 { return t.MedianS },
		"trend":    func(t store.Test) float64 { return *cmp.Or(t.Trend, new(0.0)) },
		"runs":     func(t store.Test) float64 { return float64(t.Runs) },
	}[column]
	if !known {
		return badRequest(fmt.Errorf("sort must be one of test, flaky, failed, duration, trend, runs, not %q", column))
	}
	tests := slices.Clone(view.Tests())
	if descending && column == "test" {
		slices.Reverse(tests)
	}
	slices.SortStableFunc(tests, func(a, b store.Test) int {
		if descending {
			a, b = b, a
		}
		return cmp.Compare(key(a), key(b))
	})
	return replyWithList(w, r, tests, func(t store.Test) string { return t.Latest.Run.Name + "\n" + t.Latest.Run.TestID })
}

// getTest finds a test by its id, or else by its name. Of several with one name it takes the one that ran last.
func getTest(w http.ResponseWriter, r *http.Request, view *store.View) error {
	name := r.URL.Query().Get("name")
	answer := struct {
		store.Test
		Namesakes []string `json:"namesakes,omitempty"`
	}{}
	var found bool
	if answer.Test, found = view.Test(name); !found {
		ids := view.TestsNamed(name)
		if len(ids) == 0 {
			return httpError{http.StatusNotFound, fmt.Errorf("no run has the test %q", name)}
		}
		answer.Test, _ = view.Test(ids[0])
		answer.Namesakes = ids[1:]
	}
	page.ReplyJSON(w, answer)
	return nil
}
