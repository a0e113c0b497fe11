package ui

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Pick is an option that was picked, among its control's other options. It recognises the option in what a control shows,
// which may be more than the option: "Size: Large ▾" shows "Large", and "Extra Large" does not if that is another option.
// Texts are given as the pieces in which they are drawn, in reading order.
type Pick struct {
	option Pattern
	label  string
	others []string
}

// NewPick describes the option that a pattern matched. name is that option's own name.
func NewPick(option Pattern, name string, others []string) Pick {
	p := Pick{option: option, label: option.Text}
	if option.Regexp != nil {
		p.label = name
	}
	p.label = withoutSpaces(p.label)
	for _, other := range others {
		if compact := withoutSpaces(other); compact != "" && compact != p.label {
			p.others = append(p.others, other)
		}
	}
	return p
}

// IsShown reports whether a control shows the option, given what it showed before the pick.
func (p Pick) IsShown(before, now []string) bool {
	text := joinPieces(now)
	count := p.mentions(text, p.label)
	if text.compact == p.label || count > p.mentions(joinPieces(before), p.label) {
		return true
	}
	// A text that names several options and has not changed may be a prompt, such as "Small or Large?".
	return (count > 0 || p.option.Regexp != nil && p.option.Equals(strings.Join(now, " "))) && p.OtherIn(now) == ""
}

// IsIn reports whether a text mentions the option.
func (p Pick) IsIn(pieces []string) bool { return p.mentions(joinPieces(pieces), p.label) > 0 }

// OtherIn returns another option that a text mentions, or "".
func (p Pick) OtherIn(pieces []string) string {
	text := joinPieces(pieces)
	for _, other := range p.others {
		if p.mentions(text, withoutSpaces(other)) > 0 {
			return other
		}
	}
	return ""
}

// mentions counts where a label stands in a text as whole words, and not as a part of a longer option.
func (p Pick) mentions(text piecedText, label string) int {
	starts := text.find(label)
	if len(starts) == 0 {
		return 0
	}
	for _, longer := range append([]string{p.label}, p.others...) {
		if longer = withoutSpaces(longer); longer == label || !strings.Contains(longer, label) {
			continue
		}
		for _, from := range text.find(longer) {
			starts = slices.DeleteFunc(starts, func(at int) bool { return from <= at && at+len(label) <= from+len(longer) })
		}
	}
	return len(starts)
}

// piecedText is a text without its spaces, which depend on layout. breaks holds the offsets where a space or a piece ended.
type piecedText struct {
	compact string
	breaks  map[int]bool
}

func joinPieces(pieces []string) piecedText {
	var compact strings.Builder
	breaks := map[int]bool{0: true}
	for _, piece := range pieces {
		for word := range strings.FieldsSeq(Normalize(piece)) {
			compact.WriteString(word)
			breaks[compact.Len()] = true
		}
	}
	return piecedText{compact.String(), breaks}
}

// find returns the offsets at which a label stands as whole words.
func (t piecedText) find(label string) (starts []int) {
	for at := 0; label != ""; at++ {
		next := strings.Index(t.compact[at:], label)
		if next < 0 {
			break
		}
		if at += next; t.isWordEdge(at) && t.isWordEdge(at+len(label)) {
			starts = append(starts, at)
		}
	}
	return starts
}

func (t piecedText) isWordEdge(at int) bool {
	// Scripts without case, such as Chinese, may not put spaces between words.
	joins := func(r rune) bool { return unicode.IsDigit(r) || unicode.IsUpper(r) || unicode.IsLower(r) }
	before, _ := utf8.DecodeLastRuneInString(t.compact[:at])
	after, _ := utf8.DecodeRuneInString(t.compact[at:])
	return t.breaks[at] || !joins(before) || !joins(after)
}

func withoutSpaces(text string) string { return strings.ReplaceAll(Normalize(text), " ", "") }
