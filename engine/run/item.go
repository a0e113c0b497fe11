package run

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"kasmstar/engine"
	"kasmstar/engine/models"
	"kasmstar/engine/run/selection"
	"kasmstar/report"
	"kasmstar/report/console"
	"kasmstar/report/folder"
)

// Item is one scenario of a run.
type Item struct {
	Scenario engine.Scenario
	// Variant is the name of the variant that it runs in, or "". Scenario.Name ends with it.
	Variant string
	// Folder is the name of the item's output folder, or "" for the run's output folder itself.
	Folder string
	// Ended is set if the item is known in advance not to run.
	Ended *report.Ended

	identity identity

	// listing is that of the item's file, if Discover made the item. inputs holds the files that it used, under Settings.Watch.
	listing *listing
	inputs  [][]byte

	hosted *HostedSession
	// requester is the item that first needed this setup. setups holds the setups that this item was the first to need.
	requester *Item
	setups    []*Item
	awaited   *Item
	teardown  *Item
	entry     report.Scenario

	// mutation is set under Mutate. mutant is set if an action is left out, and otherwise actionTexts holds the actions by row.
	mutation    *engine.Mutation
	mutant      *Mutant
	actionTexts map[int]string
}

// HostedSession describes a session that a worker serves over a connection, such as an MCP session.
type HostedSession struct {
	// Name is the key in Runtime.Handlers, and the name in the session's record.
	Name string
	// Conn is the worker's end of a worker.Pair.
	Conn *os.File
	// SettingsErr is an error in the settings. If it is set, it is recorded and the session does not start.
	SettingsErr error
}

// Path returns the command-line argument that selects the item.
func (i *Item) Path() string {
	if i.requester != nil {
		return i.requester.Path()
	}
	if i.Scenario.Test == "" {
		return i.Scenario.File
	}
	return i.Scenario.File + selection.TestSeparator + i.Scenario.Test
}

// runItem runs a scenario as often as its retries allow, and finishes its
// folder. It returns the last attempt.
func (r *Runner) runItem(item *Item) *attempt {
	name := cmp.Or(item.Folder, item.Scenario.Name)
	var display *console.Scenario
	if skipped := r.notStarted(item); skipped != nil && (item.Ended == nil || skipped.Cause != report.CauseSkipped) {
		item.Ended = skipped
	} else {
		display = r.options.Console.Begin(name, r.redactor.Text(item.Scenario.File))
	}

	a := &attempt{runner: r, item: item, console: display}
	var err error
	if a.dir, err = r.options.Out.Scenario(item.Folder); err == nil {
		err = a.runWithRetries()
	}
	if err == nil && item.Folder == "" {
		err = a.endOnlyRecord()
	}
	if err == nil {
		err = folder.WriteDone(a.dir, a.report.Verdict)
	}
	if err == nil {
		item.entry = report.Summarize(name, a.report)
	} else {
		item.entry = r.unrecordedEntry(item, name, err)
	}
	if !item.entry.Verdict.Passes() {
		r.noteFailure(item, err)
	}
	if err == nil && item.mutation != nil {
		a.noteMutation()
	}
	if display != nil && item.mutant != nil {
		display.EndSilently(item.mutant.Noticed)
	} else if display != nil {
		display.End(&item.entry, folder.Display(a.dir))
	}
	if err == nil && r.options.Finished != nil {
		r.options.Finished(a.dir, a.report)
	}
	return a
}

func (a *attempt) runWithRetries() error {
	for {
		err := a.run()
		var viewErr error
		if a.report, viewErr = folder.WriteViews(a.dir, a.viewOptions()); err != nil || viewErr != nil {
			return cmp.Or(err, viewErr)
		}
		if err := a.addServiceEvidence(); err != nil {
			return err
		}
		if ending := a.standingFailure(); ending != nil {
			return a.endWith(*ending)
		}
		if !a.shouldRetry() {
			return nil
		}
		archived, err := folder.ArchiveAttempt(a.dir, a.report, a.viewOptions())
		if err != nil {
			return fmt.Errorf("cannot keep the record of attempt %d: %w", archived.N, err)
		}
		a.earlier, a.previous = append(a.earlier, archived), &failedAttempt{a.report, a.ending}
		a.console.Retry(archived)
	}
}

