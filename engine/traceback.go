package engine

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const pythonTraceback = "Traceback (most recent call last):"

// tracebackHints holds a part of every line that uncaughtError matches, so that most lines need no regular expression.
var tracebackHints = []string{"Exception", "exception", "Error", "ERROR", "panic", "ASSERT", "ssertion"}

// uncaughtError matches the line with which a language's runtime reports an error that the app did not handle.
var uncaughtError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`^Exception in thread "`,                       // Java
		`^Unhandled [eE]xception[.:]`,                  // .NET and Mono
		`\bJS ERROR: `,                                 // GJS
		`\.(?:qml|m?js):\d+(?::\d+)?: [A-Z]\w*Error\b`, // QML
		`^Uncaught Exception:|\bUnhandledPromiseRejectionWarning: \w*Error`, // Electron
		`^thread '.*' (?:\(\d+\) )?panicked at `,                            // Rust
		`^panic: |\bpanic serving `,                                         // Go
		`\.rb:\d+:in .*\(\w+(?:::\w+)*Error\)$`,                             // Ruby
		`^ASSERT(?:: "| failure in )`,                                       // Qt
		`: Assertion .* failed\.$`,                                          // C
	}, "|"))
})

// findTracebacks returns one line for each uncaught error in an app's output. It ignores a last line that is not complete.
func findTracebacks(output string) (summaries []string) {
	inPython := false
	for line := range strings.Lines(output) {
		line, complete := strings.CutSuffix(line, "\n")
		switch {
		case !complete:
		case strings.HasSuffix(line, pythonTraceback):
			inPython = true
		case inPython && line != "" && line[0] != ' ': // Python names the error after the indented frames
			summaries, inPython = append(summaries, line), false
		case slices.ContainsFunc(tracebackHints, func(hint string) bool { return strings.Contains(line, hint) }) &&
			uncaughtError().MatchString(line):
			summaries = append(summaries, line)
		}
	}
	return summaries
}
