package driver

import "strings"

// FormatConsole joins the arguments of a console call. If the first was a string, it expands %s and the other format specifiers.
func FormatConsole(words []string, startsWithString bool) string {
	if len(words) < 2 || !startsWithString {
		return strings.Join(words, " ")
	}
	var text strings.Builder
	format, rest := words[0], words[1:]
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) || len(rest) == 0 || strings.IndexByte("sdifoOc", format[i+1]) < 0 {
			text.WriteByte(format[i])
			continue
		}
		if i++; format[i] != 'c' {
			text.WriteString(rest[0])
		}
		rest = rest[1:]
	}
	return strings.Join(append([]string{text.String()}, rest...), " ")
}
