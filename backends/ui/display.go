package ui

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/fault"
)

// Display is a connection to a display server, such as an X server. It is safe
// for concurrent use. Every position is in the pixels that Capture returns.
type Display interface {
	Dependency
	Pixels
	Pointer
	Keyboard
	Clipboard
	WindowManager

	// Name identifies the display in messages, such as ":0".
	Name() string
	// Platform is the windowing system, as Chromium's --ozone-platform spells it.
	Platform() string
	// Size returns the screen's size, which a remote viewer may change at any time.
	Size() (width, height int)
	// QuickCapture is Capture for a picture that will probably never be looked at.
	QuickCapture(ctx context.Context) (DeferredPicture, error)
	// QuickCaptureDelay is how long after an app has drawn something that picture may still lack it.
	QuickCaptureDelay() time.Duration
	// Watcher returns nil if the display cannot report a person's input.
	Watcher() InputWatcher
	// Close releases any held key or button, and disconnects.
	Close()
}

// Pointer sends mouse input to whatever is at a point.
type Pointer interface {
	// Click returns once the click is in the app's queue.
	Click(ctx context.Context, at Point, how Click) error
	Move(ctx context.Context, to Point) error
	// Drag presses the left button, calls to, moves there in steps and releases.
	// The function may read the app, but must not send input.
	Drag(ctx context.Context, from Point, to func() (Point, error)) error
	// Scroll turns the wheel by notches; positive is right and down.
	Scroll(ctx context.Context, at Point, dx, dy int) error
	ButtonDown(ctx context.Context, button Button) error
	ButtonUp(ctx context.Context, button Button) error
	PointerPosition(ctx context.Context) (Point, error)
	// DoubleClickTimeLeft returns for how much longer a click at a point would make a
	// double click with the previous one.
	DoubleClickTimeLeft(at Point) time.Duration
}

// Two clicks within these limits are a double click. They cover GTK's and Qt's
// defaults at 2x scale.
const (
	DoubleClickTime     = 400 * time.Millisecond
	DoubleClickDistance = 10
)

// Keyboard sends key events to the window that has the focus.
type Keyboard interface {
	// Type types any text, whatever the layout. It returns once the app has read it all.
	Type(ctx context.Context, text string) error
	Press(ctx context.Context, chord Chord) error
	KeyDown(ctx context.Context, key Key) error
	KeyUp(ctx context.Context, key Key) error
	// HoldKeys presses these keys, and releases any other that it has pressed. They do not repeat. A release cannot be cancelled.
	HoldKeys(ctx context.Context, keys []Key) error
}

// Clipboard holds text for copy and paste.
type Clipboard interface {
	// Clipboard returns "" when it holds no text.
	Clipboard(ctx context.Context) (string, error)
	SetClipboard(ctx context.Context, text string) error
}

// MaxClipboardBytes limits how much is read from a display's clipboard.
const MaxClipboardBytes = 64 << 20

// ClipboardTooLarge returns the error for a clipboard beyond that limit.
func ClipboardTooLarge() error {
	return fault.New(fault.Failed, "the clipboard holds over %d MiB", MaxClipboardBytes>>20)
}

