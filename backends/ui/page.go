package ui

import (
	"context"
	"time"
)

// Page is the ability of a browser tab.
type Page interface {
	// Protocol names the protocol that drives the page, as the run's record spells it.
	Protocol() string
	// URL returns the last known address, without asking the page.
	URL() string
	// Dialogs lists the page dialogs answered so far, oldest first.
	Dialogs() []PageDialog
	// Raise brings the tab to the front of its window.
	Raise(ctx context.Context) error
	// Document identifies the current document, without asking the page. A reload changes it.
	Document() string
	// Content says whether the document is fit to be searched.
	Content(ctx context.Context) (PageContent, error)
	// FindInFrames looks for a locator's subject in the frames that have loaded. It returns
	// a locator that enters the first frame with a match, or nil.
	FindInFrames(ctx context.Context, target Locator) (*Locator, error)
	// Requests lists the latest requests for data that started after a time, oldest first.
	Requests(since time.Time) []Request
	// Troubles lists the trouble so far, oldest first.
	Troubles() []Trouble
}

// PageDialog is an alert, confirm, prompt or beforeunload, and its answer.
type PageDialog struct {
	Kind     string
	Message  string
	Accepted bool
	At       time.Time
}

// PageContent describes a whole document.
type PageContent struct {
	// Status is the HTTP status that came with it, or 0.
	Status int `json:"status"`
	// Blank is set when it shows no text, picture or control.
	Blank bool `json:"blank"`
	// Loading is set while it is still being parsed.
	Loading bool `json:"loading"`
	// Unreachable is set for the browser's own error page.
	Unreachable bool `json:"-"`
	// Document is what Page.Document returned when the rest was read.
	Document string `json:"-"`
}

// Request is a request that a page's script has sent.
type Request struct {
	ID, Method, URL string
	// Answered is zero while the request waits.
	Started, Answered time.Time
	// Failed is set for an error status or a lost connection.
	Failed bool
}

// TroubleKind is what went wrong in a page.
type TroubleKind int

const (
	// UncaughtError is an error that no script caught.
	UncaughtError TroubleKind = iota
	// ErrorStatus is a reply with a 5xx status, or with any error status for one of the site's own scripts.
	ErrorStatus
	// NoAnswer is a request for data whose connection to the page's own site failed.
	NoAnswer
)

// Trouble is a sign of a fault that a page gave by itself.
type Trouble struct {
	Kind   TroubleKind
	At     time.Time
	Status int
	// Text is the error's message, or the request's method and address.
	Text string
	// MayBeMeant is set for trouble that a scenario may cause on purpose, as with a route, or that a page may do without.
	MayBeMeant bool
}
