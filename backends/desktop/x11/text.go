package x11

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// decodeText reads a text property. ICCCM's STRING is Latin-1, but many apps put UTF-8 there.
func decodeText(data []byte) string {
	const escape = "\x1b"
	text := string(data)
	if !strings.Contains(text, escape) && utf8.Valid(data) {
		return text
	}
	// Compound text starts in Latin-1, and escapes name the character set of what follows.
	upperHalves := map[string]*charmap.Charmap{
		"-A": charmap.ISO8859_1, "-B": charmap.ISO8859_2, "-C": charmap.ISO8859_3, "-D": charmap.ISO8859_4,
		"-F": charmap.ISO8859_7, "-G": charmap.ISO8859_6, "-H": charmap.ISO8859_8, "-L": charmap.ISO8859_5,
		"-M": charmap.ISO8859_9, "-b": charmap.ISO8859_15,
	}
	var decoded strings.Builder
	upper := charmap.ISO8859_1
	for i, part := range strings.Split(text, escape) {
		if i > 0 {
			name := part[:min(2, len(part))]
			part = part[len(name):]
			switch {
			case name == "%G":
				decoded.WriteString(strings.ToValidUTF8(part, "\ufffd"))
				continue
			case upperHalves[name] != nil:
				upper = upperHalves[name]
			case name != "%@" && name != "(B":
				decoded.WriteRune(utf8.RuneError)
				continue
			}
		}
		for _, b := range []byte(part) {
			decoded.WriteRune(upper.DecodeByte(b))
		}
	}
	return decoded.String()
}

// encodeLatin1 encodes text as ICCCM's STRING, if it can be.
func encodeLatin1(text string) ([]byte, bool) {
	data, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(text))
	return data, err == nil
}
