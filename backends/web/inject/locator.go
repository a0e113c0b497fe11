package inject

import "kasmstar/backends/ui"

// Locator is a ui.Locator, or the part of one that lies in one document, as
// the script reads it.
type Locator struct {
	Links  []Link `json:"links"`
	Hidden bool   `json:"hidden,omitzero"`
	// Inert is empty if inert elements count only when nothing else matches.
	Inert InertRule `json:"inert,omitzero"`
}

// InertRule says whether inert elements count.
type InertRule string

// The rules.
const (
	SkipInert InertRule = "skip"
	KeepInert InertRule = "keep"
)

// Link is a ui.Link as the script reads it.
type Link struct {
	Kind    ui.LinkKind `json:"kind"`
	Pattern *Pattern    `json:"pattern,omitzero"`
	Role    string      `json:"role,omitzero"`
	Source  string      `json:"source,omitzero"`
	Index   int         `json:"index,omitzero"`
	State   ui.State    `json:"state,omitzero"`
	Other   *Locator    `json:"other,omitzero"`
	Not     bool        `json:"not,omitzero"`
	Rects   []ui.Rect   `json:"rects,omitzero"`
	Cell    *Cell       `json:"cell,omitzero"`
}

// Cell is a ui.CellAddress as the script reads it.
type Cell struct {
	Row     int        `json:"row"`
	RowText *Pattern   `json:"rowText,omitzero"`
	RowPath []*Pattern `json:"rowPath,omitzero"`
	Column  int        `json:"column"`
	Header  *Pattern   `json:"header,omitzero"`
}

func cellOf(at ui.CellAddress) *Cell {
	cell := &Cell{Row: at.Row, Column: at.Column}
	if at.RowText != nil {
		cell.RowText = PatternOf(*at.RowText)
	}
	for _, step := range at.RowPath {
		cell.RowPath = append(cell.RowPath, PatternOf(step))
	}
	if at.Header != nil {
		cell.Header = PatternOf(*at.Header)
	}
	return cell
}

// Pattern is normalized text, or the source of a JavaScript regular expression.
type Pattern struct {
	Text   string `json:"text,omitzero"`
	Regexp string `json:"regexp,omitzero"`
}

// PatternOf converts a pattern.
func PatternOf(pattern ui.Pattern) *Pattern {
	if pattern.Regexp != nil {
		return &Pattern{Regexp: Regexp(pattern.Regexp)}
	}
	return &Pattern{Text: ui.Normalize(pattern.Text)}
}

// LocatorOf converts a locator.
func LocatorOf(locator ui.Locator) Locator {
	converted := Locator{Hidden: locator.IncludeHidden}
	for _, link := range locator.Links {
		converted.Links = append(converted.Links, linkOf(link))
	}
	return converted
}

func linkOf(link ui.Link) Link {
	converted := Link{Kind: link.Kind, Source: link.Source, Index: link.Index, State: link.State, Rects: link.Rects, Not: link.Not}
	converted.Role, _ = ui.CanonicalRole(link.Role)
	switch {
	case link.Cell != nil:
		converted.Cell = cellOf(*link.Cell)
	case link.Pattern != nil && link.Kind == ui.ByWindow:
		converted.Pattern = PatternOf(ui.Pattern{Regexp: link.Pattern.Glob()})
	case link.Pattern != nil:
		converted.Pattern = PatternOf(*link.Pattern)
	}
	switch other := link.Other; {
	case other == nil:
	case link.Kind != ui.Filter && len(other.Links) == 1 && other.Links[0].Kind == ui.Region:
		converted.Rects = other.Links[0].Rects
	default:
		converted.Other = new(LocatorOf(*other))
	}
	return converted
}
