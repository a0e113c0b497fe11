package ui

import (
	"context"
	"errors"
)

// ErrOpenFirst is what Select returns for a control that must be clicked to show
// its options. A Choice link then finds the option, and Choose picks it.
var ErrOpenFirst = errors.New("the control must be opened first")

// ReadBack looks once at whether an action set its state. control is the action's target as it is now.
// It returns nil if the state was seen, an Obstacle if another was, and an *Unconfirmed if the control shows neither.
type ReadBack func(ctx context.Context, control Element) error

// Unconfirmed is the result of a read-back that saw neither the wanted state nor another.
type Unconfirmed struct {
	Evidence Evidence
	// Reason says what was seen, as in "the menu closed".
	Reason string
}

func (u *Unconfirmed) Error() string { return u.Reason }

// Evidence is what an Unconfirmed read-back saw in place of the state.
type Evidence int

const (
	// NoReaction means that nothing shows whether the app took the input.
	NoReaction Evidence = iota
	// Reacted means that the app took the input, and has no state left to read.
	Reacted
	// Cleared means that the control can show a choice, and shows none. It is dead, or it acted and then reset itself.
	// Only a postcondition can tell which.
	Cleared
)
