package redact

import (
	"errors"
	"io"
	"strings"
)

// Copy copies a stream of any length with a Placeholder for each secret, and returns the number of matches.
// It finds a secret whose form in the stream is up to 64 KiB long.
func (r *Redactor) Copy(to io.Writer, from io.Reader) (replaced int64, err error) {
	const window, overlap = 1 << 20, maxFormBytes
	buffer := make([]byte, window)
	for kept := 0; ; {
		n, err := io.ReadFull(from, buffer[kept:])
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return replaced, err
		}
		text := string(buffer[:kept+n])
		depth := maxEscapeDepth
		if strings.Contains(text, "\x00") {
			depth = 1 // binary data has many false escapes, and each layer costs time
		}
		found, cut := r.find(text, depth), len(text)
		if !last {
			cut -= overlap
		}
		whole := 0
		for ; whole < len(found) && found[whole].start < cut; whole++ {
			cut = max(cut, found[whole].end)
		}
		replaced += int64(whole)
		if _, err := io.WriteString(to, replace(text[:cut], found[:whole])); err != nil || last {
			return replaced, err
		}
		kept = copy(buffer, text[cut:])
	}
}
