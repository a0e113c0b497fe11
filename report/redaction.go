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

// maxTextBytes is the most bytes of one text that the record keeps.
const maxTextBytes = 16 << 10

// Clear returns a copy of a part of the record whose free text is cleared of
// secrets and then shortened. In the other order, half a secret could survive.
func Clear[T any](part T, redactor *redact.Redactor) T {
	redactValue(reflect.ValueOf(&part).Elem(), redactor)
	return part
}

// redactValue clears v in place, first copying whatever v shares with the caller.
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

// Shorten cuts the middle out of a text of more than limit bytes, and says so.
// Give it only text that is already cleared of secrets.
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
