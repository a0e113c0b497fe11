package ui

import (
	"fmt"
	"slices"
)

// Element is what one look saw of one element.
type Element struct {
	// Ref identifies the element to the backend that found it. It is empty for a
	// region of pixels.
	Ref  string `json:"ref,omitempty"`
	Role string `json:"role"` // as CanonicalRole spells it
	// Name is the accessible name, else the text of the control's own label.
	Name string `json:"name"`
	// Text is the text that the element shows. A control that shows none has its name instead, unless it is a field.
	Text string `json:"text"`
	// TextUnread is set when the element may show more than Text, as a canvas does.
	TextUnread bool `json:"textUnread,omitempty"`
	// Value is a field's content, a list's chosen option or a range's number.
	Value       string            `json:"value"`
	Description string            `json:"description"`
	ID          string            `json:"id,omitempty"`
	Label       string            `json:"label,omitempty"` // a field's label or placeholder
	States      []State           `json:"states"`
	Attrs       map[string]string `json:"attrs,omitempty"`
	Rect        Rect              `json:"rect"`
	// Masked is set for a password field, whose Value reveals only its length.
	Masked bool `json:"masked,omitempty"`
	// Numeric is set for a field that may reformat the number it is given.
	Numeric bool `json:"numeric,omitempty"`
	Hidden  bool `json:"hidden,omitempty"`
	// Inert says why an element of a page shows but takes no input: "inert", or the modal dialog that it is behind.
	Inert string `json:"inert,omitempty"`
	// MayToggle is set for a button or menu item whose toolkit can report a toggle that is off as a plain one.
	MayToggle bool `json:"-"`
	// OpensMenu is set for a menu item that is known to have a submenu.
	OpensMenu bool `json:"-"`
	// Window is the title of the window that holds a native element, and
	// WindowID is that window's Window.ID.
	Window   string `json:"window,omitempty"`
	WindowID uint32 `json:"-"`
}

// NumberAttr is the key in Attrs of a range control's number, however the control shows it.
const NumberAttr = "valuenow"

// Is reports whether the element is in the state.
func (e Element) Is(state State) bool { return slices.Contains(e.States, state) }

// String names the element for a person: button "Save".
func (e Element) String() string {
	if e.Name == "" {
		return e.Role
	}
	return fmt.Sprintf("%s %q", e.Role, e.Name)
}

// InertNote returns what a message adds after an element that is inert, or "".
func (e Element) InertNote() string {
	if e.Inert == "" {
		return ""
	}
	return " (" + e.Inert + ")"
}

// Node is an element's place in a tree that is listed in reading order.
type Node struct {
	Element
	Depth int `json:"depth"`
	// Frames holds the selectors of the frames that lead to it, outermost first.
	Frames []string `json:"frames,omitempty"`
}

// State is a state of an element. A backend lists opposite states too,
// where they apply: a plain button is neither Checked nor Unchecked.
type State string

// The states.
const (
	Enabled   State = "enabled"
	Disabled  State = "disabled"
	Checked   State = "checked"
	Unchecked State = "unchecked"
	Focused   State = "focused"
	Selected  State = "selected"
	Expanded  State = "expanded"
	Collapsed State = "collapsed"
	Editable  State = "editable"
)

// States lists every state.
var States = []State{Enabled, Disabled, Checked, Unchecked, Focused, Selected, Expanded, Collapsed, Editable}
