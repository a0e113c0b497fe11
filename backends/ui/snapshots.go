package ui

import (
	"context"
	"image"
	"time"
)

// Snapshots keeps an app's screen and elements at the least cost, for a failure that seldom comes. Decoding is left until then.
type Snapshots interface {
	// Layout is a text that changes when the app's boxes are known to have moved together: by a new document, a scroll, a
	// new size or another window. It is as of the latest read, and does not ask the app.
	Layout() string
	// Outdated returns a channel that is closed once a picture taken now may be out of date. It is nil if the app cannot tell.
	Outdated() <-chan struct{}
	// IsDrawing reports whether a capture may not yet show what the latest input did. It does not ask the app.
	IsDrawing() bool
	// QuickTree reads at least the elements that are on the screen.
	QuickTree(ctx context.Context) (DeferredTree, error)
	// QuickCapture is Capture, but need not keep the exact colours.
	QuickCapture(ctx context.Context) (DeferredPicture, error)
}

// DeferredTree decodes a tree, even after its app has ended. partial is set if it lacks elements that a locator could match.
type DeferredTree func() (nodes []Node, partial bool)

// DeferredPicture decodes a picture, even after its app has ended. It returns nil if there is none.
type DeferredPicture func() (picture *image.RGBA, drawn time.Time)

// TreeOf returns a whole tree that is decoded already.
func TreeOf(nodes []Node) DeferredTree { return func() ([]Node, bool) { return nodes, false } }

// Rebuild reads a copy of an app as it was at a mark. Meanwhile the copy may cover the app.
type Rebuild func(ctx context.Context) (Rebuilt, error)

// Rebuilt is what an app showed at a mark.
type Rebuilt struct {
	Tree    DeferredTree
	Picture DeferredPicture
	// HasBlanks is set if the picture leaves out parts that cannot be rebuilt, such as a video.
	HasBlanks bool
}

// Screencast receives small pictures as an app draws them, so that nothing has to wait for one.
type Screencast interface {
	// Start asks for the next few pictures. It reports whether the screen as it is now has been received, or soon will be.
	Start() (wasRunning bool)
	// Stop ends it, once the pictures that Frame has promised have arrived. Cancel does not wait for them.
	Stop()
	Cancel()
	// Frame returns the last picture that is drawn before now. On a busy machine that may lag behind the elements.
	Frame() DeferredPicture
}
