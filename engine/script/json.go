package script

import (
	"encoding/json"

	starlarkjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
)

// DecodeJSON is json.decode for text from outside. Unlike it, it bounds the nesting.
func DecodeJSON(text string) (starlark.Value, error) {
	if !json.Valid([]byte(text)) {
		return nil, json.Unmarshal([]byte(text), new(json.RawMessage))
	}
	return callJSON("decode", starlark.String(text))
}

// EncodeJSON is json.encode.
func EncodeJSON(value starlark.Value) (string, error) {
	encoded, err := callJSON("encode", value)
	text, _ := encoded.(starlark.String)
	return string(text), err
}

func callJSON(function string, argument starlark.Value) (starlark.Value, error) {
	return starlarkjson.Module.Members[function].(*starlark.Builtin).CallInternal(new(starlark.Thread), starlark.Tuple{argument}, nil)
}
