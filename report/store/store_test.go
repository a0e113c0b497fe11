package store

import (
	"bufio"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kasmstar/report"
	"kasmstar/report/store/storetest"
)

// With this variable set, the test binary runs as the writer that the kill test kills.
const writerVariable = "STORE_TEST_WRITER"

func TestMain(m *testing.M) {
	if dir := os.Getenv(writerVariable); dir != "" {
		fmt.Println(writeUntilKilled(dir, os.Args[1]))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func newStore(t testing.TB) *Store {
	t.Helper()
	s, err := Create(filepath.Join(t.TempDir(), "a store?#%"))
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func add(t testing.TB, s *Store, r *report.Report) {
	t.Helper()
	_, err := s.Add(storetest.Folder(t, r), Labels{})
	must(t, err)
}

func listIDs(t testing.TB, s *Store) []report.Word {
	t.Helper()
	entries, err := s.List(Filter{}, 0)
	must(t, err)
	return IDs(entries)
}

// keptFolders returns the folders of artifacts that hold anything.
func keptFolders(t *testing.T, s *Store) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(filepath.Dir(s.dir), "*", artifactsDir, "*", "*", "*"))
	must(t, err)
	for i, file := range files {
		files[i] = filepath.Dir(file)
	}
	return slices.Compact(files)
}

func TestAddKeepsACopyOnceAndDeleteRemovesIt(t *testing.T) {
	s := newStore(t)
	r := storetest.Run("a", 1, report.Failed)
	r.Run.Env, r.Run.Tags = "own", []string{"smoke"}
	dir := storetest.Folder(t, r)
	must(t, os.Symlink(filepath.Join(storetest.Folder(t, r), "DONE"), filepath.Join(dir, "link")))
	for _, want := range []bool{true, false} {
		added, err := s.Add(dir, Labels{Build: "7", Env: "given", Tags: []string{"smoke", "nightly"}})
		must(t, err)
		checkEqual(t, "added", added, want)
	}
	must(t, os.RemoveAll(dir))

	e, err := s.Get(r.Run.ID)
	must(t, err)
	checkEqual(t, "labels", append([]string{e.Run.Build, e.Run.Env}, e.Run.Tags...), []string{"7", "own", "smoke", "nightly"})
	back, err := s.Report(e)
	must(t, err)
	checkEqual(t, "reasons", back.Reasons, r.Reasons)
	checkEqual(t, "the link was copied", exists(filepath.Join(s.Dir(e), "link")), false)

	if err := s.Delete(r.Run.ID, "unknown"); err == nil || len(listIDs(t, s)) != 1 {
		t.Errorf("a delete with an unknown id gave %v and left %v", err, listIDs(t, s))
	}
	must(t, s.Delete(r.Run.ID, r.Run.ID))
	checkEqual(t, "runs and folders", len(listIDs(t, s))+len(keptFolders(t, s)), 0)
}

func TestReviewsAreKeptForEachBug(t *testing.T) {
	s := newStore(t)
	r := storetest.Run("a", 1, report.Passed)
	r.Bugs = make([]report.Bug, 3)
	add(t, s, r)
	for _, step := range []struct {
		bugs     []int
		reviewed bool
		want     []int
	}{
		{[]int{3}, true, []int{3}}, {[]int{1, 1}, true, []int{1, 3}}, {nil, true, []int{1, 2, 3}},
		{[]int{2}, false, []int{1, 3}}, {nil, false, nil},
	} {
		_, err := s.Review(r.Run.ID, step.bugs, step.reviewed)
		must(t, err)
		e, err := s.Get(r.Run.ID)
		must(t, err)
		checkEqual(t, fmt.Sprint(step), e.Reviewed, step.want)
	}
	if _, err := s.Review(r.Run.ID, []int{4}, true); err == nil {
		t.Error("a bug that is not there was reviewed")
	}
}

func TestExpiredExcludesWhatEitherRuleKeeps(t *testing.T) {
	s := newStore(t)
	for minute := range 4 {
		add(t, s, storetest.Run("a", minute, report.Passed))
	}
	add(t, s, storetest.Run("b", 0, report.Passed))
	second := storetest.Run("", 1, report.Passed).Run.Started
	for _, c := range []struct {
		before time.Time
		keep   int
		want   []report.Word
	}{{second, 0, []report.Word{"b-0", "a-0"}}, {time.Time{}, 2, []report.Word{"a-1", "a-0"}}, {second, 1, []report.Word{"a-0"}}} {
		expired, err := s.Expired(c.before, c.keep)
		must(t, err)
		checkEqual(t, fmt.Sprint(c.before, c.keep), IDs(expired), c.want)
	}
}

func TestMigrationsApplyOnceAndWhole(t *testing.T) {
	s := newStore(t)
	add(t, s, storetest.Run("a", 1, report.Passed))
	next := append(slices.Clone(migrations), `ALTER TABLE runs ADD COLUMN later TEXT`)
	if err := s.migrate(append(slices.Clone(next), `NOT SQL`)); err == nil {
		t.Fatal("a broken migration passed")
	}
	must(t, s.migrate(next)) // fails if the column of the broken attempt stayed
	must(t, s.migrate(next))
	checkEqual(t, "runs", listIDs(t, s), []report.Word{"a-1"})
	if _, err := Open(s.dir); err == nil || !strings.Contains(err.Error(), "use a newer one") {
		t.Errorf("opening a store from the future gave %v", err)
	}
}

func TestAnOldStoreIsUpgradedOnceByManyOpeners(t *testing.T) {
	s := newStore(t)
	r, first := storetest.Run("admin.login", 1, report.Failed), storetest.Run("admin.login", 0, report.Failed)
	r.Run.File, r.Agent.OperatorConfig = "/ci/7/gui/admin/login.star", []byte(`{"config_file": "/ci/7/kasmstar.yaml"}`)
	r.Run.Attempts, r.Earlier = 2, []report.Attempt{{N: 1, Folder: "attempts/1"}}
	r.Bugs, first.Bugs = []report.Bug{{Title: "both"}}, []report.Bug{{Title: "first", Screenshot: "a.png"}, {Title: "both"}}
	for name, old := range map[string]*report.Report{"kept": r, "lost": storetest.Run("pay", 2, report.Passed)} {
		must(t, s.write(func(tx *sql.Tx) error {
			return put(tx, &Entry{Digest: old.Digest(), Job: report.Word(name), Reviewed: []int{1}, folder: name})
		}))
	}
	storetest.Write(t, s.folderPath("kept"), storetest.Files(r))
	storetest.Write(t, s.folderPath("kept")+"/attempts/1", storetest.Files(first))
	_, err := s.db.Exec(`DROP TABLE deliveries; PRAGMA user_version = 1`)
	must(t, err)

	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if opened, err := Open(s.dir); err != nil {
				t.Error(err)
			} else {
				opened.Close()
			}
		})
	}
	all.Wait()
	entries, err := s.List(Filter{}, 0)
	must(t, err)
	lost, kept := entries[0], entries[1]
	checkEqual(t, "the rows", fmt.Sprintln(lost.Run.TestID, kept.Run.TestID, kept.Bugs, kept.Reviewed, kept.PassedOnRetry),
		"pay.star gui/admin/login.star 2 [1] true\n")
	whole, err := s.Report(kept)
	must(t, err)
	checkEqual(t, "bugs", whole.Bugs,
		[]report.Bug{{ID: 1, Title: "both"}, {ID: 2, Title: "first", Screenshot: "attempts/1/a.png", Attempt: 1}})
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "holds no store") {
		t.Errorf("got %v", err)
	}
	garbage := strings.Repeat("not a database\n", 100)
	storetest.Write(t, dir, map[string]string{databaseFile: garbage})
	_, err := Create(dir)
	kept, _ := os.ReadFile(filepath.Join(dir, databaseFile))
	if err == nil || !strings.Contains(err.Error(), dir) || string(kept) != garbage {
		t.Errorf("got %v, and the file has %d bytes", err, len(kept))
	}
}

