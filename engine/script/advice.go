package script

import (
	"regexp"
	"strings"
	"sync"
)

const (
	formatAdvice = `for padding and decimals write format(value, spec), as in format(x, ".2f")`
	charsAdvice  = "to loop over its characters write text.codepoints(), or over its lines text.splitlines()"
	utf8Advice   = "strings are UTF-8 already"
)

// adviceByName holds the Starlark alternative to names and members from other languages.
var adviceByName = map[string]string{
	"assert":        assertAdvice,
	"true":          "write True",
	"false":         "write False",
	"null":          "write None",
	"nil":           "write None",
	"sum":           "add the numbers up in a for loop",
	"round":         `write math.round(x), or format(x, ".2f") for decimals`,
	"pow":           "write math.pow(x, y)",
	"map":           "write [f(x) for x in items]",
	"filter":        "write [x for x in items if f(x)]",
	"isinstance":    `write type(x) == "string"`,
	"open":          "write files.read(path) or files.write(path, text)",
	"input":         "write param(name) or human.ask(question)",
	"exit":          "write fail(message) or skip(reason)",
	"os":            "use env(name), and the files and shell modules",
	"subprocess":    "write shell.run(cmd)",
	"requests":      "use the http module",
	"random":        "write unique(prefix) for a value that no other run has",
	"datetime":      "use the time module",
	"__name__":      "a script runs from its top level, and needs no such guard",
	"time.sleep":    "write sleep(duration), or better wait with expect(...)",
	"json.loads":    "write json.decode(text)",
	"json.dumps":    "write json.encode(value)",
	"json.load":     "write files.read_json(path)",
	"list.sort":     "write items = sorted(items)",
	"list.reverse":  "write items = reversed(items)",
	"list.copy":     "write list(items)",
	"list.count":    "write len([x for x in items if x == value])",
	"list.push":     "write append",
	"list.length":   "write len(items)",
	"dict.copy":     "write dict(other)",
	"dict.has_key":  "write key in table",
	"string.length": "write len(text)",
	"string.zfill":  formatAdvice,
	"string.ljust":  formatAdvice,
	"string.rjust":  formatAdvice,
	"string.center": formatAdvice,
	"string.encode": utf8Advice,
	"string.decode": utf8Advice,
}

// runTimeAdvice pairs substrings of the interpreter's messages with what to write instead.
var runTimeAdvice = []struct{ substring, advice string }{
	{"unknown conversion %", formatAdvice},
	{"format spec features not supported", formatAdvice},
	{"string value is not iterable", charsAdvice},
	{"got string, want iterable", charsAdvice},
	{"unknown binary op: string + ", `turn the value into text with str(value), or write "%s" % value`},
	{"unknown binary op: int + string", "turn the number into text with str(n), or the text into a number with int(text)"},
	{"referenced before assignment", "give it a value first; " + outerNameAdvice},
	{"during iteration", "loop over a copy, as in list(items)"},
	{"field of struct", "a struct cannot change: use a dict"},
}

var missingAttribute = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\w+) has no (\.\w+) field or method`)
})

// Advise appends advice to the message of an evaluation error that is typical of
// Python code. It returns any other message unchanged.
func Advise(message string) string {
	if parts := missingAttribute().FindStringSubmatch(message); parts != nil {
		if advice, ok := adviceByName[parts[1]+parts[2]]; ok {
			return parts[0] + "; " + advice
		}
	}
	for _, known := range runTimeAdvice {
		if strings.Contains(message, known.substring) {
			return message + "; " + known.advice
		}
	}
	return message
}