// WindowManager lists and arranges the windows of every app on a display.
type WindowManager interface {
	// Windows lists the windows and the open pop-ups, topmost first.
	Windows(ctx context.Context) ([]DesktopWindow, error)
	// WindowAt returns the window that a click at a point would reach, counting its
	// frame. It returns nil for the bare desktop.
	WindowAt(ctx context.Context, at Point) (*DesktopWindow, error)
	// WindowsChanged returns a channel that is closed when Windows may next have changed.
	WindowsChanged() <-chan struct{}

	// Activate shows a window and waits until it, or the modal dialog that blocks
	// it, has the focus. It does nothing if the window is already active.
	Activate(ctx context.Context, id uint32) error
	// Raise asks for a window to be on top and active, even if it is active already.
	Raise(ctx context.Context, id uint32) error
	// MoveWindow and ResizeWindow apply to the window's visible box. They return
	// the window afterwards, because the window manager may choose another box.
	MoveWindow(ctx context.Context, id uint32, to Point) (DesktopWindow, error)
	ResizeWindow(ctx context.Context, id uint32, width, height int) (DesktopWindow, error)
	// CloseWindow does what the close button does. The app may decline.
	CloseWindow(ctx context.Context, id uint32) error

	// Ping returns once a window's app has read all input sent so far, or the
	// window has closed. For a hung app it returns the context's error.
	Ping(ctx context.Context, id uint32) error
	// PingChosen pings the window that choose returns, if any. It returns the
	// windows afterwards, and whether the app itself answered.
	PingChosen(ctx context.Context, choose func([]DesktopWindow) *DesktopWindow) (windows []DesktopWindow, answered bool, err error)
	// Settle pings the app that has the focus.
	Settle(ctx context.Context) error

	// Manager describes the window manager. It returns nil when none runs.
	Manager(ctx context.Context) (*ManagerInfo, error)
}

// ManagerInfo describes a window manager. An old one may have neither field.
type ManagerInfo struct {
	Name string
	PID  int
}

// DesktopWindow is a top-level window or a pop-up. Its Rect is what the app
// draws, without the window manager's frame.
type DesktopWindow struct {
	Window
	// Frame is Rect with the window manager's decorations, and anything else that is drawn as a part of the window.
	Frame Rect
	// Shadow is the margin of Rect in which a GTK window draws its own shadow.
	Shadow Insets
	// Instance and Class are the names that the app gives itself.
	Instance, Class string
	// Type is an EWMH window type in lower case: "normal", "dialog", "popup_menu", "tooltip", "dock"...
	// It is "popover" for a GTK 4 or Wayland pop-up that blocks nothing, such as a tooltip or a list of completions.
	Type string
	// TransientFor is the ID of the window that opened it, or 0.
	TransientFor uint32
	// Parentless is set when TransientFor names no listed window.
	Parentless bool
	Modal      bool
	// Popup is set for a window that bypasses the window manager, such as a menu.
	Popup bool
	// Grabs is set for a pop-up of the type "normal" that holds the pointer, as Qt's list of completions does.
	Grabs bool
	// Mapped is false for a window that is minimised or on another workspace.
	Mapped bool
	Active bool
	// Closable is set if the app handles a request to close the window. Otherwise the request disconnects the app.
	Closable bool
	// Client is the same for all the windows of one connection to the display.
	Client uint32

	// HidesPosition is set if the app is not told where the window is, so that the boxes of its elements are not screen positions.
	HidesPosition bool
	// Moved is how far such a pop-up is from where its app asked for it.
	Moved Point
	// Overlaid is set by WindowAt if the app has drawn a pop-up at that point as a part of this window.
	Overlaid bool
	// Protocol says how the app reaches a display that has several ways, such as "through Xwayland". Otherwise it is "".
	Protocol string
}

// Insets is a margin on each side.
type Insets struct{ Left, Right, Top, Bottom int }

// Blocks reports whether w is a modal dialog of another window. A modal dialog
// with no parent blocks its whole app.
func (w DesktopWindow) Blocks(other DesktopWindow) bool {
	return w.Modal && (w.TransientFor == other.ID || w.Parentless && w.Client == other.Client && !other.Modal)
}

// VisibleRect returns Rect without the shadow.
func (w DesktopWindow) VisibleRect() Rect {
	r, s := w.Rect, w.Shadow
	return Rect{X: r.X + s.Left, Y: r.Y + s.Top, W: r.W - s.Left - s.Right, H: r.H - s.Top - s.Bottom}
}

// IsOrdinary reports whether w is one of an app's windows: not a pop-up, and not a
// part of the desktop such as a panel.
func (w DesktopWindow) IsOrdinary() bool {
	return !w.Popup && !slices.Contains([]string{"desktop", "dock", "tooltip", "notification", "dnd"}, w.Type)
}
