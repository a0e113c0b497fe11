package native

import (
	"context"
	"errors"
	"slices"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// focusTime is the least that a clicked field is given to take the keyboard.
const focusTime = 2 * time.Second

// countsEachClick lists the roles to which a double click is two clicks.
var countsEachClick = []string{"button", "checkbox", "radio", "switch", "menuitem", "menuitemcheckbox", "menuitemradio"}

// Click clicks with the real pointer.
func (a *App) Click(ctx context.Context, at ui.Spot, how ui.Click) error {
	if at.Element == nil || how.Count > 1 || !slices.Contains(countsEachClick, at.Element.Role) {
		if err := a.breakChain(ctx, at.Point, how.Count > 1); err != nil {
			return err
		}
	}
	if at.Element != nil && at.Point == a.clickedAt && at.Element.Ref != a.clickedLast {
		// A button that has come under a resting pointer ignores clicks until it is entered.
		if err := a.display.Move(ctx, ui.Point{X: max(0, at.X-1), Y: at.Y}); err != nil {
			return err
		}
	}
	a.noteToggle(at.Element)
	a.sent()
	a.clicked, a.clickedAt = a.input, at.Point
	if at.Element != nil {
		a.clickedLast = at.Element.Ref
	}
	return a.display.Click(ctx, at.Point, how)
}

// breakChain keeps a press from being counted with the click before it. GTK
// times that from when it read the click, and miscounts a double click that
// follows one nearby in time, however far away.
func (a *App) breakChain(ctx context.Context, at ui.Point, anywhere bool) error {
	if a.clicked.pending {
		if err := a.Settle(ctx); err != nil {
			return err
		}
	}
	wait := a.display.DoubleClickWindow(at)
	if anywhere || max(abs(at.X-a.clickedAt.X), abs(at.Y-a.clickedAt.Y)) <= ui.DoubleClickDistance {
		wait = max(wait, ui.DoubleClickTime-time.Since(a.clicked.at))
	}
	if wait <= 0 {
		return nil
	}
	if err := ui.Sleep(ctx, wait); err != nil {
		return err
	}
	return a.Settle(ctx)
}

func (a *App) noteToggle(element *ui.Element) {
	for ref, at := range a.toggled {
		if time.Since(at) > focusTime {
			delete(a.toggled, ref)
		}
	}
	if element != nil && (element.Role == "button" || element.Role == "checkbox") && !element.Is(ui.Checked) {
		a.toggled[element.Ref] = time.Now()
	}
}

// Move moves the pointer.
func (a *App) Move(ctx context.Context, to ui.Spot) error {
	a.sent()
	return a.display.Move(ctx, to.Point)
}

// Scroll turns the wheel by notches.
func (a *App) Scroll(ctx context.Context, at ui.Spot, dx, dy int) error {
	a.sent()
	return a.display.Scroll(ctx, at.Point, dx, dy)
}

// Drag presses at one spot and releases at the other, wherever that has got to.
func (a *App) Drag(ctx context.Context, from, to ui.Spot) error {
	if err := a.breakChain(ctx, from.Point, false); err != nil {
		return err
	}
	defer a.sent()
	return a.display.Drag(ctx, from.Point, func() (ui.Point, error) {
		if to.Element == nil {
			return to.Point, nil
		}
		a.sent()
		return a.dropPoint(ctx, to)
	})
}

// dropPoint finds a drop target again, which reaching the source may have scrolled away.
func (a *App) dropPoint(ctx context.Context, to ui.Spot) (ui.Point, error) {
	offset := ui.Point{X: to.X - to.Element.Rect.X, Y: to.Y - to.Element.Rect.Y}
	var err error
	for range mostScrolls {
		var l *look
		var n *tree.Node
		if l, n, err = a.locate(ctx, *to.Element); err != nil {
			break
		}
		var at ui.Point
		if at, err = l.reveal(ctx, n, ui.Need{Offset: &offset}); !errors.Is(err, errScrolling) {
			return at, a.sentAlready(ctx, err, "the drop target")
		}
	}
	return ui.Point{}, a.sentAlready(ctx, err, "the drop target")
}

// sentAlready turns an obstacle into a failure, once input may have landed.
func (a *App) sentAlready(ctx context.Context, err error, what string) error {
	err = a.explain(ctx, err)
	if obstacle, is := errors.AsType[*ui.Obstacle](err); is {
		return fault.New(fault.Failed, "%s: %s", what, obstacle.Reason)
	}
	return err
}

// Type sends key events to the app's focused window.
func (a *App) Type(ctx context.Context, text string) error {
	if err := a.takeKeyboard(ctx); err != nil {
		return err
	}
	l, keys, err := a.keypad(ctx, text)
	if err != nil {
		return a.explain(ctx, err)
	}
	defer a.sent()
	if len(keys) > 0 {
		return a.typeOnKeypad(ctx, l, keys, text)
	}
	return a.typeText(ctx, text)
}

// typeText waits for the app to take a long text, which the next step would
// have no time for.
func (a *App) typeText(ctx context.Context, text string) error {
	const long = 200
	if len(text) <= long {
		return a.display.Type(ctx, text)
	}
	typeAll := func() error {
		if err := a.display.Type(ctx, text); err != nil {
			return err
		}
		return a.Settle(ctx)
	}
	if a.desk.bus == nil {
		return typeAll()
	}
	return a.desk.bus.WithoutEvents(ctx, typeAll)
}

// Press presses a key in the app's focused window.
func (a *App) Press(ctx context.Context, chord ui.Chord) error {
	if err := a.takeKeyboard(ctx); err != nil {
		return err
	}
	a.sent()
	return a.display.Press(ctx, chord)
}

// takeKeyboard makes sure that keys will go to this app, and to the window that
// earlier input has led it to open.
func (a *App) takeKeyboard(ctx context.Context) error {
	l, err := a.lookOnceMapped(ctx)
	if err != nil {
		return a.explain(ctx, err)
	}
	if slices.ContainsFunc(l.windows, grabs) {
		return nil
	}
	target := current(l.windows)
	for _, top := range l.Root.Children {
		if host, paired := l.hosts[top]; paired && target != nil && host.Mapped && host.Blocks(*target) {
			target = &host
		}
	}
	if target == nil {
		return ui.Obstructed("%s has no window", a.Name())
	}
	return a.activate(ctx, *target)
}

func (a *App) activate(ctx context.Context, window ui.DesktopWindow) error {
	if window.Active && window.Mapped {
		return nil
	}
	if err := a.display.Activate(ctx, window.ID); err != nil {
		return err
	}
	return a.display.Ping(ctx, window.ID)
}

// Fill replaces the content of a field, by selecting it all and typing.
func (a *App) Fill(ctx context.Context, field ui.Spot, text string) error {
	if err := a.focus(ctx, field); err != nil {
		return err
	}
	a.sent()
	if err := a.display.Press(ctx, ui.Chord{Modifiers: []ui.Key{ui.Control}, Key: "a"}); err != nil {
		return err
	}
	if text == "" {
		return a.display.Press(ctx, ui.Chord{Key: "Backspace"})
	}
	return a.typeText(ctx, text)
}

// focus clicks a field unless it has the keyboard, and waits until it does.
func (a *App) focus(ctx context.Context, field ui.Spot) error {
	if field.Element == nil {
		if err := a.Click(ctx, field, ui.Click{Button: ui.Left, Count: 1}); err != nil {
			return err
		}
		return a.sentAlready(ctx, a.takeKeyboard(ctx), "the field")
	}
	l, n, err := a.locate(ctx, *field.Element)
	if err != nil {
		return a.explain(ctx, err)
	}
	if l.IsFocused(n) && l.hosts[n.Top()].Active {
		return nil
	}
	if err := a.Click(ctx, field, ui.Click{Button: ui.Left, Count: 1}); err != nil {
		return err
	}
	return a.sentAlready(ctx, a.awaitFocus(ctx, l, n), "the field was clicked")
}

func (a *App) awaitFocus(ctx context.Context, l *look, n *tree.Node) error {
	// Most of the step's time: a browser on a busy machine moves its focus late.
	patience := focusTime
	if end, limited := ctx.Deadline(); limited {
		patience = max(patience, time.Until(end)*3/4)
	}
	for deadline := time.Now().Add(patience); ; {
		if err := a.display.Activate(ctx, n.Top().Window.ID); err != nil {
			return err
		}
		if err := a.Settle(ctx); err != nil {
			return err
		}
		if err := l.refresh(ctx, n, l.Field(n)); err != nil || l.IsFocused(n) {
			return err
		}
		if time.Now().After(deadline) {
			return ui.Obstructed("it did not take the keyboard focus, so nothing was typed")
		}
		if err := ui.Sleep(ctx, layoutPoll); err != nil {
			return err
		}
	}
}
