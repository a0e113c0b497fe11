// Package files reads text, CSV and JSON as editors and spreadsheets save them.
// Text comes out as UTF-8 with "\n" line ends. Where a file could be read in two
// ways, the package returns an error and does not guess.
package files

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Error is the place at which bytes stop being text. Both numbers count from 1.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Read returns the text of a regular file of at most limit bytes. Its errors
// name the file.
func Read(path string, limit int64) (string, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return "", err
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// ReadBytes returns the content of a regular file of at most limit bytes. Its
// errors are of type *fs.PathError.
func ReadBytes(path string, limit int64) ([]byte, error) {
	// Without O_NONBLOCK, opening a named pipe waits for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	refuse := func(format string, args ...any) error {
		return &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf(format, args...)}
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, refuse("is a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, refuse("is not a regular file")
	case info.Size() > limit:
		return nil, refuse("has %d bytes, over the limit of %d", info.Size(), limit)
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, refuse("is over the limit of %d bytes", limit)
	}
	return data, err
}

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
			return "", ErrorAfter(text[:i], "found a NUL byte, so this is not a text file; save it as UTF-8")
		}
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			return "", ErrorAfter(text[:i], fmt.Sprintf("unknown encoding: byte 0x%02X is not UTF-8; save the file as UTF-8", text[i]))
		}
	}
	return text, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// utf16Order knows UTF-16 by its mark, or else by the zero half of most of its characters.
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
	// The decoder puts U+FFFD for what is broken, and so does not give the same bytes back.
	if again, err := encoding.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, data) {
		before, _, _ := strings.Cut(string(decoded), "\ufffd")
		return "", ErrorAfter(lineEnds.Replace(before), "broken UTF-16 encoding; save the file as UTF-8")
	}
	return string(decoded), nil
}

// ErrorAfter returns the error at the place that follows some text.
func ErrorAfter(before, message string) *Error {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &Error{strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1, message}
}
