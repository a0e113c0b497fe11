package vision

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kasmstar/backends/ui"
)

// Word is a run of characters between spaces.
type Word struct {
	Text       string
	Box        image.Rectangle
	Confidence int // from 0 to 100
}

// Line is a run of adjacent words, such as a label or a line of prose.
type Line []Word

// Text is the lines of an image, in reading order.
type Text []Line

func (l Line) String() string {
	words := make([]string, len(l))
	for i, word := range l {
		words[i] = word.Text
	}
	return strings.Join(words, " ")
}

// Box returns the line's bounding box.
func (l Line) Box() image.Rectangle {
	var box image.Rectangle
	for _, word := range l {
		box = box.Union(word.Box)
	}
	return box
}

// confidence is the mean over the line's characters.
func (l Line) confidence() int {
	sum, characters := 0, 0
	for _, word := range l {
		count := utf8.RuneCountInString(word.Text)
		sum, characters = sum+word.Confidence*count, characters+count
	}
	return sum / max(1, characters)
}

// score grows with the width of the words that were read, and with their confidence.
func (l Line) score() int {
	score := 0
	for _, word := range l {
		score += word.Confidence * word.Confidence * word.Box.Dx()
	}
	return score
}

// String joins lines that are side by side into one line of text.
func (t Text) String() string {
	var text strings.Builder
	for i, line := range t {
		switch {
		case i > 0 && sameRow(t[i-1].Box(), line.Box()):
			text.WriteString(" ")
		case i > 0:
			text.WriteString("\n")
		}
		text.WriteString(line.String())
	}
	return text.String()
}

func sameRow(a, b image.Rectangle) bool {
	return 2*(min(a.Max.Y, b.Max.Y)-max(a.Min.Y, b.Min.Y)) > min(a.Dy(), b.Dy())
}

func (t Text) inReadingOrder() Text {
	slices.SortFunc(t, func(a, b Line) int { return readingOrder(a.Box(), b.Box()) })
	for start := 0; start < len(t); {
		end := start + 1
		for end < len(t) && sameRow(t[start].Box(), t[end].Box()) {
			end++
		}
		slices.SortStableFunc(t[start:end], func(a, b Line) int { return cmp.Compare(a.Box().Min.X, b.Box().Min.X) })
		start = end
	}
	return t
}

// withoutOverlaps keeps only the best reading of an area that was read at several sizes.
func (t Text) withoutOverlaps() Text {
	slices.SortStableFunc(t, func(a, b Line) int { return cmp.Compare(b.score(), a.score()) })
	area := func(box image.Rectangle) int { return box.Dx() * box.Dy() }
	var taken []image.Rectangle
	return slices.DeleteFunc(t, func(line Line) bool {
		box := line.Box()
		for _, other := range taken {
			if 2*area(box.Intersect(other)) > min(area(box), area(other)) {
				return true
			}
		}
		taken = append(taken, box)
		return false
	})
}

// Find returns the runs of whole words that match a pattern, in reading order. If some matches are whole lines, it
// returns only those: "Save" does not match "Save As" when both are there. For a regular expression it returns the
// words that each match touches.
func (t Text) Find(pattern ui.Pattern) []Line {
	var whole, partial []Line
	for _, line := range t {
		if pattern.Regexp != nil {
			partial = append(partial, line.findRegexp(pattern)...)
			continue
		}
		for _, run := range line.findText(pattern.Text) {
			if run.realWordCount() == line.realWordCount() {
				whole = append(whole, run)
			} else {
				partial = append(partial, run)
			}
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return partial
}

// realWordCount counts the words that are not just a stray mark or an icon.
func (l Line) realWordCount() int {
	count := 0
	for _, word := range l {
		if word.Confidence >= 70 && strings.ContainsFunc(word.Text, isAlphanumeric) {
			count++
		}
	}
	return count
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (l Line) findText(wanted string) []Line {
	wanted = canonicalText(wanted)
	var runs []Line
	for start := 0; start < len(l); start++ {
		for end := start + 1; end <= len(l); end++ {
			seen := canonicalText(l[start:end].String())
			// Tesseract may read a border or a check box as part of a label's first word.
			if sameText(seen, wanted) || sameText(canonicalText(strings.TrimLeft(l[start:end].String(), "|{")), wanted) {
				runs = append(runs, l[start:end])
				start = end - 1
				break
			}
			if len(seen) > len(wanted)+4 {
				break
			}
		}
	}
	return runs
}

// sameText compares two canonical texts, and ignores punctuation around the one that was seen.
func sameText(seen, wanted string) bool {
	if len(seen) == 1 && strings.ContainsAny(strings.ToLower(seen), "cosuvwxz") {
		// These capitals differ from their small letters only in size, which a single letter does not show.
		return strings.EqualFold(seen, wanted) || seen == "o" && wanted == "0"
	}
	before, after, found := strings.Cut(seen, wanted)
	return found && wanted != "" && strings.Trim(before, `(["'`) == "" && strings.Trim(after, `.,:;!?)]"'`) == ""
}

var lookAlikes = strings.NewReplacer(" O ", " 0 ", "I", "l", "|", "l", "“", `"`, "”", `"`, "‘", "'", "—", "-", "–", "-", "−", "-", "×", "x")

// canonicalText removes what OCR cannot tell reliably. Characters that look alike become the same, and spaces are
// dropped, except between digits.
func canonicalText(text string) string {
	characters := []rune(strings.TrimSpace(lookAlikes.Replace(" " + ui.Normalize(text) + " ")))
	var canonical strings.Builder
	for i, c := range characters {
		if c != ' ' || unicode.IsDigit(characters[i-1]) && unicode.IsDigit(characters[i+1]) {
			canonical.WriteRune(c)
		}
	}
	return canonical.String()
}

func (l Line) findRegexp(pattern ui.Pattern) []Line {
	plain := slices.Clone(l)
	for i := range plain {
		plain[i].Text = ui.Normalize(plain[i].Text)
	}
	var runs []Line
	taken := 0
	for _, span := range pattern.Regexp.FindAllStringIndex(plain.String(), -1) {
		var run Line
		offset := 0
		for i, word := range plain {
			if i >= taken && offset < span[1] && span[0] < offset+len(word.Text) {
				run, taken = append(run, l[i]), i+1
			}
			offset += len(word.Text) + 1
		}
		if len(run) > 0 {
			runs = append(runs, run)
		}
	}
	return runs
}

// Phrases lists each line and each word, for suggestions.
func (t Text) Phrases() []string {
	var phrases []string
	for _, line := range t {
		phrases = append(phrases, line.String())
		for _, word := range line {
			phrases = append(phrases, word.Text)
		}
	}
	return phrases
}

// Outside drops the words that overlap any of the boxes, and the lines that become empty.
func (t Text) Outside(boxes []image.Rectangle) Text {
	var kept Text
	for _, line := range t {
		if line = slices.DeleteFunc(line, func(w Word) bool { return slices.ContainsFunc(boxes, w.Box.Overlaps) }); len(line) > 0 {
			kept = append(kept, line)
		}
	}
	return kept
}
