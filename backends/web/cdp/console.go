package cdp

import (
	"cmp"
	"slices"
	"strings"
	"time"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/web/cdp/wire"
)

// ConsoleLine is one message of a page's console.
type ConsoleLine struct {
	// Level is "log", "info", "debug", "warning" or "error". An uncaught exception is an error.
	Level string
	Text  string
}

// consoleEntry is a line, and the exception that it reports, if any.
type consoleEntry struct {
	ConsoleLine
	at        time.Time
	exception exceptionID
}

type exceptionID struct {
	session target.SessionID
	number  int64
}

// These limit what a tab keeps of its console. A message that is too long is dropped whole, because cutting it
// could leave part of a secret that redaction would not recognize.
const (
	maxConsoleLines     = 1000
	maxConsoleLineBytes = 64 << 10
)

func (t *Tab) handleConsole(event wire.Event) {
	wire.On(event, runtime.ConsoleAPICalled, func(e runtime.EventConsoleAPICalled) {
		t.logLine(string(e.Type), formatConsole(e.Args), float64(e.Timestamp))
	})
	wire.On(event, runtime.ExceptionThrown, func(e runtime.EventExceptionThrown) {
		t.logLine("error", "Uncaught "+describeException(e.ExceptionDetails), float64(e.Timestamp))
		t.console[len(t.console)-1].exception = exceptionID{event.Session, e.ExceptionDetails.ExceptionID}
		t.noteException(t.console[len(t.console)-1], e)
	})
	// A rejected promise got its handler late. Each new process restarts the numbering, so the latest match is the right one.
	wire.On(event, runtime.ExceptionRevoked, func(e runtime.EventExceptionRevoked) {
		t.forgetException(exceptionID{event.Session, e.ExceptionID})
		for i, entry := range slices.Backward(t.console) {
			if entry.exception == (exceptionID{event.Session, e.ExceptionID}) {
				t.console = slices.Delete(t.console, i, i+1)
				return
			}
		}
	})
	wire.On(event, cdplog.EntryAdded, func(e cdplog.EventEntryAdded) {
		// The browser requests the favicon by itself, so a failure is not the page's error.
		if !strings.HasSuffix(e.Entry.URL, "/favicon.ico") {
			t.logLine(string(e.Entry.Level), strings.TrimSpace(e.Entry.Text+" "+e.Entry.URL), float64(e.Entry.Timestamp))
		}
	})
}

// loggedAt converts a message's time in milliseconds. Its arrival would not do, because that may be after the next action has
// begun. It stands in only if the browser's clock is far from this machine's.
func (t *Tab) loggedAt(epochMS float64) time.Time {
	const maxDelay = 2 * time.Second
	now, at := time.Now(), time.UnixMicro(int64(epochMS*1000))
	if at.After(now) || t.owned && now.Sub(at) > maxDelay {
		return now
	}
	return at
}

func (t *Tab) logLine(level, text string, epochMS float64) {
	switch level {
	case "info", "debug", "warning", "error":
	case "assert":
		level = "error"
	case "verbose":
		level = "debug"
	default:
		level = "log"
	}
	if len(text) > maxConsoleLineBytes {
		text = "(a message of over 64 KiB)"
	}
	if len(t.console) == maxConsoleLines {
		t.dropLine()
	}
	t.console = append(t.console, consoleEntry{ConsoleLine: ConsoleLine{level, text}, at: t.loggedAt(epochMS)})
}

// dropLine drops the oldest line of the most frequent level, so that a flood of log lines cannot push out an error.
func (t *Tab) dropLine() {
	counts, mostFrequent := map[string]int{}, ""
	for _, entry := range t.console {
		if counts[entry.Level]++; counts[entry.Level] > counts[mostFrequent] {
			mostFrequent = entry.Level
		}
	}
	oldest := slices.IndexFunc(t.console, func(entry consoleEntry) bool { return entry.Level == mostFrequent })
	t.console = slices.Delete(t.console, oldest, oldest+1)
}

// formatConsole joins the arguments of a console call, and expands %s and the other format specifiers as the console does.
func formatConsole(args []*runtime.RemoteObject) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = describeValue(arg)
	}
	if len(args) < 2 || args[0].Type != runtime.RemoteObjectTypeString {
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

func describeValue(object *runtime.RemoteObject) string {
	var text string
	if object.Type == runtime.RemoteObjectTypeString && wire.Decode(object.Value, &text) == nil {
		return text
	}
	isArray := object.Subtype == runtime.RemoteObjectSubtypeArray
	if object.Preview == nil || object.Subtype != "" && !isArray {
		return cmp.Or(object.Description, string(object.Value), string(object.Type))
	}
	var parts []string
	for _, property := range object.Preview.Properties {
		value := property.Value
		if property.Type == runtime.PropertyPreviewTypeString && strings.Contains(value, "…") {
			value = "(a long string)" // the browser has cut it, perhaps through a secret
		}
		if !isArray {
			value = property.Name + ": " + value
		}
		parts = append(parts, value)
	}
	if object.Preview.Overflow {
		parts = append(parts, "...")
	}
	if isArray {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func describeException(details *runtime.ExceptionDetails) string {
	if details.Exception == nil {
		return strings.TrimPrefix(details.Text, "Uncaught ")
	}
	return describeValue(details.Exception)
}

// Console returns the latest messages, oldest first.
func (t *Tab) Console() []ConsoleLine {
	return locked(t, func() (lines []ConsoleLine) {
		for _, entry := range t.console {
			lines = append(lines, entry.ConsoleLine)
		}
		return lines
	})
}

// Output implements ui.App.
func (t *Tab) Output() string {
	var text strings.Builder
	for _, line := range t.Console() {
		text.WriteString("[" + line.Level + "] " + line.Text + "\n")
	}
	return text.String()
}
