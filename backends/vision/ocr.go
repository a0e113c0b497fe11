package vision

import (
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"
)

// Reader recognises text through tesseract. It remembers the lines that it has
// read by their pixels, so that looking again costs only what has changed. It
// is for one goroutine at a time.
type Reader struct {
	program, language string
	known             map[fingerprint]Line
}

type fingerprint [sha256.Size]byte

const (
	mostKnownLines = 20000
	// batchSize bounds the work that is lost when a look runs out of time.
	batchSize = 150
	// leastConfidence is what some word of a line must reach, of 100. Icons and
	// photographs read as text below it.
	leastConfidence     = 40
	leastLoneConfidence = 65
	// sure is the confidence at which a line needs no second opinion.
	sure = 80
	// clearly is how much surer a second opinion must be.
	clearly = 10
)

// NewReader makes a reader. The language is tesseract's, such as "eng" or "eng+deu".
func NewReader(program, language string) *Reader {
	return &Reader{program: program, language: language, known: map[fingerprint]Line{}}
}

// Read returns the text in a picture, with boxes in the picture's coordinates.
func (r *Reader) Read(ctx context.Context, picture *image.RGBA) (Text, error) {
	if len(r.known) > mostKnownLines {
		clear(r.known)
	}
	grey := greyOf(picture)
	strips := stripsOf(grey)
	keys := make([]fingerprint, len(strips))
	var unread []strip
	asked := map[fingerprint]bool{}
	for i, s := range strips {
		keys[i] = s.fingerprint(grey)
		if _, known := r.known[keys[i]]; !known && !asked[keys[i]] {
			asked[keys[i]] = true
			unread = append(unread, s)
		}
	}
	for batch := range slices.Chunk(unread, batchSize) {
		if err := r.learn(ctx, grey, batch); err != nil {
			return nil, err
		}
	}
	var text Text
	for i, s := range strips {
		if line := slices.Clone(r.known[keys[i]]); len(line) > 0 {
			for j := range line {
				line[j].Box = line[j].Box.Add(s.box.Min).Add(picture.Rect.Min)
			}
			text = append(text, line)
		}
	}
	return text.withoutRivals().inReadingOrder(), nil
}

// learn reads strips, and remembers their words with boxes counted from each
// strip's top left.
func (r *Reader) learn(ctx context.Context, grey *image.Gray, strips []strip) error {
	best := make([]Line, len(strips))
	for _, how := range styles {
		var doubtful []int
		var slips []slip
		for i, s := range strips {
			if s.equals {
				best[i] = Line{{Text: "=", Box: image.Rectangle{Max: s.box.Size()}, Confidence: sure}}
			}
			if best[i].confidence() < sure && (how.copies > 1 || s.lone() && best[i] == nil) {
				doubtful, slips = append(doubtful, i), append(slips, slipOf(grey, s, how))
			}
		}
		if len(slips) == 0 {
			break
		}
		readings, err := r.recognize(ctx, slips, how)
		if err != nil {
			return err
		}
		for j, i := range doubtful {
			if line := slips[j].interpret(readings[j], strips[i], how); line.betterThan(best[i]) {
				best[i] = line
			}
		}
	}
	for i, s := range strips {
		r.known[s.fingerprint(grey)] = best[i]
	}
	return nil
}

// betterThan weighs a second opinion. One that only leaves something out is
// surer for that, and what it leaves out may be a minus sign.
func (l Line) betterThan(first Line) bool {
	return l.confidence() > first.confidence()+clearly && !strings.Contains(first.String(), l.String())
}

func (s strip) fingerprint(grey *image.Gray) fingerprint {
	box := s.box.Inset(-1).Intersect(grey.Rect)
	content := fmt.Append(nil, box.Sub(s.box.Min), s.letters)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		content = append(content, greyRow(grey, y)[box.Min.X:box.Max.X]...)
	}
	return sha256.Sum256(content)
}

// interpret turns what tesseract made of a slip into words of the strip.
func (s slip) interpret(words Line, of strip, how style) Line {
	if s.lone && len(words) > 0 {
		character, agreed := repeated(strings.ReplaceAll(words.String(), " ", ""))
		if how.copies == 1 {
			// With no copies to agree, any speck would pass for a letter.
			character = words.String()
			agreed = len(character) == 1 && strings.ContainsAny(character, "0123456789+*/%#?$") && words.confidence() >= 75
		}
		if !agreed {
			return nil
		}
		words = Line{{Text: character, Confidence: words[0].Confidence}}
	}
	least := leastConfidence
	if of.letters == 1 {
		least = leastLoneConfidence
	}
	if !slices.ContainsFunc(words, func(w Word) bool { return w.Confidence >= least }) {
		return nil
	}
	for i := range words {
		words[i].Box = s.place(words[i].Box).Add(s.from.Min).Sub(of.box.Min)
	}
	return words
}

// repeated returns what a reading repeats. Tesseract may drop or add a copy,
// and may take the first for a capital.
func repeated(reading string) (string, bool) {
	characters := []rune(reading)
	if n := len(characters); n > repeats && n%repeats == 0 && n/repeats <= 3 {
		if part := string(characters[:n/repeats]); strings.Repeat(part, repeats) == reading {
			return part, true
		}
	}
	if len(characters) < 2 || len(characters) > repeats+1 {
		return "", false
	}
	last := characters[len(characters)-1]
	for _, c := range characters {
		if unicode.ToLower(c) != unicode.ToLower(last) {
			return "", false
		}
	}
	return string(last), true
}
