package inject

import _ "embed" // for go:embed

// reportsScript is the bundle of js/reports.js. It does nothing in a document that already has it.
//
//go:embed generated/reports.js
var reportsScript string

// ReportsScript returns a script that reports what WebDriver BiDi has no event for. It passes each Report, as JSON, to the
// function kasmstarReport.
func ReportsScript() string { return reportsScript }

// Report is a message of that script.
type Report struct {
	Kind ReportKind `json:"kind"`
	Text string     `json:"text"`
	// ByLink is set if a link was followed.
	ByLink bool `json:"byLink"`
}

// ReportKind is what has happened in a document.
type ReportKind string

// The kinds, and what their text is.
const (
	Leaving          ReportKind = "leaving"          // the address that the page wants to load
	Pressed          ReportKind = "pressed"          // none: a button, the wheel or a key that is no modifier has arrived
	Blurred          ReportKind = "blurred"          // none: the top document has lost the focus
	Traversed        ReportKind = "traversed"        // the address after a step through the history within the document
	Complete         ReportKind = "complete"         // none: the document has loaded, or was stopped
	RejectionHandled ReportKind = "rejectionHandled" // the reason of a promise that got its handler late
	Controlled       ReportKind = "controlled"       // the document's origin, once a service worker serves it
)
