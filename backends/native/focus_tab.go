package native

// This file moves the focus with Tab, to a widget that takes no request for it. No GTK 4 widget does, nor does a combo box.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

const maxTabPresses = 500

func isRow(n *tree.Node) bool {
	return n.Is(tree.ListItem, tree.TableRow, tree.TableCell, tree.TreeItem)
}

func holdsRows(n *tree.Node) bool {
	return n.Is(tree.List, tree.ListBox, tree.Table, tree.TreeTable, tree.TreeView)
}

// keepsTab reports whether a plain Tab would act in a node, and not leave it.
func (l *look) keepsTab(n *tree.Node) bool {
	return n.States.Has(tree.MultiLine) && l.IsEditable(n) || n.Kind() == "terminal" || isRow(n) || holdsRows(n)
}

// tabStops lists where Tab probably stops in a node's window, in order. The node itself is one of them.
func (l *look) tabStops(ctx context.Context, n *tree.Node) ([]*tree.Node, error) {
	return l.InReadingOrder(ctx, tree.Keep(l.Below(n.Top()), func(other *tree.Node) bool {
		isStop := other.States.Has(tree.Focusable) && !other.Hidden && other.IsEnabled() && !n.Contains(other)
		return other == n || isStop || other.States.Has(tree.Focused)
	}))
}

// startTabbing moves the focus to a neighbour of a node, if one takes that request. It returns the direction from there.
func (l *look) startTabbing(ctx context.Context, n *tree.Node) (backward bool, err error) {
	stops, err := l.tabStops(ctx, n)
	if err != nil {
		return false, err
	}
	at := slices.Index(stops, n)
	for _, i := range []int{at - 1, at + 1, at - 2, at + 2} {
		if i < 0 || i >= len(stops) || l.keepsTab(stops[i]) || stops[i].Is(tree.RadioButton, tree.PageTab) || !stops[i].IsControl() {
			continue
		}
		if accepted, err := l.snapshotOf(n).GrabFocus(ctx, stops[i]); err != nil || accepted {
			return i > at, err
		}
	}
	from := max(0, slices.Index(stops, l.focusedNode(n.Top())))
	round := slices.Concat(stops[from:], stops[:from])
	at = slices.Index(round, n)
	return l.tabbingCost(round[at:]) < l.tabbingCost(round[min(1, at):at+1]), nil
}

// tabbingCost is less for a way that is shorter, and far more for one through a list, which may select the row that Tab enters.
func (l *look) tabbingCost(stops []*tree.Node) (cost int) {
	for _, stop := range stops {
		if cost++; l.keepsTab(stop) {
			cost += maxTabPresses
		}
	}
	return cost
}

// tabTo presses Tab, or Shift+Tab, until an element has the focus.
func (l *look) tabTo(ctx context.Context, n *tree.Node, element ui.Element) (note string, err error) {
	a, before := l.app, l
	backward, err := l.startTabbing(ctx, n)
	visited := map[tree.Ref]bool{}
	var left tree.Ref
	for presses := 0; err == nil && presses <= maxTabPresses; presses++ {
		if l, n, err = a.lookAfterMove(ctx, element, left); err != nil {
			return "", err
		}
		if l.hasFocus(n) {
			note = fmt.Sprintf("it cannot be focused directly, so Tab moved the focus to it (presses: %d)", presses)
			return note + l.describeNewSelection(before, n), nil
		}
		chord := ui.Chord{Key: "Tab"}
		if backward {
			chord.Modifiers = []ui.Key{ui.Shift}
		}
		if from := l.focusedNode(n.Top()); from != nil {
			if visited[from.Ref] || l.keepsTab(from) && !from.Has(tree.ControlTabMovesFocus) {
				return "", fault.New(fault.Failed, "%s cannot take the focus: Tab does not reach it", element)
			}
			if visited[from.Ref], left = true, from.Ref; l.keepsTab(from) {
				chord.Modifiers = append(chord.Modifiers, ui.Control)
			}
		}
		a.markKeysSent()
		err = a.display.Press(ctx, chord)
	}
	return "", cmp.Or[error](err,
		fault.New(fault.Failed, "%s is more than %d presses of Tab away, which is the limit", element, maxTabPresses))
}

// lookAfterMove is lookAt once the app has said where the focus has gone from a node. Another Tab before that could pass the
// target, or be typed into an editor. The wait has a limit, because the focus may be on a widget that is not listed.
func (a *App) lookAfterMove(ctx context.Context, element ui.Element, left tree.Ref) (*look, *tree.Node, error) {
	for deadline := time.Now().Add(focusTimeout); ; {
		isLast := time.Now().After(deadline)
		if err := a.Settle(ctx); err != nil {
			return nil, nil, err
		}
		for _, reader := range a.readers {
			reader.AwaitEvents(ctx)
		}
		l, n, err := a.lookAt(ctx, element)
		if err != nil || isLast || !n.Has(tree.ReportsFocusLate) {
			return l, n, err
		}
		if now := l.focusedNode(n.Top()); now != nil && now.Ref != left {
			return l, n, nil
		}
		if err := ui.Sleep(ctx, stableDelay); err != nil {
			return nil, nil, err
		}
	}
}

// describeNewSelection returns a message suffix that names a row, apart from the target, that was not selected in an earlier look.
func (l *look) describeNewSelection(before *look, target *tree.Node) string {
	for _, n := range l.Below(target.Top()) {
		was := before.Lookup(n.Ref)
		if isRow(n) && n != target && n.States.Has(tree.Selected) && was != nil && !was.States.Has(tree.Selected) {
			return fmt.Sprintf(", and selected %s on the way", ui.Element{Role: n.Kind(), Name: n.Name()})
		}
	}
	return ""
}
