package ui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Locator describes elements as a chain of links. It is immutable data, and is
// evaluated afresh at each look. It prints as the expression that builds it.
type Locator struct {
	Links         []Link
	IncludeHidden bool
	Offset        *Point // where in the match to send input
	// Exhaustive says that finding nothing will count as an answer. A backend then also searches the rows that a large
	// table has off screen, which is too slow for each look of a wait, or says in Found.Partial that it could not.
	Exhaustive bool
}

// LinkKind is what a link does, spelt as the method that adds it.
type LinkKind string

// Finding links search below each match so far, or the whole app at the start.
const (
	ByName        LinkKind = "name"        // Pattern; own text only when no name matches
	ByRole        LinkKind = "role"        // Role, and Pattern if given
	ByText        LinkKind = "text"        // Pattern, contained; the innermost element
	ByLabel       LinkKind = "label"       // Pattern
	ByID          LinkKind = "id"          // Pattern
	ByDescription LinkKind = "description" // Pattern
	ByWindow      LinkKind = "window"      // Pattern, as a glob
	ByCSS         LinkKind = "css"         // Source
	ByXPath       LinkKind = "xpath"       // Source
	ByFrame       LinkKind = "frame"       // Source
	// Choice finds an item named by Pattern in the topmost open menu or list of
	// options, else in the menu bar.
	Choice LinkKind = "choice"
	// Cell finds the cell at an address in each match so far.
	Cell LinkKind = "cell"
	// Region stands for pixel matches, in Rects. Below it are the elements
	// whose centre lies inside; as an anchor it is the boxes themselves.
	Region LinkKind = "region"
)

// Pixel links are resolved by the engine, and a backend never sees them.
const (
	ByImage LinkKind = "image" // Source is the path; Threshold
	ByOCR   LinkKind = "ocr"   // Pattern
	BySight LinkKind = "sight" // Source is the description
	ByPoint LinkKind = "point" // Point, or Source for a declared point
)

// Refining links narrow or replace the matches so far.
const (
	Nth     LinkKind = "nth" // Index; negative from the end
	Parent  LinkKind = "parent"
	Filter  LinkKind = "filter"   // any of Pattern (contained), Other (a descendant) and State
	Near    LinkKind = "near"     // Other, searched in the whole app; see Nearest
	RightOf LinkKind = "right_of" // likewise
	Below   LinkKind = "below"    // likewise
)

// Link is one step of a locator. Its kind says which fields it uses.
type Link struct {
	Kind      LinkKind
	Pattern   *Pattern
	Role      string // as written: an ARIA role or an AT-SPI spelling
	Source    string
	Index     int
	State     State
	Other     *Locator
	Not       bool // a Filter keeps the matches that have neither Pattern nor Other
	Point     Point
	Threshold float64 // 0 for the default
	Rects     []Rect
	Cell      *CellAddress
	Refs      []string // the cells at that address, for a backend that finds them first
}

// Refines reports whether the link narrows matches instead of finding them.
func (k LinkKind) Refines() bool {
	return k == Nth || k == Parent || k == Filter || k == Near || k == RightOf || k == Below
}

// IsPixelLink reports whether the link is resolved without an element tree.
func (k LinkKind) IsPixelLink() bool {
	return k == ByImage || k == ByOCR || k == BySight || k == ByPoint
}

// NeedsDOM reports whether the link can be evaluated only in a web page.
func (k LinkKind) NeedsDOM() bool { return k == ByCSS || k == ByXPath || k == ByFrame }

// By starts a locator with a link that takes a name.
func By(kind LinkKind, name Pattern) Locator {
	return Locator{}.Then(Link{Kind: kind, Pattern: &name})
}

// Then returns the locator with more links.
func (l Locator) Then(links ...Link) Locator {
	l.Links = slices.Concat(l.Links, links)
	return l
}

// Exhaustively returns the locator with Exhaustive set.
func (l Locator) Exhaustively() Locator {
	l.Exhaustive = true
	return l
}

// Subject returns the last finding link, which says what the matches are.
func (l Locator) Subject() Link {
	for _, link := range slices.Backward(l.Links) {
		if !link.Kind.Refines() {
			return link
		}
	}
	return Link{}
}

// SubjectIndex returns the index of Subject in Links.
func (l Locator) SubjectIndex() int {
	at := len(l.Links) - 1
	for at > 0 && l.Links[at].Kind.Refines() {
		at--
	}
	return at
}

// Uses reports whether a link of the locator, or of one inside it, satisfies test.
func (l Locator) Uses(test func(LinkKind) bool) bool {
	return slices.ContainsFunc(l.Links, func(link Link) bool {
		return test(link.Kind) || link.Other != nil && link.Other.Uses(test)
	})
}

// Negates reports whether the locator, or one inside it, has a Filter with Not.
func (l Locator) Negates() bool {
	return slices.ContainsFunc(l.Links, func(link Link) bool { return link.Not || link.Other != nil && link.Other.Negates() })
}

func (l Locator) String() string {
	// No builtin makes a Choice link, which is always a whole locator.
	if len(l.Links) == 1 && l.Links[0].Kind == Choice {
		return l.Links[0].Pattern.String() + " in the open menu or list"
	}
	var text strings.Builder
	links, start := l.Links, "by"
	// Nor does one make a Region link, which the engine puts in place of the links that end in a search by pixels.
	if len(links) > 0 && links[0].Kind == Region {
		links, start = links[1:], "(a match in pixels)"
	}
	text.WriteString(start)
	for _, link := range links {
		text.WriteString("." + link.String())
	}
	if l.IncludeHidden {
		text.WriteString(".include_hidden()")
	}
	if l.Offset != nil {
		fmt.Fprintf(&text, ".at(%d, %d)", l.Offset.X, l.Offset.Y)
	}
	return text.String()
}

func (l Link) String() string {
	if l.Kind == Nth && l.Index == 0 {
		return "first()"
	}
	if l.Kind == Nth && l.Index == -1 {
		return "last()"
	}
	return string(l.Kind) + "(" + strings.Join(l.arguments(), ", ") + ")"
}

func (l Link) arguments() []string {
	var args []string
	add := func(keyword, value string) {
		if l.Kind == Filter {
			value = keyword + " = " + value
		}
		args = append(args, value)
	}
	switch {
	case l.Kind == ByRole:
		args = append(args, Quote(l.Role))
	case l.Kind == Cell:
		return l.Cell.arguments()
	case l.Kind == Nth:
		args = append(args, strconv.Itoa(l.Index))
	case l.Source != "":
		args = append(args, Quote(l.Source))
	case l.Kind == ByPoint:
		args = append(args, strconv.Itoa(l.Point.X), strconv.Itoa(l.Point.Y))
	}
	text, has := "text", "has"
	if l.Not {
		text, has = "not_text", "has_not"
	}
	if l.Pattern != nil {
		add(text, l.Pattern.String())
	}
	if l.Other != nil {
		add(has, l.Other.String())
	}
	if l.State != "" {
		add("state", Quote(string(l.State)))
	}
	if l.Threshold != 0 {
		args = append(args, fmt.Sprintf("threshold = %g", l.Threshold))
	}
	return args
}

// Quote returns text as a string literal of a scenario.
func Quote(text string) string { return strconv.Quote(strings.ToValidUTF8(text, "\ufffd")) }
