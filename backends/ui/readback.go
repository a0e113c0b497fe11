package ui

import "errors"

// ErrOpenFirst is what Select returns for a control that must be clicked to show
// its options. A Choice link then finds the option.
var ErrOpenFirst = errors.New("the control must be opened first")

// ReadBack confirms that selecting an option took effect.
type ReadBack struct {
	// Wanted says what is waited for, such as `the control to show "Large"`.
	Wanted string
	// Check returns an Obstacle while the control disagrees. findOption returns
	// the one element in the control that has the option's name, or nil.
	Check func(control Element, findOption func() (*Element, error)) error
}

// ComboBoxReadBack confirms an option by the value that a combo box shows.
func ComboBoxReadBack(before Element, option Pattern) *ReadBack {
	return &ReadBack{Wanted: "the control to show " + option.String(), Check: func(control Element, _ func() (*Element, error)) error {
		// A custom control may show more than the option, such as an arrow.
		changed := control.Value != before.Value
		if option.Equals(control.Value) || changed && option.OccursIn(control.Value) || control.Value == "" {
			return nil
		}
		return Obstructed("it shows %q", control.Value)
	}}
}
