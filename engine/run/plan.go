package run

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/run/selection"
	"kasmstar/engine/run/worker"
	"kasmstar/report"
	"kasmstar/report/folder"
)

// Item is a scenario with its place in a run.
type Item struct {
	Scenario engine.Scenario
	// Folder is its folder's name, or "" for the output folder itself.
	Folder string
	// Ended is set when it is known beforehand that it cannot run.
	Ended *report.Ended

	visit *Visit
	// asker is the item that first needed this setup, and setups those that this one did.
	asker   *Item
	setups  []*Item
	awaited *Item
	entry   report.Scenario
}

// Visit is a guest's stay in a worker.
type Visit struct {
	// Name is the guest's key in Runtime.Guests, and the name in its record.
	Name string
	// Conn is the guest's end of a worker.Pair.
	Conn *os.File
	// Mistake is an error in the settings, which is recorded in place of the visit.
	Mistake error
}

// Path returns what selects the item on the command line.
func (i *Item) Path() string {
	if i.asker != nil {
		return i.asker.Path()
	}
	if i.Scenario.Test == "" {
		return i.Scenario.File
	}
	return i.Scenario.File + selection.TestSeparator + i.Scenario.Test
}

// Refuse returns an item for each file, which records the same mistake.
func (r *Runner) Refuse(files []selection.File, mistake error) []*Item {
	var items []*Item
	for _, file := range files {
		items = append(items, unrunnable(file.Path, engine.Ending(mistake)))
	}
	r.name(items)
	return items
}

func unrunnable(path string, ended report.Ended) *Item {
	return &Item{Scenario: engine.ScenarioOf(path), Ended: &ended}
}

// Discover lists the scenarios of the files. A file that cannot be listed is one
// item, which records why.
func (r *Runner) Discover(files []selection.File) []*Item {
	var items []*Item
	for _, file := range files {
		found := r.list(file)
		for _, variable := range found.Secrets {
			r.learnSecret(variable)
		}
		if found.Ended != nil {
			items = append(items, unrunnable(file.Path, *found.Ended))
		} else {
			items = append(items, wanted(file, found.Scenarios)...)
		}
	}
	if len(files) > 1 {
		r.Close() // it has every file in memory, which would count against a scenario
	}
	r.name(items)
	return items
}

func (r *Runner) list(file selection.File) *listing {
	failed := func(err error) *listing { return &listing{Ended: new(engine.Ending(err))} }
	if file.Err != nil {
		return failed(file.Err)
	}
	if why := r.stopped(); why != nil {
		return failed(why.Fault())
	}
	w, err := r.startWorker(nil)
	if err != nil {
		return failed(err)
	}
	settings := r.settings()
	limit := listingTime(&settings.Config)
	watch := r.watch(w, limit, slowListing(file.Path, limit), 2*time.Second)
	defer watch.end()

	var answer reply
	if worker.Send(w, newRequest(settings, file.Path, "", nil)) == nil && json.Unmarshal(<-w.Lines(), &answer) == nil {
		if r.idle = w; answer.Listed.Ended != nil {
			r.Close() // it may have been told to stop, which it would not forget
		}
		return answer.Listed
	}
	w.Close()
	found := failed(watch.death())
	found.Ended.Failure.Source = file.Path
	return found
}

// wanted picks the tests that the command line names. The name of a test with
// cases stands for them all.
func wanted(file selection.File, scenarios []engine.Scenario) []*Item {
	var items []*Item
	var tests []string
	for _, s := range scenarios {
		tests = append(tests, s.Test)
	}
	covers := func(name, test string) bool {
		return test == name || strings.HasPrefix(test, name+"-") && !slices.Contains(tests, name)
	}
	for _, s := range scenarios {
		s.File = file.Path
		if file.Tests == nil || slices.ContainsFunc(file.Tests, func(name string) bool { return covers(name, s.Test) }) {
			items = append(items, &Item{Scenario: s})
		}
	}
	for _, name := range file.Tests {
		if !slices.ContainsFunc(tests, func(test string) bool { return covers(name, test) }) {
			mistake := fault.New(fault.Scenario, "%s has no test %q%s", file.Path, name, fault.DidYouMean(name, tests))
			items = append(items, unrunnable(file.Path, engine.Ending(mistake)))
		}
	}
	return items
}

// name gives each item a folder. Where files in different folders give one name,
// it starts with as many of those folders as tell them apart.
func (r *Runner) name(items []*Item) {
	namesakes := map[string][]*Item{}
	for _, item := range items {
		item.Scenario.Name = r.redactor.Text(item.Scenario.Name)
		key := strings.ToLower(folder.SafeName(item.Scenario.Name))
		namesakes[key] = append(namesakes[key], item)
	}
	for _, group := range namesakes {
		depth := 0
		for deepest := len(distinct(group, mostFolders)); len(distinct(group, depth)) < deepest; {
			depth++
		}
		for _, item := range group {
			item.Scenario.Name = r.redactor.Text(lastFolders(item.Scenario.File, depth)) + item.Scenario.Name
		}
	}
	for _, item := range items {
		item.Folder = r.names.Take(item.Scenario.Name)
	}
}

const mostFolders = 64

func distinct(items []*Item, depth int) map[string]bool {
	prefixes := map[string]bool{}
	for _, item := range items {
		prefixes[lastFolders(item.Scenario.File, depth)] = true
	}
	return prefixes
}

// lastFolders returns "a.b." for a/b/c.star, at a depth of two or more.
func lastFolders(file string, depth int) string {
	folders := strings.FieldsFunc(filepath.Dir(file), func(r rune) bool { return r == '/' || r == '.' })
	folders = folders[max(len(folders)-depth, 0):]
	return strings.Join(append(folders, ""), ".")
}

// Repeat returns the items so many times over, each time in folders of their own.
func (r *Runner) Repeat(items []*Item, times int) []*Item {
	all := slices.Clone(items)
	for range times - 1 {
		for _, item := range items {
			if item.Ended == nil {
				all = append(all, &Item{Scenario: item.Scenario, Folder: r.names.Take(item.Folder)})
			}
		}
	}
	return all
}
