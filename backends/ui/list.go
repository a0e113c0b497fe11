package ui

import "context"

// List follows the list or menu of one control, from before the click that opens it. It never looks into another control's.
type List interface {
	// Kind says how the control offered its items when the following began.
	Kind() ListKind
	// Open clicks the control, after noting what the app shows without its list. item is what will be looked for.
	Open(ctx context.Context, control Spot, item Pattern) error
	// Look looks for an item. With guess, it also looks in a list that was there before and that only its place ties to the control.
	Look(ctx context.Context, item Pattern, guess bool) (ListView, error)
	// Scroll moves on to rows that the list has not drawn yet, and reports whether it moved. It waits for missing rows and at
	// the list's end, unless stuck is set.
	Scroll(ctx context.Context, stuck bool) (moved bool, err error)
	// Search replaces the text of the field that narrows the list.
	Search(ctx context.Context, field Element, text string) error
	// Choose clicks an item, unless it is chosen already. With add, it keeps the other choices.
	Choose(ctx context.Context, item Spot, option Pattern, add bool) (Chosen, error)
	// Add adds options to the choice of a control of the kind OwnOptions.
	Add(ctx context.Context, options []Pattern) ([]ReadBack, error)
	// IsOpen reports whether the list is showing.
	IsOpen(ctx context.Context) (bool, error)
	// Close closes the list, but no dialog around it, and says what became of it.
	Close(ctx context.Context) (ListEnd, error)
}

// ListKind is how a control offers its items.
type ListKind string

// The kinds of list.
const (
	OwnOptions ListKind = "own"    // Elements.Select picks one without opening anything
	ShownList  ListKind = "shown"  // the control is the list
	OpenList   ListKind = "open"   // it has opened its list already
	ClosedList ListKind = "closed" // it must be clicked
)

// ListEnd is what became of a list that was to be closed.
type ListEnd int

// The ends of a list.
const (
	ClosedItself ListEnd = iota
	WasClosed
	LeftOpen
)

// ListView is one look for an item in a List.
type ListView struct {
	// Items holds the matches. The other fields matter only when there is none.
	Items []Element `json:"items"`
	Open  bool      `json:"open"`
	// Closed is set when the list was open and is no longer, so that another click would open it.
	Closed bool `json:"closed"`
	// Busy is set while the list says that it is loading.
	Busy bool `json:"busy"`
	// IsChosen is set if the control shows the item as its choice. Many lists leave out the options that are chosen.
	IsChosen bool `json:"isChosen"`
	// Offered holds the texts that the list has drawn.
	Offered []string `json:"offered"`
	// SearchField is the field that narrows the list, if there is one.
	SearchField *Element `json:"searchField"`
}

// Chosen is an option that was picked from a List.
type Chosen struct {
	// WasChosen is set if the option was chosen already, so that nothing was sent.
	WasChosen bool
	ReadBack  ReadBack
	// StillHolds fails if a later step has visibly undone a choice that ReadBack had confirmed.
	StillHolds ReadBack
}

// Content is the text of an editor.
type Content struct {
	Text string `json:"text"`
	// Copied is set if the editor gave the text as it would to the clipboard.
	Copied bool `json:"copied"`
	// Partial is set if Text holds only the lines that the editor has drawn.
	Partial bool `json:"partial"`
}
