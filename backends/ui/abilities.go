package ui

import "context"

// Abilities is what an app can do beyond App. A nil field means that it cannot.
// Code above the backends checks these fields, and never the app's type.
type Abilities struct {
	Elements Elements
	Page     Page
	Program  Program
	// Actions returns the accessibility actions that are available now, or nil.
	// A page has them only while its browser shows a native dialog.
	Actions  func(context.Context) Actions
	Recorder Recorder
	// ClosedMenuItem reads whether an item is checked after its menu has closed and left the tree.
	// It returns the item as a hidden element, or nil if the item no longer exists.
	ClosedMenuItem func(ctx context.Context, item Element) (*Element, error)
	// FillValue is Fill for an app whose controls have notations and rules of their own. The spot has an element.
	FillValue func(ctx context.Context, field Spot, value FieldValue) (FillResult, error)
	// FollowList begins to follow the list or menu of a control. Without it, a Choice link finds the items.
	FollowList func(ctx context.Context, control Element) (List, error)
	// CheckBoxOf returns the check box that stands for a row or a cell, or a check box read with more care. Else it returns nil.
	CheckBoxOf func(ctx context.Context, item Element) (*Element, error)
	// DragNote says how the last drag differed from a person's, or returns "".
	DragNote func() string
	// Focus gives an element the keyboard focus, with no click.
	Focus func(ctx context.Context, element Element) (FocusResult, error)
	// HoldKeys presses and releases keys, so that exactly these are down during later input. It sends a release even if the
	// app has ended or the context is done.
	HoldKeys func(ctx context.Context, keys []Key) error
	// Subtree reads an element, or with nil the current window, and what is inside it.
	Subtree func(ctx context.Context, root *Element) (Subtree, error)
	// InputMethod says which input method composes the app's keys now.
	InputMethod func(ctx context.Context) InputMethod
	// Canvas returns what takes one picture beyond the viewport.
	Canvas func() Canvas
	// Backtrace returns the backtraces of the app's processes that have crashed, or "" if none has. The first paragraph is about
	// the thread that crashed last. Its error says why a crash has no backtrace, and how to get one.
	Backtrace func(ctx context.Context) (string, error)
	// Snapshots and Screencast keep what the app showed before each action.
	Snapshots  Snapshots
	Screencast Screencast
	// Outline lists the visible elements without their boxes or the contents of fields, which costs far less than QuickTree. It
	// uses the last lookup if no input has followed that. Otherwise it reads the app if mayRead is set, or returns nil.
	Outline func(ctx context.Context, mayRead bool) (DeferredTree, error)
	// Mark notes what the app shows before input at a spot, which costs far less than a picture.
	Mark func(ctx context.Context, at Spot) (Rebuild, error)
	// UseIdleTime begins work for later scenarios, while this one only watches the app.
	UseIdleTime func()
	// Display is where the app shows. A headless page has none.
	Display Display
	// Clipboard is the app's private clipboard. Without one it uses its display's.
	Clipboard Clipboard
	// CapturesAppOnly is set when Capture shows only this app, and not the screen that
	// it shares with other apps.
	CapturesAppOnly bool
	// ShownBy reports whether a process draws the windows of such an app on its Display.
	ShownBy func(pid int) bool
}

// FocusResult is the result of moving the focus.
type FocusResult struct {
	ReadBack ReadBack
	// Note says what was done, if that was not to ask for the focus.
	Note string
}

// Elements reads an app's element tree. A read begins only once the app has
// handled the input sent before it. An app that does not answer gives an error,
// never an empty result.
type Elements interface {
	// Supports reports whether Find can evaluate a kind of link.
	Supports(kind LinkKind) bool
	// Find evaluates a locator that has no pixel link, and describes the first
	// limit matches.
	Find(ctx context.Context, target Locator, limit int) (Found, error)
	// Tree lists the elements in tree order, hidden ones too.
	Tree(ctx context.Context) ([]Node, error)
	// ElementAt returns the innermost element at a point, or nil.
	ElementAt(ctx context.Context, at Point) (*Element, error)
	// Table reads the cells of some rows of a table, list or tree.
	Table(ctx context.Context, table Element, rows Span) ([][]string, error)
	// Reach scrolls an element into view if necessary. It returns where to send input
	// once the element is visible, stable, uncovered and not behind a modal window,
	// and meets need.
	Reach(ctx context.Context, element Element, need Requirements) (Spot, error)
	// Select picks an option of the control at a spot, or returns ErrOpenFirst.
	Select(ctx context.Context, control Spot, option Pattern) (ReadBack, error)
	// Choose picks item, which is the option in the list that control has opened.
	Choose(ctx context.Context, control Element, item Spot, option Pattern) (ReadBack, error)
}

// Found is the result of one look for a locator.
type Found struct {
	Count    int
	Elements []Element // the first matches, in reading order
	// NoScope is set when a link before the last finding link matched nothing.
	NoScope bool
	// Partial says why a match may have been missed, such as `list "Files" draws 205 of its 600 rows`.
	// It is "" when the search covered everything that the locator can match.
	Partial string
	// Unproven says, as Partial does, why a match may have passed a Filter with Not only because a part of it was not read.
	Unproven string
	// Loading is set when a document that was searched is still being parsed.
	Loading bool
	// SkippedInert is set when inert elements were left out. They match only when nothing else does.
	SkippedInert bool
}

// Requirements is what an action requires of its target.
type Requirements struct {
	Enabled  bool
	Editable bool
	Toggle   bool   // the click is to check or uncheck it
	Offset   *Point // from the top left; negative from the far edge
}

// Span is the rows from Start up to but not including End, counted from 0 as
// they appear in the whole table, with a header as the first row.
type Span struct{ Start, End int }

// Program is the ability of an app that is a group of processes with windows.
// Its Exit is that of a process.
type Program interface {
	// Owns reports whether a process is part of the app.
	Owns(pid int) bool
	// IsAttached reports whether the app was running already, so that its output goes elsewhere.
	IsAttached() bool
	// Popups returns the boxes of the open menus and lists, topmost first.
	Popups(ctx context.Context) ([]Rect, error)
	// ErrorDialogs lists the open windows whose title or accessible name says
	// that they report an error, and then the suspected error boxes.
	ErrorDialogs(ctx context.Context) ([]ErrorDialog, error)
}

// ErrorDialog is a window that reports an error.
type ErrorDialog struct {
	Window
	Text string
	// Suspected is set when only the window's icon or message says that it reports an error.
	// Such a window gives a warning, and fails nothing.
	Suspected bool
}

// Actions changes elements through the accessibility API, with no input events.
type Actions interface {
	// Perform runs an element's named action, or with "" the one that stands for a
	// click. It reports false when the element has no such default.
	Perform(ctx context.Context, element Element, action string) (performed bool, err error)
	SetText(ctx context.Context, element Element, text string) error
	SetValue(ctx context.Context, element Element, number float64) error
}

// Recorder records a person's use of an app.
type Recorder interface {
	// Record reports each gesture, in order and from one goroutine, until the
	// context or the app ends; then it returns nil. A Ready gesture comes first.
	// The hot key does not reach the app, and gives a Pointed gesture.
	Record(ctx context.Context, hotKey Chord, report func(Gesture)) error
}
