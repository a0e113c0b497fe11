package testrail

import (
	"context"
	"fmt"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"kasmstar/report"
	"kasmstar/report/store"
	"kasmstar/report/store/storetest"
	"kasmstar/report/testrail/testrailtest"
)

type fault = testrailtest.Fault

type fixture struct {
	testrailtest.Server
	client *Client
	store  *store.Store
	pauses []time.Duration
}

func newFixture(t *testing.T, key string) *fixture {
	b := &fixture{}
	server := httptest.NewServer(&b.Server)
	t.Cleanup(server.Close)
	var err error
	if b.client, err = New(server.URL+"/testrail/", testrailtest.User, key); err != nil {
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
	r.Run.TestRail, r.Run.TestID = cases, name
	return &store.Entry{Digest: r.Digest(), Job: report.Word(fmt.Sprint(minute / 10))}
}

func TestExportGivesEachCaseItsTrueStatus(t *testing.T) {
	for _, unpaged := range []bool{false, true} {
		b := newFixture(t, testrailtest.Key)
		b.Unpaged, b.Statuses = unpaged, []int{429, 409}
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
		last := map[int]testrailtest.Result{}
		for _, each := range b.Results() {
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
		{testrailtest.Key, 8, nil, "not a valid test run"},
		{testrailtest.Key, 0, nil, "testrail.run_id"},
		{testrailtest.Key, 7, []int{429, 429, 429, 429, 429}, "with 429"},
		{testrailtest.Key, 7, []int{302}, "with 302"},
		{testrailtest.Key, 7, []int{200}, "check testrail.url"},
	} {
		b := newFixture(t, c.key)
		b.Statuses = c.setbacks
		receipt, err := b.client.Export(t.Context(), b.store, []*store.Entry{entry("a", 0, report.Passed, 1)}, c.run)
		if err == nil || !strings.Contains(err.Error(), c.want) || receipt.Results+len(b.Results()) > 0 {
			t.Errorf("%+v: got %+v and %v", c, receipt, err)
		}
	}
}

// storedRun stores a passed run that names the cases from 1 to count.
func (b *fixture) storedRun(t *testing.T, count int) *store.Entry {
	r := storetest.Run("many", 0, report.Passed)
	for id := range count {
		r.Run.TestRail = append(r.Run.TestRail, id+1)
	}
	if _, err := b.store.Add(storetest.Folder(t, r), store.Labels{}); err != nil {
		t.Fatal(err)
	}
	e, _ := b.store.Get(r.Run.ID)
	return e
}

// onceEach reports whether TestRail has exactly one result for each case from 1 to count.
func (b *fixture) onceEach(count int) bool {
	cases := map[int]bool{}
	for _, r := range b.Results() {
		cases[r.CaseID] = true
	}
	return len(cases) == count && len(b.Results()) == count
}

func TestAFailedExportSaysWhatArrivedAndTheNextSendsTheRest(t *testing.T) {
	whole := fault{Stores: 100, Status: 200}
	for _, c := range []struct {
		faults  []fault
		listing int
		want    string
	}{
		{[]fault{{Stores: 100, Status: 504}}, 0, "results sent: 150"},
		{[]fault{{Stores: 100, Status: 504, Late: true}}, 0, "results sent: 150"},
		{[]fault{{Stores: 100}}, 0, "results sent: 150"},
		{[]fault{{Stores: 40, Status: 500}, {Status: 429}, {Status: 409}}, 0, "results sent: 150"},
		{[]fault{whole, {Stores: 10, Status: 400}}, 0, "results sent: 110; did not arrive: 40 (C111 to C150). Export"},
		{[]fault{{Stores: 98, Status: 502}}, 0, "results sent: 98; not known to have arrived: 2 (C99, C100); did not arrive: 50 (C101 to"},
		{[]fault{whole, {Stores: 50, Status: 504}}, 403, "results sent: 100; not known to have arrived: 50 (C101 to C150). Export"},
		{[]fault{whole, {Stores: 5, Status: 500}}, 403, "results sent: 100; not known to have arrived: 50 (C101 to C150). Export"},
	} {
		b := newFixture(t, testrailtest.Key)
		e := b.storedRun(t, 150)
		b.Fail(c.faults...)
		b.RefuseListing(c.listing)
		receipt, err := b.client.Export(t.Context(), b.store, []*store.Entry{e}, 7)
		e, _ = b.store.Get(e.Run.ID)
		if complete := receipt.Results == 150; !strings.HasPrefix(receipt.String(), c.want) || complete != (err == nil) ||
			complete != (e.TestRailRun == 7) {
			t.Errorf("%+v: got %q and %v, and the run is marked with %d", c, receipt, err, e.TestRailRun)
		}
		arrived := len(b.Results())
		if c.listing != 0 {
			if _, err := b.client.Export(t.Context(), b.store, []*store.Entry{e}, 7); err == nil || len(b.Results()) != arrived {
				t.Errorf("%+v: results in doubt were sent again (%v)", c, err)
			}
		}
		b.RefuseListing(0)
		receipt, err = b.client.Export(t.Context(), b.store, []*store.Entry{e}, 7)
		want := Receipt{Results: 150 - arrived, Already: arrived}
		if err != nil || !reflect.DeepEqual(receipt, want) || !b.onceEach(150) {
			t.Errorf("%+v, again: got %q and %v, and TestRail has %d", c, receipt, err, len(b.Results()))
		}
	}
}

func TestNoSeriesOfFaultsDuplicatesAResult(t *testing.T) {
	faults := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) fault {
		f := fault{Stores: rapid.IntRange(0, 4).Draw(t, "stores")}
		f.Status = rapid.SampledFrom([]int{0, 200, 400, 500, 502, 503, 504}).Draw(t, "status")
		f.Late = (f.Status == 0 || f.Status == 504) && rapid.Bool().Draw(t, "late")
		return f
	}), 1, 6)
	for seed := range 15 {
		b, series := newFixture(t, testrailtest.Key), faults.Example(seed)
		b.Fail(series...)
		for range len(series) + 1 {
			receipt, _ := b.client.Export(t.Context(), b.store, []*store.Entry{entry("a", 0, report.Passed, 1, 2, 2, 3, 4)}, 7)
			if known, have := receipt.Results+receipt.Already, len(b.Results()); have < known || have > known+len(receipt.InDoubt) {
				t.Errorf("%+v: TestRail has %d, and the receipt is %q", series, have, receipt)
			}
		}
		if !b.onceEach(4) {
			t.Errorf("%+v: TestRail has %+v", series, b.Results())
		}
	}
}

func TestExportsAtOnceAndFromAnotherStoreSendOnce(t *testing.T) {
	b := newFixture(t, testrailtest.Key)
	entries := []*store.Entry{b.storedRun(t, 300)}
	export := func(from *store.Store) {
		if receipt, err := b.client.Export(t.Context(), from, entries, 7); err != nil || !b.onceEach(300) {
			t.Errorf("got %q and %v, and TestRail has %d", receipt, err, len(b.Results()))
		}
	}
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() { export(b.store) })
	}
	all.Wait()
	export(newFixture(t, testrailtest.Key).store)
}

func TestTheKeyIsNeverSentInTheClear(t *testing.T) {
	for _, address := range []string{"http://testrail.example.com", "testrail.example.com", ""} {
		if _, err := New(address, "user", "key"); err == nil {
			t.Errorf("%q was accepted", address)
		}
	}
}
