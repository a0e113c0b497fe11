package cdp

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// moveSlider moves a focused ARIA slider to a number with the keyboard.
func (t *Tab) moveSlider(ctx context.Context, d *document, ref, text string) error {
	want, _ := strconv.ParseFloat(strings.TrimSpace(text), 64) // the script has checked it
	slider := ui.Slider{Press: t.Press, Read: func(ctx context.Context) (float64, error) {
		return callScript[float64](ctx, d, "sliderNumber", ref)
	}}
	_, _, err := slider.MoveTo(ctx, want)
	if obstacle, is := errors.AsType[*ui.Obstacle](err); is {
		return fault.New(fault.Failed, "the slider: %s", obstacle.Reason) // keys were sent, so a retry is unsafe
	}
	return err
}
