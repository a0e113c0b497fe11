package run

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kasmstar/engine/config"
	"kasmstar/engine/run/selection"
	"kasmstar/report"
	"kasmstar/report/folder"
)

// testID identifies a scenario from one run to the next, which its name does not: that depends on the run's other files.
type testID struct{ path, test, variant string }

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// Failures is what an output folder remembers: the scenarios that did not pass when they last ran there.
type Failures struct {
	runner *Runner
	// failed holds each one's folder.Failed.File.
	failed map[testID]string
	// readErr says why there is no earlier list.
	readErr error
	// Gone describes the failures that are forgotten because their test or file no longer exists.
	Gone []string
}

// RecallFailures reads the output folder's list. discovered is all that Discover returned, and variants are all that the
// settings define.
func (r *Runner) RecallFailures(discovered []*Item, variants []config.Variant) *Failures {
	const isGone = " did not pass, and no longer exists"
	f := &Failures{runner: r, failed: map[testID]string{}}
	var stored []folder.Failed
	stored, f.readErr = folder.ReadFailed(r.options.Out.Dir)
	isFound, tests := f.index(discovered)
	defined := (&Options{Variants: variants}).variantNames()
	for _, old := range stored {
		path, exists := f.locate(old, isFound)
		if !exists {
			f.Gone = append(f.Gone, old.File+isGone)
			continue
		}
		inVariants := defined // so that renaming a variant forgets nothing
		if slices.Contains(defined, old.Variant) {
			inVariants = []string{old.Variant}
		}
		for _, variant := range inVariants {
			switch declared := tests[testID{path, "", variant}]; {
			case declared == nil || declared[old.Test]:
				f.failed[testID{path, old.Test, variant}] = old.File
			case old.Test == "":
				for test := range declared {
					f.failed[testID{path, test, variant}] = old.File
				}
			default:
				f.Gone = append(f.Gone, withVariant(old.File+selection.TestSeparator+old.Test, variant)+isGone)
			}
		}
	}
	f.Gone = slices.Compact(f.Gone)
	return f
}

// index returns the paths of the items' files, and the tests that each declares in each variant in which it could be listed.
func (f *Failures) index(items []*Item) (isFound map[string]bool, tests map[testID]map[string]bool) {
	isFound, tests = map[string]bool{}, map[testID]map[string]bool{}
	for _, item := range items {
		file := f.idOf(item)
		file.test, isFound[file.path] = "", true
		if item.listing.Ended != nil || tests[file] != nil {
			continue
		}
		tests[file] = map[string]bool{}
		for _, scenario := range item.listing.Scenarios {
			tests[file][f.storable(scenario.Test)] = true
		}
	}
	return isFound, tests
}

// locate returns where the file of an earlier failure is now.
func (f *Failures) locate(old folder.Failed, isFound map[string]bool) (path string, exists bool) {
	paths := []string{old.Path, f.storable(filepath.Join(f.runner.options.Settings.Root, old.File))}
	i := slices.IndexFunc(paths, func(path string) bool { return isFound[path] })
	if i < 0 {
		i = slices.IndexFunc(paths, mayExist)
	}
	return paths[max(i, 0)], i >= 0
}

func mayExist(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// storable returns a name as the list holds it.
func (f *Failures) storable(name string) string {
	return strings.ToValidUTF8(f.runner.redactor.Text(name), "\uFFFD")
}

func (f *Failures) idOf(item *Item) testID {
	return testID{f.storable(absolute(item.Scenario.File)), f.storable(item.Scenario.Test), item.Variant}
}

// Only returns the items that did not pass, and those that cannot be listed now. If none of the items is known to have
// failed it returns them all, so that the verdict still says something. message tells the user which it was.
func (f *Failures) Only(items []*Item) (failed []*Item, message string) {
	count, dir := 0, folder.Display(f.runner.options.Out.Dir)
	for _, item := range items {
		if _, isFailed := f.failed[f.idOf(item)]; isFailed {
			failed, count = append(failed, item), count+1
		} else if item.Ended != nil {
			failed = append(failed, item)
		}
	}
	switch {
	case errors.Is(f.readErr, fs.ErrNotExist):
		return items, "there is no earlier run in " + dir + ", so every scenario runs"
	case f.readErr != nil:
		return items, f.readErr.Error() + ", so every scenario runs"
	case count == 0:
		return items, "none of these scenarios failed when it last ran in " + dir + ", so every one runs"
	}
	return failed, fmt.Sprintf("%d of %d scenarios did not pass when they last ran in %s", count, len(items), dir)
}

// Begin writes the list as though all the items had failed, which stands if the run is killed.
func (f *Failures) Begin(items []*Item) error {
	pending := maps.Clone(f.failed)
	for _, item := range items {
		f.add(pending, item)
	}
	return f.write(pending)
}

// End writes the list after a run of the items. What did not run keeps its place.
func (f *Failures) End(items []*Item) error {
	for _, item := range items {
		if item.Ended == nil {
			delete(f.failed, f.idOf(item))
		}
	}
	for _, item := range items {
		if !item.passedWithSetups() {
			f.add(f.failed, item)
		}
	}
	return f.write(f.failed)
}

// CountOutside returns how many on the list are none of the items.
func (f *Failures) CountOutside(items []*Item) int {
	others := maps.Clone(f.failed)
	for _, item := range items {
		delete(others, f.idOf(item))
	}
	return len(others)
}

// started returns the setups that the item was the first to need and, for a setup, its teardown.
func (i *Item) started() []*Item {
	if i.teardown == nil {
		return i.setups
	}
	return append(slices.Clone(i.setups), i.teardown)
}

// passedWithSetups is false too if something that the item started did not pass, as only a test can start that again.
func (i *Item) passedWithSetups() bool {
	return i.entry.Verdict.Passes() && i.entry.Result != report.NoSuccess &&
		!slices.ContainsFunc(i.started(), func(setup *Item) bool { return !setup.passedWithSetups() })
}

func (f *Failures) add(to map[testID]string, item *Item) {
	if item.Scenario.Test == "" && item.listing.Ended == nil && item.listing.Scenarios[0].Test != "" {
		return // it stands for a name on the command line that its suite lacks
	}
	file, _ := filepath.Rel(f.runner.options.Settings.Root, absolute(item.Scenario.File)) // both are absolute
	to[f.idOf(item)] = f.storable(file)
}

func (f *Failures) write(failed map[testID]string) error {
	var list []folder.Failed
	for id, file := range failed {
		// The run may have learnt of a secret since the name was read.
		list = append(list, folder.Failed{
			Path: f.storable(id.path), File: f.storable(file), Test: f.storable(id.test), Variant: id.variant,
		})
	}
	return f.runner.options.Out.WriteFailed(list)
}

// FailedFiles returns the files that still exist, of those in which something did not pass when it last ran in an output folder.
func FailedFiles(out, root string) (paths []string) {
	stored, _ := folder.ReadFailed(out) // with no list there are no files
	for _, old := range stored {
		candidates := []string{filepath.Join(root, old.File), old.Path}
		if i := slices.IndexFunc(candidates, mayExist); i >= 0 {
			paths = append(paths, folder.Display(candidates[i]))
		}
	}
	return slices.Compact(paths)
}
