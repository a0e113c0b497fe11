package web

import (
	"slices"
	"strings"
	"time"

	"kasmstar/backends/web/driver"
)

// ConsoleLine is one message of a page's console.
type ConsoleLine struct {
	// Level is "log", "info", "debug", "warning" or "error". An uncaught exception is an error.
	Level string
	Text  string
}

// consoleEntry is a line, and the ID of the exception that it reports, if any.
type consoleEntry struct {
	ConsoleLine
	at        time.Time
	exception string
}

// These limit what a tab keeps of its console. A message that is too long is dropped whole, because cutting it
// could leave part of a secret that redaction would not recognize.
const (
	maxConsoleLines     = 1000
	maxConsoleLineBytes = 64 << 10
)

func (t *Tab) handleConsole(event driver.Event) {
	switch e := event.(type) {
	case driver.Logged:
		t.logLine(e.Level, e.Text, e.EpochMS)
	case driver.Uncaught:
		t.logLine("error", "Uncaught "+e.Text, e.EpochMS)
		t.console[len(t.console)-1].exception = e.ID
		t.noteException(t.console[len(t.console)-1], e.EpochMS)
	case driver.Handled:
		t.forgetException(e.ID)
		for i, entry := range slices.Backward(t.console) {
			if entry.exception == e.ID {
				t.console = slices.Delete(t.console, i, i+1)
				return
			}
		}
	}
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
