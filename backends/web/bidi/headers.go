package bidi

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"

	"kasmstar/backends/web/wire"
)

// bytesValue is text or binary data, as the protocol writes it.
type bytesValue struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

func bytesOf(data []byte) bytesValue {
	return bytesValue{"base64", base64.StdEncoding.EncodeToString(data)}
}

func (v bytesValue) bytes() []byte {
	if v.Type != "base64" {
		return []byte(v.Value)
	}
	data, _ := base64.StdEncoding.DecodeString(v.Value) // the browser has encoded it
	return data
}

type header struct {
	Name  string     `json:"name"`
	Value bytesValue `json:"value"`
}

func headerList(headers http.Header) []header {
	list := []header{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		for _, value := range headers[name] {
			list = append(list, header{name, bytesOf([]byte(strings.Trim(value, " \t")))})
		}
	}
	return list
}

// encodedHeaders are decoded only on request.
type encodedHeaders struct {
	Headers wire.JSON `json:"headers"`
}

func (e encodedHeaders) decode() http.Header {
	var list []header
	_ = wire.Decode(e.Headers, &list) // a request with no response has none
	headers := http.Header{}
	for _, h := range list {
		for line := range strings.SplitSeq(string(h.Value.bytes()), "\n") {
			headers.Add(h.Name, line)
		}
	}
	return headers
}
