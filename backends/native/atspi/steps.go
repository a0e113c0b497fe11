package atspi

import (
	"context"
	"math"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// maxSteps limits how far stepToValue moves a control.
const maxSteps = 100_000

// stepToValue moves a slider or a spin button to the step that is nearest to a number, by its actions. The first step shows how
// long a step is.
func (s *Snapshot) stepToValue(ctx context.Context, n *tree.Node, number float64) error {
	const increment, decrement = 0, 1
	actions, err := s.Actions(ctx, n)
	if err != nil || len(actions) != 2 {
		return err
	}
	var before, after float64
	if err := s.app.callAll(ctx, readNumber(n, "CurrentValue", &before)); err != nil || before == number {
		return err
	}
	direction := increment
	if number < before {
		direction = decrement
	}
	step := method(n.Ref, action, "DoAction", "b", nil, wire.Int(direction))
	if err := s.app.callAll(ctx, step, readNumber(n, "CurrentValue", &after)); err != nil || after == before {
		return err
	}
	steps := math.Round((number - after) / (after - before))
	return s.app.callAll(ctx, slices.Repeat([]wire.Call{step}, int(min(max(steps, 0), maxSteps)))...)
}
