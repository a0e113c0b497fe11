package store

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"kasmstar/report"
	"kasmstar/report/folder"
)

// Labels supplies values that a record lacks. Tags are added to the record's own tags.
type Labels struct {
	Job                  report.Word
	Build, BuildURL, Env string
	Tags                 []string
}

// Add stores the run whose output folder is dir, and reports whether it is new.
func (s *Store) Add(dir string, labels Labels) (added bool, err error) {
	return s.add(dir, report.Run{}, labels)
}

// Import stores every run at or below a folder, and counts the new runs and those already stored. It
// continues after a record that it cannot read.
func (s *Store) Import(top string, labels Labels) (added, known int, err error) {
	dirs, err := findRunDirs(top)
	errs := []error{err}
	listings := map[string]listing{}
	for _, dir := range dirs {
		absolute, _ := filepath.Abs(dir) // without a working folder, nothing was found
		parent := filepath.Dir(absolute)
		if _, read := listings[parent]; !read {
			listings[parent] = readListing(parent)
		}
		own := labels
		run, listed := listings[parent].runs[filepath.Base(absolute)]
		if listed {
			own.Job = listings[parent].job
		}
		switch isNew, err := s.add(dir, run, own); {
		case err != nil:
			errs = append(errs, err)
		case isNew:
			added++
		default:
			known++
		}
	}
	return added, known, errors.Join(errs...)
}

func (s *Store) add(dir string, known report.Run, labels Labels) (added bool, err error) {
	if isStore(dir) {
		return false, fmt.Errorf("%s is a store, and cannot be a run's folder too", dir)
	}
	r, partial, err := readRecord(dir, known)
	if err != nil {
		return false, err
	}
	r.Run.Build, r.Run.BuildURL = cmp.Or(r.Run.Build, labels.Build), cmp.Or(r.Run.BuildURL, labels.BuildURL)
	r.Run.Env = cmp.Or(r.Run.Env, labels.Env)
	for _, tag := range labels.Tags {
		if !slices.Contains(r.Run.Tags, tag) {
			r.Run.Tags = append(r.Run.Tags, tag)
		}
	}
	e := &Entry{Digest: r.Digest(), Job: cmp.Or(labels.Job, "job-"+r.Run.ID), Partial: partial, PassedOnRetry: passedOnRetry(r)}
	if _, wanted, err := shouldStore(s.db, e); !wanted {
		return false, err
	}
	added, err = s.insert(e, dir)
	if err != nil {
		err = fmt.Errorf("cannot store %s: %w", dir, err)
	}
	_ = s.removeLooseFolders() // the next writer retries what stays, and prune reports it
	return added, err
}

// shouldStore reports whether e is new or completes a partial run. It also returns the stored run with the
// same id, if any.
func shouldStore(from querier, e *Entry) (old *Entry, wanted bool, err error) {
	old, err = get(from, e.Run.ID)
	if errors.Is(err, ErrNoRun) {
		return nil, true, nil
	}
	return old, err == nil && old.Partial && !e.Partial, err
}

func (s *Store) insert(e *Entry, dir string) (added bool, err error) {
	name, lock, err := s.newFolder()
	if err != nil {
		return false, err
	}
	defer lock.Close()
	e.folder = name
	if err := copyFolder(s.Dir(e), dir); err != nil {
		return false, err
	}
	err = s.write(func(tx *sql.Tx) error {
		old, wanted, err := shouldStore(tx, e) // another writer may have been quicker
		if !wanted {
			return err
		}
		if old != nil {
			if err := remove(tx, old.Run.ID); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`DELETE FROM loose WHERE folder = ?`, name); err != nil {
			return err
		}
		added = true
		return put(tx, e)
	})
	return added && err == nil, err
}

// listing holds what a summary.json says about the scenario folders beside it.
type listing struct {
	runs map[string]report.Run
	job  report.Word
}

func readListing(dir string) listing {
	summary, err := folder.ReadSummary(dir)
	if err != nil || len(summary.Scenarios) == 0 {
		return listing{}
	}
	first := filepath.Join(dir, folder.SafeName(summary.Scenarios[0].Name))
	l := listing{runs: map[string]report.Run{}, job: "job-" + fingerprint(first, "")}
	for _, s := range summary.Scenarios {
		l.runs[s.Name] = report.Run{Name: s.Name, File: s.File}
	}
	return l
}

// findRunDirs returns the output folders of scenarios at or below dir.
func findRunDirs(dir string) ([]string, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	var found []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil || !entry.IsDir():
			return err
		case name != "." && isStore(path):
			return fs.SkipDir
		case exists(filepath.Join(path, folder.SummaryFile)):
			return nil
		case exists(filepath.Join(path, folder.ReportFile)) || exists(filepath.Join(path, folder.TraceFile)):
			found = append(found, path)
			return fs.SkipDir
		}
		return nil
	})
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%s holds no %s or %s", dir, folder.ReportFile, folder.TraceFile)
	}
	return found, err
}
