package engine

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"kasmstar/backends/ui"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

var errorMessage = regexp.MustCompile(`(?i)^\W*(\w*error|fatal|exception)\b|\b(could not|couldn't|unable to|failed|went wrong|an error)\b`)

// warnAboutAlerts warns about the alerts that report an error. kasmstar closes an alert by itself, so nothing else would show it.
func (s *Session) warnAboutAlerts(app *App) {
	for i, dialog := range app.Page.Dialogs() {
		_, matched := app.dialogs.matchedAfter[i]
		if dialog.Kind == "alert" && !matched && i >= app.dialogs.read && errorMessage.MatchString(ui.Normalize(dialog.Message)) {
			s.warn(s.actionBefore(dialog.At).origin, decl.Warning{
				Code: report.ErrorBox, Message: "the page showed an alert that no step checked: " + s.quoteApp(dialog.Message),
				Try: `to fail on it, expect(dialog = "*", absent = True); if it is intended, expect(dialog = ...) with its message`,
			})
		}
	}
}

// warnAboutErrorBoxes warns about the open windows that seem to report an error, though no title says so.
func (s *Session) warnAboutErrorBoxes(app *App, dialogs []ui.ErrorDialog) {
	for _, dialog := range dialogs {
		s.warn(s.lastEndedAction().origin, decl.Warning{
			Code: report.ErrorBox,
			Message: fmt.Sprintf("%s shows an error box that no step checked: %s", app.Name(),
				s.quoteApp(cmp.Or(dialog.Text, dialog.Title))),
			Try: `to fail on it, expect(by.role("dialog"), absent = True); if it is intended, expect its message`,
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
