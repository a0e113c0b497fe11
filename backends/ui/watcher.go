package ui

import (
	"context"
	"time"
)

// InputWatcher reports the input that a person gives to any window of a display.
type InputWatcher interface {
	// Watch reports all input from now on, and keeps a hot key from the apps. It
	// holds each ButtonDown back until the reader calls Pass. The channel is closed
	// when the context ends or the display is lost.
	Watch(ctx context.Context, hotKey Chord) (<-chan InputEvent, error)
	// PressState reports whether a ButtonDown is being held back from its app. grabbed is set if
	// it could not be held because something, such as a menu, had grabbed the pointer.
	PressState(ctx context.Context, press InputEvent) (held, grabbed bool)
	// Pass lets a ButtonDown through to its app.
	Pass(press InputEvent)
}

// InputKind is a kind of InputEvent.
type InputKind int

// The kinds, with the fields that each uses.
const (
	PointerMoved   InputKind = iota // At
	ButtonDown                      // At, Button, Modifiers, Token
	ButtonUp                        // At, Button
	WheelTurned                     // At, DX, DY
	KeyTyped                        // Text
	KeyPressed                      // Chord, for a key that types nothing
	HotKeyPressed                   // At
	CloseRequested                  // Window
)

// InputEvent is one piece of a person's input.
type InputEvent struct {
	Kind      InputKind
	At        Point
	Button    Button
	Modifiers []Key
	DX, DY    int
	Text      string
	Chord     Chord
	Window    uint32
	// Token identifies a press to the watcher that reported it.
	Token uint64

	// Arrived is when the watcher received the event.
	Arrived time.Time
	// Windows lists the windows that were open then. It is nil for PointerMoved.
	Windows []DesktopWindow
}
