package files

import (
	"strings"
	"testing"
)

func TestJSONMistakes(t *testing.T) {
	if got, err := ReadJSON([]byte("\ufeff{\"a\":\r\n1}")); err != nil || got != "{\"a\":\n1}" {
		t.Errorf("got %q, %v", got, err)
	}
	for content, want := range map[string]string{
		" \n":             "the file is empty",
		"[1,\n2,\n]":      "line 3: JSON allows no comma before ]",
		"{\n// x\n}":      "line 2: JSON allows no comments",
		"{“a”: 1}":        "found the quote “",
		"{\"a\":\u00a01}": "no-break space",
		"{}\n{}":          "line 2: a second value starts here",
		"[1,\n[2]":        "line 2: the JSON stops before its end",
		"[True]":          "true, false and null",
		`["C:\Users"]`:    "a backslash",
		`{"a": {"a": "a"}, "b": [{"b": 1}],` + "\n" + `"\u0061" : 2}`: `line 2: the key "a" comes twice`,
		strings.Repeat("9", 10001):                                    "over the limit of 10000 digits",
		strings.Repeat("[", 200000):                                   "10000 levels",
	} {
		if _, err := ReadJSON([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", content, err, want)
		}
	}
}
