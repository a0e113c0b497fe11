package run

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/run/selection"
	"kasmstar/engine/run/worker"
	"kasmstar/report"
	"kasmstar/report/folder"
	"kasmstar/report/testid"
)

// Reject returns an item for each file. Each item records cause and does not run.
func (r *Runner) Reject(files []selection.File, cause error) []*Item {
	var items []*Item
	for _, file := range files {
		items = append(items, unrunnableItem(file.Path, engine.Ending(cause)))
	}
	r.assignFolders(items)
	return items
}

func unrunnableItem(path string, ended report.Ended) *Item {
	return &Item{Scenario: engine.ScenarioOf(path), Ended: &ended}
}

// Discover lists the scenarios of the files, once for each variant, whose parameters may change what a file declares.
// A file that cannot be listed becomes one item that records the error.
func (r *Runner) Discover(files []selection.File) []*Item {
	var items []*Item
	variants := r.options.variantNames()
	for _, variant := range variants {
		for _, item := range r.discoverIn(variant, files) {
			item.Variant, items = variant, append(items, item)
		}
		// The worker has every file in memory, which would count against a scenario's limit, and the variant's environment.
		if len(files) > 1 || len(variants) > 1 {
			r.Close()
		}
	}
	r.assignFolders(items)
	return items
}

func (r *Runner) discoverIn(variant string, files []selection.File) (items []*Item) {
	for _, file := range files {
		found := r.list(file, variant)
		for _, variable := range found.Secrets {
			r.learnSecret(variable)
		}
		first := len(items)
		r.redactor.AddLearned(found.Written)
		if found.Ended != nil {
			items = append(items, unrunnableItem(file.Path, *found.Ended))
		} else {
			items = append(items, selectTests(file, found.Scenarios)...)
		}
		for _, item := range items[first:] {
			item.listing = found
		}
	}
	return items
}

func (r *Runner) list(file selection.File, variant string) *listing {
	failed := func(err error) *listing { return &listing{Ended: new(engine.Ending(err))} }
	if file.Err != nil {
		return failed(file.Err)
	}
	if reason := r.stopReason(); reason != nil {
		return failed(reason.Fault())
	}
	w, err := r.startWorker(nil)
	if err != nil {
		return failed(err)
	}
	settings := r.settingsFor(variant)
	limit := listingTimeout(&settings.Config)
	dog := r.startWatchdog(r.stopping, w, limit, listingTimeoutStop(file.Path, limit), 2*time.Second)
	defer dog.end()

	var answer reply
	if worker.Send(w, newRequest(settings, file.Path, "", nil)) == nil && json.Unmarshal(<-w.Lines(), &answer) == nil {
		if r.idle = w; answer.Listed.Ended != nil {
			r.Close() // the worker may have been stopped, which cannot be undone
		}
		return answer.Listed
	}
	w.Close()
	found := failed(dog.exitError())
	found.Ended.Failure.Source = file.Path
	return found
}

// selectTests returns the items for the tests that the command line names. The name
// of a test with cases selects all its cases.
func selectTests(file selection.File, scenarios []engine.Scenario) []*Item {
	var items []*Item
	var tests []string
	isTest := map[string]bool{}
	for _, s := range scenarios {
		tests, isTest[s.Test] = append(tests, s.Test), true
	}
	covers := func(name, test string) bool {
		return test == name || strings.HasPrefix(test, name+"-") && !isTest[name]
	}
	for _, s := range scenarios {
		s.File = file.Path
		if file.Tests == nil || slices.ContainsFunc(file.Tests, func(name string) bool { return covers(name, s.Test) }) {
			items = append(items, &Item{Scenario: s})
		}
	}
	for _, name := range file.Tests {
		if !slices.ContainsFunc(tests, func(test string) bool { return covers(name, test) }) {
			cause := fault.New(fault.Scenario, "%s has no test %q%s", file.Path, name, fault.DidYouMean(name, tests))
			items = append(items, unrunnableItem(file.Path, engine.Ending(cause)))
		}
	}
	return items
}

// assignFolders gives each item an output folder. If scenarios from different folders have the
// same name, each name is prefixed with as many parent folders as are needed to tell them apart.
func (r *Runner) assignFolders(items []*Item) {
	identify(items)
	byName := map[string][]*Item{}
	for _, item := range items {
		item.Scenario.Name = r.redactor.Text(item.Scenario.Name)
		key := strings.ToLower(folder.SafeName(item.Scenario.Name))
		byName[key] = append(byName[key], item)
	}
	for _, group := range byName {
		depth := 0
		for deepest := len(distinctPrefixes(group, maxFolderDepth)); len(distinctPrefixes(group, depth)) < deepest; {
			depth++
		}
		for _, item := range group {
			item.Scenario.Name = r.redactor.Text(testid.FolderPrefix(item.Scenario.File, depth)) + item.Scenario.Name
		}
	}
	for _, item := range items {
		item.Scenario.Name = withVariant(item.Scenario.Name, r.redactor.Text(item.Variant))
		item.Folder = r.names.Take(item.Scenario.Name)
	}
}

const maxFolderDepth = 64

func distinctPrefixes(items []*Item, depth int) map[string]bool {
	prefixes := map[string]bool{}
	for _, item := range items {
		prefixes[testid.FolderPrefix(item.Scenario.File, depth)] = true
	}
	return prefixes
}

// Repeat returns the items repeated the given number of times. Each repetition has its own folders.
func (r *Runner) Repeat(items []*Item, times int) []*Item {
	all := slices.Clone(items)
	for range times - 1 {
		for _, item := range items {
			if item.Ended == nil {
				name := r.names.Take(item.Folder)
				all = append(all, &Item{
					Scenario: item.Scenario, Variant: item.Variant, Folder: name, identity: item.identity, listing: item.listing,
				})
			}
		}
	}
	return all
}
