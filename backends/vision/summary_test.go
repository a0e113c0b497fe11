package vision

import (
	"image"
	"image/color"
	"testing"
)

func TestRender(t *testing.T) {
	window, word := canvas(1920, 1080, color.Black), canvas(1280, 720, color.White)
	fill(window, image.Rect(900, 500, 980, 530), light.background)
	write(word, 8, 20, 14, color.Black, "Hi")
	for name, c := range map[string]struct {
		screen *image.RGBA
		want   Render
	}{
		"small window": {window, Rendered},
		"one word":     {word, Rendered},
		"black":        {canvas(640, 480, color.Black), Black},
		"white":        {canvas(640, 480, color.White), Blank},
		"one pixel":    {canvas(1, 1, grey(90)), Blank},
		"nothing":      {canvas(0, 0, color.White), Unknown},
	} {
		if got := Summarize(c.screen).Render; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestLuminance(t *testing.T) {
	half := canvas(640, 480, color.Black)
	fill(half, image.Rect(0, 0, 320, 480), grey(200))
	if got := Summarize(half); got.Mean != 100 || got.StdDev != 100 {
		t.Errorf("got %+v, want a mean and a spread of 100", got)
	}
}

func TestHashTellsLayoutsApartAndIgnoresDetail(t *testing.T) {
	form := func(window image.Rectangle, label string) *image.RGBA {
		screen := canvas(800, 600, color.Black)
		fill(screen, window, light.background)
		light.button(screen, window.Min.X+20, window.Min.Y+20, light.text, label)
		return screen
	}
	centred := image.Rect(250, 200, 550, 400)
	good := Summarize(form(centred, "12:00")).Hash
	for name, screen := range map[string]*image.RGBA{
		"a clock": form(centred, "12:01"), "noise": compressed(t, form(centred, "12:00"), 60),
	} {
		if d := good.Distance(Summarize(screen).Hash); d > 4 {
			t.Errorf("%s moved the hash by %d", name, d)
		}
	}
	if d := good.Distance(Summarize(form(image.Rect(20, 40, 700, 300), "12:00")).Hash); d < 14 {
		t.Errorf("another layout moved the hash by only %d", d)
	}
}
