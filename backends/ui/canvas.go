package ui

import "context"

// Canvas scrolls a page so that pictures of its viewport can be put together into a larger one.
type Canvas interface {
	// ShowPart scrolls to a part of an element, or with nil of the whole page, or to as much of that part as fits. The part is
	// relative to its subject. It returns the subject's box, and the area of that box which the viewport now shows.
	ShowPart(ctx context.Context, element *Element, part Rect) (box, shown Rect, err error)
	// ScrollBack undoes every ShowPart.
	ScrollBack(ctx context.Context) error
}
