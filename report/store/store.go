// Package store keeps finished runs: a SQLite database of their digests, and a
// copy of each one's output folder.
//
// A run is in the store once its database row is committed. The row is committed after the folder is
// complete, and deleted before the folder is removed. A folder without a row is listed in the loose table. So
// killing a writer at any moment leaves only complete runs, and loose folders that the next writer removes.
package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
	_ "modernc.org/sqlite" // the driver

	"kasmstar/report"
)

const (
	databaseFile = "runs.db"
	artifactsDir = "artifacts"
)

// ErrNoRun is the error for an id that the store does not hold.
var ErrNoRun = errors.New("there is no such run")

// Entry is a stored run. It is never changed in place.
type Entry struct {
	report.Digest
	// Job is shared by the runs of one command.
	Job report.Word `json:"job"`
	// Reviewed lists the ids of the bugs that have been reviewed.
	Reviewed []int `json:"reviewed,omitempty"`
	// PassedOnRetry is set even if --strict made that a failure.
	PassedOnRetry bool `json:"passed_on_retry,omitempty"`
	// TestRailRun is the TestRail run that last received all of its results.
	TestRailRun int `json:"testrail_run,omitempty"`
	// Partial marks a run that had only a trace. Its finished record may replace it.
	Partial bool `json:"partial,omitempty"`

	folder string
	// searchText is the text that a search looks in, in lower case.
	searchText string
	buildOrder string
}

// Tried reports whether the run says anything about its test. One that was skipped or stopped does not.
func (e *Entry) Tried() bool { return e.Standing != report.Skipped && e.Run.State != report.Stopped }

func passedOnRetry(r *report.Report) bool {
	// A run that failed with no Failure did so only because of --strict.
	strict := r.Verdict == report.AppFailed && r.Failure == nil && len(r.Earlier) > 0
	return r.Run.Attempts > 1 && (strict || r.Digest().Standing == report.Passed)
}

// Store is an open store. It is safe for concurrent use, also by several processes on one machine.
type Store struct {
	dir string
	db  *sql.DB
}

// Create opens the store in dir, and makes it first if there is none.
func Create(dir string) (*Store, error) {
	if err := os.MkdirAll(filepath.Join(dir, artifactsDir), 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the store %s: %w", dir, err)
	}
	return open(dir)
}

// Open opens a store that exists.
func Open(dir string) (*Store, error) {
	if _, err := os.Stat(filepath.Join(dir, databaseFile)); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no store: make one with kasmstar run --store or kasmstar runs import", dir)
	}
	return open(dir)
}

func open(dir string) (*Store, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	// SQLite does not wait for its lock when it switches a new database to WAL, so a folder lock serializes opening.
	lock, err := lockFolder(absolute, unix.LOCK_EX)
	if err != nil {
		return nil, fmt.Errorf("cannot open the store %s: %w", dir, err)
	}
	defer lock.Close()
	address := url.URL{Scheme: "file", Path: filepath.Join(absolute, databaseFile),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	s := &Store{dir: absolute, db: db}
	if err := s.migrate(migrations); err != nil {
		db.Close()
		return nil, fmt.Errorf("cannot open the store %s: %w", dir, err)
	}
	return s, nil
}

// lockFolder locks a folder until the returned file is closed or the process dies.
func lockFolder(dir string, how int) (*os.File, error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(file.Fd()), how)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// Close releases the store.
func (s *Store) Close() error { return s.db.Close() }

// Dir returns the copy of a run's output folder.
func (s *Store) Dir(e *Entry) string { return s.folderPath(e.folder) }

// Report returns the whole report of a run.
func (s *Store) Report(e *Entry) (*report.Report, error) {
	r, _, err := readRecord(s.Dir(e), e.Run)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("its record is missing from %s", s.Dir(e))
	}
	if err != nil {
		return nil, fmt.Errorf("run %s of %s: %w", e.Run.ID, e.Run.Name, err)
	}
	r.Run = e.Run
	return r, nil
}

// Get returns the run with an id.
func (s *Store) Get(id report.Word) (*Entry, error) { return get(s.db, id) }

type querier interface {
	QueryRow(query string, args ...any) *sql.Row
}

func get(from querier, id report.Word) (*Entry, error) {
	var folder string
	var data []byte
	err := from.QueryRow(`SELECT folder, entry FROM runs WHERE id = ?`, string(id)).Scan(&folder, &data)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("%w: %s", ErrNoRun, id)
	} else if err != nil {
		return nil, err
	}
	return decodeEntry(folder, data)
}

func decodeEntry(folder string, data []byte) (*Entry, error) {
	e := &Entry{folder: folder}
	if err := json.Unmarshal(data, e); err != nil {
		return nil, fmt.Errorf("the store's row for the folder %s is damaged: %w", folder, err)
	}
	completeTestID(&e.Run, "") // an older kasmstar may have had the store open since before its upgrade
	e.searchText, e.buildOrder = searchTextOf(e), buildOrder(e.Run.Build)
	return e, nil
}

// List returns the runs that pass a filter, newest first. A limit of 0 takes all.
func (s *Store) List(filter Filter, limit int) ([]*Entry, error) {
	rows, err := s.db.Query(`SELECT folder, entry FROM runs ORDER BY started DESC, id DESC`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var found []*Entry
	for (limit == 0 || len(found) < limit) && rows.Next() {
		var folder string
		var data sql.RawBytes
		if err := rows.Scan(&folder, &data); err != nil {
			return nil, err
		}
		e, err := decodeEntry(folder, data)
		if err != nil {
			return nil, err
		}
		if filter.Matches(e) {
			found = append(found, e)
		}
	}
	return found, rows.Err()
}

// write runs a transaction that holds the write lock from its start.
func (s *Store) write(change func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // after a commit there is nothing to roll back
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func put(tx *sql.Tx, e *Entry) error {
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	// The timestamp has a fixed width, so that it sorts correctly as text.
	started := e.Run.Started.In(time.UTC).Format("2006-01-02T15:04:05.000000000Z")
	_, err = tx.Exec(`INSERT OR REPLACE INTO runs (id, started, folder, entry) VALUES (?, ?, ?, ?)`,
		string(e.Run.ID), started, e.folder, string(data))
	return err
}
