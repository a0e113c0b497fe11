package ui

// GestureKind is what a person did.
type GestureKind string

// The kinds, with the fields that each uses.
const (
	Ready GestureKind = "ready"
	// Clicked has Target and Click. The second of a double click has Count 2, and replaces the first.
	Clicked  GestureKind = "clicked"
	Dragged  GestureKind = "dragged"  // Target, To
	Scrolled GestureKind = "scrolled" // Target, DX, DY in notches
	Typed    GestureKind = "typed"    // Target is what had the focus, as it was before; Text
	Pressed  GestureKind = "pressed"  // Target likewise; Chord
	// Filled has Target, and in Text the field's whole new content. It is for a
	// backend that is notified of each edit, and replaces Typed and the editing keys.
	Filled    GestureKind = "filled"
	Chose     GestureKind = "chose"     // Target is the control, and Text the option
	Uploaded  GestureKind = "uploaded"  // Target; Files
	Navigated GestureKind = "navigated" // Text is an address that the person entered
	Closed    GestureKind = "closed"    // Text is the title of a window whose close button was used
	// Answered is for a page dialog that the gesture before it raised: Accepted, and Text for a prompt.
	Answered GestureKind = "answered"
	// Switched means that the gestures after it are in the tab whose title is Text.
	Switched GestureKind = "switched"
	Pointed  GestureKind = "pointed" // Target is what was under the pointer
)

// Gesture is one thing that a person did.
type Gesture struct {
	Kind       GestureKind
	Target, To GestureTarget
	Click      Click
	Chord      Chord
	Text       string
	Files      []string
	DX, DY     int
	Accepted   bool
}

// GestureTarget is the target of a gesture.
type GestureTarget struct {
	// Tree holds the app's elements from before the gesture took effect, and Ref is
	// the innermost one that received it. Both are empty if the app has no elements.
	Tree []Node
	Ref  string
	At   Point
	// Window is the native window that received the gesture, if any.
	Window *Window
}
