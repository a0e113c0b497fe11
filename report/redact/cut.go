package redact

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// maxFormBytes is the longest form of a secret that is found across a cut.
const maxFormBytes = 64 << 10

// Head returns about the first n bytes of a text, redacted. A secret that lies across the cut becomes a Placeholder.
func (r *Redactor) Head(text string, n int) string {
	text = text[:min(len(text), n+maxFormBytes)]
	cut := min(len(text), n)
	for cut > 0 && cut < len(text) && !utf8.RuneStart(text[cut]) {
		cut--
	}
	var kept []span
	for _, s := range r.find(text, maxEscapeDepth) {
		if s.start < cut {
			kept = append(kept, span{s.start, min(s.end, cut)})
		}
	}
	return replace(text[:cut], kept)
}

// Tail is Head for the last n bytes.
func (r *Redactor) Tail(text string, n int) string {
	text = text[max(0, len(text)-n-maxFormBytes):]
	cut := max(0, len(text)-n)
	for cut > 0 && cut < len(text) && !utf8.RuneStart(text[cut]) {
		cut++
	}
	var kept []span
	for _, s := range r.find(text, maxEscapeDepth) {
		if s.end > cut {
			kept = append(kept, span{max(s.start-cut, 0), s.end - cut})
		}
	}
	return replace(text[cut:], kept)
}

// findElided yields the start of a secret before an ellipsis, and its end after one. That is how a program shows that it
// has cut a text, and how the output of a process starts once it has outgrown its limit.
func (k known) findElided(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for _, ellipsis := range []string{"…", "..."} {
			for at := 0; ; {
				skip := strings.Index(text[at:], ellipsis)
				if skip < 0 {
					break
				}
				start := at + skip
				at = start + len(ellipsis)
				for _, n := range k.needles {
					if size := n.startBefore(text[:start]); size > 0 && !yield(span{start - size, start}) {
						return
					}
					if size := n.endAfter(text[at:]); size > 0 && !yield(span{at, at + size}) {
						return
					}
				}
			}
		}
	}
}

// startBefore returns how many of the needle's first bytes end the text, or 0 if they could be a word, as in "Password...".
func (n needle) startBefore(text string) int {
	for size := min(len(n.text)-1, len(text)); size >= minPartBytes && n.margin == 0; size-- {
		if text[len(text)-size] == n.text[0] && strings.HasSuffix(text, n.text[:size]) && isDistinctive(n.text[:size]) {
			return size
		}
	}
	return 0
}

// endAfter returns how many of the needle's last bytes start the text, or 0 if they are too few to tell.
func (n needle) endAfter(text string) int {
	const minBytes = 4
	for size := min(len(n.text)-1, len(text)); size >= minBytes && n.margin == 0; size-- {
		if rest := n.text[len(n.text)-size:]; text[0] == rest[0] && strings.HasPrefix(text, rest) {
			return size
		}
	}
	return 0
}
