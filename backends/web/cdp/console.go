package cdp

import (
	"cmp"
	"strconv"
	"strings"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

func (b *chromium) handleConsole(from driver.From, event wire.Message) {
	// Each new process restarts the numbering.
	idOf := func(number int64) string { return event.Session + "/" + strconv.FormatInt(number, 10) }
	on(event, runtime.ConsoleAPICalled, func(e runtime.EventConsoleAPICalled) {
		b.emit(driver.Logged{From: from, Level: levelOf(string(e.Type)), Text: formatConsole(e.Args), EpochMS: float64(e.Timestamp)})
	})
	on(event, runtime.ExceptionThrown, func(e runtime.EventExceptionThrown) {
		details := e.ExceptionDetails
		b.emit(driver.Uncaught{From: from, ID: idOf(details.ExceptionID), Text: describeException(details), EpochMS: float64(e.Timestamp)})
	})
	on(event, runtime.ExceptionRevoked, func(e runtime.EventExceptionRevoked) {
		b.emit(driver.Handled{From: from, ID: idOf(e.ExceptionID)})
	})
	on(event, cdplog.EntryAdded, func(e cdplog.EventEntryAdded) {
		// The browser requests the favicon by itself, so a failure is not the page's error.
		if entry := e.Entry; !strings.HasSuffix(entry.URL, "/favicon.ico") {
			text := strings.TrimSpace(entry.Text + " " + entry.URL)
			b.emit(driver.Logged{From: from, Level: levelOf(string(entry.Level)), Text: text, EpochMS: float64(entry.Timestamp)})
		}
	})
}

func levelOf(kind string) string {
	switch kind {
	case "info", "debug", "warning", "error":
		return kind
	case "assert":
		return "error"
	case "verbose":
		return "debug"
	}
	return "log"
}

func formatConsole(args []*runtime.RemoteObject) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = describeValue(arg)
	}
	return driver.FormatConsole(words, len(args) > 0 && args[0].Type == runtime.RemoteObjectTypeString)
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
