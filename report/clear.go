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

// LongestText is the most bytes of one text that the record keeps.
const LongestText = 16 << 10

// Clear returns a copy of a part of the record whose free text is cleared of
// secrets and then shortened. In the other order, half a secret could survive.
func Clear[T any](part T, redactor *redact.Redactor) T {
	clearValue(reflect.ValueOf(&part).Elem(), redactor)
	return part
}

// clearValue clears v in place, first copying whatever v shares with the caller.
func clearValue(v reflect.Value, redactor *redact.Redactor) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() {
			v.SetString(Shorten(redactor.Text(v.String()), LongestText))
		}
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields also describes each field, for every event
			clearValue(v.Field(i), redactor)
		}
	case reflect.Pointer, reflect.Interface:
		own := reflect.New(v.Elem().Type())
		own.Elem().Set(v.Elem())
		clearValue(own.Elem(), redactor)
		if v.Kind() == reflect.Interface {
			own = own.Elem()
		}
		v.Set(own)
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			v.SetBytes(clearJSON(v.Bytes(), redactor))
			return
		}
		own := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(own, v)
		for i := range own.Len() {
			clearValue(own.Index(i), redactor)
		}
		v.Set(own)
	}
}

// jsonString matches a string, with the colon after it if it is a key.
var jsonString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`) })

func clearJSON(raw []byte, redactor *redact.Redactor) []byte {
	return jsonString().ReplaceAllFunc(raw, func(literal []byte) []byte {
		var text string
		if bytes.HasSuffix(literal, []byte(":")) || json.Unmarshal(literal, &text) != nil {
			return literal
		}
		cleared, _ := json.Marshal(Shorten(redactor.Text(text), LongestText)) // a string always encodes
		return cleared
	})
}

// Shorten cuts the middle out of a text of more than limit bytes, and says so.
// Give it only text that is already cleared of secrets.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const roomForMark = 40
	kept := max(limit-roomForMark, 0)
	head, tail := kept*3/4, len(text)-kept/4
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return fmt.Sprintf("%s … (%d bytes left out) … %s", text[:head], tail-head, text[tail:])
}
