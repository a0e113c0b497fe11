package redact

import (
	"html"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Encoders disagree on which characters to escape, so the text is unescaped
// instead of the secret being escaped. Escapes nest: a URL in JSON in a
// Starlark string is three deep.
const maxEscapeDepth = 3

// scheme is a way of escaping.
type scheme struct {
	starts string
	// read returns what the escape at the start of text means, and its length, or 0.
	read func(text string) (string, int)
}

var schemes = []scheme{{`\`, readBackslash}, {"%", readPercent}, {"%+", readForm}, {"&", readEntity}, {"\x1b", readColour}}

// view is a text with some layers of escaping taken off.
type view struct {
	text    string
	parent  *view
	depth   int
	escapes []escape
}

// escape says where a view's bytes came from in its parent.
type escape struct{ inView, inParent span }

// views yields the text and each distinct result of unescaping it, up to depth layers.
func views(text string, depth int) iter.Seq[*view] {
	return func(yield func(*view) bool) {
		queue := []*view{{text: text}}
		for i := 0; i < len(queue); i++ {
			v := queue[i]
			if !yield(v) {
				return
			}
			if v.depth == depth {
				continue
			}
			for _, s := range schemes {
				next := v.unescape(s)
				if next != nil && !slices.ContainsFunc(queue, func(seen *view) bool { return seen.text == next.text }) {
					queue = append(queue, next)
				}
			}
		}
	}
}

// unescape returns nil when the text holds no escape of the scheme.
func (v *view) unescape(s scheme) *view {
	var plain strings.Builder
	var escapes []escape
	done := 0
	for at := 0; ; {
		skip := strings.IndexAny(v.text[at:], s.starts)
		if skip < 0 {
			break
		}
		at += skip
		decoded, length := s.read(v.text[at:])
		if length == 0 {
			at++
			continue
		}
		if done == 0 {
			plain.Grow(len(v.text))
		}
		plain.WriteString(v.text[done:at])
		escapes = append(escapes, escape{span{plain.Len(), plain.Len() + len(decoded)}, span{at, at + length}})
		plain.WriteString(decoded)
		at += length
		done = at
	}
	if escapes == nil {
		return nil
	}
	plain.WriteString(v.text[done:])
	return &view{text: plain.String(), parent: v, depth: v.depth + 1, escapes: escapes}
}

// original maps a span of this view to the span of the original text that it came from.
func (v *view) original(s span) span {
	for ; v.parent != nil; v = v.parent {
		s = span{v.source(s.start).start, v.source(s.end - 1).end}
	}
	return s
}

// source returns the parent's bytes that gave one byte of the view.
func (v *view) source(at int) span {
	i := sort.Search(len(v.escapes), func(i int) bool { return v.escapes[i].inView.start > at })
	if i > 0 {
		last := v.escapes[i-1]
		if at < last.inView.end {
			return last.inParent
		}
		at += last.inParent.end - last.inView.end
	}
	return span{at, at + 1}
}

func readBackslash(text string) (string, int) {
	if len(text) < 2 {
		return "", 0
	}
	if high, ok := readUnit(text); ok && utf16.IsSurrogate(high) {
		low, _ := readUnit(text[6:])
		if r := utf16.DecodeRune(high, low); r != utf8.RuneError {
			return string(r), 12
		}
	}
	if r, multibyte, rest, err := strconv.UnquoteChar(text, '"'); err == nil {
		if multibyte {
			return string(r), len(text) - len(rest)
		}
		return string([]byte{byte(r)}), len(text) - len(rest)
	}
	// JSON's \/, and the punctuation that shells, Markdown and regular expressions escape.
	if strings.IndexByte(" !#$%&'()*+,-./:;<=>?@[]^_`{|}~", text[1]) >= 0 {
		return text[1:2], 2
	}
	return "", 0
}

// readUnit reads a \uXXXX.
func readUnit(text string) (rune, bool) {
	if len(text) < 6 || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(n), err == nil
}

func readPercent(text string) (string, int) {
	if len(text) >= 3 {
		if n, err := strconv.ParseUint(text[1:3], 16, 8); err == nil {
			return string([]byte{byte(n)}), 3
		}
	}
	return "", 0
}

func readForm(text string) (string, int) {
	if text[0] == '+' {
		return " ", 1
	}
	return readPercent(text)
}

// readColour reads a terminal's control sequence, which stands for no text. A program may highlight a part of a secret.
func readColour(text string) (string, int) {
	rest, isSequence := strings.CutPrefix(text, "\x1b[")
	if rest = strings.TrimLeft(rest, "0123456789;:"); !isSequence || rest == "" || rest[0] < '@' || rest[0] > '~' {
		return "", 0
	}
	return "", len(text) - len(rest) + 1
}

func readEntity(text string) (string, int) {
	const maxEntityBytes = 33
	end := strings.IndexAny(text[1:min(len(text), maxEntityBytes)], "&; ") + 1
	if end == 0 || text[end] != ';' {
		return "", 0
	}
	// Numeric entities are parsed here, because HTML remaps 128 to 159 and XML does not.
	if digits, numeric := strings.CutPrefix(strings.ToLower(text[:end]), "&#"); numeric {
		base := 10
		if hex, ok := strings.CutPrefix(digits, "x"); ok {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseUint(digits, base, 21); err == nil {
			return string(rune(n)), end + 1
		}
	} else if decoded := html.UnescapeString(text[:end+1]); decoded != text[:end+1] {
		return decoded, end + 1
	}
	return "", 0
}
