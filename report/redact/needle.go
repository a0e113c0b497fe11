package redact

import (
	"encoding/base64"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"
)

// needle is one form of a secret.
type needle struct {
	// text has single spaces, each of which matches any run of white space.
	text string
	// base64 text may be wrapped and may use either alphabet.
	base64 bool
	// sharedBefore and sharedAfter are set when the neighbouring base64
	// character holds some of the secret's bits.
	sharedBefore, sharedAfter bool
	// margin is how many bytes at each end of text are only the secret's surroundings, and stay.
	margin int
	// alone is set if text must be all that is searched.
	alone bool
	// endsWord is set if no letter or digit may follow.
	endsWord bool
}

func needlesOf(value string) []needle {
	value = strings.TrimSpace(value)
	if value == "" {
		return nil
	}
	var needles []needle
	for _, form := range variants(value) {
		needles = append(needles, needle{text: strings.Join(strings.Fields(form), " ")})
	}
	// The quoted form is what a token or a request body holds under its base64.
	quoted := strconv.Quote(value)
	return append(append(needles, base64Needles(value)...), base64Needles(quoted[1:len(quoted)-1])...)
}

// variants returns the forms of a value that unescaping the text cannot restore to the value.
func variants(value string) []string {
	forms := []string{
		value,
		norm.NFC.String(value),
		norm.NFD.String(value),
		string([]rune(value)),                  // stray bytes as U+FFFD
		strings.ReplaceAll(value, `"`, `""`),   // CSV
		strings.ReplaceAll(value, `'`, `''`),   // SQL and YAML
		strings.ReplaceAll(value, `'`, `'\''`), // a shell's trace
	}
	// Python's \xe9 and old pages' %E9 both name a Latin-1 byte.
	if latin1, err := charmap.ISO8859_1.NewEncoder().String(value); err == nil {
		forms = append(forms, latin1)
	}
	// A log may print the lines of a multi-line key separately, each with a prefix.
	const minLineBytes = 16
	for line := range strings.Lines(value) {
		if len(strings.TrimSpace(line)) >= minLineBytes {
			forms = append(forms, line)
		}
	}
	return forms
}

// base64Needles returns the base64 characters that depend only on the value, for each of the three offsets at
// which it can start in a group of three bytes.
func base64Needles(value string) []needle {
	const minLength = 4 // fewer characters would match ordinary words
	var needles []needle
	for lead := range 3 {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, lead), value...))
		bits := 8 * (lead + len(value))
		if core := encoded[(8*lead+5)/6 : bits/6]; len(core) >= minLength {
			needles = append(needles, needle{text: core, base64: true, sharedBefore: lead > 0, sharedAfter: bits%6 > 0})
		} else if lead == 0 {
			needles = append(needles, needle{text: encoded, base64: true})
		}
	}
	return needles
}

// findAll yields each match of the needle in text, including overlapping ones.
func (n needle) findAll(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		if n.alone && text != n.text {
			return
		}
		for at := 0; len(text)-at >= len(n.text); at++ {
			skip := n.firstByteIn(text[at:])
			if skip < 0 {
				return
			}
			at += skip
			if s, ok := n.matchAt(text, at); ok && !yield(s) {
				return
			}
		}
	}
}

func (n needle) firstByteIn(text string) int {
	if n.base64 && (n.text[0] == '+' || n.text[0] == '/') {
		return strings.IndexAny(text, "+/-_")
	}
	return strings.IndexByte(text, n.text[0])
}

func (n needle) matchAt(text string, start int) (span, bool) {
	end := start
	for i := range len(n.text) {
		want := n.text[i]
		if n.base64 || want == ' ' {
			after := skipSpace(text, end)
			if want == ' ' && after == end {
				return span{}, false
			}
			if end = after; want == ' ' {
				continue
			}
		}
		if end == len(text) || want != text[end] && (!n.base64 || want != standardDigit(text[end])) {
			return span{}, false
		}
		end++
	}
	if next, _ := utf8.DecodeRuneInString(text[end:]); n.endsWord && isSignificant(next) {
		return span{}, false
	}
	if n.sharedBefore && start > 0 && isBase64Digit(text[start-1]) {
		start--
	}
	if n.sharedAfter && end < len(text) && isBase64Digit(text[end]) {
		end++
		for padding := 0; padding < 2 && end < len(text) && text[end] == '='; padding++ {
			end++
		}
	}
	return span{start + n.margin, end - n.margin}, true
}

func skipSpace(text string, at int) int {
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !unicode.IsSpace(r) {
			break
		}
		at += size
	}
	return at
}

// standardDigit turns a digit of the URL-safe alphabet into the standard one.
func standardDigit(c byte) byte {
	switch c {
	case '-':
		return '+'
	case '_':
		return '/'
	}
	return c
}

func isBase64Digit(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("+/-_", c) >= 0
}
