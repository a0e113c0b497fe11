package input

import (
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// LastClick is when and where the latest click was.
type LastClick struct {
	Time time.Time
	At   ui.Point
}

// DoubleClickTimeLeft implements that method of ui.Pointer.
func (last LastClick) DoubleClickTimeLeft(at ui.Point) time.Duration {
	const margin = 20 * time.Millisecond
	if max(at.X-last.At.X, last.At.X-at.X, at.Y-last.At.Y, last.At.Y-at.Y) > ui.DoubleClickDistance {
		return 0
	}
	return max(0, time.Until(last.Time.Add(ui.DoubleClickTime+margin)))
}

// CheckOnScreen returns an error for a point off the screen, which a display would silently move to the nearest edge.
func CheckOnScreen(at ui.Point, width, height int) error {
	if (ui.Rect{W: width, H: height}).Contains(at) {
		return nil
	}
	return fault.New(fault.Scenario, "the point (%d, %d) lies outside the %dx%d screen", at.X, at.Y, width, height)
}
