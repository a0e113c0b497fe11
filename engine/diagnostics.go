package engine

import (
	"context"
	"fmt"
	"strings"
	"time"

	"kasmstar/report"
)

const (
	backtraceFile report.File = "backtrace.txt"
	// backtraceTimeout limits the debugger, which needs a while for a large program's symbols.
	backtraceTimeout  = 30 * time.Second
	maxBacktraceBytes = 256 << 10
	// shownBacktraceLines is how much of a backtrace goes into the failure's explanation.
	shownBacktraceLines = 16
)

// AtFailure registers a function that saves evidence at the end of a scenario in which something has failed. The apps are
// still open then. It returns the file that it wrote, or "".
func (v Record) AtFailure(save func() report.File) {
	v.session.atFailure = append(v.session.atFailure, save)
}

// Began returns the zero of the trace's clock.
func (v Record) Began() time.Time { return v.session.options.StartTime }

// saveDiagnostics saves the evidence that only a failed scenario keeps. err is the error that ends the scenario.
func (s *Session) saveDiagnostics(err error) {
	if s.options.Out == "" || !isFailure(err) && !s.FailedSince(Mark{}) {
		return
	}
	failure := &report.Failure{}
	if isFailure(err) {
		failure = FailureOf(err)
	}
	for _, save := range s.atFailure {
		if file := save(); file != "" {
			failure.Evidence = append(failure.Evidence, file)
		}
	}
	s.saveBacktraces(failure)
	if !isFailure(err) && failure.Backtrace != "" {
		s.Record().Note(failure.Backtrace)
	}
}

// saveBacktraces writes the backtraces of the processes that have crashed, and adds their start to the failure. For a crash
// that has none, it adds the reason.
func (s *Session) saveBacktraces(failure *report.Failure) {
	ctx, cancel := context.WithTimeout(s.stop.parent, backtraceTimeout)
	defer cancel()
	var whole, shown []string
	for _, app := range s.allApps() {
		if app.Backtrace == nil {
			continue
		}
		text, err := app.Backtrace(ctx)
		if err != nil {
			shown = append(shown, fmt.Sprintf("%s has no backtrace: %v", app.Name(), err))
		} else if text != "" {
			text = s.options.Redactor.Head(text, maxBacktraceBytes)
			whole, shown = append(whole, text), append(shown, firstFrames(text))
		}
	}
	failure.Backtrace = strings.Join(shown, "\n")
	if len(whole) == 0 {
		return
	}
	if err := s.Record().WriteFile(backtraceFile, []byte(strings.Join(whole, "\n\n")+"\n")); err != nil {
		s.Record().Note(err.Error())
		return
	}
	failure.Evidence = append(failure.Evidence, backtraceFile)
}

// firstFrames returns the start of a backtrace's first paragraph, which is about the thread that crashed.
func firstFrames(backtrace string) string {
	thread, _, _ := strings.Cut(backtrace, "\n\n")
	lines := strings.Split(thread, "\n")
	if len(lines) > shownBacktraceLines {
		lines = append(lines[:shownBacktraceLines], "the rest is in "+string(backtraceFile))
	}
	return strings.Join(lines, "\n")
}
