package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"sync"
	"unicode/utf8"

	"kasmstar/report/redact"
)

// maxTextBytes limits each text field of the record.
const maxTextBytes = 16 << 10

// Redact returns a copy of part with its free text redacted and then shortened. Shortening first could leave
// half of a secret, which redaction would not recognise.
func Redact[T any](part T, redactor *redact.Redactor) T {
	redactValue(reflect.ValueOf(&part).Elem(), redactor)
	return part
}

// redactValue redacts v in place. It first copies any pointer or slice that v shares with the caller.
func redactValue(v reflect.Value, redactor *redact.Redactor) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() {
			v.SetString(Shorten(redactor.Text(v.String()), maxTextBytes))
		}
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields also describes each field, for every event
			redactValue(v.Field(i), redactor)
		}
	case reflect.Pointer, reflect.Interface:
		clone := reflect.New(v.Elem().Type())
		clone.Elem().Set(v.Elem())
		redactValue(clone.Elem(), redactor)
		if v.Kind() == reflect.Interface {
			clone = clone.Elem()
		}
		v.Set(clone)
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			v.SetBytes(redactJSON(v.Bytes(), redactor))
			return
		}
		clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(clone, v)
		for i := range clone.Len() {
			redactValue(clone.Index(i), redactor)
		}
		v.Set(clone)
	}
}

// jsonString matches a string, with the colon after it if it is a key.
var jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`) })

func redactJSON(raw []byte, redactor *redact.Redactor) []byte {
	return jsonString().ReplaceAllFunc(raw, func(literal []byte) []byte {
		var text string
		if bytes.HasSuffix(literal, []byte(":")) || json.Unmarshal(literal, &text) != nil {
			return literal
		}
		redacted, _ := json.Marshal(Shorten(redactor.Text(text), maxTextBytes)) // a string always encodes
		return redacted
	})
}

// Shorten replaces the middle of a text of more than limit bytes with a marker. The text must already be redacted.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const markerBytes = 40
	kept := max(limit-markerBytes, 0)
	head, tail := kept*3/4, len(text)-kept/4
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return fmt.Sprintf("%s … (%d bytes left out) … %s", text[:head], tail-head, text[tail:])
}
