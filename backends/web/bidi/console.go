package bidi

import (
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

type logEntry struct {
	scriptSource
	Type      string        `json:"type"`
	Method    string        `json:"method"`
	Level     string        `json:"level"`
	Text      string        `json:"text"`
	Timestamp float64       `json:"timestamp"`
	Args      []remoteValue `json:"args"`
	Stack     stackTrace    `json:"stackTrace"`
}

// thrownValue is how the browser begins the text of an exception that is no Error.
const thrownValue = "uncaught exception: "

// errorName tells an exception from the browser's own complaints, such as one about CORS, which come in the same form.
var errorName = regexp.MustCompile(`^\w*(Error|Exception)\b`)

func (b *firefox) handleConsole(event wire.Message) {
	onFrame(b, event, "log.entryAdded", func(f *frame, e logEntry) {
		text, isValue := strings.CutPrefix(e.Text, thrownValue)
		if e.Type == "javascript" && (isValue || errorName.MatchString(text) || len(e.Stack.Calls) > 0) {
			b.emit(driver.Uncaught{From: f.from(), ID: text, Text: text + e.Stack.String(), EpochMS: e.Timestamp})
			return
		}
		b.emit(driver.Logged{From: f.from(), Level: e.level(), Text: e.format(), EpochMS: e.Timestamp})
	})
}

func (e logEntry) level() string {
	switch {
	case e.Level == "warn":
		return "warning"
	case e.Level == "error", e.Method == "info", e.Method == "debug":
		return e.Level
	}
	return "log"
}

// format writes out objects and arrays, of which the browser's own text has only the size. Only that text has an error's message.
func (e logEntry) format() string {
	has := func(types ...string) bool {
		return slices.ContainsFunc(e.Args, func(arg remoteValue) bool { return slices.Contains(types, arg.Type) })
	}
	if !has("object", "array") || has("error") {
		return e.Text
	}
	words := make([]string, len(e.Args))
	for i, arg := range e.Args {
		words[i] = arg.describe(true)
	}
	return driver.FormatConsole(words, e.Args[0].Type == "string")
}
