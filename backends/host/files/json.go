package files

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// ReadJSON decodes a file's text and checks that it is one JSON value. A mistake is returned as an *Error.
func ReadJSON(data []byte) (string, error) {
	text, err := Decode(data)
	if err != nil {
		return "", err
	}
	var value json.RawMessage
	syntaxErr, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &value))
	if !ok {
		return text, checkValues(text)
	}
	at := max(0, int(syntaxErr.Offset)-1)
	return "", errorAfter(text[:at], jsonAdvice(strings.TrimSpace(text[:at]), text[at:], syntaxErr))
}

// maxDigits limits the length of a number, because converting one takes quadratic time.
const maxDigits = 10_000

// checkValues rejects valid JSON that a scenario cannot be given: a repeated key, or a huge number.
func checkValues(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var objects []map[string]bool // the keys seen so far in each open object
	for {
		token, err := decoder.Token()
		if err != nil {
			return nil //nolint:nilerr // the text is valid, so this is its end
		}
		before, after := text[:decoder.InputOffset()], text[decoder.InputOffset():]
		switch value := token.(type) {
		case json.Delim:
			switch value {
			case '{':
				objects = append(objects, map[string]bool{})
			case '}':
				objects = objects[:len(objects)-1]
			}
		case json.Number:
			if len(value) > maxDigits {
				return errorAfter(before, fmt.Sprintf("a number is over the limit of %d digits", maxDigits))
			}
		case string:
			if !strings.HasPrefix(strings.TrimLeft(after, " \t\n"), ":") {
				continue // a value, not a key
			}
			if objects[len(objects)-1][value] {
				return errorAfter(before, fmt.Sprintf("the key %q comes twice, so one of its values would be lost", value))
			}
			objects[len(objects)-1][value] = true
		}
	}
}

func jsonAdvice(before, rest string, syntaxErr *json.SyntaxError) string {
	r, _ := utf8.DecodeRuneInString(rest)
	switch {
	case before == "" && strings.TrimSpace(rest) == "":
		return "the file is empty"
	case strings.HasPrefix(syntaxErr.Error(), "unexpected end"):
		return "the JSON stops before its end"
	case strings.ContainsRune("]}", r) && strings.HasSuffix(before, ","):
		return "JSON allows no comma before " + string(r)
	case strings.HasPrefix(rest, "True") || strings.HasPrefix(rest, "False") || strings.HasPrefix(rest, "None"):
		return "JSON spells these true, false and null"
	case strings.Contains(syntaxErr.Error(), "escape"):
		return `a backslash in a string is written \\`
	case strings.Contains(syntaxErr.Error(), "max depth"):
		return "the nesting is over the limit of 10000 levels"
	case strings.ContainsRune("/#", r):
		return "JSON allows no comments"
	case strings.ContainsRune("'“”‘’„", r):
		return `found the quote ` + string(r) + `; JSON needs "`
	case strings.ContainsRune("\u00a0\u202f", r):
		return "found a no-break space; write a plain space"
	case strings.ContainsRune("{[", r) && json.Valid([]byte(before)):
		return "a second value starts here; for JSON Lines, call json.decode on each line of files.read"
	}
	return syntaxErr.Error()
}
