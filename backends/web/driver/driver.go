// Package driver is what package web needs from a browser's protocol. Packages cdp and bidi implement it.
//
// A driver only translates. It returns the errors of package wire as they are, and web gives them a meaning. A method that takes
// no context does not block, so a Listener may call it.
package driver

import (
	"context"
	"errors"
	"fmt"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/wire"
)

// ContextID names a browser context, which has cookies and storage of its own. "" is the browser's default one.
type ContextID string

// FrameID names a frame for as long as it exists, whatever it shows. A tab has the ID of its top frame.
type FrameID string

// Pending waits for the outcome of commands that have been sent.
type Pending func(context.Context) error

// Each waits for commands that were sent to several tabs or frames, some of which may have gone.
func Each(replies ...*wire.Reply) Pending {
	return func(ctx context.Context) error {
		for _, reply := range replies {
			if reply.Wait(ctx, nil) != nil && ctx.Err() != nil {
				return ctx.Err()
			}
		}
		return nil
	}
}

// Browser is a connection to a browser.
type Browser interface {
	// Product returns the browser's name and version.
	Product() string
	Gaps() Gaps
	// Disconnected returns a channel that is closed once the connection has ended.
	Disconnected() <-chan struct{}
	Close()

	// NewContext makes a browser context. A spare one outlasts the connection.
	NewContext(ctx context.Context, spare bool) (ContextID, error)
	// UseContext has a context's tabs driven from now on. isMain is set if it stands in for the default one.
	UseContext(ctx context.Context, id ContextID, isMain bool) error
	// RemoveContexts closes contexts without running their pages' unload handlers. It fails if a page does not answer.
	RemoveContexts(ctx context.Context, ids []ContextID) error
	// Leave readies the browser for the next connection. It fails if any tab is left but the spare one.
	Leave(ctx context.Context, spare FrameID) error

	// NewTab opens a blank tab.
	NewTab(ctx context.Context, in ContextID) (FrameID, error)
	// Tabs lists the tabs of the contexts that are in use, whether or not they are driven.
	Tabs(ctx context.Context) ([]TabInfo, error)
	// SpareTab returns the present ID of the only tab of a context, which an earlier connection knew by another.
	SpareTab(ctx context.Context, in ContextID, known FrameID) (FrameID, error)
	// Drive causes a TabOpened for a tab that has had none.
	Drive(ctx context.Context, tab FrameID) error
	// CloseTab asks a tab to close, without running its beforeunload handlers.
	CloseTab(tab FrameID) *wire.Reply

	Cookies(ctx context.Context, in ContextID) ([]Cookie, error)
	SetCookies(ctx context.Context, in ContextID, cookies []Cookie) error
	ClearCookies(ctx context.Context, in ContextID) error

	// SetOptions replaces a context's options, also in the tabs that it already has.
	SetOptions(ctx context.Context, in ContextID, options PageOptions) error
	// SetClock has a context's new documents run a script in their own world. If now is set, the present ones run it too.
	SetClock(in ContextID, script string, now bool) Pending
	// SetRecorder runs a script beside the injected one, in every document. If keep is set, later tabs get it too.
	SetRecorder(script string, keep bool) Pending
	SetNetwork(network Network) Pending
}

// Gaps lists what a browser leaves to package web.
type Gaps struct {
	// FrameInput is set if input reaches a frame of another origin only when it is sent to that frame.
	FrameInput bool
	// InsertText is set if Document.InsertText does not work.
	InsertText bool
	// HTMLDrag is set if an HTML drag goes no further than its dragstart.
	HTMLDrag bool
	// ForwardURL is set if a paused request cannot be sent to another address.
	ForwardURL bool
	// EarlyPreflight is set if a CORS preflight comes after its request has been changed, and so asks leave for the changes too.
	EarlyPreflight bool
	// FileDialog is set if a browser with a window shows no file dialog.
	FileDialog bool
	// WholeClicks is set if the page may run between the press and the release of a click.
	WholeClicks bool
}

// TabInfo describes a tab, whether or not it is being driven.
type TabInfo struct {
	ID      string
	Title   string
	URL     string
	Context ContextID
}

