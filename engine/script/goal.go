package script

import (
	"go.starlark.net/starlark"
)

// stdGoal is the function with which @std describes a wait, as in eventually(_goal(action, wanted, look)). Like stdWarn, it
// is not in the reference.
const stdGoal = "_goal"

// Goal is a function that a recipe passes to eventually. The wait writes one row, in the recipe's words, and none for the
// function's own looks.
type Goal struct {
	starlark.Callable
	Action, Wanted string
}

func newGoal(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	goal := &Goal{}
	return goal, starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 3, &goal.Action, &goal.Wanted, &goal.Callable)
}

// CallInternal implements starlark.Callable.
func (g *Goal) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return starlark.Call(thread, g.Callable, args, kwargs)
}