// endWith gives a finished attempt another ending.
func (a *attempt) endWith(ending report.Ended) (err error) {
	if err := folder.ReplaceEnding(a.dir, ending); err != nil {
		return err
	}
	a.ending = ending
	a.report, err = folder.WriteViews(a.dir, a.viewOptions())
	return err
}

func (a *attempt) shouldRetry() bool {
	retries := *cmp.Or(a.item.Scenario.Retries, &a.runner.settingsFor(a.item.Variant).Config.Runner.Retries)
	// An attempt with no Failure passed, was blocked, or failed only because of --strict.
	failed := a.report.Failure != nil && a.report.Run.State != report.Stopped && !a.report.Inbox.HasStop()
	ran := a.item.Ended == nil && a.item.hosted == nil
	return failed && ran && len(a.earlier) < retries && a.runner.stopReason() == nil
}

// unrecordedEntry returns the summary entry of a scenario whose record could not be written.
func (r *Runner) unrecordedEntry(item *Item, name string, err error) report.Scenario {
	reason := r.redactor.Text(err.Error())
	return report.Scenario{
		Name: name, File: r.redactor.Text(item.Scenario.File), Verdict: report.TestError, Outcome: report.Word(report.TestError),
		State: report.Errored, Error: reason, Reasons: []string{reason}, Attempts: 1, Variant: item.Variant,
	}
}

func (r *Runner) noteFailure(item *Item, writeErr error) {
	if item.Folder != "" {
		words := slices.Concat([]string{"kasmstar", "run", item.Path()}, r.options.RerunFlags)
		if item.Variant != "" {
			words = append(words, "--variant", item.Variant)
		}
		for i, word := range words {
			words[i] = shellQuote(r.redactor.Text(word))
		}
		item.entry.Rerun = strings.Join(words, " ")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.firstFailure = cmp.Or(r.firstFailure, item.entry.Name)
	if writeErr != nil {
		r.writeErrors = append(r.writeErrors, errors.New(item.entry.Error))
	}
}

func shellQuote(word string) string {
	if plain, _ := regexp.MatchString(`^[\w@%+=:,./-]+$`, word); plain {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// startEvents returns the events that start an attempt's trace.
func (a *attempt) startEvents() []report.Event {
	o, scenario := &a.runner.options, a.item.Scenario
	settings := &a.runner.settingsFor(a.item.Variant).Config
	model := models.Describe(*settings)
	started := report.Started{
		Run: report.Run{
			ID:   report.Word(a.start.UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:8])),
			Name: scenario.Name, File: scenario.File, Type: scenario.Type, Version: scenario.Version, Tags: scenario.Tags,
			TestID:  a.item.testID(),
			Started: a.start.UTC().Truncate(time.Millisecond), StartedBy: startedBy(), Attempts: len(a.earlier) + 1,
			Env: cmp.Or(o.Env, "linux"), Build: o.Build, BuildURL: o.BuildURL, TestRail: scenario.TestRail, Variant: a.item.Variant,
		},
		Agent: report.Agent{
			Version: report.Word(o.Version), DeterministicOnly: model == nil, Vision: model, OperatorConfig: settings.JSON(),
		},
		Strict: settings.Runner.Strict, WarningsAreConcerns: settings.Runner.Warnings == "concern", XFail: scenario.XFail,
	}
	for _, name := range o.LegacyEnv {
		started.Agent.LegacyEnv = append(started.Agent.LegacyEnv, report.Word(name))
	}
	events := []report.Event{started}
	for _, note := range o.Notes {
		events = append(events, report.Note{Text: note})
	}
	for _, earlier := range a.earlier {
		events = append(events, earlier)
	}
	return events
}

func startedBy() string {
	for _, variable := range []string{"GITHUB_TRIGGERING_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN", "BUILD_USER_ID", "USER", "LOGNAME"} {
		if who := os.Getenv(variable); who != "" {
			return who
		}
	}
	return "uid " + strconv.Itoa(os.Getuid())
}
