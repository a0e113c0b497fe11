// Package ui holds the types that the engine and every backend share: apps and
// their abilities, displays, locators and elements.
package ui

import (
	"context"
	"image"
)

// App is something under test: a native program, a browser tab or a whole screen.
// Each method makes one attempt, and the engine does the waiting. Every position
// is in the pixels that Capture returns.
//
// A method of an app or of its abilities returns an *Obstacle when it did nothing
// and may be called again, the context's error when the app does not answer in
// time, and a *fault.Error otherwise. One goroutine uses an app at a time, except
// for Capture, Changed and Repainted.
type App interface {
	Lifecycle
	Input
	Pixels
	Windows
	Settler
	// Mechanisms names the backends that would read the app and send it input now.
	Mechanisms() Mechanisms
	// Abilities says what else the app can do. The answer never changes.
	Abilities() Abilities
}

// Mechanisms holds backend names as the run's record spells them.
type Mechanisms struct{ Read, Input string }

// Lifecycle identifies an app, reports when it ends, and ends it.
type Lifecycle interface {
	Name() string
	PID() int
	// Ended returns a channel that is closed once the app is gone.
	Ended() <-chan struct{}
	// Exit says how the app ended. It is valid once Ended is closed.
	Exit() Exit
	// Close asks the app to end, and then forces it to.
	Close(ctx context.Context) error
	// Release is called at the end of a run. It ends an app that the run started,
	// and leaves an attached app as it was found.
	Release(ctx context.Context) error
	// Output returns the end of what the app has printed, or logged to its console.
	Output() string
}

// Exit is how an app ended.
type Exit struct {
	// Crash names the cause of an abnormal end, such as "SIGSEGV" or "the renderer crashed".
	Crash string
	// Restarted is set when the app came back under another process id.
	Restarted bool
	// Normal is set for an end that is normal even if the scenario did not ask
	// for it, such as a pop-up closing itself.
	Normal bool
	// Unclean says how an app that was asked to close ended badly without a crash, such as "exited with code 3".
	Unclean string
	// Code is nil when it cannot be known, as for an attached app.
	Code           *int
	Stdout, Stderr string
}

// Pixels takes screenshots.
type Pixels interface {
	// Capture returns the whole screen without the pointer, or a page's viewport.
	Capture(ctx context.Context) (*image.RGBA, error)
	// Repainted returns a channel that is closed when the pixels may next have changed.
	Repainted() <-chan struct{}
}

// Windows lists an app's own windows.
type Windows interface {
	// Windows lists the current window first. A page has one: its viewport, with
	// the document's title.
	Windows(ctx context.Context) ([]Window, error)
}

// Window is a top-level window or dialog.
type Window struct {
	ID    uint32
	Title string
	PID   int
	Rect  Rect
}

// Settler tells the engine when to read an app.
type Settler interface {
	// Settle returns once the app has handled all input sent so far.
	Settle(ctx context.Context) error
	// Changed returns a channel that is closed when the elements may next have changed.
	Changed() <-chan struct{}
}

// Dependency is a service that apps cannot outlive, such as a display or a bus. The
// engine checks it before it reports that an app has failed.
type Dependency interface {
	// Lost returns a channel that is closed once the connection has gone.
	Lost() <-chan struct{}
	// Check makes a round trip. Its error names the part that has died.
	Check(ctx context.Context) error
}
