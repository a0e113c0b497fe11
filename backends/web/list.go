package web

import (
	"context"
	"errors"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/inject"
)

// list is the Go side of inject/js/opening.js.
type list struct {
	tab     *Tab
	control ui.Element
	kind    ui.ListKind
	// typed is the text that Search has put into the control or its pop-up.
	typed string
}

// FollowList implements the ability of that name.
func (t *Tab) FollowList(ctx context.Context, control ui.Element) (ui.List, error) {
	d, ref, err := t.resolve(ctx, control)
	if err != nil {
		return nil, err
	}
	kind, err := callScript[ui.ListKind](ctx, d, "followList", ref)
	return &list{tab: t, control: control, kind: kind}, err
}

// Kind implements ui.List.
func (l *list) Kind() ui.ListKind { return l.kind }

// Open implements ui.List. A control in a frame may open its list in a document around it.
func (l *list) Open(ctx context.Context, control ui.Spot, item ui.Pattern) error {
	d, ref, err := l.tab.resolve(ctx, *control.Element)
	for ; d != nil && err == nil; d, ref = d.parent, d.owner {
		err = callScriptNoResult(ctx, d, "beforeOpening", ref, inject.PatternOf(item))
	}
	if err != nil {
		return err
	}
	l.control, l.typed = *control.Element, ""
	return l.tab.Click(ctx, control, ui.Click{})
}

// Look implements ui.List.
func (l *list) Look(ctx context.Context, item ui.Pattern, guess bool) (ui.ListView, error) {
	return readPage(ctx, l.tab, func(top *document) (ui.ListView, error) {
		var own *ui.ListView
		d, ref, err := l.tab.resolve(ctx, l.control)
		if _, frameIsGone := errors.AsType[*ui.Obstacle](err); frameIsGone {
			d, err = nil, nil
		}
		for ; d != nil && err == nil; d, ref = d.parent, d.owner {
			var view *ui.ListView
			if view, err = d.lookInList(ctx, ref, item, guess); view == nil {
				break
			}
			if len(view.Items) > 0 {
				return *view, err
			}
			if own == nil {
				own = view
			}
			if l.kind != ui.ClosedList {
				break
			}
		}
		switch {
		case err != nil:
			return ui.ListView{}, err
		case own != nil:
			return *own, nil
		}
		// The click has loaded another document, in which every menu is new.
		found, err := top.find(ctx, ui.By(ui.Choice, item), maxAnchors)
		return ui.ListView{Items: found.Elements}, err
	})
}

// lookInList returns nil if the document does not follow the control.
func (d *document) lookInList(ctx context.Context, ref string, item ui.Pattern, guess bool) (*ui.ListView, error) {
	found, err := callScript[*ui.ListView](ctx, d, "lookInList", ref, inject.PatternOf(item), guess)
	if err != nil || found == nil {
		return nil, err
	}
	view, err := d.view(ctx)
	for i := range found.Items {
		d.translateToPage(&found.Items[i], view)
	}
	if found.SearchField != nil {
		d.translateToPage(found.SearchField, view)
	}
	return found, err
}

// askList makes a request in the control's document. If that has gone, the answer is the zero value.
func askList[T any](ctx context.Context, l *list, request string, args ...any) (answer T, err error) {
	d, ref, err := l.tab.resolve(ctx, l.control)
	if err == nil {
		answer, err = callScript[T](ctx, d, request, append([]any{ref}, args...)...)
	}
	return answer, unlessObstacle(err)
}

// Scroll implements ui.List.
func (l *list) Scroll(ctx context.Context, stuck bool) (bool, error) {
	return askList[bool](ctx, l, "scrollList", stuck)
}

// Search implements ui.List. It sends keys, which some lists listen for.
func (l *list) Search(ctx context.Context, field ui.Element, text string) error {
	d, ref, err := l.tab.resolve(ctx, field)
	if err != nil {
		return err
	}
	old, err := callScript[string](ctx, d, "selectText", ref)
	if err != nil {
		return err
	}
	l.typed = text
	// In an empty field, Delete may remove a chip.
	if text == "" && old != "" {
		return l.tab.Press(ctx, ui.Chord{Key: "Delete"})
	}
	return l.tab.Type(ctx, text)
}