// Tab is a tab that is being driven.
type Tab interface {
	// Ready waits until the tab has been set up.
	Ready(ctx context.Context) error
	// End fails the tab's commands, which a crashed or closed tab leaves unanswered.
	End()
	Raise(ctx context.Context) error

	// Navigate returns once the navigation has committed or failed.
	Navigate(ctx context.Context, address string) (Navigation, error)
	Reload(ctx context.Context) error
	// HistoryStep prepares a move through the history. It or the move returns ErrNoHistory. address is "" if it is not known.
	HistoryStep(ctx context.Context, steps int) (address string, move Pending, err error)
	// ForgetHistory makes the current page, which is blank, the first of the history, if the browser can.
	ForgetHistory(ctx context.Context) error
	StopLoading()

	// Document returns the top document.
	Document(ctx context.Context) (Document, error)
	// Evaluate runs statements in the page's own world, as a console does. It returns *Thrown for an exception.
	Evaluate(ctx context.Context, source string) (Value, error)
	// Worlds returns a function for each document that evaluates an expression in its own world.
	Worlds() []func(ctx context.Context, expression string) (wire.JSON, error)
	// Call sends a DevTools command.
	Call(ctx context.Context, method string, params wire.JSON) (wire.JSON, error)

	// Input sends events together, and waits until the page has handled them. The frame matters only with Gaps.FrameInput.
	Input(ctx context.Context, frame FrameID, events []Input) error
	// HasRemoteFrames reports whether any frame may run in another process.
	HasRemoteFrames() bool

	// Screenshot returns the viewport in device pixels, as a JPEG of a quality, or as a PNG if that is 0.
	Screenshot(ctx context.Context, quality int) ([]byte, error)
	// Screencast may return nil.
	Screencast() ui.Screencast
	// CheckTimezone returns ErrTimezone if the browser has refused the context's time zone.
	CheckTimezone(ctx context.Context) error

	// InterceptChooser has a file dialog reported as ChooserOpened, and not shown.
	InterceptChooser(on bool) Pending
	// AwaitDownload pauses the responses of documents, in this tab and in those that open in its context from now on.
	AwaitDownload(on bool) Pending
	// PauseAll pauses every request of the tab, and keeps service workers from running a site's code in it.
	PauseAll(on bool) Pending
}

// Navigation is the outcome of Tab.Navigate.
type Navigation struct {
	// Document is the Committed.Document, or "" for a navigation within the document.
	Document   string
	IsDownload bool
	// CalledOff is set if the page stopped it, or if the reply had no content.
	CalledOff bool
	// Failure is the browser's reason why there is no page.
	Failure string
}

// BlankPage is the address of a new tab.
const BlankPage = "about:blank"

// The errors that package web puts into words.
var (
	ErrBadAddress = errors.New("the address is not valid")
	ErrNoHistory  = errors.New("the history has no such entry")
	ErrTimezone   = errors.New("the time zone is not known")
	ErrNoElement  = errors.New("the element has gone")
	ErrTabsLeft   = errors.New("tabs are left open")
)

// Unsupported returns the error for what a browser cannot do. The scenario is blamed, and never the app.
func Unsupported(browser, format string, args ...any) error {
	return fault.New(fault.Scenario, "%s cannot %s", browser, fmt.Sprintf(format, args...))
}

// Document is the isolated world of one document, in which the injected script runs.
type Document interface {
	Frame() FrameID
	// Call calls a function with one argument, a list of plain data, and awaits its result.
	Call(function string, args []any) Call
	// Inject runs the injected script, ahead of any later call.
	Inject()
	// Enter returns the document of the frame element with a ref.
	Enter(ctx context.Context, ref string) (Document, error)
	// FileInput returns the file input with a ref.
	FileInput(ctx context.Context, ref string) (FileInput, error)
	// InsertText replaces the selection, as an input method does.
	InsertText(ctx context.Context, text string) error
}

// Call is a call of a function that may not have returned yet.
type Call struct {
	*wire.Reply
	// Result waits for the value, which is nil for undefined. It returns *Thrown for an exception.
	Result func(context.Context) (wire.JSON, error)
}

// Thrown is an exception of a script.
type Thrown struct {
	// Text has the message, and then a line that starts with "    at " for each call on the stack.
	Text string
}

func (t *Thrown) Error() string { return t.Text }

// Value is the result of Tab.Evaluate.
type Value struct {
	// JSON is set for a primitive value, and Apply for any other.
	JSON       wire.JSON
	IsFunction bool
	// Apply calls a function that returns a string, with the value as this and a JSON list as its argument. It releases the value.
	Apply func(ctx context.Context, function string, args wire.JSON) (string, error)
}

// FileInput is a file input of a page.
type FileInput interface {
	SetFiles(paths []string) *wire.Reply
	// Call calls a function with the input as this.
	Call(ctx context.Context, function string) (wire.JSON, error)
}
