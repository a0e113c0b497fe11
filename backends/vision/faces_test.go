package vision

import (
	"fmt"
	"image"
	"strings"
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

// drawWordsAndButtons draws a row of the words for each size and gap, and returns the number of rows.
func drawWordsAndButtons(words []string, th theme, onToolbar bool) (*image.RGBA, int) {
	screen, ink, rows := canvas(720, 820, th.background), grey(255-th.background.R), 0
	if onToolbar {
		fill(screen, screen.Rect, grey(128))
	}
	for _, size := range []float64{14, 20, 32, 44, 60} {
		if onToolbar && size > 44 {
			continue // too tall for a toolbar
		}
		for _, gap := range []int{4, 9} {
			x, y := 20, 60+80*rows
			if onToolbar {
				fill(screen, image.Rect(8, y-int(size)-8, 712, y+12), th.background)
			}
			for i, word := range words {
				if i%2 == 0 {
					write(screen, x, y, size, ink, word)
					x += widthOf(size, word) + gap
					continue
				}
				box := image.Rect(x, y-15, x+widthOf(13, word)+16, y+6)
				fill(screen, box, th.border)
				fill(screen, box.Inset(1), th.face)
				write(screen, x+8, y, 13, th.text, word)
				x = box.Max.X + gap
			}
			rows++
		}
	}
	return screen, rows
}

func TestTextBesideAButtonIsRead(t *testing.T) {
	words := []string{"Coffee", "Add", "Bread", "Undo", "Soda"} // every second one is on a button
	for name, th := range map[string]theme{
		"outlined":      {background: grey(255), face: grey(239), border: grey(118), text: grey(0)},
		"light on dark": {background: grey(18), face: grey(235), border: grey(235), text: grey(0)},
		"dark on light": {background: grey(245), face: grey(60), border: grey(60), text: grey(255)},
	} {
		for _, onToolbar := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, toolbar %t", name, onToolbar), func(t *testing.T) {
				screen, rows := drawWordsAndButtons(words, th, onToolbar)
				text, err := NewReader("tesseract", "eng").Read(t.Context(), screen)
				for _, word := range words {
					if found := strings.Count(text.String(), word); err != nil || found != rows {
						t.Errorf("%s was read %d times of %d (%v)", word, found, rows, err)
					}
				}
				if t.Failed() {
					t.Log(text)
				}
			})
		}
	}
}

func TestReadNarrowImage(t *testing.T) {
	if text, err := NewReader("tesseract", "eng").Read(t.Context(), canvas(4, 40, light.background)); err != nil || len(text) > 0 {
		t.Errorf("got %q, %v", text, err)
	}
}