func TestADamagedRowRemovesNothingOutsideTheArtifacts(t *testing.T) {
	s := newStore(t)
	add(t, s, storetest.Run("a", 1, report.Passed))
	_, err := s.db.Exec(`INSERT INTO loose VALUES ('.'), ('/'), ('../artifacts')`)
	must(t, err)
	must(t, s.removeLooseFolders())
	checkEqual(t, "folders", len(keptFolders(t, s)), 1)
}

func TestWritersShareANewStore(t *testing.T) {
	const writers = 6
	dir := filepath.Join(t.TempDir(), "store")
	common := storetest.Folder(t, storetest.Run("common", 0, report.Passed))
	var all sync.WaitGroup
	for i := range writers {
		own := storetest.Folder(t, storetest.Run("own", i, report.Passed))
		all.Go(func() {
			s, err := Create(dir)
			if err != nil {
				t.Error(err)
				return
			}
			defer s.Close()
			for _, folder := range []string{common, own} {
				if _, err := s.Add(folder, Labels{}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	s, err := Open(dir)
	must(t, err)
	defer s.Close()
	must(t, s.removeLooseFolders())
	checkEqual(t, "runs and folders", []int{len(listIDs(t, s)), len(keptFolders(t, s))}, []int{writers + 1, writers + 1})
}

const filesPerRun = 8

// writeUntilKilled adds runs, deletes every other one, and prints each completed operation.
func writeUntilKilled(dir, name string) error {
	s, err := Create(filepath.Join(dir, "store"))
	source := filepath.Join(dir, "sources", name)
	for i := 0; err == nil; i++ {
		r := storetest.Run(name, i, report.Passed)
		files := storetest.Files(r)
		for part := range filesPerRun {
			files[fmt.Sprint("logs/", part)] = string(r.Run.ID)
		}
		if err = storetest.WriteFiles(source, files); err == nil {
			_, err = s.Add(source, Labels{})
		}
		if err == nil && i%2 == 0 {
			fmt.Println("kept", r.Run.ID)
		} else if err == nil {
			if err = s.Delete(r.Run.ID); err == nil {
				fmt.Println("deleted", r.Run.ID)
			}
		}
	}
	return err
}

// killWriter starts a writer, kills it some time after its first line of output, and returns all of its output.
func killWriter(dir, name string, after time.Duration) ([]string, error) {
	cmd := exec.Command(os.Args[0], name)
	cmd.Env = append(os.Environ(), writerVariable+"="+dir)
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	var output []string
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if output = append(output, lines.Text()); len(output) == 1 {
			time.AfterFunc(after, func() { _ = cmd.Process.Kill() })
		}
	}
	_ = cmd.Wait() // the writer never exits successfully
	return output, nil
}

func TestKilledWritersLoseNoRunAndLeaveNoPartialRun(t *testing.T) {
	const slots, rounds = 3, 8
	dir := t.TempDir()
	var output [slots][]string
	var all sync.WaitGroup
	for slot := range slots {
		all.Go(func() {
			for round := range rounds {
				lines, err := killWriter(dir, fmt.Sprintf("w%d.%d", slot, round), time.Duration(round*slots+slot)*1700*time.Microsecond)
				if output[slot] = append(output[slot], lines...); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()

	s, err := Open(filepath.Join(dir, "store"))
	must(t, err)
	defer s.Close()
	entries, err := s.List(Filter{}, 0)
	must(t, err)
	for _, line := range slices.Concat(output[:]...) {
		verb, id, _ := strings.Cut(line, " ")
		if there := slices.Contains(IDs(entries), report.Word(id)); verb != "kept" && verb != "deleted" || there != (verb == "kept") {
			t.Errorf("a writer said %q, and the store has that run: %v", line, there)
		}
	}
	must(t, s.removeLooseFolders())
	for _, e := range entries {
		for part := range filesPerRun {
			text, _ := os.ReadFile(filepath.Join(s.Dir(e), "logs", fmt.Sprint(part)))
			checkEqual(t, "a stored file", string(text), string(e.Run.ID))
		}
	}
	if len(entries) < slots*rounds || len(keptFolders(t, s)) != len(entries) {
		t.Errorf("%d runs have %d folders", len(entries), len(keptFolders(t, s)))
	}
}
