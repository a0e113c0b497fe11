package engine

// Trouble is a sign of a fault that an app gives by itself. It fails nothing, and gives a warning unless the scenario looks at it.

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

// maxTroubleBytes limits the app's own text in a warning.
const maxTroubleBytes = 400

// action is an action of the scenario, and when it ran.
type action struct {
	origin     Origin
	start, end time.Time
	// target is the locator that it was aimed at, or "".
	target string
}

// appTrouble tracks what has been seen of an app's trouble.
type appTrouble struct {
	// consoleRead is when the scenario last read the page's errors.
	consoleRead time.Time
	// output is the app's output as of the last search for tracebacks.
	output     string
	tracebacks []traceback
}

type traceback struct {
	summary string
	after   Origin
}

func (s *Session) lastAction() action { return s.actionBefore(time.Now()) }

func (s *Session) lastEndedAction() action {
	for _, a := range slices.Backward(s.actions) {
		if !a.end.IsZero() {
			return a
		}
	}
	return action{}
}

// actionBefore returns the last action that started no later than a time, or the zero action.
func (s *Session) actionBefore(at time.Time) action {
	for _, a := range slices.Backward(s.actions) {
		if !a.start.After(at) {
			return a
		}
	}
	return action{}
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
			if len(t.tracebacks) < maxWarnings && !slices.ContainsFunc(t.tracebacks, func(k traceback) bool { return k.summary == summary }) {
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
		for _, found := range app.trouble.tracebacks {
			s.warn(found.after, decl.Warning{
				Code: report.Traceback, Message: fmt.Sprintf("%s printed a traceback: %s", app.Name(), s.quoteTrouble(found.summary)),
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
			code, message = report.PageError, "the page threw an error that nothing caught: "
		case ui.NoAnswer:
			message = "the server gave no answer to "
		}
		s.warn(cause.origin, decl.Warning{
			Code: code, Message: message + s.quoteTrouble(trouble.Text),
			Try: `to fail on it, end with expect_equal(cdp.console("error"), []); ` + ifIntended(code),
		})
	}
}

var errorMessage = regexp.MustCompile(`(?i)^\W*(\w*error|fatal|exception)\b|\b(could not|couldn't|unable to|failed|went wrong|an error)\b`)

// warnAboutAlerts warns about the alerts that report an error. kasmstar closes an alert by itself, so nothing else would show it.
func (s *Session) warnAboutAlerts(app *App) {
	for i, dialog := range app.Page.Dialogs() {
		_, matched := app.dialogs.matchedAfter[i]
		if dialog.Kind == "alert" && !matched && i >= app.dialogs.read && errorMessage.MatchString(ui.Normalize(dialog.Message)) {
			s.warn(s.actionBefore(dialog.At).origin, decl.Warning{
				Code: report.ErrorBox, Message: "the page showed an alert that no step looked at: " + s.quoteTrouble(dialog.Message),
				Try: `to fail on it, expect(dialog = "*", absent = True); if it is intended, expect(dialog = ...) with its message`,
			})
		}
	}
}

// warnAboutErrorBoxes warns about the open windows that seem to report an error, though no title says so.
func (s *Session) warnAboutErrorBoxes(app *App, dialogs []ui.ErrorDialog) {
	for _, dialog := range dialogs {
		s.warn(s.lastEndedAction().origin, decl.Warning{
			Code:    report.ErrorBox,
			Message: fmt.Sprintf("%s shows an error box that no step looked at: %s", app.Name(), s.quoteTrouble(cmp.Or(dialog.Text, dialog.Title))),
			Try:     `to fail on it, expect(by.role("dialog"), absent = True); if it is intended, expect its message`,
		})
	}
}

// errorBoxes returns the open error dialogs that the scenario has not expected, and separately the suspected ones.
func (a *App) errorBoxes(ctx context.Context) (boxes errorBoxes, err error) {
	if a.Program == nil {
		return boxes, nil
	}
	dialogs, err := a.Program.ErrorDialogs(ctx)
	for _, dialog := range dialogs {
		switch {
		case a.expectedWindows[dialog.ID]:
		case dialog.Suspected:
			boxes.suspected = append(boxes.suspected, dialog)
		default:
			boxes.certain = append(boxes.certain, dialog)
		}
	}
	return boxes, err
}

type errorBoxes struct{ certain, suspected []ui.ErrorDialog }

func (s *Session) quoteTrouble(text string) string {
	return report.Shorten(ui.Normalize(s.options.Redactor.Text(text)), maxTroubleBytes)
}

func ifIntended(code report.WarningCode) string {
	return fmt.Sprintf("if it is intended, add the comment # kasmstar: ignore %s", code)
}
