package files

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// Decode reads UTF-8 or UTF-16, with or without a byte order mark, and turns
// CRLF and a lone CR into LF. Any other encoding, and a NUL, is an *Error.
func Decode(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return "", &Error{1, 1, "the encoding is UTF-32; save the file as UTF-8"}
	}
	text := string(data)
	if order, ok := utf16Order(data); ok {
		var err error
		if text, err = fromUTF16(data, order); err != nil {
			return "", err
		}
	}
	text = lineEnds.Replace(strings.TrimLeft(text, "\ufeff"))

	if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		return text, nil
	}
	for i, r := range text {
		if r == 0 {
			return "", errorAfter(text[:i], "found a NUL byte, so this is not a text file; save it as UTF-8")
		}
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			return "", errorAfter(text[:i], fmt.Sprintf("unknown encoding: byte 0x%02X is not UTF-8; save the file as UTF-8", text[i]))
		}
	}
	return text, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// utf16Order detects UTF-16 by its byte order mark, or else by the zero byte in most of its characters.
func utf16Order(data []byte) (unicode.Endianness, bool) {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.BigEndian, true
	case len(data) < 4 || len(data)%2 != 0:
		return unicode.LittleEndian, false
	}
	var little, big int
	for i := 0; i < len(data); i += 2 {
		if data[i] != 0 && data[i+1] == 0 {
			little++
		} else if data[i] == 0 && data[i+1] != 0 {
			big++
		}
	}
	if big > little {
		return unicode.BigEndian, big > len(data)/4
	}
	return unicode.LittleEndian, little > len(data)/4
}

func fromUTF16(data []byte, order unicode.Endianness) (string, error) {
	encoding := unicode.UTF16(order, unicode.IgnoreBOM)
	decoded, err := encoding.NewDecoder().Bytes(data)
	if err != nil {
		return "", &Error{1, 1, err.Error()}
	}
	// The decoder replaces invalid input with U+FFFD, so invalid input does not survive a round trip.
	if again, err := encoding.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, data) {
		before, _, _ := strings.Cut(string(decoded), "\ufffd")
		return "", errorAfter(lineEnds.Replace(before), "broken UTF-16 encoding; save the file as UTF-8")
	}
	return string(decoded), nil
}

// Recode converts bytes in a named encoding to UTF-8.
func Recode(data []byte, encoding string) ([]byte, error) {
	charset, err := htmlindex.Get(encoding)
	if err != nil {
		return nil, fmt.Errorf(`unknown encoding %q; use a name such as "utf-16", "windows-1250" or "shift_jis"`, encoding)
	}
	decoded, err := charset.NewDecoder().Bytes(data)
	return bytes.TrimPrefix(decoded, []byte("\ufeff")), err
}
