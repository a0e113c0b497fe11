package native

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// Type sends key events to the app's focused window.
func (a *App) Type(ctx context.Context, text string) error {
	before, err := a.lookWhenMapped(ctx)
	if err != nil {
		return a.translateBusError(ctx, err)
	}
	if err := a.checkTypable(text); err != nil {
		return err
	}
	if err := a.focusWindow(ctx, before); err != nil {
		return err
	}
	l, keys, err := a.findKeypad(ctx, text)
	if err != nil {
		return a.translateBusError(ctx, err)
	}
	defer func() {
		a.markKeysSent()
		a.mayShowCompletions = mayOpenCompletions(before, text)
	}()
	if len(keys) > 0 {
		return a.typeOnKeypad(ctx, l, keys, text)
	}
	return a.typeText(ctx, text)
}

func (a *App) checkTypable(text string) error {
	if a.has(tree.KeysHave16Bits) && strings.ContainsFunc(text, func(r rune) bool { return r > math.MaxUint16 }) {
		return fault.New(fault.Scenario, "%s cannot take an emoji, or another character beyond U+FFFF, from the keyboard: "+
			`use clipboard.set and press_key("ctrl+v")`, a.Name())
	}
	return nil
}

// typeText types text. After a long text it waits for the app to catch up, which
// would otherwise use up the next step's timeout.
func (a *App) typeText(ctx context.Context, text string) error {
	const maxShortText = 200
	if end := strings.IndexAny(text, "\t\n") + 1; a.has(tree.MovesFocusLate) && end > 0 && end < len(text) {
		if err := a.typeText(ctx, text[:end]); err != nil {
			return err
		}
		if err := a.Settle(ctx); err != nil {
			return err
		}
		return a.typeText(ctx, text[end:])
	}
	if len(text) <= maxShortText {
		return a.display.Type(ctx, text)
	}
	typeAll := func() error {
		if err := a.display.Type(ctx, text); err != nil {
			return err
		}
		return a.Settle(ctx)
	}
	if len(a.readers) == 0 || slices.ContainsFunc(a.readers, queuesKeys) {
		return typeAll()
	}
	return a.desktop.bus.WithoutEvents(ctx, typeAll)
}

func queuesKeys(reader *atspi.App) bool { return reader.Toolkit.Has(tree.QueuesKeys) }

// markKeysSent is markInputSent for keys.
func (a *App) markKeysSent() {
	a.markInputSent()
	a.keysPending = true
}

// pressKeys presses some keys in turn, in the window that has the focus.
func (a *App) pressKeys(ctx context.Context, keys ...ui.Key) error {
	a.markKeysSent()
	return a.withoutHeldKeys(ctx, func() error {
		for _, key := range keys {
			if err := a.display.Press(ctx, ui.Chord{Key: key}); err != nil {
				return err
			}
		}
		return nil
	})
}

// inputMethod implements ui.Abilities.InputMethod.
func (a *App) inputMethod(ctx context.Context) ui.InputMethod {
	return ui.InputMethod{Name: a.desktop.base.InputMethodOf(ctx, a.PID()), Chosen: a.choseInputMethod}
}

// Press presses a key in the app's focused window.
func (a *App) Press(ctx context.Context, chord ui.Chord) error {
	if err := a.ensureKeyboardFocus(ctx); err != nil {
		return err
	}
	a.markKeysSent()
	return a.display.Press(ctx, chord)
}

// ensureKeyboardFocus makes sure that keys will go to this app. If earlier input opened
// a modal dialog, they go to that dialog.
func (a *App) ensureKeyboardFocus(ctx context.Context) error {
	l, err := a.lookWhenMapped(ctx)
	if err != nil {
		return a.translateBusError(ctx, err)
	}
	return a.focusWindow(ctx, l)
}

func (a *App) focusWindow(ctx context.Context, l *look) error {
	if slices.ContainsFunc(l.windows, isMenuWindow) {
		return nil
	}
	target := currentWindow(l.windows)
	for _, top := range l.Root.Children {
		if xWindow, paired := l.windowOf[top]; paired && target != nil && xWindow.Mapped && xWindow.Blocks(*target) {
			target = &xWindow
		}
	}
	if target == nil {
		return ui.Obstructed("%s has no window", a.Name())
	}
	switch modal, err := l.hiddenModal(ctx, l.nodeOfWindow(target.ID)); {
	case err != nil:
		return err
	case modal != nil:
		return a.activate(ctx, l.windowOf[modal])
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
	if err := a.checkTypable(text); err != nil {
		return err
	}
	if err := a.focusField(ctx, field); err != nil {
		return err
	}
	defer a.markKeysSent()
	if err := a.display.Press(ctx, ui.Chord{Modifiers: []ui.Key{ui.Control}, Key: "a"}); err != nil {
		return err
	}
	if text == "" {
		return a.display.Press(ctx, ui.Chord{Key: "Backspace"})
	}
	if err := a.typeText(ctx, text); err != nil || !a.reached.needsEnter(field) {
		return err
	}
	return a.display.Press(ctx, ui.Chord{Key: "Enter"})
}

// focusField clicks a field unless it has the keyboard focus, and waits until it does.
func (a *App) focusField(ctx context.Context, field ui.Spot) error {
	if field.Element == nil {
		if err := a.Click(ctx, field, ui.Click{Button: ui.Left, Count: 1}); err != nil {
			return err
		}
		return a.failAfterInput(ctx, a.ensureKeyboardFocus(ctx), "the field")
	}
	l, n, err := a.locate(ctx, *field.Element)
	if err != nil {
		return a.translateBusError(ctx, err)
	}
	if l.TakesText(n) && l.windowOf[n.Top()].Active {
		return nil
	}
	if err := a.Click(ctx, field, ui.Click{Button: ui.Left, Count: 1}); err != nil {
		return err
	}
	return a.failAfterInput(ctx, a.awaitFocus(ctx, l, n), "the field was clicked")
}

func (a *App) awaitFocus(ctx context.Context, l *look, n *tree.Node) error {
	// Allow most of the step's time: a browser on a busy machine moves its focus late.
	timeout := focusTimeout
	if end, limited := ctx.Deadline(); limited {
		timeout = max(timeout, time.Until(end)*3/4)
	}
	for deadline := time.Now().Add(timeout); ; {
		if err := a.display.Activate(ctx, n.Top().Window.ID); err != nil {
			return err
		}
		if err := a.Settle(ctx); err != nil {
			return err
		}
		if err := l.refresh(ctx, n, l.Field(n)); err != nil || l.TakesText(n) {
			return err
		}
		if time.Now().After(deadline) {
			return ui.Obstructed("it did not take the keyboard focus, so nothing was typed")
		}
		if err := ui.Sleep(ctx, layoutPollInterval); err != nil {
			return err
		}
	}
}
