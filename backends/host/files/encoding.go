package files

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// Recode turns bytes in a named encoding into UTF-8.
func Recode(data []byte, encoding string) ([]byte, error) {
	charset, err := htmlindex.Get(encoding)
	if err != nil {
		return nil, fmt.Errorf(`unknown encoding %q; use a name such as "utf-16", "windows-1250" or "shift_jis"`, encoding)
	}
	decoded, err := charset.NewDecoder().Bytes(data)
	return bytes.TrimPrefix(decoded, []byte("\ufeff")), err
}

// spreadsheetText reads Unicode, and else the Windows-1252 that Excel's plain CSV is in.
func spreadsheetText(data []byte, encoding string) (string, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return "", errorAt(1, "this is a workbook; save the sheet as CSV")
	}
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return "", errorAt(1, "this is a Git LFS pointer: run git lfs pull")
	}
	// A download that went wrong is often a page, which would read as a table of one column.
	if strings.HasPrefix(http.DetectContentType(data), "text/html") {
		return "", errorAt(1, "this is a web page, and no table")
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
	// Western words have few accents in a row. Cyrillic, Greek or Japanese ones would come out as nothing else.
	if at := regexp.MustCompile(`[\x{c0}-\x{ff}]{4}|[\x{80}-\x{9f}\x{fffd}]|[‚ƒ][[:alpha:]\x{a0}-\x{ff}][‚ƒ]`).FindIndex(decoded); at != nil {
		return "", errorAt(bytes.Count(decoded[:at[0]], []byte("\n"))+1, "this is neither Unicode nor Windows-1252; save the file as UTF-8, or pass encoding=")
	}
	return Decode(decoded)
}

// partlyUTF8 finds a mark or an accented letter in UTF-8, which Windows-1252 would garble.
func partlyUTF8(data []byte) bool {
	for i, b := range data {
		if r, _ := utf8.DecodeRune(data[i:]); b == 0xc3 && r != utf8.RuneError || r == '\ufeff' {
			return true
		}
	}
	return false
}

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Column: 1, Message: fmt.Sprintf(format, args...)}
}
