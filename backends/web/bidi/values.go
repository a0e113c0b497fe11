package bidi

import (
	"context"
	"fmt"
	"strings"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// remoteValue is a value of a script, as the protocol writes it.
type remoteValue struct {
	Type     string    `json:"type,omitzero"`
	Value    wire.JSON `json:"value,omitzero"`
	Handle   string    `json:"handle,omitzero"`
	SharedID string    `json:"sharedId,omitzero"`
}

func stringValue(text string) remoteValue {
	encoded, _ := wire.Encode(text) // encoding a string cannot fail
	return remoteValue{Type: "string", Value: encoded}
}

// text returns the value if the protocol writes it as a string, and otherwise "".
func (v remoteValue) text() (text string) {
	_ = wire.Decode(v.Value, &text)
	return text
}

// json returns a string that holds JSON as that JSON, and nil for any other value.
func (v remoteValue) json() wire.JSON {
	if v.Type != "string" {
		return nil
	}
	return wire.JSON(v.text())
}

// primitiveJSON returns a value that is no object as JSON can hold it.
func (v remoteValue) primitiveJSON() wire.JSON {
	switch special := v.text(); {
	case v.Type == "bigint":
		return wire.JSON(special)
	case v.Type == "number" && special == "-0":
		return wire.JSON("0")
	case v.Type == "number" && special != "", len(v.Value) == 0:
		return wire.JSON("null")
	}
	return v.Value
}

// maxDescribedParts limits the items or properties that describe lists.
const maxDescribedParts = 100

// describe writes a value as a console does, with one level of its parts.
func (v remoteValue) describe(withParts bool) string {
	var parts []string
	var items []remoteValue
	var properties [][2]wire.JSON
	switch {
	case v.Type == "string", v.text() != "":
		return v.text()
	case v.Type == "number", v.Type == "boolean":
		return string(v.Value)
	case withParts && v.Type == "array" && wire.Decode(v.Value, &items) == nil:
		for _, item := range items {
			parts = append(parts, item.describe(false))
		}
		return "[" + joinParts(parts) + "]"
	case withParts && v.Type == "object" && wire.Decode(v.Value, &properties) == nil:
		for _, property := range properties {
			var value remoteValue
			_ = wire.Decode(property[1], &value) // the protocol writes every value so
			parts = append(parts, remoteValue{Value: property[0]}.text()+": "+value.describe(false))
		}
		return "{" + joinParts(parts) + "}"
	}
	return v.Type
}

func joinParts(parts []string) string {
	if len(parts) > maxDescribedParts {
		parts = append(parts[:maxDescribedParts], "...")
	}
	return strings.Join(parts, ", ")
}

type stackTrace struct {
	Calls []struct {
		Function string `json:"functionName"`
		URL      string `json:"url"`
		Line     int    `json:"lineNumber"`
		Column   int    `json:"columnNumber"`
	} `json:"callFrames"`
}

// String lays the calls out as driver.Thrown has them.
func (s stackTrace) String() string {
	var text strings.Builder
	for _, call := range s.Calls {
		place := fmt.Sprintf("%s:%d:%d", call.URL, call.Line+1, call.Column+1)
		if call.Function != "" {
			place = call.Function + " (" + place + ")"
		}
		text.WriteString("\n    at " + place)
	}
	return text.String()
}

// valueOf waits for the result of an evaluation or a call.
func valueOf(ctx context.Context, reply *wire.Reply) (remoteValue, error) {
	var result struct {
		Value     remoteValue `json:"result"`
		Exception *struct {
			Text  string     `json:"text"`
			Stack stackTrace `json:"stackTrace"`
		} `json:"exceptionDetails"`
	}
	err := reply.Wait(ctx, &result)
	if e := result.Exception; e != nil {
		err = &driver.Thrown{Text: e.Text + e.Stack.String()}
	}
	return result.Value, err
}
