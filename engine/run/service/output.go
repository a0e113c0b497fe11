package service

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"kasmstar/report/redact"
)

// MaxLogBytes is how much of a service's latest output is kept.
const MaxLogBytes = 8 << 20

// marginBytes is how much is kept before that, so that a secret which lies across the cut is still recognised.
const marginBytes = 64 << 10

// output holds what a service has written, and when.
type output struct {
	mu      sync.Mutex
	data    []byte
	written int64
	marks   []mark
}

// mark says that the output from an offset on was written at a time or later.
type mark struct {
	at     time.Time
	offset int64
}

func (o *output) add(chunk []byte, now time.Time) {
	const markInterval = time.Millisecond
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.marks) == 0 || now.Sub(o.marks[len(o.marks)-1].at) >= markInterval {
		o.marks = append(o.marks, mark{now, o.written})
	}
	o.data, o.written = append(o.data, chunk...), o.written+int64(len(chunk))
	if len(o.data) > 2*MaxLogBytes {
		o.data = slices.Delete(o.data, 0, len(o.data)-MaxLogBytes-marginBytes)
		firstKept, _ := slices.BinarySearchFunc(o.marks, o.written-MaxLogBytes, func(m mark, offset int64) int {
			return int(m.offset - offset)
		})
		o.marks = slices.Delete(o.marks, 0, max(firstKept-1, 0))
	}
}

// since returns up to limit bytes from the end of what was written from a time on, without secrets and colours.
func (o *output) since(start time.Time, limit int, redactor *redact.Redactor) string {
	o.mu.Lock()
	size := 0
	if i, _ := slices.BinarySearchFunc(o.marks, start, func(m mark, t time.Time) int { return m.at.Compare(t) }); i < len(o.marks) {
		size = int(min(o.written-o.marks[i].offset, int64(limit)))
	}
	text := string(o.data[max(len(o.data)-size-marginBytes, 0):])
	o.mu.Unlock()
	// Without its colours, a text may show a secret that they had split.
	return redactor.Text(strings.ToValidUTF8(withoutColours(redactor.Tail(text, size)), "\uFFFD"))
}

var terminalCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]`) })

func withoutColours(text string) string { return terminalCode().ReplaceAllString(text, "") }

// textFinder looks for a text in output that arrives in pieces.
type textFinder struct {
	wanted string
	// line is the end of the last line so far.
	line string
}

func (f *textFinder) foundIn(chunk []byte) bool {
	const maxLineBytes = 16 << 10
	text := f.line + string(chunk)
	f.line = text[max(strings.LastIndexByte(text, '\n')+1, len(text)-maxLineBytes):]
	return strings.Contains(withoutColours(text), f.wanted)
}

// LastLines returns the last lines of a text, without the final line break.
func LastLines(text string, count int) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	return strings.Join(lines[max(len(lines)-count, 0):], "\n")
}
