package run

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kasmstar/engine/run/service"
	"kasmstar/report"
	"kasmstar/report/folder"
	"kasmstar/report/redact"
)

// startServices starts the run's services, unless they are up or none of the items will run. If one does not start, that
// ends each item that would have run.
func (r *Runner) startServices(items []*Item) {
	willRun := func(item *Item) bool { return item.Ended == nil && item.Scenario.Skip == "" }
	if r.shared.services != nil || r.stopReason() != nil || !slices.ContainsFunc(items, willRun) || r.takeKeptServices() {
		return
	}
	r.shared.logSecrets = r.settings().Redactor()
	say := func(text string) { r.options.Console.Say(r.redactor.Text(text)) }
	r.shared.services, r.shared.startErr = service.Start(r.stopping, r.options.Settings.Config.Services, say)
	if r.shared.startErr == nil {
		return
	}
	ended := &report.Ended{Cause: report.CauseEnvironment, Code: serviceNotStarted, Failure: r.shared.startErr.Failure(r.redactor)}
	for _, item := range items {
		if willRun(item) {
			item.Ended = ended
		}
	}
}

const serviceNotStarted = "service-not-started"

// logRedactor returns the redactor for what services write.
func (r *Runner) logRedactor() *redact.Redactor {
	r.shared.logSecrets.AddLearned(r.redactor.Learned())
	return r.shared.logSecrets
}

// keepLoggedSecrets keeps the secrets that only the attempt's worker knew, such as cookies, if a service may show one.
// Keeping those of every test would make each redaction slower than the last.
func (a *attempt) keepLoggedSecrets(s *service.Service) {
	if !a.item.Scenario.Setup { // a setup's secrets are in use long after its end
		output := s.Output(a.start, service.MaxLogBytes, nil)
		if output == "" {
			return
		}
		own := redact.New()
		if own.AddLearned(a.secrets); !own.Holds(output) {
			return
		}
	}
	a.runner.shared.logSecrets.AddLearned(a.secrets)
}

// stopServices ends the services unless they are kept, and writes their logs. Only now are all the run's secrets known.
func (r *Runner) stopServices() {
	if !r.keepServices() {
		r.shared.services.Stop(r.killing)
	}
	for _, s := range r.shared.services {
		if s.Reused() {
			continue
		}
		if err := r.options.Out.WriteServiceLog(s.Name, s.Output(time.Time{}, service.MaxLogBytes, r.logRedactor())); err != nil {
			r.options.Console.Say(r.redactor.Text(err.Error()))
		}
	}
	r.shared.services = nil
}

// addServiceEvidence adds to a finished attempt's record what its services did meanwhile, if that matters.
func (a *attempt) addServiceEvidence() (err error) {
	var events []report.Event
	if a.ending.Code == serviceNotStarted {
		s := a.runner.shared.startErr.Service
		events = a.saveServiceLog(s, s.Output(time.Time{}, maxTestLogBytes, a.runner.logRedactor()))
	} else if a.item.Ended == nil && a.runner.shared.startErr == nil {
		for _, s := range a.runner.shared.services {
			events = append(events, a.serviceEvents(s)...)
		}
	}
	if len(events) == 0 {
		return nil
	}
	if err := folder.InsertBeforeEnding(a.dir, events); err != nil {
		return err
	}
	a.report, err = folder.WriteViews(a.dir, a.viewOptions())
	return err
}

// maxTestLogBytes limits what one test's record keeps of a service's output.
const maxTestLogBytes = 1 << 20

func (a *attempt) serviceEvents(s *service.Service) []report.Event {
	const shownLines, shownBytes = 10, 2 << 10
	failed, isXFail := !a.report.Verdict.Passes(), a.item.Scenario.XFail != ""
	health := s.Check(failed || isXFail)
	a.keepLoggedSecrets(s)
	a.serviceProblem = cmp.Or(a.serviceProblem, health.Problem)
	// A crash must show even if no test fails, and xfail must not excuse a failure that it may have caused.
	if !failed && !health.IsNews && (!isXFail || health.Problem == "") {
		return nil
	}
	since, heading := a.start, ""
	if health.Problem != "" && s.Output(since, shownBytes, nil) == "" {
		since, heading = time.Time{}, "(before this test)\n" // its last lines may say why it died
	}
	events := a.saveServiceLog(s, s.Output(since, maxTestLogBytes, a.runner.logRedactor()))
	if !failed {
		return append(events, report.Concern{Text: health.Problem})
	}
	if shown := service.LastLines(s.Output(since, shownBytes, a.runner.logRedactor()), shownLines); shown != "" {
		return append(events, report.Service{Name: s.Name, Problem: health.Problem, Output: heading + shown})
	}
	if health.Problem != "" {
		return append(events, report.Service{Name: s.Name, Problem: health.Problem})
	}
	return events
}

// saveServiceLog writes the last lines of a service's output, and returns the event that names the file, if there is one.
func (a *attempt) saveServiceLog(s *service.Service, output string) []report.Event {
	tail := service.LastLines(output, a.runner.settingsFor(a.item.Variant).Config.Evidence.LogTailLines)
	if strings.TrimSpace(tail) == "" {
		return nil
	}
	file := "logs/service-" + s.Name + ".tail"
	path := filepath.Join(a.dir, file)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(tail+"\n"), 0o666)); err != nil {
		return []report.Event{report.Note{Text: a.runner.redactor.Text(err.Error())}}
	}
	return []report.Event{report.Log{Name: "service " + s.Name, File: report.File(file)}}
}
