package testrail

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"kasmstar/report"
	"kasmstar/report/store"
	"kasmstar/report/store/storetest"
)

// mock implements TestRail's API for one run, number 7, with the cases 1 to 600.
type mock struct {
	// forcedStatuses are the statuses of the first replies, whatever the request.
	forcedStatuses []int
	unpaged        bool
	added          []result
}

const mockCases, mockPage = 600, 250

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, answer := m.answer(r)
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "9")
	}
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(status)
	if text, refused := answer.(string); refused {
		answer = map[string]string{"error": text}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (m *mock) answer(r *http.Request) (int, any) {
	method, offset, _ := strings.Cut(r.URL.RawQuery, "&offset=")
	user, key, _ := r.BasicAuth()
	switch {
	case len(m.forcedStatuses) > 0:
		status := m.forcedStatuses[0]
		m.forcedStatuses = m.forcedStatuses[1:]
		return status, "not now"
	case r.URL.Path != "/testrail/index.php":
		return 404, "unknown path"
	case user != "qa@example.com" || key != "the-key":
		return 401, "Authentication failed for " + key
	case r.Header.Get("Content-Type") != "application/json":
		return 400, "Content-Type header invalid"
	case r.Method == "GET" && method == "/api/v2/get_tests/7":
		first, _ := strconv.Atoi(offset)
		return 200, m.tests(first)
	case r.Method == "POST" && method == "/api/v2/add_results_for_cases/7":
		return m.add(r)
	}
	return 400, "Field :run_id is not a valid test run."
}

func (m *mock) tests(first int) any {
	var tests []map[string]int
	for i := first; i < mockCases && (m.unpaged || len(tests) < mockPage); i++ {
		tests = append(tests, map[string]int{"id": 9000 + i, "case_id": i + 1})
	}
	if m.unpaged {
		return tests
	}
	links := map[string]any{"next": nil}
	if first+mockPage < mockCases {
		links["next"] = fmt.Sprintf("/api/v2/get_tests/7&limit=250&offset=%d", first+mockPage)
	}
	return map[string]any{"offset": first, "_links": links, "tests": tests}
}

func (m *mock) add(r *http.Request) (int, any) {
	var body struct{ Results []result }
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil || len(body.Results) == 0 {
		return 400, "Field :results cannot be empty"
	}
	for _, each := range body.Results {
		switch {
		case each.CaseID < 1 || each.CaseID > mockCases:
			return 400, fmt.Sprintf("case C%d unknown or not part of the test run", each.CaseID)
		case each.StatusID < 1 || each.StatusID > 5 || each.StatusID == 3:
			return 400, "Field :results.status_id is not a valid status"
		case !regexp.MustCompile(`^[1-9]\d*s$`).MatchString(each.Elapsed):
			return 400, "Field :results.elapsed is not in a valid time span format"
		case len(each.Version) > 250:
			return 400, "Field :results.version is too long"
		}
	}
	m.added = append(m.added, body.Results...)
	return 200, body.Results
}

type fixture struct {
	mock
	client *Client
	store  *store.Store
	pauses []time.Duration
}

func newFixture(t *testing.T, key string) *fixture {
	b := &fixture{}
	server := httptest.NewServer(&b.mock)
	t.Cleanup(server.Close)
	var err error
	if b.client, err = New(server.URL+"/testrail/", "qa@example.com", key); err != nil {
		t.Fatal(err)
	}
	b.client.sleep = func(_ context.Context, d time.Duration) error {
		b.pauses = append(b.pauses, d)
		return nil
	}
	if b.store, err = store.Create(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.store.Close() })
	return b
}

func entry(name string, minute int, outcome report.Outcome, cases ...int) *store.Entry {
	r := storetest.Run(name, minute, outcome)
	r.Run.TestRail = cases
	return &store.Entry{Digest: r.Digest(), Job: report.Word(fmt.Sprint(minute / 10))}
}

func TestExportGivesEachCaseItsTrueStatus(t *testing.T) {
	for _, unpaged := range []bool{false, true} {
		b := newFixture(t, "the-key")
		b.unpaged, b.forcedStatuses = unpaged, []int{429, 503}
		crashed, quick := entry("crashed", 0, report.Blocked, 3), entry("quick", 0, report.Passed, 600, 601)
		crashed.Run.State, crashed.Reason = report.TimedOut, "![x](y)\n# big"
		quick.DurationS, quick.Run.Build = 0.01, strings.Repeat("b", 300)
		many := entry("many", 0, report.Passed)
		for id := 100; id < 250; id++ {
			many.Run.TestRail = append(many.Run.TestRail, id)
		}
		receipt, err := b.client.Export(t.Context(), b.store, []*store.Entry{
			entry("shares a case", 0, report.Failed, 1), entry("with this", 1, report.Passed, 1),
			entry("blocked", 0, report.Blocked, 2), crashed, quick, many,
			entry("run again", 10, report.Passed, 4), entry("run again", 0, report.Failed, 4),
			entry("skipped", 0, report.Skipped, 5), entry("no case", 0, report.Failed),
		}, 7)
		if want := (Receipt{Results: 157, Unknown: []int{601}, LeftOut: 2}); err != nil || !reflect.DeepEqual(receipt, want) {
			t.Fatalf("got %+v and %v, want %+v", receipt, err, want)
		}
		last := map[int]result{}
		for _, each := range b.added {
			last[each.CaseID] = each
		}
		for id, want := range map[int]int{1: 5, 2: 2, 3: 4, 4: 1, 5: 0, 249: 1, 600: 1} {
			if last[id].StatusID != want {
				t.Errorf("C%d ends with status %d, want %d", id, last[id].StatusID, want)
			}
		}
		if !strings.Contains(last[3].Comment, "\n    reason: ![x](y)\n    # big\n") {
			t.Errorf("the comment is not all indented: %q", last[3].Comment)
		}
		if want := []time.Duration{9 * time.Second, 2 * time.Second}; !reflect.DeepEqual(b.pauses, want) {
			t.Errorf("it paused for %v, want %v", b.pauses, want)
		}
	}
}

func TestExportSaysWhyItFailed(t *testing.T) {
	for _, c := range []struct {
		key      string
		run      int
		setbacks []int
		want     string
	}{
		{"wrong-key", 7, nil, "401: Authentication failed for [redacted] (check testrail.user"},
		{"the-key", 8, nil, "not a valid test run"},
		{"the-key", 0, nil, "testrail.run_id"},
		{"the-key", 7, []int{429, 429, 429, 429, 429}, "with 429"},
		{"the-key", 7, []int{302}, "with 302"},
		{"the-key", 7, []int{200}, "check testrail.url"},
	} {
		b := newFixture(t, c.key)
		b.forcedStatuses = c.setbacks
		receipt, err := b.client.Export(t.Context(), b.store, []*store.Entry{entry("a", 0, report.Passed, 1)}, c.run)
		if err == nil || !strings.Contains(err.Error(), c.want) || receipt.Results+len(b.added) > 0 {
			t.Errorf("%+v: got %+v and %v", c, receipt, err)
		}
	}
}

func TestTheKeyIsNeverSentInTheClear(t *testing.T) {
	for _, address := range []string{"http://testrail.example.com", "testrail.example.com", ""} {
		if _, err := New(address, "user", "key"); err == nil {
			t.Errorf("%q was accepted", address)
		}
	}
}
