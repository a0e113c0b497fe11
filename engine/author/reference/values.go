package reference

import "strings"

var valueDocs = map[string]string{
	"json": "Converts between values and JSON text: `json.encode(value)`, `json.decode(text)` and `json.indent(text)`.",
	"math": "Functions and constants of floating-point numbers, such as `math.round(x)`, `math.pow(x, y)` and `math.pi`.",
	"time": "Instants and durations, such as `time.now().format(\"2006-01-02\")` and `time.parse_duration(\"90s\")`. Layouts are Go's.",
	"re": "Regular expressions with Python's calls and RE2's syntax, which has no look-around or back-references. " +
		"`re.compile(pattern, flags)` gives a value that any name or glob may be, with the other functions as its methods. " +
		"`re.search`, `re.match` and `re.fullmatch` take `(pattern, string)` and return `None` or a match, which has " +
		"`group`, `groups`, `groupdict`, `start`, `end` and `span`. `re.findall` and `re.finditer` return lists. " +
		"`re.sub(pattern, repl, string, count)` takes `\\1`, `\\g<name>` or a function. " +
		"`re.split(pattern, string, maxsplit)` keeps what groups capture. `re.escape(string)` quotes a text.",
	"struct": "`struct(name = value, ...)` makes a value with those fields, which cannot change.",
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
