package redact

import (
	"iter"
	"slices"
	"strings"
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

// lettersOf returns the letters and digits of a value, in one case.
func lettersOf(value string) string {
	return strings.Map(func(r rune) rune {
		if !isSignificant(r) {
			return -1
		}
		return fold(r)
	}, value)
}

func fold(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// scanLetters is lettersOf for a text that is searched. It puts a line break where letters are too far apart to belong together.
// If sources is not nil, it gets the span in text of each byte of the result.
func scanLetters(text string, sources *[]span) string {
	letters := make([]byte, 0, len(text))
	separators := 0
	for at, r := range text {
		if isSignificant(r) {
			letters, separators = utf8.AppendRune(letters, fold(r)), 0
		} else if separators++; separators == maxSeparators+1 {
			letters = append(letters, '\n')
		}
		for sources != nil && len(*sources) < len(letters) {
			*sources = append(*sources, span{at, at + utf8.RuneLen(r)})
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
			for s := range (needle{text: secret}).findAll(letters) {
				found = append(found, s)
			}
		}
		if len(found) == 0 {
			return
		}
		var sources []span
		scanLetters(text, &sources)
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
	r.mu.Lock()
	defer r.mu.Unlock()
	parts := map[string]bool{} // a copy, because a search reads the old one without the lock
	for part := range r.known.typedParts {
		parts[part] = true
	}
	for _, secret := range secrets {
		for letters := lettersOf(secret); len(letters) >= minPartBytes; letters = letters[1:] {
			parts[letters[:minPartBytes]] = true
		}
	}
	r.known.typedParts = parts
	return secrets
}

// AddShown makes a field's content a secret, if it is what the field has made of a secret that was typed into it.
func (r *Redactor) AddShown(content, secret string) {
	const maxContentBytes, minAnywhereLength = 4 << 10, 4
	content = strings.TrimSpace(content)
	if len(content) > maxContentBytes || strings.Contains(content, secret) || !derivesFrom(content, secret) {
		return
	}
	if utf8.RuneCountInString(content) >= minAnywhereLength {
		r.addNeedles(needlesOf(content)...)
	} else {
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
	shown, typed := []rune(lettersOf(content)), []rune(lettersOf(secret))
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
