package script

import "strings"

const (
	formatAdvice = `for padding and decimals write format(value, spec), as in format(x, ".2f")`
	charsAdvice  = "to loop over a string's characters write text.codepoints(), or over its lines text.splitlines()"
)

// runTimeAdvice pairs words of the interpreter's messages with what to write instead.
var runTimeAdvice = []struct{ symptom, advice string }{
	{"unknown conversion %", formatAdvice},
	{"format spec features not supported", formatAdvice},
	{"string value is not iterable", charsAdvice},
	{"got string, want iterable", charsAdvice},
	{"unknown binary op: string + ", `turn the value into text with str(value), or write "%s" % value`},
	{" + string", `turn the value into text with str(value), or the text into a number with int(text)`},
	{"local variable", "a function that assigns to a name has its own variable of that name; to change an outer value keep it in a dict or a list"},
	{"during iteration", "loop over a copy, as in list(items)"},
	{"list has no .sort ", "write items = sorted(items)"},
	{"list has no .reverse ", "write items = reversed(items)"},
	{"list has no .copy ", "write list(items)"},
	{"list has no .count ", "write len([x for x in items if x == value])"},
	{"dict has no .copy ", "write dict(other)"},
	{"dict has no .has_key ", "write key in table"},
	{"string has no .zfill ", formatAdvice},
	{"string has no .ljust ", formatAdvice},
	{"string has no .rjust ", formatAdvice},
	{"string has no .center ", formatAdvice},
	{"string has no .encode ", "strings are UTF-8 already"},
	{"string has no .decode ", "strings are UTF-8 already"},
	{"module has no .sleep ", "write sleep(duration), or better wait with expect(...)"},
	{"can't assign to .", "a struct cannot change: use a dict"},
}

// Advise returns the message of an evaluation error, with what to write instead
// where it comes of a Python habit.
func Advise(message string) string {
	for _, known := range runTimeAdvice {
		if strings.Contains(message, known.symptom) {
			return message + "; " + known.advice
		}
	}
	return message
}
