package ui

import (
	"context"
	"math/rand/v2"
	"testing"
)

func TestSliderReachesEveryStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		step, count := []float64{0.1, 1, 5}[random.IntN(3)], 1+random.IntN(500)
		page, direction := step*float64(random.IntN(30)), float64(1-2*random.IntN(2))
		end, want := step*float64(count), step*float64(random.IntN(count+1))
		start := random.Float64() * end
		now := start
		moves := map[Key]float64{
			"ArrowRight": direction * step, "ArrowLeft": -direction * step, "PageUp": page, "PageDown": -page, "Home": -end,
		}
		slider := Slider{
			Press: func(_ context.Context, chord Chord) error {
				now = min(max(now+moves[chord.Key], 0), end)
				return nil
			},
			Read: func(context.Context) (float64, error) { return now, nil },
		}
		if reached, _, err := slider.MoveTo(t.Context(), want); err != nil || !reached || !SameStep(now, want) {
			t.Fatalf("from %v to %v of %v, by %v and %v: it is at %v", start, want, end, direction*step, page, now)
		}
	}
}
