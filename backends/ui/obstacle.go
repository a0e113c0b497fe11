package ui

import "fmt"

// Obstacle is why an attempt did nothing. Another attempt may succeed.
type Obstacle struct {
	Reason string
	// Final, if set, is the error to report if the obstacle outlasts the wait. It is
	// for obstacles that are not the app's fault.
	Final error
}

func (o *Obstacle) Error() string { return o.Reason }

// Obstructed makes an Obstacle. The reason is a few words that hold for as
// long as the obstacle does, such as "disabled" or "covered by div#banner".
func Obstructed(format string, args ...any) error {
	return &Obstacle{Reason: fmt.Sprintf(format, args...)}
}