// listState is what the page says of a list that is to be closed.
type listState struct {
	Open bool `json:"open"`
	// Stays is set for a pop-up that the scenario has yet to confirm or continue.
	Stays bool `json:"stays"`
	// Sure is set if the control says that it is expanded. Any other list may only be fading out.
	Sure   bool `json:"sure"`
	Moving bool `json:"moving"`
	// Enclosed is set for a control in a dialog or a drawer.
	Enclosed bool `json:"enclosed"`
	// Backdrop is a point of the list's own layer over the page, in the document's coordinates.
	Backdrop *ui.Point `json:"backdrop"`
	// Toggles is set if a click on the control can do nothing but open or close the list.
	Toggles bool `json:"toggles"`
}

// IsOpen implements ui.List.
func (l *list) IsOpen(ctx context.Context) (bool, error) {
	state, err := askList[listState](ctx, l, "listState")
	return state.Open, err
}

// Close implements ui.List.
func (l *list) Close(ctx context.Context) (ui.ListEnd, error) {
	if err := l.dropSearch(ctx); err != nil {
		return ui.LeftOpen, err
	}
	state, err := l.awaitClosing(ctx)
	if err != nil || !state.Open {
		return ui.ClosedItself, err
	}
	if state.Stays {
		return ui.LeftOpen, nil
	}
	// Escape is what closes a list, but many dialogs take it for themselves.
	ways := []func(context.Context, listState) (bool, error){l.pressEscape, l.clickBackdrop, l.clickControl, l.blur}
	if state.Enclosed {
		ways = append(ways[1:], ways[0])
	}
	for _, way := range ways {
		tried, err := way(ctx, state)
		if _, obstructed := errors.AsType[*ui.Obstacle](err); obstructed || err == nil && !tried {
			continue
		}
		if err == nil {
			state, err = l.awaitClosing(ctx)
		}
		if err != nil || !state.Open {
			return ui.WasClosed, err
		}
	}
	return ui.LeftOpen, nil
}

// dropSearch empties an input that has kept what was typed, although the choice is shown beside it.
func (l *list) dropSearch(ctx context.Context) error {
	if l.typed == "" {
		return nil
	}
	kept, err := askList[bool](ctx, l, "keepsSearch", l.typed)
	if err == nil && kept {
		err = l.Search(ctx, l.control, "")
	}
	return unlessObstacle(err)
}

// unlessObstacle drops the error of a step that can be done without.
func unlessObstacle(err error) error {
	if _, obstructed := errors.AsType[*ui.Obstacle](err); obstructed {
		return nil
	}
	return err
}

// awaitClosing gives a list the time to close, which is counted in the page's own frames so that it holds on a slow machine.
func (l *list) awaitClosing(ctx context.Context) (listState, error) {
	const sureRounds, unsureRounds, maxAnimation = 4, 10, 2 * time.Second
	start := time.Now()
	for rounds := 0; ; rounds++ {
		state, err := askList[listState](ctx, l, "listState")
		waited := rounds >= unsureRounds || state.Sure && rounds >= sureRounds
		if err != nil || !state.Open || state.Stays || waited && (!state.Moving || time.Since(start) > maxAnimation) {
			return state, err
		}
		if err := l.tab.awaitAnimationFrames(ctx); err != nil {
			return state, err
		}
	}
}

func (l *list) pressEscape(ctx context.Context, _ listState) (bool, error) {
	if _, err := askList[struct{}](ctx, l, "shieldEnclosure"); err != nil {
		return false, err
	}
	return true, l.tab.Press(ctx, ui.Chord{Key: "Escape"})
}

func (l *list) clickBackdrop(ctx context.Context, state listState) (bool, error) {
	if state.Backdrop == nil {
		return false, nil
	}
	d, _, err := l.tab.resolve(ctx, l.control)
	if err != nil {
		return false, err
	}
	view, err := d.view(ctx)
	if err != nil {
		return false, err
	}
	point := view.apply(ui.Rect{X: state.Backdrop.X, Y: state.Backdrop.Y, W: 1, H: 1}).Center()
	return true, l.tab.Click(ctx, ui.Spot{Point: point}, ui.Click{})
}

func (l *list) clickControl(ctx context.Context, state listState) (bool, error) {
	if !state.Toggles || !state.Sure {
		return false, nil
	}
	spot, err := l.tab.Reach(ctx, l.control, ui.Requirements{Enabled: true})
	if err != nil {
		return false, err
	}
	return true, l.tab.Click(ctx, spot, ui.Click{})
}

func (l *list) blur(ctx context.Context, _ listState) (bool, error) {
	return askList[bool](ctx, l, "blurList")
}
