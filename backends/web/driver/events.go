package driver

// Listener gets a browser's events, in order and before any later reply. So it must not wait for one.
type Listener func(Event)

// Event is one of the types that embed From.
type Event interface{ Source() From }

// From says where an event happened. Tab is "" for a worker that belongs to no one tab, and for the browser itself.
type From struct {
	Context    ContextID
	Tab, Frame FrameID
}

// Source implements Event.
func (f From) Source() From { return f }

// IsTop reports whether the event is that of a tab's top frame.
func (f From) IsTop() bool { return f.Frame == f.Tab }

type (
	// Disconnected is the last event.
	Disconnected struct{ From }

	// TabOpened is the first event of a tab.
	TabOpened struct {
		From
		Driver Tab
		Opener FrameID
		URL    string
		// IsNew is set if the tab has only just opened.
		IsNew bool
	}
	// TabClosed is the last event of a tab.
	TabClosed struct{ From }
	// Crashed says that the process of a tab or of one of its frames has died.
	Crashed struct{ From }
	// DocumentsChanged says that a document can now be entered, or no longer.
	DocumentsChanged struct{ From }
	// Told is a message from the injected script.
	Told struct {
		From
		Text string
	}

	// NavigationRequested says that a page wants to load an address. The navigation may never start.
	NavigationRequested struct {
		From
		URL string
		// ByLink is set if a link was followed, and InOwnTab unless it opens another tab or a download.
		ByLink, InOwnTab bool
	}
	// NavigationStarted says that a frame's next document is being fetched.
	NavigationStarted struct {
		From
		URL string
	}
	// Committed says that a frame has a new document.
	Committed struct {
		From
		// Document identifies it, and Request is the ID of the request that fetched it.
		Document, Request string
		URL, ContentType  string
		// Unreachable is set if the browser shows its own error page in place of URL.
		Unreachable bool
		// IsInternal is set for any page of the browser's own.
		IsInternal bool
		// Restored is set for a document that comes back loaded.
		Restored bool
	}
	// AddressChanged is a navigation within a document.
	AddressChanged struct {
		From
		URL string
	}
	// Parsed is a top document's DOMContentLoaded.
	Parsed struct{ From }
	// Loaded is a top document's load event.
	Loaded struct{ From }
	// LoadingStopped also ends a navigation that became a download, got no content or was refused.
	LoadingStopped struct{ From }
	// FrameDetached says that a frame has gone, or has moved to another process.
	FrameDetached struct{ From }

	// DialogOpened is an alert, confirm, prompt or beforeunload. The page waits for the answer.
	DialogOpened struct {
		From
		Kind, Message, Default string
		Answer                 func(accept bool, text string)
	}
	// DialogClosed says how a dialog was answered.
	DialogClosed struct {
		From
		Accepted bool
		Text     string
	}
	// ChooserOpened is a request for files. Input is nil if no file input made it.
	ChooserOpened struct {
		From
		Input    FileInput
		Multiple bool
	}

	// Logged is a message of the console.
	Logged struct {
		From
		// Level is "log", "info", "debug", "warning" or "error".
		Level, Text string
		EpochMS     float64
	}
	// Uncaught is an exception that no script caught. Its text is laid out as that of Thrown.
	Uncaught struct {
		From
		ID, Text string
		EpochMS  float64
	}
	// Handled withdraws the latest Uncaught with an ID, because a rejected promise got its handler late.
	Handled struct {
		From
		ID string
	}

	// RequestsHidden says that a context makes requests which the browser neither reports nor pauses.
	RequestsHidden struct {
		From
		Reason string
	}

	// DownloadBegan gives the name that the page suggests for a file.
	DownloadBegan struct {
		From
		ID, Name string
	}
	// DownloadEnded gives the path of the file, or "" if the download failed.
	DownloadEnded struct {
		From
		ID, Path string
	}
)
