package ui

import "context"

// App is a surface with a life: a native program or a browser tab.
type App interface {
	Surface
	Name() string
	PID() int
	// Ended returns a channel that is closed once the app is gone.
	Ended() <-chan struct{}
	// Exit says how the app went. It is valid once Ended is closed.
	Exit() Exit
	// Close ends the app, politely at first.
	Close(ctx context.Context) error
	// Release lets go at the end of a run: it ends an app that the run started
	// and leaves an attached one as it was found.
	Release(ctx context.Context) error
	// Output returns the end of what the app has printed, or logged to its console.
	Output() string
}

// Exit is how an app ended.
type Exit struct {
	// Crash names a violent end, such as "SIGSEGV" or "the renderer crashed".
	Crash string
	// Restarted is set when the app came back under another process id.
	Restarted bool
	// Harmless is set for an end that needs no excuse, such as a pop-up
	// closing itself.
	Harmless bool
	// Code is nil when it cannot be known, as for an attached app.
	Code           *int
	Stdout, Stderr string
}

// Page is an App that is a browser tab.
type Page interface {
	App
	// URL returns the last known address, without asking the page.
	URL() string
	// Dialogs lists the page dialogs answered so far, oldest first.
	Dialogs() []PageDialog
}

// PageDialog is an alert, confirm, prompt or beforeunload, and its answer.
type PageDialog struct {
	Kind     string
	Message  string
	Accepted bool
}

// Windowed is an App that can raise error dialogs of its own.
type Windowed interface {
	App
	// ErrorDialogs lists the open windows whose title or accessible name says
	// that they report an error.
	ErrorDialogs(ctx context.Context) ([]ErrorDialog, error)
}

// ErrorDialog is a window that reports an error.
type ErrorDialog struct {
	Window
	Text string
}

// Lifeline is something that apps die with, such as a display or a bus. It is
// asked before an app is blamed.
type Lifeline interface {
	// Lost returns a channel that is closed once the connection has gone.
	Lost() <-chan struct{}
	// Check makes a round trip, and says what has died.
	Check(ctx context.Context) error
}
