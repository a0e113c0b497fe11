package native

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// maxBoxNodes is more elements than a message box has.
	maxBoxNodes = 80
	// insideWindowID is the Window.ID of a dialog that is drawn inside a window. No X window has it.
	insideWindowID = math.MaxUint32
)

// severity is what a message box's icon or type says about its message.
type severity int

const (
	unstated severity = iota
	harmless          // information or a question
	warning
	critical
)

// severityByName holds the names that GTK 3 gives to a message dialog of each type, and that icon themes give to the icons.
var severityByName = map[string]severity{
	"information": harmless, "question": harmless, "warning": warning, "error": critical,
	"dialog-information": harmless, "dialog-question": harmless, "dialog-warning": warning, "dialog-error": critical,
}

var (
	// failurePhrases matches a statement that something went wrong. A word such as "error" or "cannot" is not enough, because
	// advice and help texts have it too.
	failurePhrases = regexp.MustCompile(`(?im)(^|[.:!] )(error|fatal|cannot|can't|can not|invalid|unsupported)\b` +
		`|\b(error|exception|failure)([:.!]|$| (has |was )?(occurred|encountered|reported)| (while|when|during|code|\d+)\b)` +
		`|\b(was|encountered|reported|returned) (an error|a problem)\b|\b(unhandled|uncaught|unexpected) (exception|error)\b` +
		`|\b(could not|couldn't|unable to|failed|crashed|went wrong|denied|refused|timed out|not permitted|no such file|no space left)\b` +
		`|\b(cannot|can't) be (opened|saved|read|written|loaded|found|created|reached|started)\b` +
		`|\b(not found|does not exist|doesn't exist|is (corrupt(ed)?|damaged|invalid|not (a )?valid)|disk (is )?full|out of memory)\b` +
		`|\b(fehler|fehlgeschlagen|erreur|impossible d[e']|errore|no se pudo|erro|fout)\b|ошибка|не удалось|错误|錯誤|失败|エラー|失敗|오류`)
	// noFailures matches what only denies a failure, or supposes one.
	noFailures = regexp.MustCompile(`(?i)\b(no|0|zero|none|nothing|without( any| an)?|keine?|aucune|sans)( \w+){0,2}? ` +
		`(errors?|failed|failures?|fehler|erreurs?)\b|\b(errors?|failed|failures?): 0\b|\b(if|in case|whenever)\b[^.,\n]*`)
	aboutTitles = regexp.MustCompile(`(?i)^(about|über|à propos|acerca de|informazioni su|sobre|о программе)( |$)`)
	// sideButtons matches the buttons that do not answer a message box.
	sideButtons    = regexp.MustCompile(`(?i)details|^(help|copy|report|minimize|maximize)\b|^$`)
	closingButtons = regexp.MustCompile(`(?i)^(ok|okay|close|dismiss|quit|exit)$`)
	retryButtons   = regexp.MustCompile(`(?i)^(retry|try again)$`)
)

func statesFailure(text string) bool {
	text = strings.ReplaceAll(text, "’", "'")
	return failurePhrases.MatchString(noFailures.ReplaceAllString(nonErrorTitles.ReplaceAllString(text, "-"), "-"))
}

// isErrorBox reports whether a message box reports an error, and does not just ask or inform.
func isErrorBox(box *tree.MessageBox, level severity) bool {
	message := strings.Join(box.Lines, "\n")
	answers := slices.DeleteFunc(slices.Clone(box.Buttons), sideButtons.MatchString)
	offersChoice := len(answers) > 1 && slices.ContainsFunc(answers, func(name string) bool { return !closingButtons.MatchString(name) })
	switch {
	case box.IsErrorMessage:
		return true
	case level == harmless:
		return false
	case level == critical:
		// Apps also use this icon to confirm what cannot be undone.
		return !offersChoice || !strings.ContainsAny(message, "?？") || statesFailure(message)
	case offersChoice:
		return slices.ContainsFunc(answers, retryButtons.MatchString) && statesFailure(message)
	}
	return level == warning || statesFailure(message)
}

// suspectedErrors lists the error boxes of a shallow look that no title gives away. It reads only the dialogs.
func (l *look) suspectedErrors(ctx context.Context) ([]ui.ErrorDialog, error) {
	dialogs, err := l.readSmallDialogs(ctx)
	if err != nil || len(dialogs) == 0 {
		return nil, err
	}
	l.index(l.Root)
	var suspected []ui.ErrorDialog
	for _, n := range dialogs {
		box, err := l.MessageBox(ctx, n)
		if err != nil {
			return nil, err
		}
		if box == nil {
			continue
		}
		level, err := l.severityOf(ctx, n, box.Icon)
		if err != nil {
			return nil, err
		}
		if !isErrorBox(box, level) {
			continue
		}
		dialog := ui.ErrorDialog{Window: n.Window, Text: strings.Join(box.Lines, "\n"), Suspected: true}
		if !n.IsWindow() {
			dialog.ID = insideWindowID
		}
		dialog.Title = cmp.Or(dialog.Title, n.Name())
		suspected = append(suspected, dialog)
	}
	return suspected, nil
}

// readSmallDialogs reads the content of the dialogs that may be error boxes, and returns them.
func (l *look) readSmallDialogs(ctx context.Context) ([]*tree.Node, error) {
	var small []*tree.Node
	titled := l.errorWindows()
	for _, top := range l.Root.Children {
		snapshot := l.snapshotOf(top)
		if xWindow, paired := l.windowOf[top]; !paired || xWindow.Popup || snapshot == nil || slices.Contains(titled, top) {
			continue
		}
		dialogs, err := snapshot.DialogsInside(ctx, top)
		if err != nil {
			return nil, err
		}
		if len(dialogs) == 0 && top.Kind() == "dialog" {
			dialogs = []*tree.Node{top}
		}
		for _, n := range dialogs {
			if aboutTitles.MatchString(cmp.Or(n.Window.Title, n.RawName)) || n.Ref == l.app.matchedDialog {
				continue
			}
			if complete, err := snapshot.ReadSmall(ctx, n, maxBoxNodes); err != nil {
				return nil, err
			} else if complete {
				small = append(small, n)
			}
		}
	}
	return small, nil
}

// severityOf returns what a message box's name or icon says. GTK 4 shows neither.
func (l *look) severityOf(ctx context.Context, dialog, icon *tree.Node) (severity, error) {
	if level := severityByName[strings.ToLower(dialog.RawName)]; level != unstated && dialog.Has(tree.BoxesAreNamedByType) {
		return level, nil
	}
	if icon == nil {
		return unstated, nil
	}
	level := severityByName[strings.TrimSuffix(strings.ToLower(icon.RawName), "-symbolic")]
	if level == unstated && dialog.Has(tree.BoxesHideTheirIcon) && dialog.Role == tree.Alert {
		return l.severityOnScreen(ctx, icon) // a QMessageBox does not publish which icon it has
	}
	return level, nil
}

// noteMatchedDialogs records the dialogs inside windows that hold a lookup's matches. The engine knows that a scenario
// expected a dialog only by its window, which such a dialog shares with the rest of the app.
func (a *App) noteMatchedDialogs(matches []*tree.Node) {
	for _, n := range matches {
		for ; n != nil && n.Has(tree.DialogsMayBeInside) && !n.IsWindow(); n = n.Parent {
			if n.Is(tree.Alert, tree.Dialog) {
				a.matchedDialog = n.Ref
			}
		}
	}
}
