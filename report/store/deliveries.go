package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"kasmstar/report"
)

// Destination is a run of a TestRail instance.
type Destination struct {
	URL string
	Run int
}

// Delivery is one result for TestRail. The status is part of it, because a finished record may replace a partial one.
type Delivery struct {
	Run          report.Word
	Case, Status int
}

// DeliveryState says how far a result has come. The zero value is for one that was not sent, or was refused.
type DeliveryState struct {
	// SentAt is when its request began.
	SentAt time.Time
	// Arrived is set once TestRail has confirmed it.
	Arrived bool
}

// LockExports waits until no other export to TestRail runs from this store, in any process.
func (s *Store) LockExports(ctx context.Context) (*os.File, error) {
	dir := filepath.Join(s.dir, artifactsDir) // the store's own folder has the lock for opening it
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for {
		lock, err := lockFolder(dir, unix.LOCK_EX|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return lock, err
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Deliveries returns the state of each result that was sent to a destination.
func (s *Store) Deliveries(to Destination) (map[Delivery]DeliveryState, error) {
	const query = `SELECT id, case_id, status, sent_ms, arrived FROM deliveries WHERE url = ? AND testrail_run = ?`
	rows, err := s.db.Query(query, to.URL, to.Run)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	states := map[Delivery]DeliveryState{}
	for rows.Next() {
		var d Delivery
		var sentMS int64
		var arrived bool
		if err := rows.Scan(&d.Run, &d.Case, &d.Status, &sentMS, &arrived); err != nil {
			return nil, err
		}
		states[d] = DeliveryState{time.UnixMilli(sentMS), arrived}
	}
	return states, rows.Err()
}

// SetDeliveries gives some results a state.
func (s *Store) SetDeliveries(to Destination, deliveries []Delivery, state DeliveryState) error {
	if len(deliveries) == 0 {
		return nil
	}
	return s.write(func(tx *sql.Tx) (err error) {
		for _, d := range deliveries {
			key := []any{to.URL, to.Run, string(d.Run), d.Case, d.Status}
			if state == (DeliveryState{}) {
				_, err = tx.Exec(`DELETE FROM deliveries WHERE (url, testrail_run, id, case_id, status) = (?, ?, ?, ?, ?)`, key...)
			} else {
				row := slices.Concat(key, []any{state.SentAt.UnixMilli(), state.Arrived})
				_, err = tx.Exec(`REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?)`, row...)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
