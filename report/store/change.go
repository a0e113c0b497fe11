package store

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"kasmstar/report"
)

// ErrNoBug is the error for a bug that a run does not have.
var ErrNoBug = errors.New("there is no such bug")

// Review marks some of a run's bugs as reviewed or not, and all of them when bugs is empty.
func (s *Store) Review(id report.Word, bugs []int, reviewed bool) (*Entry, error) {
	return s.update(id, func(e *Entry) error {
		if i := slices.IndexFunc(bugs, func(bug int) bool { return bug < 1 || bug > e.Bugs }); i >= 0 {
			return fmt.Errorf("%w: %d, in run %s", ErrNoBug, bugs[i], id)
		}
		var updated []int
		for bug := 1; bug <= e.Bugs; bug++ {
			named := len(bugs) == 0 || slices.Contains(bugs, bug)
			if named && reviewed || !named && slices.Contains(e.Reviewed, bug) {
				updated = append(updated, bug)
			}
		}
		e.Reviewed = updated
		return nil
	})
}

// MarkSent notes the TestRail run that has all the results of some runs.
func (s *Store) MarkSent(ids []report.Word, testRailRun int) error {
	return s.write(func(tx *sql.Tx) error {
		for _, id := range ids {
			e, err := get(tx, id)
			if err == nil && e.TestRailRun != testRailRun {
				e.TestRailRun = testRailRun
				err = put(tx, e)
			}
			if err != nil && !errors.Is(err, ErrNoRun) {
				return err
			}
		}
		return nil
	})
}

func (s *Store) update(id report.Word, change func(*Entry) error) (e *Entry, err error) {
	err = s.write(func(tx *sql.Tx) error {
		if e, err = get(tx, id); err != nil {
			return err
		}
		if err := change(e); err != nil {
			return err
		}
		return put(tx, e)
	})
	return e, err
}

// Delete removes runs with their artifacts. If one of them is not there, it removes none.
func (s *Store) Delete(ids ...report.Word) error {
	err := s.write(func(tx *sql.Tx) error {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
			if err := remove(tx, id); err != nil {
				return err
			}
			if _, err := tx.Exec(`DELETE FROM deliveries WHERE id = ?`, string(id)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.removeLooseFolders()
}

func remove(tx *sql.Tx, id report.Word) error {
	var folder string
	err := tx.QueryRow(`DELETE FROM runs WHERE id = ? RETURNING folder`, string(id)).Scan(&folder)
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%w: %s", ErrNoRun, id)
	} else if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO loose (folder) VALUES (?)`, folder)
	return err
}

// Expired returns the runs that started before a time, except the newest keep runs of each test. A zero time
// matches every run.
func (s *Store) Expired(before time.Time, keep int) ([]*Entry, error) {
	all, err := s.List(Filter{}, 0)
	seen := map[string]int{}
	return slices.DeleteFunc(all, func(e *Entry) bool {
		seen[e.Run.TestID]++
		return seen[e.Run.TestID] <= keep || !before.IsZero() && !e.Run.Started.Before(before)
	}), err
}

// IDs returns the ids of runs.
func IDs(entries []*Entry) []report.Word {
	ids := make([]report.Word, len(entries))
	for i, e := range entries {
		ids[i] = e.Run.ID
	}
	return ids
}
