package files

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// spreadsheetText decodes a CSV file. With no encoding given, it tries Unicode and then Windows-1252, which Excel uses
// for plain CSV.
func spreadsheetText(data []byte, encoding string) (string, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return "", errorAt(1, "this is a workbook; save the sheet as CSV")
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return "", errorAt(1, "this is a Git LFS pointer: run git lfs pull")
	}
	// A failed download is often an HTML page, which would parse as a table of one column.
	if strings.HasPrefix(http.DetectContentType(data), "text/html") {
		return "", errorAt(1, "this is a web page, not a CSV file")
	}
	if encoding != "" {
		decoded, err := Recode(data, encoding)
		if err != nil {
			return "", err
		}
		return Decode(decoded)
	}
	text, err := Decode(data)
	if err == nil || bytes.IndexByte(data, 0) >= 0 || partlyUTF8(data) {
		return text, err
	}
	decoded, _ := charmap.Windows1252.NewDecoder().Bytes(data)
	// Western words have few accented letters in a row. Cyrillic, Greek or Japanese text would decode to long runs of them.
	garbled := regexp.MustCompile(`[\x{c0}-\x{ff}]{4}|[\x{80}-\x{9f}\x{fffd}]|[‚ƒ][[:alpha:]\x{a0}-\x{ff}][‚ƒ]`)
	if at := garbled.FindIndex(decoded); at != nil {
		return "", errorAt(bytes.Count(decoded[:at[0]], []byte("\n"))+1,
			"this is neither Unicode nor Windows-1252; save the file as UTF-8, or pass encoding=")
	}
	return Decode(decoded)
}

// partlyUTF8 looks for a UTF-8 byte order mark or accented letter, which decoding as Windows-1252 would garble.
func partlyUTF8(data []byte) bool {
	for i, b := range data {
		if r, _ := utf8.DecodeRune(data[i:]); b == 0xc3 && r != utf8.RuneError || r == '\ufeff' {
			return true
		}
	}
	return false
}
