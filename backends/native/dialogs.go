package native

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

var shallowScope = atspi.Scope{Shallow: true}

var (
	// errorWords matches a word that marks a dialog as an error dialog.
	errorWords = regexp.MustCompile(`(?i)\b(error|fatal|critical|exception|crash(ed)?|failed|failure|fehler|erreur|errore|erro|fout)\b` +
		`|ошибка|错误|錯誤|エラー|오류`)
	// errorTitles matches a title that marks any window as one. It is strict because an editor may have error.log open.
	errorTitles = regexp.MustCompile(`(?i)^((fatal|critical|application|internal|unexpected|runtime) )?error!?$`)
	// nonErrorTitles matches the titles of dialogs that mention errors without reporting one.
	nonErrorTitles = regexp.MustCompile(`(?i)\berror (bars?|logs?|console|list|checking|correction|handling|reporting|settings)\b` +
		`|\berror\.\w`)
)

func reportsError(title string, dialog bool) bool {
	return errorTitles.MatchString(strings.TrimSpace(title)) ||
		dialog && errorWords.MatchString(title) && !nonErrorTitles.MatchString(title)
}

func (l *look) errorWindows() []*tree.Node {
	return tree.Keep(l.Root.Children, func(n *tree.Node) bool {
		xWindow, paired := l.windowOf[n]
		dialog := n.Kind() == "dialog"
		return paired && !xWindow.Popup && (reportsError(xWindow.Title, dialog) || reportsError(n.RawName, dialog))
	})
}

// ErrorDialogs lists the open windows whose title or accessible name says that
// they report an error, and then the suspected error boxes.
func (a *App) ErrorDialogs(ctx context.Context) ([]ui.ErrorDialog, error) {
	dialogs, err := a.errorDialogs(ctx)
	return dialogs, a.translateBusError(ctx, err)
}

func (a *App) errorDialogs(ctx context.Context) ([]ui.ErrorDialog, error) {
	l, err := a.lookWhenMapped(ctx)
	if err != nil {
		return nil, err
	}
	suspected, err := l.suspectedErrors(ctx)
	if err != nil || len(l.errorWindows()) == 0 {
		return suspected, err
	}
	if l, err = a.takeLook(ctx, atspi.Scope{}); err != nil {
		return nil, err
	}
	var dialogs []ui.ErrorDialog
	for _, n := range l.errorWindows() {
		dialog := ui.ErrorDialog{Window: n.Window}
		if dialog.Title == "" {
			dialog.Title = n.RawName
		}
		if dialog.Text, err = l.Message(ctx, n); err != nil {
			return nil, err
		}
		dialogs = append(dialogs, dialog)
	}
	return append(dialogs, suspected...), nil
}

// lookWhenMapped takes a shallow look. It first gives a dialog that the app has just
// opened some time to reach the screen.
func (a *App) lookWhenMapped(ctx context.Context) (*look, error) {
	for range layoutTimeout / layoutPollInterval {
		l, err := a.takeLook(ctx, shallowScope)
		if err != nil || !l.hasUnmappedDialog() {
			return l, err
		}
		if err := ui.Sleep(ctx, layoutPollInterval); err != nil {
			return nil, err
		}
	}
	return a.takeLook(ctx, shallowScope)
}

// hasUnmappedDialog reports whether the app has a dialog that is not on the screen yet.
func (l *look) hasUnmappedDialog() bool {
	return slices.ContainsFunc(l.Root.Children, func(top *tree.Node) bool {
		_, paired := l.windowOf[top]
		return !paired && !top.Hidden && top.Kind() == "dialog"
	})
}

// Dismiss closes a dialog as its close button would.
func (a *App) Dismiss(ctx context.Context, window ui.Window) error {
	a.markInputSent()
	if err := a.display.CloseWindow(ctx, window.ID); err != nil {
		return err
	}
	for {
		changed := a.display.WindowsChanged()
		windows, err := a.Program.Windows(ctx)
		if err != nil || !(&look{windows: windows}).ownsWindow(window.ID) {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
