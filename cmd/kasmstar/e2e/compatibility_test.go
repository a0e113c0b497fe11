package e2e

import (
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kasmstar/report"
)

// Each folder of testdata/released holds what one release wrote: a suite, its output
// folder without the large report.html, and its store. The folders never change, and
// later versions must read them.
func TestWhatEarlierReleasesWroteStillOpens(t *testing.T) {
	releases, _ := filepath.Glob("testdata/released/*")
	if len(releases) == 0 {
		t.Fatal("there is no sample")
	}
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			must(t, os.CopyFS(w.Dir, os.DirFS(release)))
			runs := checkReportsRoundTrip(w)
			checkStore(w, runs)
			checkHistoryGoesOn(w)

			must(t, os.RemoveAll(w.Path("store")))
			importRuns(w, "out", len(runs))
			checkStore(w, runs)

			merged := w.Start("merge", "out", "--out", "merged")
			merged.Out = w.Path("merged")
			same(t, "merged scenarios", len(merged.Finish(report.AppFailed).Reports), len(runs))

			code, output := w.CLI("check", "shop.star")
			same(t, "the exit code of check: "+output, code, 0)
		})
	}
}

// checkHistoryGoesOn checks that a new run of a test joins the one that the release stored.
func checkHistoryGoesOn(w *world) {
	code, output := w.CLI("run", w.Path("shop.star::coupon"), "--store", "store", "--out", "again")
	same(w.t, "the exit code of a new run: "+output, code, 0)
	same(w.t, "runs of the test", len(storedRuns(w, "--test", storedRuns(w)[0].TestID)), 2)
}

// checkReportsRoundTrip checks that reading a report loses no field, and that folding its trace gives the same report.
func checkReportsRoundTrip(w *world) []*report.Report {
	t := w.t
	folders, _ := filepath.Glob(w.Path("out/*/report.json"))
	var reports []*report.Report
	for _, path := range folders {
		var written, kept any
		read := new(report.Report)
		readJSON(t, path, &written)
		readJSON(t, path, read)
		again, _ := json.Marshal(read)
		must(t, json.Unmarshal(again, &kept))
		same(t, path+": what reading it loses", lostFields("", written, kept), nil)

		folded, err := report.Fold(strings.NewReader(readText(t, filepath.Join(filepath.Dir(path), "trace.jsonl"))))
		must(t, err)
		same(t, path+": by its trace",
			[]any{folded.Verdict, folded.Run, folded.Steps, folded.Checks},
			[]any{read.Verdict, read.Run, read.Steps, read.Checks})
		reports = append(reports, read)
	}
	return reports
}

func lostFields(path string, before, after any) (lost []string) {
	switch b := before.(type) {
	case map[string]any:
		a, _ := after.(map[string]any)
		for key := range b {
			lost = append(lost, lostFields(path+"."+key, b[key], a[key])...)
		}
	case []any:
		a, _ := after.([]any)
		if len(a) != len(b) {
			return []string{path}
		}
		for i := range b {
			lost = append(lost, lostFields(path+"[]", b[i], a[i])...)
		}
	default:
		if !reflect.DeepEqual(before, after) {
			return []string{path}
		}
	}
	return lost
}

// checkStore checks that the store lists the runs, and serves their pages and screenshots.
func checkStore(w *world, reports []*report.Report) {
	t, stored := w.t, storedRuns(w)
	same(t, "stored runs", len(stored), len(reports))
	server := w.Start("serve", "--store", "store", "--addr", "0")
	url := announcedURL(w, server)
	for _, r := range reports {
		want := r.Run
		want.TestID = cmp.Or(want.TestID, "shop.star::"+strings.TrimPrefix(want.Name, "shop.")) // the first release wrote none
		if !slices.ContainsFunc(stored, func(run report.Run) bool { return reflect.DeepEqual(run, want) }) {
			t.Errorf("the store lacks %+v", r.Run)
		}
		page := url + "runs/" + string(r.Run.ID) + "/"
		_, _, text := send(t, http.MethodGet, page, nil)
		has(t, text, r.Run.Name)
		_, _, text = send(t, http.MethodGet, url+"api/test?name="+r.Run.Name, nil)
		has(t, text, string(r.Run.ID))
		var files []report.File
		for _, shot := range r.Screenshots {
			files = append(files, shot.File)
		}
		for _, snapshot := range r.Snapshots {
			files = append(files, snapshot.File, snapshot.Elements)
		}
		for _, file := range slices.DeleteFunc(files, func(file report.File) bool { return file == "" }) {
			status, _, _ := send(t, http.MethodGet, page+"files/"+string(file), nil)
			same(t, string(file), status, http.StatusOK)
		}
	}
	w.endChildren()
}
