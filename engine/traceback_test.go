package engine

import (
	"slices"
	"testing"
)

func TestFindTracebacks(t *testing.T) {
	for output, want := range map[string][]string{
		"Traceback (most recent call last):\n  File \"a.py\", line 1\n    x()\nKeyError: 'a'\nready\n": {"KeyError: 'a'"},
		"Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyErr":                          nil,
		"ERROR: could not load the theme\n(app:1): Gtk-CRITICAL **: assertion 'x' failed\n":            nil,
		"No Exception was thrown\ndon't panic: all is well\nTypeError is a class\n":                    nil,
	} {
		if got := findTracebacks(output); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
	for _, line := range []string{
		`Exception in thread "AWT-EventQueue-0" java.lang.NullPointerException`,
		`Unhandled exception. System.InvalidOperationException: no`,
		`(gjs:12): Gjs-CRITICAL **: 10:00:00.000: JS ERROR: TypeError: x is null`,
		`qrc:/main.qml:12: ReferenceError: save is not defined`,
		`(node:7) UnhandledPromiseRejectionWarning: TypeError: no`,
		`thread '<unnamed>' panicked at src/main.rs:2:5:`,
		`panic: runtime error: index out of range`,
		"app.rb:3:in `/': divided by 0 (ZeroDivisionError)",
		`ASSERT: "row >= 0" in file model.cpp, line 9`,
		"helper: main.c:5: main: Assertion `p' failed.",
	} {
		if got := findTracebacks("starting\n" + line + "\n\tat somewhere\n"); !slices.Equal(got, []string{line}) {
			t.Errorf("%q: got %q", line, got)
		}
	}
}
