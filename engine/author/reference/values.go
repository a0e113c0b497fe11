package reference

import "strings"

var valueDocs = map[string]string{
	"json": "Converts between values and JSON text: `json.encode(value)`, `json.decode(text)` and `json.indent(text)`.",
	"math": "Maths functions and constants for floating-point numbers, such as `math.round(x)`, `math.pow(x, y)` and `math.pi`.",
	"time": "Dates, times and durations, such as `time.now().format(\"2006-01-02\")` and `time.parse_duration(\"90s\")`. " +
		"Format strings use Go's layouts.",
	"re": "Regular expressions, with Python's functions and RE2's syntax. RE2 has no look-around or back-references. " +
		"`re.compile(pattern, flags)` returns a pattern that you can pass in place of any name or glob. " +
		"The other functions are also its methods. `re.search`, `re.match` and `re.fullmatch` take `(pattern, string)` and return a " +
		"match or `None`. A match has `group`, `groups`, `groupdict`, `start`, `end` and `span`. " +
		"`re.findall` and `re.finditer` return lists. In `re.sub(pattern, repl, string, count)`, the replacement may use `\\1` or " +
		"`\\g<name>`, or be a function. `re.split(pattern, string, maxsplit)` includes captured groups in its result. " +
		"`re.escape(string)` escapes special characters.",
	"struct": "`struct(name = value, ...)` creates an immutable value with those fields.",
}

// ValueDoc describes a predeclared value that has no signature, or returns "".
func ValueDoc(name string) string { return valueDocs[name] }

func (m *Manual) valueText(name string) string {
	text := name + "\n\n" + wrap(ValueDoc(name), "  ", "  ")
	if members := m.names.Members(name); members != nil {
		text += "\n" + wrap(strings.Join(members, ", "), "  Members: ", "  ")
	}
	return text
}
