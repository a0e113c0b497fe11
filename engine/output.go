package engine

import (
	"cmp"
	"strings"

	"kasmstar/report"
)

// NoteOutputRead records that the scenario has read what an app has printed so far, and so answers for the tracebacks in it.
func (a *App) NoteOutputRead(output string) { a.trouble.outputRead = output }

// ShowOutput makes the end of a program's output the call's result. If eventually times out on it, the failure shows it too.
func (c *Call) ShowOutput(output string) {
	c.Row.Result = c.Env().LastLines(output)
	if try := c.session.try; try != nil {
		const silent = "it has printed nothing; a program may keep its output in a buffer until it flushes or exits"
		try.output = cmp.Or(OutputTail(c.Row.Result), silent)
	}
}

// LastLines returns the last lines of a program's output, redacted. They usually hold the cause of a failure.
func (v Env) LastLines(output string) string {
	const maxLines, maxLineLength, maxRead = 8, 300, 32 << 10
	lines := strings.Split(strings.TrimSpace(v.Redactor().Tail(output, maxRead)), "\n")
	lines = lines[max(0, len(lines)-maxLines):]
	for i, line := range lines {
		lines[i] = report.Shorten(line, maxLineLength)
	}
	return strings.Join(lines, "\n")
}
