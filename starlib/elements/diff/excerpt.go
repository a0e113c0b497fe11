package diff

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	ellipsis = "…"
	// maxLineRunes is the length of the longest line that is shown whole.
	maxLineRunes = 100
	// contextRunes is how much of a longer line is shown on each side of a difference.
	contextRunes = 24
	maxExcerpts  = 4
	// maxAlignedBytes limits the part of a line in which separate differences are looked for.
	maxAlignedBytes = 1 << 20
)

// Excerpt is the part of two lines around a difference.
type Excerpt struct {
	Want, Got string
	// Pointer goes below them. It marks the first character that differs, and is "" if there is nothing to add.
	Pointer string
}

// span is a part of two lines that starts with a difference, in runes.
type span struct{ wantFrom, wantTo, gotFrom, gotTo int }

// Excerpts returns two unequal lines whole if they are short, and else the parts around their first differences.
// quote makes a text printable. The lines must have no secrets.
func Excerpts(want, got string, quote func(string) string) []Excerpt {
	// The common start is skipped as bytes, since a line may have millions.
	start := 0
	for start < min(len(want), len(got)) && want[start] == got[start] {
		start++
	}
	start = max(0, start-maxLineRunes*utf8.UTFMax)
	for start > 0 && !utf8.RuneStart(want[start]) {
		start--
	}
	pair := linePair{quote: quote, skipped: utf8.RuneCountInString(want[:start])}
	isCut := max(len(want), len(got))-start > maxAlignedBytes
	pair.want = characters(want[start:min(len(want), start+maxAlignedBytes)])
	pair.got = characters(got[start:min(len(got), start+maxAlignedBytes)])
	spans := pair.spans()
	if len(spans) == 0 {
		return nil
	}
	if max(len(pair.want), len(pair.got)) <= maxLineRunes {
		return []Excerpt{{quote(want), quote(got), pair.pointer(spans[0], 0)}}
	}
	if isCut {
		spans = spans[:1] // the cut would look like another difference
	}
	var excerpts []Excerpt
	for _, s := range spans[:min(len(spans), maxExcerpts)] {
		before := min(contextRunes, s.wantFrom, s.gotFrom)
		excerpts = append(excerpts, Excerpt{
			quote(pair.cut(pair.want, s.wantFrom-before, s.wantTo+contextRunes)),
			quote(pair.cut(pair.got, s.gotFrom-before, s.gotTo+contextRunes)),
			pair.pointer(s, s.gotFrom-before),
		})
	}
	if more := len(spans) - maxExcerpts; more > 0 {
		excerpts[maxExcerpts-1].Pointer += fmt.Sprintf("; and %d more in this line", more)
	}
	return excerpts
}

// characters splits a text. Unlike a conversion to runes, it keeps invalid bytes apart.
func characters(text string) []string { return strings.Split(text, "") }

// linePair is the characters of two lines, after those that were skipped.
type linePair struct {
	want, got []string
	skipped   int
	quote     func(string) string
}

// spans lists the differences. Those that are close together count as one.
func (p linePair) spans() []span {
	var spans []span
	equal := 0
	for _, e := range Align(len(p.want), len(p.got), func(i, j int) bool { return p.want[i] == p.got[j] }) {
		if e.Mark == Same {
			equal++
			continue
		}
		if len(spans) == 0 || equal > contextRunes {
			spans = append(spans, span{wantFrom: e.Want, gotFrom: e.Got})
		}
		last := &spans[len(spans)-1]
		last.wantTo, last.gotTo, equal = e.Want+1, e.Got+1, 0
	}
	return spans
}

func (p linePair) cut(line []string, from, to int) string {
	to = min(to, len(line), from+maxLineRunes)
	text := strings.Join(line[from:to], "")
	if from+p.skipped > 0 {
		text = ellipsis + text
	}
	if to < len(line) {
		text += ellipsis
	}
	return text
}

// pointer marks a span in an excerpt of the seen line that begins at from. It names characters that are hard to tell apart.
func (p linePair) pointer(s span, from int) string {
	const minPointedRunes = 20
	wanted, wantedIsClear := describe(p.want, s.wantFrom)
	seen, seenIsClear := describe(p.got, s.gotFrom)
	isClear := wantedIsClear && seenIsClear
	if isClear && len(p.got) < minPointedRunes && len(p.want) <= maxLineRunes {
		return ""
	}
	before := p.quote(strings.TrimSuffix(p.cut(p.got[:s.gotFrom], from, s.gotFrom), ellipsis))
	pointer := strings.Repeat(" ", utf8.RuneCountInString(before)-len(p.quote(""))/2) + "^"
	if max(len(p.want), len(p.got)) > maxLineRunes {
		pointer += fmt.Sprintf(" at character %d", p.skipped+s.gotFrom+1)
	}
	if !isClear {
		pointer += fmt.Sprintf(" (wanted %s, seen %s)", wanted, seen)
	}
	return pointer
}

// describe names the character at a place, and reports whether it is easy to recognize.
func describe(line []string, at int) (name string, isClear bool) {
	if at >= len(line) {
		return "the end", true
	}
	switch r, _ := utf8.DecodeRuneInString(line[at]); {
	case r == ' ':
		return "a space", false
	case r < utf8.RuneSelf && unicode.IsPrint(r):
		return fmt.Sprintf("%q", line[at]), true
	default:
		return fmt.Sprintf("%U", r), false
	}
}

// Head returns the first runes of a text, which must have no secrets.
func Head(text string, runes int) string {
	for at := range text {
		if runes--; runes < 0 {
			return text[:at] + ellipsis
		}
	}
	return text
}
