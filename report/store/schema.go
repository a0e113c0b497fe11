package store

import (
	"database/sql"
	"fmt"
)

// migrations take the database from each version to the next. One that has been
// released is never edited: a change is a new item at the end.
var migrations = []string{`
	CREATE TABLE runs (
		id      TEXT PRIMARY KEY NOT NULL,
		started TEXT NOT NULL,
		folder  TEXT NOT NULL,
		entry   TEXT NOT NULL
	) STRICT;
	CREATE INDEX runs_by_start ON runs (started, id);

	-- Folders of artifacts that belong to no run: not yet, or no longer.
	CREATE TABLE loose (folder TEXT PRIMARY KEY NOT NULL) STRICT;

	-- The latest change to each run, from which a Catalog catches up.
	CREATE TABLE changes (serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE) STRICT;
	CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN REPLACE INTO changes (id) VALUES (new.id); END;
	CREATE TRIGGER run_changed AFTER UPDATE ON runs BEGIN REPLACE INTO changes (id) VALUES (new.id); END;
	CREATE TRIGGER run_removed AFTER DELETE ON runs BEGIN REPLACE INTO changes (id) VALUES (old.id); END;
`, `
	-- Each result that has gone to TestRail. It is written before the request, so that a kill cannot hide one.
	CREATE TABLE deliveries (
		url          TEXT NOT NULL,
		testrail_run INTEGER NOT NULL,
		id           TEXT NOT NULL,
		case_id      INTEGER NOT NULL,
		status       INTEGER NOT NULL,
		sent_ms      INTEGER NOT NULL,
		arrived      INTEGER NOT NULL,
		PRIMARY KEY (url, testrail_run, id, case_id, status)
	) STRICT, WITHOUT ROWID;
	CREATE INDEX deliveries_by_run ON deliveries (id);
`}

// entriesVersion is the schema version since which the rows hold all that an Entry has.
const entriesVersion = 2

// migrate applies the steps that the database has not had, all or none. The caller holds the folder's lock.
func (s *Store) migrate(steps []string) error {
	var version int
	if err := s.db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil || version == len(steps) {
		return err
	}
	if version > len(steps) || version < 0 {
		return fmt.Errorf("its schema is version %d, and this kasmstar knows only up to %d: use a newer one", version, len(steps))
	}
	return s.write(func(tx *sql.Tx) error {
		for i, step := range steps[version:] {
			if _, err := tx.Exec(step); err != nil {
				return fmt.Errorf("moving to schema version %d: %w", version+i+1, err)
			}
		}
		if version < entriesVersion {
			if err := s.upgradeEntries(tx); err != nil {
				return fmt.Errorf("moving to schema version %d: %w", entriesVersion, err)
			}
		}
		_, err := tx.Exec(fmt.Sprintf(`PRAGMA user_version = %d`, len(steps)))
		return err
	})
}
