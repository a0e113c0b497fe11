// Package testrailtest is a stand-in for TestRail's API, which can fail before, part-way through and after a write.
package testrailtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The stand-in has one run, which holds the cases from 1 to Cases.
const (
	User  = "qa@example.com"
	Key   = "the-api-key"
	Run   = 7
	Cases = 600

	pageSize    = 250
	firstTestID = 9000
)

// Result is a result as it was sent.
type Result struct {
	CaseID   int    `json:"case_id"`
	StatusID int    `json:"status_id"`
	Comment  string `json:"comment"`
	Version  string `json:"version"`
	Elapsed  string `json:"elapsed"`
}

// Fault is how one request that adds results goes wrong.
type Fault struct {
	// Stores is how many of its results are stored all the same.
	Stores int
	// Late keeps them out of sight until the results have been listed once more.
	Late bool
	// Status is the answer. Zero drops the connection.
	Status int
	// Then is called before the answer.
	Then func()
}

// Server is the stand-in. Set its fields before it serves.
type Server struct {
	// Statuses answer the first requests, whatever they are.
	Statuses []int
	// Unpaged answers as TestRail did before 6.7.
	Unpaged bool

	mu            sync.Mutex
	faults        []Fault
	listingStatus int
	stored, late  []Result
}

// Fail sets how the next requests that add results go wrong.
func (s *Server) Fail(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = faults
}

// RefuseListing answers each request for the run's results with a status, until it is given 0.
func (s *Server) RefuseListing(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listingStatus = status
}

// Results returns what has been stored, the oldest first.
func (s *Server) Results() []Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Concat(s.stored, s.late)
}

type answer struct {
	status int
	// body is an error's text, or else the JSON.
	body any
	then func()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := s.answer(r)
	if a.then != nil {
		a.then()
	}
	if a.status == 0 {
		panic(http.ErrAbortHandler)
	}
	if a.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "9")
	}
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(a.status)
	if text, refused := a.body.(string); refused {
		a.body = map[string]string{"error": text}
	}
	_ = json.NewEncoder(w).Encode(a.body) // the client may have been killed
}

func refuse(status int, text string) answer { return answer{status: status, body: text} }

func (s *Server) answer(r *http.Request) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	method, offset, _ := strings.Cut(r.URL.RawQuery, "&offset=")
	first, _ := strconv.Atoi(offset)
	is := func(verb, name string) bool {
		return r.Method == verb && method == fmt.Sprintf("/api/v2/%s/%d", name, Run)
	}
	switch user, key, _ := r.BasicAuth(); {
	case len(s.Statuses) > 0:
		status := s.Statuses[0]
		s.Statuses = s.Statuses[1:]
		return refuse(status, "not now")
	case r.URL.Path != "/testrail/index.php":
		return refuse(404, "unknown path")
	case user != User || key != Key:
		return refuse(401, "Authentication failed for "+key)
	case r.Header.Get("Content-Type") != "application/json":
		return refuse(400, "Content-Type header invalid")
	case is("GET", "get_tests"):
		tests := []map[string]any{}
		for id := 1; id <= Cases; id++ {
			tests = append(tests, map[string]any{"id": firstTestID + id, "case_id": id})
		}
		return s.page("tests", tests, first)
	case is("GET", "get_results_for_run"):
		return s.list(first)
	case is("POST", "add_results_for_cases"):
		return s.add(r)
	}
	return refuse(400, "Field :run_id is not a valid test run.")
}

func (s *Server) list(first int) answer {
	if s.listingStatus != 0 {
		return refuse(s.listingStatus, "no results today")
	}
	results := []map[string]any{}
	for _, r := range slices.Backward(s.stored) {
		results = append(results, map[string]any{"test_id": firstTestID + r.CaseID, "status_id": r.StatusID, "comment": r.Comment})
	}
	// Assigning a test to someone is a result too, with no status.
	results = append(results, map[string]any{"test_id": firstTestID + 1, "status_id": nil, "comment": nil})
	s.stored, s.late = append(s.stored, s.late...), nil
	return s.page("results", results, first)
}

func (s *Server) page(key string, items []map[string]any, first int) answer {
	if s.Unpaged {
		return answer{status: 200, body: items}
	}
	links, end := map[string]any{"next": nil}, min(first+pageSize, len(items))
	if end < len(items) {
		links["next"] = fmt.Sprintf("/api/v2/get_%s/%d&limit=%d&offset=%d", key, Run, pageSize, end)
	}
	return answer{status: 200, body: map[string]any{"offset": first, "_links": links, key: items[min(first, end):end]}}
}

func (s *Server) add(r *http.Request) answer {
	var body struct{ Results []Result }
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil || len(body.Results) == 0 {
		return refuse(400, "Field :results cannot be empty")
	}
	timeSpan := regexp.MustCompile(`^[1-9]\d*s$`)
	for _, each := range body.Results {
		switch {
		case each.CaseID < 1 || each.CaseID > Cases:
			return refuse(400, fmt.Sprintf("case C%d unknown or not part of the test run", each.CaseID))
		case each.StatusID < 1 || each.StatusID > 5 || each.StatusID == 3:
			return refuse(400, "Field :results.status_id is not a valid status")
		case !timeSpan.MatchString(each.Elapsed):
			return refuse(400, "Field :results.elapsed is not in a valid time span format")
		case len(each.Version) > 250:
			return refuse(400, "Field :results.version is too long")
		}
	}
	fault := Fault{Stores: len(body.Results), Status: 200}
	if len(s.faults) > 0 {
		fault, s.faults = s.faults[0], s.faults[1:]
	}
	kept := body.Results[:min(fault.Stores, len(body.Results))]
	if fault.Late {
		s.late = append(s.late, kept...)
	} else {
		s.stored = append(s.stored, kept...)
	}
	if fault.Status == 200 {
		return answer{200, kept, fault.Then}
	}
	return answer{fault.Status, "something broke", fault.Then}
}
