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

// Reader recognises text through tesseract. It caches each line by its pixels, so a later read costs only the lines
// that changed. It is not safe for concurrent use.
type Reader struct {
	program, language string
	cache             map[fingerprint]Line
}

type fingerprint [sha256.Size]byte

const (
	maxCachedLines = 20000
	// batchSize bounds the work that is lost when a look runs out of time.
	batchSize = 150
	// minConfidence is the confidence, out of 100, that at least one word of a line must reach. Tesseract reads icons
	// and photos as text with less.
	minConfidence             = 40
	minSingleLetterConfidence = 65
	// goodConfidence is the confidence at which a line is not read again in another pass.
	goodConfidence = 80
	// minImprovement is the gain in confidence that a later pass must exceed to replace a reading.
	minImprovement = 10
)

// NewReader makes a reader. The language is tesseract's, such as "eng" or "eng+deu".
func NewReader(program, language string) *Reader {
	return &Reader{program: program, language: language, cache: map[fingerprint]Line{}}
}

// Read returns the text in an image, with boxes in the image's coordinates.
func (r *Reader) Read(ctx context.Context, picture *image.RGBA) (Text, error) {
	if len(r.cache) > maxCachedLines {
		clear(r.cache)
	}
	grey := greyOf(picture)
	regions := findRegions(grey)
	keys := make([]fingerprint, len(regions))
	var unread []region
	queued := map[fingerprint]bool{}
	for i, reg := range regions {
		keys[i] = reg.fingerprint(grey)
		if _, known := r.cache[keys[i]]; !known && !queued[keys[i]] {
			queued[keys[i]] = true
			unread = append(unread, reg)
		}
	}
	for batch := range slices.Chunk(unread, batchSize) {
		if err := r.readIntoCache(ctx, grey, batch); err != nil {
			return nil, err
		}
	}
	var text Text
	for i, reg := range regions {
		if line := slices.Clone(r.cache[keys[i]]); len(line) > 0 {
			for j := range line {
				line[j].Box = line[j].Box.Add(reg.box.Min).Add(picture.Rect.Min)
			}
			text = append(text, line)
		}
	}
	return text.withoutOverlaps().inReadingOrder(), nil
}

// readIntoCache reads regions and caches their words, with boxes relative to each region'reg top left.
func (r *Reader) readIntoCache(ctx context.Context, grey *image.Gray, regions []region) error {
	best := make([]Line, len(regions))
	for _, pass := range ocrPasses {
		var doubtful []int
		var lines []ocrLine
		for i, reg := range regions {
			if reg.isEqualsSign {
				best[i] = Line{{Text: "=", Box: image.Rectangle{Max: reg.box.Size()}, Confidence: goodConfidence}}
			}
			if best[i].confidence() < goodConfidence && (pass.copies > 1 || reg.isSingleCharacter() && best[i] == nil) {
				doubtful, lines = append(doubtful, i), append(lines, newOCRLine(grey, reg, pass))
			}
		}
		if len(lines) == 0 {
			break
		}
		readings, err := r.recognize(ctx, lines, pass)
		if err != nil {
			return err
		}
		for j, i := range doubtful {
			if line := lines[j].interpret(readings[j], regions[i], pass); line.betterThan(best[i]) {
				best[i] = line
			}
		}
	}
	for i, reg := range regions {
		r.cache[reg.fingerprint(grey)] = best[i]
	}
	return nil
}

// betterThan reports whether a later reading should replace the first. A reading that only omits something never does:
// omitting raises the confidence, and the omitted part may be a minus sign.
func (l Line) betterThan(first Line) bool {
	return l.confidence() > first.confidence()+minImprovement && !strings.Contains(first.String(), l.String())
}

func (r region) fingerprint(grey *image.Gray) fingerprint {
	box := r.box.Inset(-1).Intersect(grey.Rect)
	content := fmt.Append(nil, box.Sub(r.box.Min), r.letters)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		content = append(content, greyRow(grey, y)[box.Min.X:box.Max.X]...)
	}
	return sha256.Sum256(content)
}

// interpret turns tesseract's reading of an ocrLine into words with boxes relative to the region.
func (l ocrLine) interpret(words Line, of region, pass ocrPass) Line {
	if l.isSingleCharacter && len(words) > 0 {
		character, agreed := repeatedPart(strings.ReplaceAll(words.String(), " ", ""))
		if pass.copies == 1 {
			// There are no copies to compare, so any speck could be read as a letter.
			character = words.String()
			agreed = len(character) == 1 && strings.ContainsAny(character, "0123456789+*/%#?$") && words.confidence() >= 75
		}
		if !agreed {
			return nil
		}
		words = Line{{Text: character, Confidence: words[0].Confidence}}
	}
	required := minConfidence
	if of.letters == 1 {
		required = minSingleLetterConfidence
	}
	if !slices.ContainsFunc(words, func(w Word) bool { return w.Confidence >= required }) {
		return nil
	}
	for i := range words {
		words[i].Box = l.sourceBox(words[i].Box).Add(l.from.Min).Sub(of.box.Min)
	}
	return words
}

// repeatedPart returns the text that a reading repeats. Tesseract may drop or add a copy, and may read the first copy
// as a capital.
func repeatedPart(reading string) (string, bool) {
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
