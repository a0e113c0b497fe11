package ui

import (
	"context"
	"math"
)

// Slider is a slider that has the keyboard focus.
type Slider struct {
	// Press presses a key once.
	Press func(ctx context.Context, chord Chord) error
	// Read returns the slider's number once it has handled the keys.
	Read func(ctx context.Context) (float64, error)
}

// maxSliderPresses limits how often one key is pressed to move a slider.
const maxSliderPresses = 1000

// SameStep reports whether two numbers are equal, apart from the error that adding up a slider's steps leaves.
func SameStep(a, b float64) bool { return math.Abs(a-b) <= 1e-11*max(1, min(math.Abs(a), math.Abs(b))) }

// MoveTo presses keys until the slider has a number, or is as near as its steps allow. It reports whether it has the number,
// and whether any key moved it. The size and the direction of each key's step are found by trying it.
func (s Slider) MoveTo(ctx context.Context, want float64) (reached, moved bool, err error) {
	m := &sliderMove{Slider: s, want: want}
	m.now, m.err = s.Read(ctx)
	// A slider that is between two steps gets back on them at its end.
	for _, start := range []Key{"", "Home"} {
		if start != "" && !m.isDone() {
			m.press(ctx, start, 1)
		}
		m.approach(ctx, "PageUp", "PageDown")
		if !m.approach(ctx, "ArrowRight", "ArrowLeft") {
			m.approach(ctx, "ArrowUp", "ArrowDown")
		}
	}
	return m.err == nil && m.isDone(), m.moved, m.err
}

type sliderMove struct {
	Slider
	want, now float64
	moved     bool
	err       error
}

func (m *sliderMove) isDone() bool { return m.err != nil || SameStep(m.now, m.want) }

// press returns how far the presses moved the slider.
func (m *sliderMove) press(ctx context.Context, key Key, times int) float64 {
	before := m.now
	for i := 0; i < times && m.err == nil; i++ {
		m.err = m.Press(ctx, Chord{Key: key})
	}
	if m.err == nil {
		m.now, m.err = m.Read(ctx)
	}
	m.moved = m.moved || m.now != before
	return m.now - before
}

// approach gets as near as two opposite keys can, and reports whether they move the slider.
func (m *sliderMove) approach(ctx context.Context, key, opposite Key) bool {
	if m.isDone() {
		return true
	}
	if m.want < m.now {
		key, opposite = opposite, key
	}
	step := m.press(ctx, key, 1)
	if step == 0 {
		key, opposite = opposite, key
		if step = m.press(ctx, key, 1); step == 0 {
			return false
		}
	}
	// An end may have cut the first step short, so a second one measures it again before many are taken.
	for _, limit := range []float64{1, maxSliderPresses, maxSliderPresses} {
		steps := math.Round((m.want - m.now) / step)
		if m.isDone() || steps == 0 {
			break
		}
		if steps < 0 {
			key, opposite, step, steps = opposite, key, -step, -steps
		}
		distance := m.press(ctx, key, int(min(steps, limit)))
		if distance == 0 {
			break
		}
		if limit == 1 {
			step = distance
		}
	}
	return true
}
