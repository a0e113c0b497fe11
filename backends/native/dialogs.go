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

var shallow = atspi.Scope{Shallow: true}

var (
	// errorWords make a dialog an error dialog.
	errorWords = regexp.MustCompile(`(?i)\b(error|fatal|critical|exception|crash(ed)?|failed|failure|fehler|erreur|errore|erro|fout)\b|ошибка|错误|錯誤|エラー|오류`)
	// errorTitles make any window one. An editor may well have error.log open.
	errorTitles = regexp.MustCompile(`(?i)^((fatal|critical|application|internal|unexpected|runtime) )?error!?$`)
	// toolTitles are dialogs about errors that report none.
	toolTitles = regexp.MustCompile(`(?i)\berror (bars?|logs?|console|list|checking|correction|handling|reporting|settings)\b|\berror\.\w`)
)

func reportsError(title string, dialog bool) bool {
	return errorTitles.MatchString(strings.TrimSpace(title)) || dialog && errorWords.MatchString(title) && !toolTitles.MatchString(title)
}

func (l *look) errorWindows() []*tree.Node {
	return tree.Keep(l.Root.Children, func(n *tree.Node) bool {
		host, paired := l.hosts[n]
		dialog := n.Kind() == "dialog"
		return paired && !host.Popup && (reportsError(host.Title, dialog) || reportsError(n.RawName, dialog))
	})
}

// ErrorDialogs lists the open windows whose title or accessible name says that
// they report an error.
func (a *App) ErrorDialogs(ctx context.Context) ([]ui.ErrorDialog, error) {
	dialogs, err := a.errorDialogs(ctx)
	return dialogs, a.explain(ctx, err)
}

func (a *App) errorDialogs(ctx context.Context) ([]ui.ErrorDialog, error) {
	l, err := a.lookOnceMapped(ctx)
	if err != nil || len(l.errorWindows()) == 0 {
		return nil, err
	}
	if l, err = a.look(ctx, atspi.Scope{}); err != nil {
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
	return dialogs, nil
}

// lookOnceMapped looks at the windows, giving one that the app has just opened
// the time to reach the screen.
func (a *App) lookOnceMapped(ctx context.Context) (*look, error) {
	for range layoutTime / layoutPoll {
		l, err := a.look(ctx, shallow)
		if err != nil || !l.opening() {
			return l, err
		}
		if err := ui.Sleep(ctx, layoutPoll); err != nil {
			return nil, err
		}
	}
	return a.look(ctx, shallow)
}

// opening reports whether the app has a dialog that the screen does not show yet.
func (l *look) opening() bool {
	return slices.ContainsFunc(l.Root.Children, func(top *tree.Node) bool {
		_, paired := l.hosts[top]
		return !paired && !top.Hidden && top.Kind() == "dialog"
	})
}

// Dismiss closes a dialog as its close button would.
func (a *App) Dismiss(ctx context.Context, window ui.Window) error {
	a.sent()
	if err := a.display.CloseWindow(ctx, window.ID); err != nil {
		return err
	}
	for {
		changed := a.display.WindowsChanged()
		windows, err := a.Program.Windows(ctx)
		if err != nil || !(&look{windows: windows}).owns(window.ID) {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
