package engine

import (
	"fmt"

	"kasmstar/backends/ui"
	"kasmstar/report"
)

// pageDialogs tracks which of a page's dialogs have been reported and matched.
type pageDialogs struct {
	// reported counts the dialogs that a row has already mentioned.
	reported int
	// read counts the dialogs that the scenario has listed.
	read int
	// matchedAfter maps the index of a dialog that met a condition to the row of the last action before that match.
	matchedAfter map[int]int
}

// NoteDialogsRead records that the scenario has listed a page's dialogs so far.
func (a *App) NoteDialogsRead() { a.dialogs.read = len(a.Page.Dialogs()) }

// annotateRow adds the app's player to a row, and for a page also its URL and any new dialogs.
func (a *App) annotateRow(row *report.Row) {
	row.Player = a.Player
	if a.Page == nil {
		return
	}
	row.URL = a.Page.URL()
	dialogs := a.Page.Dialogs()
	for _, dialog := range dialogs[min(a.dialogs.reported, len(dialogs)):] {
		answer := "dismissed"
		if dialog.Accepted {
			answer = "accepted"
		}
		row.Result += fmt.Sprintf("; %s %s %q", answer, dialog.Kind, dialog.Message)
	}
	a.dialogs.reported = len(dialogs)
}

// MatchDialog searches a page's dialogs for a message that matches a glob. It returns the
// matching message, or else all that it tried. A matched dialog stops matching after the
// next action, so that it cannot satisfy a condition meant for a later dialog.
func (v Apps) MatchDialog(app *App, glob ui.Pattern) (matched bool, messages []string) {
	if app.dialogs.matchedAfter == nil {
		app.dialogs.matchedAfter = map[int]int{}
	}
	for i, dialog := range app.Page.Dialogs() {
		if after, expected := app.dialogs.matchedAfter[i]; expected && after != v.call.session.lastActionRow {
			continue
		}
		if glob.MatchesGlob(dialog.Message) {
			if !v.call.isGlance {
				app.dialogs.matchedAfter[i] = v.call.session.lastActionRow
			}
			v.call.NoteEvidence(fmt.Sprintf("%d dialogs", len(app.Page.Dialogs())))
			return true, []string{dialog.Message}
		}
		messages = append(messages, dialog.Message)
	}
	return false, messages
}
