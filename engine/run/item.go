package run

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"kasmstar/engine/models"
	"kasmstar/report"
	"kasmstar/report/console"
	"kasmstar/report/folder"
)

// runItem runs a scenario as often as its retries allow, and finishes its
// folder. It returns a setup's data.
func (r *Runner) runItem(item *Item) json.RawMessage {
	name := cmp.Or(item.Folder, item.Scenario.Name)
	var shown *console.Scenario
	if unwanted := r.notStarted(item); unwanted != nil && (item.Ended == nil || unwanted.Cause != report.CauseSkipped) {
		item.Ended = unwanted
	} else {
		shown = r.options.Console.Begin(name, r.redactor.Text(item.Scenario.File))
	}

	a := &attempt{runner: r, item: item, shown: shown}
	var err error
	if a.dir, err = r.options.Out.Scenario(item.Folder); err == nil {
		err = a.untilSettled()
	}
	if err == nil {
		err = folder.WriteDone(a.dir, a.report.Verdict)
	}
	if err == nil {
		item.entry = report.Summarize(name, a.report)
	} else {
		item.entry = r.unrecorded(item, name, err)
	}
	if !item.entry.Verdict.Passes() {
		r.noteFailure(item, err)
	}
	if shown != nil {
		shown.End(&item.entry, folder.Display(a.dir))
	}
	if err == nil && r.options.Finished != nil {
		r.options.Finished(a.dir, a.report)
	}
	return a.data
}

func (a *attempt) untilSettled() error {
	for {
		err := a.record()
		var viewing error
		if a.report, viewing = folder.WriteViews(a.dir, a.viewOptions()); err != nil || viewing != nil {
			return cmp.Or(err, viewing)
		}
		if !a.deservesRetry() {
			return nil
		}
		shelved, err := folder.ArchiveAttempt(a.dir, a.report)
		if err != nil {
			return fmt.Errorf("cannot keep the record of attempt %d: %w", shelved.N, err)
		}
		a.earlier = append(a.earlier, shelved)
		a.shown.Retry(shelved)
	}
}

func (a *attempt) deservesRetry() bool {
	retries := *cmp.Or(a.item.Scenario.Retries, &a.runner.options.Settings.Config.Runner.Retries)
	// With no failure it passed, was blocked, or is only held to --strict.
	failed := a.report.Failure != nil && a.report.Run.State != report.Stopped
	ran := a.item.Ended == nil && a.item.visit == nil
	return failed && ran && len(a.earlier) < retries && a.runner.stopped() == nil
}

// unrecorded is the entry of a scenario whose record could not be written.
func (r *Runner) unrecorded(item *Item, name string, err error) report.Scenario {
	why := r.redactor.Text(err.Error())
	return report.Scenario{
		Name: name, File: r.redactor.Text(item.Scenario.File), Verdict: report.TestError, Outcome: report.Word(report.TestError),
		State: report.Errored, Error: why, Reasons: []string{why}, Attempts: 1,
	}
}

func (r *Runner) noteFailure(item *Item, unwritten error) {
	if item.Folder != "" {
		words := slices.Concat([]string{"kasmstar", "run", item.Path()}, r.options.RerunFlags)
		for i, word := range words {
			words[i] = shellWord(r.redactor.Text(word))
		}
		item.entry.Rerun = strings.Join(words, " ")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.firstFailure = cmp.Or(r.firstFailure, item.entry.Name)
	if unwritten != nil {
		r.unwritten = append(r.unwritten, errors.New(item.entry.Error))
	}
}

func shellWord(word string) string {
	if plain, _ := regexp.MatchString(`^[\w@%+=:,./-]+$`, word); plain {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// opening returns the events that start an attempt's trace.
func (a *attempt) opening() []report.Event {
	o, scenario := &a.runner.options, a.item.Scenario
	settings := &o.Settings.Config
	model := models.Describe(*settings)
	started := report.Started{
		Run: report.Run{
			ID:   report.Word(a.began.UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:8])),
			Name: scenario.Name, File: scenario.File, Type: scenario.Type, Version: scenario.Version, Tags: scenario.Tags,
			Started: a.began.UTC().Truncate(time.Millisecond), StartedBy: startedBy(), Attempts: len(a.earlier) + 1,
			Env: cmp.Or(o.Env, "linux"), Build: o.Build, BuildURL: o.BuildURL, TestRail: scenario.TestRail,
		},
		Agent:  report.Agent{Version: report.Word(o.Version), DeterministicOnly: model == nil, Vision: model, OperatorConfig: settings.JSON()},
		Strict: settings.Runner.Strict, XFail: scenario.XFail,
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
