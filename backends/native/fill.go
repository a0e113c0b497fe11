package native

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// fillValue implements ui.Abilities.FillValue.
func (a *App) fillValue(ctx context.Context, field ui.Spot, value ui.FieldValue) (ui.FillResult, error) {
	l, n, err := a.locate(ctx, *field.Element)
	if err == nil && n.Is(tree.SpinButton, tree.Slider, tree.Dial) {
		_, err = l.Describe(ctx, []*tree.Node{n})
	}
	switch {
	case err != nil:
		return ui.FillResult{}, a.translateBusError(ctx, err)
	case n.Is(tree.Slider, tree.Dial) && n.Interfaces.Has(tree.HasValue):
		return a.fillSlider(ctx, l, n, field, value.Text)
	case n.Role == tree.SpinButton && n.Interfaces.Has(tree.HasValue):
		return a.fillSpinButton(ctx, l, n, field, value)
	case n.Role == tree.SpinButton && n.Has(tree.DatesAreSpinButtons):
		return ui.FillResult{ReadBack: showsDate(value.Text)}, a.fillDate(ctx, l, n, field, value.Text)
	}
	err = a.Fill(ctx, field, value.Text)
	a.mayShowCompletions = mayOpenCompletions(l, value.Text)
	return ui.FillResult{DropCompletion: a.readBack(func(ctx context.Context, now *look, control *tree.Node) error {
		return now.dropCompletion(ctx, now.Field(control), value.Text)
	})}, err
}

// fillSpinButton types a number in the spin button's own notation, and any other text as it is.
func (a *App) fillSpinButton(ctx context.Context, l *look, n *tree.Node, field ui.Spot, value ui.FieldValue) (ui.FillResult, error) {
	notation, _ := l.NotationOf(n)
	text := value.Text
	if number, err := strconv.ParseFloat(text, 64); err == nil && value.IsNumber {
		if notation.Point == "" && number != math.Trunc(number) {
			notation.Point = l.pointOfOtherSpinButtons(ctx)
		}
		text = notation.Write(number)
	}
	filled := ui.FillResult{ReadBack: a.readBack(func(ctx context.Context, now *look, spin *tree.Node) error {
		return now.checkSpinButton(ctx, spin, notation, text)
	})}
	if value.IsNumber && strings.ContainsFunc(text, isLocalSign) {
		filled.Note = "typed as " + ui.Quote(text)
	}
	return filled, a.Fill(ctx, field, text)
}

func isLocalSign(r rune) bool { return r == ',' || r > unicode.MaxASCII }

// pointOfOtherSpinButtons returns the decimal separator that any of the app's spin buttons shows, or "".
func (l *look) pointOfOtherSpinButtons(ctx context.Context) string {
	spins := tree.Keep(l.Nodes, func(n *tree.Node) bool { return n.Role == tree.SpinButton && !n.Hidden })
	_, _ = l.Describe(ctx, spins) // if this fails, so does the typing
	for _, spin := range spins {
		if notation, _ := l.NotationOf(spin); notation.Point != "" {
			return notation.Point
		}
	}
	return ""
}

// checkSpinButton reads back the number that a spin button has taken, or will take when it loses the focus.
// Moving the focus to find out could close a pop-up or select a row.
func (l *look) checkSpinButton(ctx context.Context, n *tree.Node, notation tree.Notation, typed string) error {
	described, err := l.Describe(ctx, []*tree.Node{n})
	if err != nil {
		return err
	}
	shown := l.Field(n).Text
	if !l.Field(n).Interfaces.Has(tree.HasText) {
		shown = described[0].Value
	}
	want, wellFormed := notation.Read(typed)
	isNumber := wellFormed
	if !wellFormed {
		want, isNumber = tree.Notation{}.Read(typed)
	}
	isWanted := func(numeral tree.Numeral) bool { return isNumber && numeral.Value == want.Value }
	// A unit may differ from the one that was typed only if none was.
	isBare := !strings.ContainsFunc(typed, unicode.IsLetter) && !strings.ContainsAny(typed, ":/")
	showsText := shown == typed || !isBare && strings.Contains(shown, typed)
	_, followsNumber := l.NotationOf(n)
	switch {
	case !showsText && (!isBare || !slices.ContainsFunc(tree.Numerals(shown), isWanted)):
		return ui.Obstructed("it holds %q", shown)
	case !isNumber && isBare && followsNumber && typed != "":
		return ui.Obstructed("%q is not a number", typed)
	case !isNumber, !followsNumber, n.Number == want.Value, strings.ContainsAny(typed, ":/"):
		return nil
	case n.Has(tree.SpinButtonsParseLate) && want.Grouped && !notation.Grouped,
		!wellFormed && (want.Point != "." || !n.Has(tree.SpinButtonsParseLate)):
		return ui.Obstructed("it does not read %q as %s: pass a number, which is typed in the field's own notation",
			typed, tree.FormatNumber(want.Value))
	case !isBare || !l.AwaitsText(n):
		return nil // it converts units, or shows its number on another scale
	}
	limits, err := l.snapshotOf(n).Range(ctx, n)
	// A scenario may mean to test the limits, so neither of these fails it.
	switch scale := math.Pow10(notation.Decimals); {
	case err != nil:
		return err
	case limits.Min < limits.Max && (want.Value < limits.Min || want.Value > limits.Max):
		return &ui.Unconfirmed{Reason: fmt.Sprintf("its range is %s to %s, so it will not keep %s",
			tree.FormatNumber(limits.Min), tree.FormatNumber(limits.Max), typed)}
	case !ui.SameStep(math.Round(want.Value*scale)/scale, want.Value) && (limits.Step == 0 || limits.Step*scale >= 0.999):
		return &ui.Unconfirmed{Reason: fmt.Sprintf("it will round %s to %.*f", typed, notation.Decimals, want.Value)}
	}
	return nil
}

