package run

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"kasmstar/engine/config"
	"kasmstar/engine/run/selection"
	"kasmstar/report/folder"
)

// watchInterval is the least time between two looks at the files.
const watchInterval = 150 * time.Millisecond

// Watch knows which scenarios depend on which files, and waits for those files to change. It polls them by path. That
// sees a save by renaming, a folder that is replaced, and a file on a network or container mount, which inotify does not.
type Watch struct {
	// paths are the command line's.
	paths []string
	files map[string]*watchedFile
	// changed holds the files that led to the current run. It is nil in the first, and after a change of the settings.
	changed []string
	began   time.Time
}

type watchedFile struct {
	stamp stamp
	// users holds the scenarios that depend on it. An id with only a path stands for all the scenarios of that file.
	users      map[testID]bool
	isSettings bool
	// changesInRuns counts the runs during which a data file changed, up to maxChangesInRuns. Any other file has none.
	changesInRuns int
}

// maxChangesInRuns is the number of runs in a row after which a data file that changed in each is taken to be written by them.
const maxChangesInRuns = 2

// stamp changes whenever a file does. It is zero for a missing file.
type stamp struct {
	inode             uint64
	size              int64
	modified, changed syscall.Timespec
}

func stampOf(path string) stamp {
	var info syscall.Stat_t
	if syscall.Stat(path, &info) != nil {
		return stamp{}
	}
	return stamp{inode: info.Ino, size: info.Size, modified: info.Mtim, changed: info.Ctim}
}

// NewWatch starts to watch the scenario files at some paths. Call it before the first run.
func NewWatch(paths []string) *Watch {
	w := &Watch{paths: paths, files: map[string]*watchedFile{}, began: time.Now()}
	for path, now := range w.scan() {
		w.files[path] = &watchedFile{stamp: now, users: map[testID]bool{{path: path}: true}}
	}
	return w
}

// Affects reports whether the current run is for an item.
func (w *Watch) Affects(item *Item) bool {
	path := absolute(item.Scenario.File)
	return w.changed == nil || slices.ContainsFunc(w.changed, func(changed string) bool {
		users := w.files[changed].users
		return users[testID{path: path}] || users[testID{path, item.Scenario.Test, item.Variant}]
	})
}

// AffectedFiles returns those of the files that hold a scenario for which Affects may be true.
func (w *Watch) AffectedFiles(files []selection.File) []selection.File {
	isAffected := map[string]bool{}
	for _, changed := range w.changed {
		for user := range w.files[changed].users {
			isAffected[user.path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file selection.File) bool {
		return w.changed != nil && !isAffected[absolute(file.Path)]
	})
}

// LearnSettings watches the operator file, and the place where a new one would be found first.
func (w *Watch) LearnSettings(loaded config.Loaded) {
	for _, path := range []string{loaded.Config.File, absolute(config.FileName), filepath.Join(loaded.Root, config.FileName)} {
		if path != "" {
			w.file(path).isSettings = true
		}
	}
}

// Learn notes what the items' files load, and what those that have run have used. out is the output folder.
func (w *Watch) Learn(items []*Item, out string) {
	isData, seen := map[string]bool{}, map[*listing]bool{}
	add := func(paths [][]byte, user testID) {
		for _, path := range paths {
			if !isBelow(absolute(out), string(path)) || isBelow(absolute(out), user.path) {
				w.file(string(path)).users[user] = true
				isData[string(path)] = !strings.EqualFold(filepath.Ext(string(path)), ".star")
			}
		}
	}
	var addUsed func(item *Item, user testID)
	addUsed = func(item *Item, user testID) {
		add(item.inputs, user)
		for _, setup := range item.started() {
			addUsed(setup, testID{path: user.path})
		}
	}
	for _, item := range items {
		path := absolute(item.Scenario.File)
		if item.listing != nil && !seen[item.listing] {
			seen[item.listing] = true
			add(item.listing.Inputs, testID{path: path})
		}
		addUsed(item, testID{path, item.Scenario.Test, item.Variant})
	}
	for path, data := range isData {
		if data {
			w.files[path].ignoreOwnWrites(stampOf(path))
		}
	}
}

// ignoreOwnWrites keeps a file that the scenarios write from starting one run after another.
func (f *watchedFile) ignoreOwnWrites(now stamp) {
	switch {
	case f.changesInRuns == maxChangesInRuns:
	case now == f.stamp:
		f.changesInRuns = 0
	default:
		f.changesInRuns++
	}
	if f.changesInRuns == maxChangesInRuns {
		f.stamp = now
	}
}

// file returns the state of a file. A new one that has changed since the run began counts as changed.
func (w *Watch) file(path string) *watchedFile {
	if w.files[path] == nil {
		now := stampOf(path)
		if time.Unix(now.changed.Unix()).After(w.began) {
			now = stamp{}
		}
		w.files[path] = &watchedFile{stamp: now, users: map[testID]bool{}}
	}
	return w.files[path]
}

// scan returns the stamps of the known files and of the scenario files that exist now.
func (w *Watch) scan() map[string]stamp {
	stamps := map[string]stamp{}
	for path := range w.files {
		stamps[path] = stampOf(path)
	}
	for _, file := range selection.Files(w.paths) {
		if path := absolute(file.Path); w.files[path] == nil {
			stamps[path] = stampOf(path)
		}
	}
	return stamps
}

// Wait returns the files that have changed, once they have stopped changing. It returns nil when ctx ends.
func (w *Watch) Wait(ctx context.Context) []string {
	var previous map[string]stamp
	for {
		began := time.Now()
		changes := w.scan()
		maps.DeleteFunc(changes, func(path string, now stamp) bool { return w.files[path] != nil && w.files[path].stamp == now })
		if len(changes) > 0 && maps.Equal(changes, previous) && ctx.Err() == nil {
			return w.accept(changes)
		}
		previous = changes
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(max(watchInterval, 10*time.Since(began))): // a large project takes at most a tenth of a core
		}
	}
}

func (w *Watch) accept(changes map[string]stamp) (names []string) {
	w.changed, w.began = slices.Sorted(maps.Keys(changes)), time.Now()
	for _, path := range w.changed {
		if w.files[path] == nil {
			w.files[path] = &watchedFile{users: map[testID]bool{}}
		}
		w.files[path].stamp, w.files[path].users[testID{path: path}] = changes[path], true
		names = append(names, folder.Display(path))
	}
	if slices.ContainsFunc(w.changed, func(path string) bool { return w.files[path].isSettings }) {
		w.changed = nil
	}
	return names
}
