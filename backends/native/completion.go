package native

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

var errBehindCompletions = ui.Obstructed("behind a list of completions")

func grabsInput(w ui.DesktopWindow) bool { return isMenuWindow(w) || w.Grabs }

// mayOpenCompletions reports whether a pop-up that follows a typed text can only be a list of completions.
func mayOpenCompletions(before *look, typed string) bool {
	return !before.hasGrab() && !strings.ContainsFunc(typed, unicode.IsControl)
}

// dropCompletion deletes the rest of a word that a field has suggested after the typed text. It is selected, but when keys
// come fast GTK 4 can lose the selection, and then only the open list shows that it is a suggestion.
func (l *look) dropCompletion(ctx context.Context, field *tree.Node, typed string) error {
	start, end, err := l.snapshotOf(field).TextSelection(ctx, field)
	afterTyped := start == utf8.RuneCountInString(typed) || start == len(utf16.Encode([]rune(typed)))
	if err != nil || end == start && !l.showsCompletions() || !afterTyped || !l.IsFocused(field) {
		return err
	}
	mayShow := l.app.mayShowCompletions
	keys := []ui.Key{"Delete"}
	if end == start {
		keys = slices.Repeat(keys, max(0, utf8.RuneCountInString(field.Text)-utf8.RuneCountInString(typed)))
	}
	err = l.app.pressKeys(ctx, keys...)
	l.app.mayShowCompletions = mayShow
	return err
}

// showsCompletions reports whether a pop-up holds the input, or the focused field has a list below it in the tree.
func (l *look) showsCompletions() bool {
	return l.hasGrab() || l.hasPopup() && slices.ContainsFunc(l.Nodes, func(n *tree.Node) bool {
		return n.Has(tree.PopoversHaveWindows) && n.Role == tree.ScrollPane && !n.Hidden &&
			n.Above(func(a *tree.Node) bool { return a.IsField() && l.IsFocused(a) }) != nil
	})
}

// closeCompletions closes the list that the latest input, a typed text, has opened, unless the node is in it.
// The list would take a click that is meant for the node.
func (l *look) closeCompletions(ctx context.Context, n *tree.Node) error {
	xWindow, paired := l.windowOf[n.Top()]
	if !l.app.mayShowCompletions || !paired || xWindow.Popup || !l.showsCompletions() || l.inPopup(n) {
		return nil
	}
	if err := l.app.pressKeys(ctx, "Escape"); err != nil {
		return err
	}
	return errBehindCompletions
}

const (
	// completionDelay is how long after a text has changed a toolkit with CompletesLate opens its list.
	completionDelay = 100 * time.Millisecond
	// maxClickTime is how long a click may take to get to the app.
	maxClickTime = 50 * time.Millisecond
)

// awaitCompletions keeps a click from arriving just as a list of completions opens. Either the click comes well before that,
// or it waits to see the list.
func (l *look) awaitCompletions(ctx context.Context, n *tree.Node) error {
	a := l.app
	due := a.lastInput.handledAt.Add(completionDelay + layoutDelay)
	isEarly := time.Since(a.lastInput.sentAt) < completionDelay-maxClickTime
	if !a.mayShowCompletions || !n.Has(tree.CompletesLate) || isEarly || l.began.After(due) {
		return nil
	}
	if err := ui.Sleep(ctx, time.Until(due)); err != nil {
		return err
	}
	if err := a.Settle(ctx); err != nil { // a busy app runs its timer only now
		return err
	}
	before := len(l.windows) // showsCompletions could miss the list, since only the windows and the node are read again
	if err := l.checkUnchangedAt(ctx, n, due); err != nil || len(l.windows) <= before {
		return err
	}
	a.lastLook = nil
	a.desktop.changed.Fire()
	return errBehindCompletions
}