// fillSlider moves a slider with the keyboard. If the keys move it but cannot reach the number, it asks the app for the rest.
func (a *App) fillSlider(ctx context.Context, l *look, n *tree.Node, field ui.Spot, text string) (ui.FillResult, error) {
	want, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return ui.FillResult{}, fault.New(fault.Scenario, "%s takes a number", field.Element)
	}
	snapshot := l.snapshotOf(n)
	limits, err := snapshot.Range(ctx, n)
	if err != nil {
		return ui.FillResult{}, a.translateBusError(ctx, err)
	}
	if !(want >= limits.Min && want <= limits.Max) {
		return ui.FillResult{}, ui.Obstructed("its range is %s to %s", tree.FormatNumber(limits.Min), tree.FormatNumber(limits.Max))
	}
	if ui.SameStep(limits.Now, want) {
		return ui.FillResult{Note: "it had that number already"}, nil
	}
	reached, moved := false, false
	if n.States.Has(tree.Focusable) {
		if err = a.focusSlider(ctx, l, n, field); err == nil {
			reached, moved, err = a.slider(l, n).MoveTo(ctx, want)
		}
	}
	if err != nil || reached || !moved && n.States.Has(tree.Focusable) {
		return ui.FillResult{}, a.failAfterInput(ctx, err, "the slider")
	}
	a.markInputSent()
	filled := ui.FillResult{Note: "no key reaches that number, so it was set through accessibility"}
	return filled, a.failAfterInput(ctx, snapshot.SetValue(ctx, n, want), "the slider")
}

// focusSlider gives a slider the keyboard focus. A click would also move it, so that is the last resort.
func (a *App) focusSlider(ctx context.Context, l *look, n *tree.Node, field ui.Spot) error {
	accepted, err := l.snapshotOf(n).GrabFocus(ctx, n)
	switch {
	case err != nil:
		return err
	case accepted:
		a.markInputSent()
		return a.awaitFocus(ctx, l, n)
	}
	return a.focusField(ctx, field)
}

func (a *App) slider(l *look, n *tree.Node) ui.Slider {
	return ui.Slider{
		Press: func(ctx context.Context, chord ui.Chord) error {
			a.markKeysSent()
			return a.display.Press(ctx, chord)
		},
		Read: func(ctx context.Context) (float64, error) {
			if err := a.Settle(ctx); err != nil {
				return 0, err
			}
			limits, err := l.snapshotOf(n).Range(ctx, n)
			return limits.Now, err
		},
	}
}

// checkBoxOf implements ui.Abilities.CheckBoxOf.
func (a *App) checkBoxOf(ctx context.Context, item ui.Element) (*ui.Element, error) {
	l, n, err := a.locate(ctx, item)
	switch {
	case err != nil:
	case mayHideCheck(n):
		err = ui.Sleep(ctx, paintDelay-time.Since(a.lastInput.handledAt))
	default:
		n, err = l.CheckBoxOf(ctx, n)
	}
	if err != nil || n == nil {
		return nil, a.translateBusError(ctx, err)
	}
	described, err := l.Describe(ctx, []*tree.Node{n})
	return &described[0], a.translateBusError(ctx, err)
}
