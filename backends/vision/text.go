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

// Line is words that stand together, such as a label or a line of prose.
type Line []Word

// Text is the lines of a picture, in reading order.
type Text []Line

func (l Line) String() string {
	words := make([]string, len(l))
	for i, word := range l {
		words[i] = word.Text
	}
	return strings.Join(words, " ")
}

// Box bounds the line.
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

// worth is how much of a line was read, and how surely.
func (l Line) worth() int {
	worth := 0
	for _, word := range l {
		worth += word.Confidence * word.Confidence * word.Box.Dx()
	}
	return worth
}

// String puts lines that stand side by side on one row of text.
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

// withoutRivals keeps the best reading of a place that was read at several sizes.
func (t Text) withoutRivals() Text {
	slices.SortStableFunc(t, func(a, b Line) int { return cmp.Compare(b.worth(), a.worth()) })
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

// Find returns the runs of whole words that spell a pattern, in reading order.
// Where some are whole lines, only those count: "Save" is not "Save As" when
// both are there. A regular expression gives the words that its matches touch.
func (t Text) Find(pattern ui.Pattern) []Line {
	var whole, partial []Line
	for _, line := range t {
		if pattern.Regexp != nil {
			partial = append(partial, line.matching(pattern)...)
			continue
		}
		for _, run := range line.spelling(pattern.Text) {
			if run.substance() == line.substance() {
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

// substance counts the words that are more than a stray mark or an icon.
func (l Line) substance() int {
	count := 0
	for _, word := range l {
		if word.Confidence >= 70 && strings.ContainsFunc(word.Text, isAlphanumeric) {
			count++
		}
	}
	return count
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (l Line) spelling(wanted string) []Line {
	wanted = shape(wanted)
	var runs []Line
	for start := 0; start < len(l); start++ {
		for end := start + 1; end <= len(l); end++ {
			seen := shape(l[start:end].String())
			// A border or a check box may cling to a label's first word.
			if spells(seen, wanted) || spells(shape(strings.TrimLeft(l[start:end].String(), "|{")), wanted) {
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

// spells allows for the punctuation that clings to a word in a label or a sentence.
func spells(seen, wanted string) bool {
	if len(seen) == 1 && strings.ContainsAny(strings.ToLower(seen), "cosuvwxz") {
		// Alone, these capitals differ from their small letters only in size.
		return strings.EqualFold(seen, wanted) || seen == "o" && wanted == "0"
	}
	before, after, found := strings.Cut(seen, wanted)
	return found && wanted != "" && strings.Trim(before, `(["'`) == "" && strings.Trim(after, `.,:;!?)]"'`) == ""
}

var lookAlikes = strings.NewReplacer(" O ", " 0 ", "I", "l", "|", "l", "“", `"`, "”", `"`, "‘", "'", "—", "-", "–", "-", "−", "-", "×", "x")

// shape reduces text to what pixels can tell: without the difference between
// characters that are drawn alike, and without spaces, except between digits.
func shape(text string) string {
	characters := []rune(strings.TrimSpace(lookAlikes.Replace(" " + ui.Normalize(text) + " ")))
	var shaped strings.Builder
	for i, c := range characters {
		if c != ' ' || unicode.IsDigit(characters[i-1]) && unicode.IsDigit(characters[i+1]) {
			shaped.WriteRune(c)
		}
	}
	return shaped.String()
}

func (l Line) matching(pattern ui.Pattern) []Line {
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

// Outside drops the words that touch one of some boxes, and the lines that this empties.
func (t Text) Outside(boxes []image.Rectangle) Text {
	var kept Text
	for _, line := range t {
		if line = slices.DeleteFunc(line, func(w Word) bool { return slices.ContainsFunc(boxes, w.Box.Overlaps) }); len(line) > 0 {
			kept = append(kept, line)
		}
	}
	return kept
}
