package redact

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A field may group what is typed, change its case, drop some characters or cut it. What survives all of these is the order of
// the letters and digits, so this file compares those alone.

const (
	// minPartBytes is the shortest part of a secret that is recognised. Ordinary words would match a part with only letters,
	// so such a part needs minWordBytes.
	minPartBytes, minWordBytes = 8, 16
	// maxSeparators is how many other characters may lie between two characters of a reformatted secret, as in ") ".
	maxSeparators = 3
)

func isSignificant(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isDistinctive(part string) bool {
	return len(part) >= minWordBytes || len(part) >= minPartBytes && strings.ContainsFunc(part, unicode.IsDigit)
}

// Letters returns the letters and digits of a value, in one case. They are what a reformatted text has in common with it.
func Letters(value string) string {
	return strings.Map(func(r rune) rune {
		if !isSignificant(r) {
			return -1
		}
		return fold(r)
	}, value)
}

func fold(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// scanLetters is Letters for a text that is searched. It puts a line break where letters are too far apart to belong together.
// Each key of sources is an index into the result, and gets the span in text that the byte came from.
func scanLetters(text string, sources map[int]span) string {
	letters := make([]byte, 0, len(text))
	separators := 0
	for at, r := range text {
		from := len(letters)
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' { // the common case, without the tables
			letters, separators = append(letters, byte(r)), 0
		} else if r != ' ' && isSignificant(r) {
			letters, separators = utf8.AppendRune(letters, fold(r)), 0
		} else if separators++; separators == maxSeparators+1 {
			letters = append(letters, '\n')
		}
		for i := from; sources != nil && i < len(letters); i++ {
			if _, wanted := sources[i]; wanted {
				sources[i] = span{at, at + utf8.RuneLen(r)}
			}
		}
	}
	return string(letters)
}

// findReformatted yields each match of a secret's letters, and of a distinctive part of those of a typed secret.
func (k known) findReformatted(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		if len(k.letters)+len(k.typedParts) == 0 {
			return
		}
		letters := scanLetters(text, nil)
		found := k.findTypedParts(letters)
		for _, secret := range k.letters {
			for at := 0; ; at++ {
				skip := strings.Index(letters[at:], secret)
				if skip < 0 {
					break
				}
				at += skip
				found = append(found, span{at, at + len(secret)})
			}
		}
		if len(found) == 0 {
			return
		}
		sources := map[int]span{}
		for _, s := range found {
			sources[s.start], sources[s.end-1] = span{}, span{}
		}
		scanLetters(text, sources)
		for _, s := range found {
			if !yield(span{sources[s.start].start, min(sources[s.end-1].end, len(text))}) {
				return
			}
		}
	}
}

func (k known) findTypedParts(letters string) []span {
	var runs []span
	for at := 0; len(k.typedParts) > 0 && at+minPartBytes <= len(letters); at++ {
		if !k.typedParts[letters[at:at+minPartBytes]] {
			continue
		}
		if last := len(runs) - 1; last >= 0 && runs[last].end == at+minPartBytes-1 {
			runs[last].end++
		} else {
			runs = append(runs, span{at, at + minPartBytes})
		}
	}
	return slices.DeleteFunc(runs, func(s span) bool { return !isDistinctive(letters[s.start:s.end]) })
}

// AddTyped notes that a text is given to an app as input, and returns the secrets in it. From then on their parts are
// recognised too, because a field may cut them and an app may log each keystroke.
func (r *Redactor) AddTyped(text string) (secrets []string) {
	for _, s := range r.find(text, 0) {
		secrets = append(secrets, text[s.start:s.end])
	}
	if secrets == nil {
		return nil
	}
	for _, secret := range secrets {
		r.addNeedles(keystrokeNeedles(secret)...)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	parts := map[string]bool{} // a copy, because a search reads the old one without the lock
	maps.Copy(parts, r.known.typedParts)
	for _, secret := range secrets {
		for letters := Letters(secret); len(letters) >= minPartBytes; letters = letters[1:] {
			parts[letters[:minPartBytes]] = true
		}
	}
	r.known.typedParts = parts
	return secrets
}

// wordLike matches a start of a secret that could as well be a name or a number, such as "User1" or "2024".
var wordLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\pL\p{Ll}*|\p{Lu}*)[\pP ]?\d{0,5}\pP?$`) })

// keystrokeNeedles returns what a field holds after each of the first keys of a secret, unless it is ordinary text.
func keystrokeNeedles(secret string) []needle {
	const minBytes = 4
	var needles []needle
	for size := range secret {
		if start := secret[:size]; minBytes <= size && size < minWordBytes && !wordLike().MatchString(start) {
			needles = append(needles, needle{text: strings.Join(strings.Fields(start), " "), endsWord: true})
		}
	}
	return needles
}

// AddShown makes a field's content a secret, if it is what the field has made of a secret that was typed into it.
func (r *Redactor) AddShown(content, secret string) {
	const maxContentBytes = 4 << 10
	content = strings.TrimSpace(content)
	if len(content) <= maxContentBytes && !strings.Contains(content, secret) && derivesFrom(content, secret) {
		r.AddPart(content)
	}
}

// AddPart makes a secret of a field's content that is known to be a part of one.
func (r *Redactor) AddPart(content string) {
	const minAnywhereLength = 4
	if utf8.RuneCountInString(content) >= minAnywhereLength {
		r.addNeedles(needlesOf(content)...)
	} else if content != "" {
		// So short a text occurs everywhere by chance.
		r.addNeedles(needle{text: content, alone: true}, needle{text: `"` + content + `"`, margin: 1})
	}
}

// derivesFrom reports whether most of the characters of content come from secret. It allows for those that a format adds,
// such as a country code or the X of a mask.
func derivesFrom(content, secret string) bool {
	if len(content) > 1 && strings.Contains(secret, content) {
		return true
	}
	shown, typed := []rune(Letters(content)), []rune(Letters(secret))
	if !slices.Contains(typed, 'x') {
		shown = slices.DeleteFunc(shown, func(r rune) bool { return r == 'x' })
	}
	shared := commonLength(shown, typed)
	return shared > 1 && 3*shared >= 2*min(len(shown), len(typed)) && 2*shared >= len(shown) ||
		len(shown) >= minPartBytes && isShuffleOf(shown, typed)
}

// commonLength returns the length of the longest common subsequence.
func commonLength(a, b []rune) int {
	row := make([]int, len(b)+1)
	for _, r := range a {
		diagonal := 0
		for j, other := range b {
			above := row[j+1]
			if r == other {
				row[j+1] = diagonal + 1
			} else {
				row[j+1] = max(above, row[j])
			}
			diagonal = above
		}
	}
	return row[len(b)]
}

// isShuffleOf reports whether shown has only characters of typed. A field that moves its caret while it formats reorders them.
func isShuffleOf(shown, typed []rune) bool {
	left := slices.Clone(typed)
	for _, r := range shown {
		i := slices.Index(left, r)
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return true
}
