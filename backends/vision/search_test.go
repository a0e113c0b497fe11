package vision

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func templateOf(t testing.TB, screen *image.RGBA, box image.Rectangle) *Template {
	t.Helper()
	template, err := NewTemplate(Copy(Crop(screen, box)))
	if err != nil {
		t.Fatal(err)
	}
	return template
}

func wantMatches(t *testing.T, what string, template *Template, screen *image.RGBA, want ...image.Rectangle) {
	t.Helper()
	matches, err := template.Find(t.Context(), screen, DefaultThreshold)
	if err != nil || !slices.EqualFunc(matches, want, func(m Match, box image.Rectangle) bool { return m.Box == box }) {
		closest, _, _ := template.Closest(t.Context(), screen)
		t.Errorf("%s: got %v, %v; want %v; closest %v", what, matches[:min(5, len(matches))], err, want, closest)
	}
}

func TestFindTellsStatesAndDigitsApartThroughNoise(t *testing.T) {
	for name, th := range themes {
		screen := canvas(500, 300, th.background)
		first, second := th.button(screen, 13, 10, th.text, "Page 8"), th.button(screen, 302, 251, th.text, "Page 8")
		greyed := th.button(screen, 150, 10, th.disabledText, "Page 8")
		for i, other := range []string{"Page 6", "Page 3", "Page 9", "Page 0", "Page B"} {
			th.button(screen, 10+91*i, 100+i, th.text, other)
		}
		for _, seen := range []*image.RGBA{screen, compressed(t, screen, 60)} {
			wantMatches(t, name+", enabled", templateOf(t, screen, first), seen, first, second)
			wantMatches(t, name+", greyed", templateOf(t, screen, greyed), seen, greyed)
		}
		wantMatches(t, name+", in a part", templateOf(t, screen, first), Crop(screen, image.Rect(201, 203, 500, 300)), second)

		top := Crop(screen, image.Rect(140, 0, 500, 90))
		closest, ok, err := templateOf(t, screen, first).Closest(t.Context(), top)
		if !ok || err != nil || closest.Box != greyed || closest.Score >= DefaultThreshold || closest.Score < 0.4 {
			t.Errorf("%s: the closest is %v, want the greyed button at %v", name, closest, greyed)
		}
	}
}

func TestFindTellsColoursOfOneBrightnessApart(t *testing.T) {
	screen := canvas(200, 60, color.White)
	red, green := image.Rect(20, 20, 40, 40), image.Rect(101, 21, 121, 41)
	fill(screen, red, color.RGBA{230, 30, 30, 255})
	fill(screen, green, color.RGBA{30, 132, 30, 255})
	wantMatches(t, "clean", templateOf(t, screen, red.Inset(-4)), screen, red.Inset(-4))
	wantMatches(t, "noisy", templateOf(t, screen, red.Inset(-4)), compressed(t, screen, 60), red.Inset(-4))
}

func TestAFaintTemplateDoesNotMatchBareBackground(t *testing.T) {
	screen, box := canvas(200, 100, light.background), image.Rect(50, 50, 64, 64)
	fill(screen, box, grey(225))
	fill(screen, box.Inset(1), light.background)
	wantMatches(t, "an empty box", templateOf(t, screen, box.Inset(-2)), screen, box.Inset(-2))
}

func TestTransparentPixelsMatchAnything(t *testing.T) {
	icon := image.NewRGBA(image.Rect(0, 0, 21, 21))
	fill(icon, image.Rect(9, 0, 12, 21), color.RGBA{200, 0, 0, 255})
	fill(icon, image.Rect(0, 9, 21, 12), color.RGBA{0, 0, 200, 255})
	screen := canvas(200, 100, color.White)
	fill(screen, image.Rect(100, 0, 200, 100), color.Black)
	places := []image.Rectangle{icon.Rect.Add(image.Pt(10, 11)), icon.Rect.Add(image.Pt(150, 70))}
	for _, place := range places {
		draw.Draw(screen, place, icon, image.Point{}, draw.Over)
	}
	wantMatches(t, "on two backgrounds", templateOf(t, icon, icon.Rect), screen, places...)
}

func TestTemplatesThatCannotBeFound(t *testing.T) {
	for _, paint := range []color.Color{color.White, color.Transparent} {
		if _, err := NewTemplate(canvas(9, 9, paint)); err == nil {
			t.Errorf("a template of %v alone was accepted", paint)
		}
	}
	screen := canvas(100, 50, light.background)
	template := templateOf(t, screen, light.button(screen, 0, 0, light.text, "Wide"))
	wantMatches(t, "larger than the screen", template, canvas(20, 200, light.background))
	if _, ok, _ := template.Closest(t.Context(), canvas(200, 20, light.background)); ok {
		t.Error("a template that does not fit has a closest place")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := template.Find(ctx, screen, DefaultThreshold); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}

func TestFindAgreesWithMeasuringEveryPlace(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		boxIn := func(area image.Rectangle, maxSize int) image.Rectangle {
			x, y := rapid.IntRange(0, area.Dx()-1).Draw(rt, "x"), rapid.IntRange(0, area.Dy()-1).Draw(rt, "y")
			return image.Rect(x, y, x+rapid.IntRange(1, maxSize).Draw(rt, "w"), y+rapid.IntRange(1, maxSize).Draw(rt, "h")).Intersect(area)
		}
		screen := canvas(rapid.IntRange(20, 43).Draw(rt, "width"), rapid.IntRange(20, 35).Draw(rt, "height"), light.background)
		for range 25 {
			fill(screen, boxIn(screen.Rect, 12),
				color.RGBA{rapid.Byte().Draw(rt, "r"), rapid.Byte().Draw(rt, "g"), rapid.Byte().Draw(rt, "b"), 255})
		}
		picture := Copy(Crop(screen, boxIn(screen.Rect, 18)))
		if rapid.Bool().Draw(rt, "holed") {
			fill(picture, boxIn(picture.Rect, 5), color.Transparent)
		}
		template, err := NewTemplate(picture)
		if err != nil {
			return
		}
		screen = compressed(t, screen, rapid.IntRange(40, 100).Draw(rt, "quality"))
		threshold := rapid.Float64Range(0.4, 1).Draw(rt, "threshold")

		every := newSearch(template, screen, (1-threshold)*template.scale)
		var want []Match
		best := 0.0
		for y := 0; y+template.size.Y <= screen.Rect.Dy(); y++ {
			for x := 0; x+template.size.X <= screen.Rect.Dx(); x++ {
				distance := every.measure(image.Pt(x, y))
				match := every.match(image.Pt(x, y), distance)
				best = max(best, match.Score)
				if distance <= every.limit {
					want = append(want, match)
				}
			}
		}
		if got, _ := template.Find(t.Context(), screen, threshold); !slices.Equal(got, distinct(want, template.size)) {
			rt.Fatalf("got %v, want %v", got, want)
		}
		if closest, _, _ := template.Closest(t.Context(), screen); (best-closest.Score)*template.scale > 0.011 {
			rt.Fatalf("the closest scores %v, and the best %v", closest.Score, best)
		}
	})
}
