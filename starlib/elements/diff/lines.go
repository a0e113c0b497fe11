package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	heading = "- wanted, + seen"
	// contextLines is how many equal lines are shown on each side of a change.
	contextLines = 2
	// maxShownLines limits a diff, and maxRunLines each side of one run of changes, so that a long run hides no other.
	maxShownLines = 60
	maxRunLines   = 10
	// maxPlainBytes is the length up to which a difference is easy to see.
	maxPlainBytes = 40
	maxLabelRunes = 40
)

// Redact removes the secrets from a text. A text is redacted whole, before it is split or cut.
type Redact func(string) string

// line is a line of one side. Only its text is compared. Its label says where it is, as "12" or "[3]" do.
type line struct{ label, text string }

// Texts compares two unequal texts line by line. It returns "" if the difference is easy to see without a diff.
func Texts(want, got string, redact Redact) string {
	if isPlain(want, got) {
		return ""
	}
	return render(numbered(strings.Split(redact(want), "\n")), numbered(strings.Split(redact(got), "\n")), strconv.Quote)
}

// FoldedTexts is Texts for a comparison that applies fold, which also joins lines, to both texts.
func FoldedTexts(want, got string, fold func(string) string, redact Redact) string {
	if isPlain(fold(want), fold(got)) {
		return ""
	}
	split := func(text string) []line {
		lines := numbered(strings.Split(text, "\n"))
		for i := range lines {
			lines[i].text = fold(lines[i].text)
		}
		return slices.DeleteFunc(lines, func(l line) bool { return l.text == "" })
	}
	want, got = redact(want), redact(got)
	wanted, seen := split(want), split(got)
	// Texts that are broken into lines in other places have few lines in common, and their line breaks are no difference.
	if 2*countSame(align(wanted, seen)) < min(len(wanted), len(seen)) || len(wanted) == 1 || len(seen) == 1 {
		wanted, seen = []line{{text: fold(want)}}, []line{{text: fold(got)}}
	}
	return render(wanted, seen, strconv.Quote)
}

// isPlain reports whether two texts are short, and differ in characters that anyone can tell apart.
func isPlain(want, got string) bool {
	isUnusual := func(r rune) bool { return r < ' ' || r > '~' }
	return max(len(want), len(got)) <= maxPlainBytes && !strings.ContainsFunc(want+got, isUnusual) &&
		strings.ReplaceAll(want, " ", "") != strings.ReplaceAll(got, " ", "")
}

func numbered(texts []string) []line {
	lines := make([]line, len(texts))
	for i, text := range texts {
		if lines[i].text = text; len(texts) > 1 {
			lines[i].label = strconv.Itoa(i + 1)
		}
	}
	return lines
}

func align(want, got []line) []Edit {
	return Align(len(want), len(got), func(i, j int) bool { return want[i].text == got[j].text })
}

func countSame(edits []Edit) (count int) {
	for _, e := range edits {
		if e.Mark == Same {
			count++
		}
	}
	return count
}

// printer collects the lines of a diff. quote makes a text printable.
type printer struct {
	quote func(string) string
	rows  []row
}

type row struct {
	mark byte
	line
}

func (p *printer) add(mark byte, label, text string) {
	p.rows = append(p.rows, row{mark, line{label, text}})
}

func render(want, got []line, quote func(string) string) string {
	edits := align(want, got)
	if countSame(edits) == len(edits) {
		return "they differ only in a secret"
	}
	p := &printer{quote: quote}
	for isFirst := true; len(edits) > 0; isFirst = false {
		if len(p.rows) >= maxShownLines && countSame(edits) < len(edits) {
			p.add(Same, "", fmt.Sprintf("… and %d more lines that differ", len(edits)-countSame(edits)))
			break
		}
		first, length := edits[0], 1
		for length < len(edits) && (edits[length].Mark == Same) == (first.Mark == Same) {
			length++
		}
		run := edits[:length]
		if edits = edits[length:]; first.Mark == Same {
			p.addSame(got[first.Got:][:length], isFirst, len(edits) == 0)
			continue
		}
		removed := len(slices.DeleteFunc(run, func(e Edit) bool { return e.Mark == Seen }))
		p.addChange(want[first.Want:][:removed], got[first.Got:][:length-removed])
	}
	return p.String()
}

func (p *printer) addSame(lines []line, isFirst, isLast bool) {
	from, to := contextLines, len(lines)-contextLines
	if isFirst {
		from = 0
	}
	if isLast {
		to = len(lines)
	}
	for i := 0; i < len(lines); i++ {
		if i == from && to-from > 1 {
			p.add(Same, "", fmt.Sprintf("… %d the same", to-from))
			i = to - 1
			continue
		}
		p.add(Same, lines[i].label, p.quote(Head(lines[i].text, maxLineRunes)))
	}
}

// addChange shows each wanted line above the seen line in its place, if there is one.
func (p *printer) addChange(want, got []line) {
	for i := range min(max(len(want), len(got)), maxRunLines) {
		switch {
		case i >= len(got):
			p.add(Wanted, want[i].label, p.quote(Head(want[i].text, maxLineRunes)))
		case i >= len(want):
			p.add(Seen, got[i].label, p.quote(Head(got[i].text, maxLineRunes)))
		default:
			p.addPair(want[i], got[i])
		}
	}
	if len(want) > maxRunLines {
		p.add(Wanted, "", fmt.Sprintf("… and %d more", len(want)-maxRunLines))
	}
	if len(got) > maxRunLines {
		p.add(Seen, "", fmt.Sprintf("… and %d more", len(got)-maxRunLines))
	}
}

func (p *printer) addPair(want, got line) {
	for _, e := range Excerpts(want.text, got.text, p.quote) {
		p.add(Wanted, want.label, e.Want)
		p.add(Seen, got.label, e.Got)
		if e.Pointer != "" {
			p.add(Same, "", e.Pointer)
		}
	}
}

func (p *printer) String() string {
	width := 0
	for i := range p.rows {
		if label := []rune(p.rows[i].label); len(label) > maxLabelRunes {
			p.rows[i].label = ellipsis + string(label[len(label)-maxLabelRunes:])
		}
		width = max(width, utf8.RuneCountInString(p.rows[i].label))
	}
	lines := []string{heading}
	for _, r := range p.rows {
		if width == 0 {
			lines = append(lines, fmt.Sprintf("%c %s", r.mark, r.text))
		} else {
			lines = append(lines, fmt.Sprintf("%c %*s | %s", r.mark, width, r.label, r.text))
		}
	}
	return strings.Join(lines, "\n")
}
