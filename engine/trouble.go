package engine

// Trouble is a sign of a fault that an app gives by itself. It fails nothing, and gives a warning unless the scenario looks at it.

import (
	"fmt"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// maxTroubleBytes limits the app's own text in a warning.
const maxTroubleBytes = 400

// appTrouble tracks what has been seen of an app's trouble.
type appTrouble struct {
	// consoleRead is when the scenario last read the page's errors.
	consoleRead time.Time
	// outputRead is the app's output as the scenario last read it.
	outputRead string
	// output is the app's output as of the last search for tracebacks.
	output     string
	tracebacks []traceback
}

type traceback struct {
	summary string
	after   Origin
}

// NoteErrorsRead records that the scenario has read a page's errors so far, and so answers for them.
func (a *App) NoteErrorsRead() { a.trouble.consoleRead = time.Now() }

// searchOutputs attributes the new tracebacks in the apps' output to the last action that has ended.
func (s *Session) searchOutputs() {
	cause := s.lastEndedAction()
	for _, app := range s.allApps() {
		if app.Program == nil {
			continue
		}
		t, output := &app.trouble, app.Output()
		if output == t.output {
			continue
		}
		t.output = output
		for _, summary := range findTracebacks(output) {
			isKnown := slices.ContainsFunc(t.tracebacks, func(known traceback) bool { return known.summary == summary })
			if !isKnown && len(t.tracebacks) < maxWarnings {
				t.tracebacks = append(t.tracebacks, traceback{summary, cause.origin})
			}
		}
	}
}

func (s *Session) warnAboutTrouble() {
	s.searchOutputs()
	for _, app := range s.allApps() {
		if app.Page != nil {
			s.warnAboutPage(app)
			s.warnAboutAlerts(app)
		}
		// A crash's failure already quotes the output.
		if app.exitFault() != nil || app.awaited.Load() && s.readsOutput {
			continue
		}
		read := findTracebacks(app.trouble.outputRead)
		for _, found := range app.trouble.tracebacks {
			if slices.Contains(read, found.summary) {
				continue
			}
			s.warn(found.after, decl.Warning{
				Code: report.Traceback, Message: fmt.Sprintf("%s printed a traceback: %s", app.Name(), s.quoteApp(found.summary)),
				Try: "read the app's output in the record's logs folder; " + ifIntended(report.Traceback),
			})
		}
	}
}

func (s *Session) warnAboutPage(app *App) {
	for _, trouble := range app.Page.Troubles() {
		cause := s.actionBefore(trouble.At)
		wasChecked := trouble.MayBeMeant && s.flow.lastPass.After(trouble.At)
		if cause.start.IsZero() || !trouble.At.After(app.trouble.consoleRead) || wasChecked {
			continue
		}
		code, message := report.ServerError, fmt.Sprintf("the server answered %d to ", trouble.Status)
		switch trouble.Kind {
		case ui.UncaughtError:
			code, message = report.PageError, "the page threw an uncaught error: "
		case ui.NoAnswer:
			message = "the server gave no answer to "
		}
		s.warn(cause.origin, decl.Warning{
			Code: code, Message: message + s.quoteApp(trouble.Text),
			Try: `to fail on it, end with expect_equal(web.console("error"), []); ` + ifIntended(code),
		})
	}
}

// quoteApp returns a text of the app as one short line.
func (s *Session) quoteApp(text string) string {
	return report.Shorten(ui.Normalize(s.options.Redactor.Text(text)), maxTroubleBytes)
}

func ifIntended(code report.WarningCode) string {
	return fmt.Sprintf("if it is intended, add the comment # kasmstar: ignore %s", code)
}
