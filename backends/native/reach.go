package native

import (
	"context"
	"time"

	"kasmstar/backends/atspi/tree"
	"kasmstar/backends/ui"
)

const (
	// stillTime is two frames, in which an animation or a pending layout shows.
	stillTime = 34 * time.Millisecond
	// restTime is asked of an element that has been seen to move.
	restTime = 120 * time.Millisecond
	// mostSurveyed bounds the neighbours that are noted while one element is watched.
	mostSurveyed = 150
	// flashTime outlasts a key that stays down by itself, as a calculator's do.
	flashTime = 250 * time.Millisecond
)

// sighting is where an element was, and since when it must stay there.
type sighting struct {
	rect    ui.Rect
	stillAt time.Time
}

// Reach scrolls an element into view if it must, and returns where to aim once
// nothing is in the way.
func (a *App) Reach(ctx context.Context, element ui.Element, need ui.Need) (ui.Spot, error) {
	spot, err := a.reach(ctx, element, need)
	return spot, a.explain(ctx, err)
}

func (a *App) reach(ctx context.Context, element ui.Element, need ui.Need) (ui.Spot, error) {
	l, n, err := a.locate(ctx, element)
	if err != nil {
		return ui.Spot{}, err
	}
	if err := l.usable(ctx, n, need); err != nil {
		return ui.Spot{}, err
	}
	if err := l.show(ctx, n); err != nil {
		return ui.Spot{}, err
	}
	at, err := l.reveal(ctx, n, need)
	if err != nil {
		return ui.Spot{}, err
	}
	if err := l.awaitStill(ctx, n); err != nil {
		return ui.Spot{}, err
	}
	if err := l.uncovered(ctx, n, at); err != nil {
		return ui.Spot{}, err
	}
	element.Rect, element.States = n.Rect, l.Summary(n).States
	return ui.Spot{Point: at, Element: &element}, nil
}

// usable says what, wherever it lies, stops a node from taking input.
func (l *look) usable(ctx context.Context, n *tree.Node, need ui.Need) error {
	if err := l.Load(ctx, []*tree.Node{n}, tree.Visibility|tree.Position); err != nil {
		return err
	}
	switch {
	case n.Hidden:
		return ui.Obstructed("hidden")
	case need.Enabled && !n.IsEnabled():
		return ui.Obstructed("disabled")
	case need.Editable && !l.IsEditable(n):
		return ui.Obstructed("not editable")
	case n.IsChecked() && time.Since(l.app.toggled[n.Ref.String()]) < flashTime:
		// Another click now would only let the key up.
		return ui.Obstructed("still down from the last click")
	}
	return l.unblocked(n)
}

// show brings back a window that is minimised or on another workspace.
func (l *look) show(ctx context.Context, n *tree.Node) error {
	host, paired := l.hosts[n.Top()]
	if !paired && !isPopupWindow(n.Top()) {
		return ui.Obstructed("its window is not on the screen yet")
	}
	if !paired || host.Mapped {
		return nil
	}
	l.app.sent()
	if err := l.app.x.Activate(ctx, host.ID); err != nil {
		return err
	}
	return ui.Obstructed("its window is minimised")
}

// awaitStill returns once a node has been seen in the same place twice, some
// frames apart. An earlier action's sighting counts, so that most wait for nothing.
func (l *look) awaitStill(ctx context.Context, n *tree.Node) error {
	a := l.app
	seen, known := a.sightings[n.Ref]
	if !known || seen.rect != n.Rect {
		if err := l.survey(ctx, n); err != nil {
			return err
		}
		seen = a.sightings[n.Ref]
	}
	if !seen.stillAt.After(l.ended) {
		return nil
	}
	if err := pause(ctx, time.Until(seen.stillAt)); err != nil {
		return err
	}
	// The round trip through its queue gives a starved app the time to draw.
	if err := a.Settle(ctx); err != nil {
		return err
	}
	windows, err := a.Program.Windows(ctx)
	if err != nil {
		return err
	}
	l.follow(windows)
	states := n.States
	if err := l.refresh(ctx, n); err != nil {
		return err
	}
	const telling = tree.Defunct | tree.Sensitive | tree.Showing
	if n.Rect != seen.rect || (n.States^states)&telling != 0 {
		a.sightings[n.Ref], a.last = sighting{n.Rect, time.Now().Add(restTime)}, nil
		a.desk.changed.Fire()
		return ui.Obstructed("moving")
	}
	return nil
}

// survey notes where a node is, and the controls of its window too.
func (l *look) survey(ctx context.Context, n *tree.Node) error {
	a := l.app
	if len(a.sightings) > 100*mostSurveyed {
		clear(a.sightings)
	}
	if err := l.Load(ctx, []*tree.Node{n}, tree.Position); err != nil {
		return err
	}
	began := time.Now()
	wait := stillTime
	if seen, known := a.sightings[n.Ref]; known && began.Sub(seen.stillAt) < restTime {
		wait = restTime
	}
	a.sightings[n.Ref] = sighting{n.Rect, began.Add(wait)}
	others := tree.Keep(l.Below(n.Top()), func(o *tree.Node) bool { return o != n && !o.Hidden && !o.OutOfView && o.IsControl() })
	others = others[:min(len(others), mostSurveyed)]
	err := l.Load(ctx, others, tree.Position)
	for _, other := range others {
		if a.sightings[other.Ref].rect != other.Rect {
			a.sightings[other.Ref] = sighting{other.Rect, began.Add(stillTime)}
		}
	}
	return err
}

// pause waits for a time that no event ends.
func pause(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// aim returns the part of a node that takes a click, within the part on view.
func (l *look) aim(n *tree.Node, need ui.Need) ui.Rect {
	box := n.Rect
	if need.Offset != nil {
		at := box.Aim(need.Offset)
		return ui.Rect{X: at.X, Y: at.Y, W: 1, H: 1}
	}
	line := 20 * max(1, int(l.app.scales[n.Top().Window.ID]))
	switch {
	case n.Role == tree.SpinButton && n.States.Has(tree.Vertical):
	case n.Role == tree.SpinButton, n.Role == tree.ComboBox && need.Editable:
		box.W = min(box.W, line) // clear of its arrows
	case n.Role == tree.ComboBox && l.Field(n) != n:
		box.X, box.W = box.X+box.W-min(box.W, line), min(box.W, line)
	case n.Toolkit == tree.Qt && n.Is(tree.CheckBox, tree.RadioButton):
		box.W = min(box.W, line) // the room after its text is dead
		if len(n.Children) > 0 {
			box.H = min(box.H, line)
		}
	case n.Is(tree.ToggleButton, tree.PushButton) && n.States.Has(tree.Expanded) && box.H > 3*line:
		box.W, box.H = min(box.W, line), line // an expander's box takes in what it reveals
	}
	return box
}
