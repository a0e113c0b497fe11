package datafile

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"kasmstar/backends/textfile"
)

// ReadJSON returns a file's text once it is known to be one JSON value. An error
// is a *textfile.Error.
func ReadJSON(data []byte) (string, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return "", err
	}
	var value json.RawMessage
	wrong, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &value))
	if !ok {
		return text, nil
	}
	at := max(0, int(wrong.Offset)-1)
	before := text[:at]
	return "", &textfile.Error{
		Line:    strings.Count(before, "\n") + 1,
		Column:  utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
		Message: jsonAdvice(strings.TrimSpace(before), text[at:], wrong),
	}
}

func jsonAdvice(before, rest string, wrong *json.SyntaxError) string {
	r, _ := utf8.DecodeRuneInString(rest)
	switch {
	case before == "" && strings.TrimSpace(rest) == "":
		return "the file is empty"
	case strings.HasPrefix(wrong.Error(), "unexpected end"):
		return "the JSON stops before its end"
	case strings.ContainsRune("]}", r) && strings.HasSuffix(before, ","):
		return "JSON allows no comma before " + string(r)
	case strings.ContainsRune("/#", r):
		return "JSON allows no comments"
	case strings.ContainsRune("'“”‘’„", r):
		return `found the quote ` + string(r) + `; JSON needs "`
	case strings.ContainsRune("\u00a0\u202f", r):
		return "found a no-break space; write a plain space"
	case strings.ContainsRune("{[", r) && json.Valid([]byte(before)):
		return "a second value starts here; for JSON Lines, call json.decode on each line of files.read"
	}
	return wrong.Error()
}
