package engine

import (
	"fmt"

	"kasmstar/backends/ui"
	"kasmstar/report"
)

// pageDialogs is what a session has made of a page's dialogs.
type pageDialogs struct {
	// noted counts those that a row has told of.
	noted int
	// expected holds, for each one that met a condition, the action before that.
	expected map[int]int
}

// describe adds what the app knows to a row that used it.
func (a *App) describe(row *report.Row) {
	row.Player = a.Player
	if a.Page == nil {
		return
	}
	row.URL = a.Page.URL()
	dialogs := a.Page.Dialogs()
	for _, dialog := range dialogs[min(a.dialogs.noted, len(dialogs)):] {
		answer := "dismissed"
		if dialog.Accepted {
			answer = "accepted"
		}
		row.Result += fmt.Sprintf("; %s %s %q", answer, dialog.Kind, dialog.Message)
	}
	a.dialogs.noted = len(dialogs)
}

// MatchDialog looks among a page's dialogs for a message that a glob matches,
// and returns the messages that it looked at. A dialog that has been expected
// is used up by the next action, so that it cannot stand in for a later one.
func (v Apps) MatchDialog(app *App, glob ui.Pattern) (matched bool, messages []string) {
	if app.dialogs.expected == nil {
		app.dialogs.expected = map[int]int{}
	}
	for i, dialog := range app.Page.Dialogs() {
		if after, expected := app.dialogs.expected[i]; expected && after != v.call.session.lastAction {
			continue
		}
		if glob.Globs(dialog.Message) {
			app.dialogs.expected[i] = v.call.session.lastAction
			return true, []string{dialog.Message}
		}
		messages = append(messages, dialog.Message)
	}
	return false, messages
}
