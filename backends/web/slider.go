package web

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// moveSlider moves a focused ARIA slider or spin button to a number with the keyboard.
func (t *Tab) moveSlider(ctx context.Context, d *document, ref, text string, spins bool) error {
	want, _ := strconv.ParseFloat(strings.TrimSpace(text), 64) // the script has checked it
	press := func(ctx context.Context, chord ui.Chord) error {
		// In a date or a time that is made of spin buttons, these keys move the focus to the next part.
		if spins && (chord.Key == "ArrowLeft" || chord.Key == "ArrowRight") {
			return nil
		}
		return t.Press(ctx, chord)
	}
	slider := ui.Slider{Press: press, Read: func(ctx context.Context) (float64, error) {
		return callScript[float64](ctx, d, "sliderNumber", ref)
	}}
	_, _, err := slider.MoveTo(ctx, want)
	if obstacle, is := errors.AsType[*ui.Obstacle](err); is {
		return fault.New(fault.Failed, "the slider: %s", obstacle.Reason) // keys were sent, so a retry is unsafe
	}
	return err
}
