package vision

import (
	"image"
	"testing"

	"kasmstar/backends/ui"
)

func TestReadButtonsThatContrastWithTheirWindow(t *testing.T) {
	widths := map[float64]int{11: 35, 16: 51, 20: 64, 26: 83}
	for name, th := range map[string]theme{
		"light on dark": {background: grey(18), face: grey(235), border: grey(235), text: grey(0)},
		"dark on light": {background: grey(245), face: grey(60), border: grey(60), text: grey(255)},
		"outlined":      {background: grey(0), face: grey(0), border: grey(255), text: grey(255)},
	} {
		screen, count := canvas(700, 340, th.background), 0
		for row, size := range []float64{11, 16, 20, 26} {
			x, y := 10, 10+80*row
			for _, padding := range []image.Point{{3, 3}, {3, 7}, {5, 5}, {5, 10}, {8, 4}} {
				box := image.Rect(x, y, x+widths[size]+2*padding.X, y+int(size)+2*padding.Y)
				fill(screen, box, th.border)
				fill(screen, box.Inset(1), th.face)
				write(screen, x+padding.X, y+padding.Y+int(size*0.85), size, th.text, "Submit")
				x, count = box.Max.X+30, count+1
			}
		}
		text, err := NewReader("tesseract", "eng").Read(t.Context(), screen)
		if found := len(text.Find(ui.Plain("Submit"))); err != nil || found != count {
			t.Errorf("%s: %d of %d buttons were read (%v):\n%s", name, found, count, err, text)
		}
	}
}

func TestCheckBoxIsNoPartOfItsLabel(t *testing.T) {
	for name, th := range themes {
		screen := canvas(120, 40, th.background)
		box := image.Rect(10, 12, 23, 25)
		fill(screen, box, th.disabledText)
		fill(screen, box.Inset(1), th.background)
		write(screen, 25, 24, 14, th.text, "Retry")
		if text, err := NewReader("tesseract", "eng").Read(t.Context(), screen); err != nil || text.String() != "Retry" {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
}
