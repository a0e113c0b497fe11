package engine

import (
	"slices"
	"time"
)

// action is an action of the scenario, and when it ran.
type action struct {
	origin     Origin
	start, end time.Time
	// target is the locator that it was aimed at, or "".
	target string
	// ready is when it last tried to send its first input to that target, if it did.
	ready   time.Time
	passive bool
}

func (s *Session) lastAction() action { return s.actionBefore(time.Now()) }

func (s *Session) lastEndedAction() action {
	for _, a := range slices.Backward(s.actions) {
		if !a.end.IsZero() {
			return a
		}
	}
	return action{}
}

// actionBefore returns the last action that started no later than a time, or the zero action.
func (s *Session) actionBefore(at time.Time) action {
	for _, a := range slices.Backward(s.actions) {
		if !a.start.After(at) {
			return a
		}
	}
	return action{}
}
