package model

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

// ToolCalls returns a reply's tool calls and the text beside them. It also finds calls that the server left in the
// text, and adds a missing closing brace to arguments. It does not repair a truncated reply, whose last value may be
// incomplete.
func (r Reply) ToolCalls(tools []Tool) (calls []ToolCall, words string) {
	calls, words = append(calls, r.Calls...), r.Text
	if len(calls) == 0 {
		if calls = callsInText(r, tools); len(calls) > 0 {
			words = ""
			if before, _, tagged := strings.Cut(r.Text, "<tool_call>"); tagged {
				words = strings.TrimSpace(before)
			}
		}
	}
	for i, call := range calls {
		if closed := call.Arguments + "}"; !r.Truncated && !isObject(call.Arguments) && isObject(closed) {
			calls[i].Arguments = closed
		}
	}
	return calls, words
}

var (
	functionTag  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<function=([\w.-]+)>(.*?)</function>`) })
	parameterTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<parameter=(\w+)>\n?(.*?)\n?</parameter>`) })
	// A line such as click({"target": "7"}), or Mistral's [TOOL_CALLS]click[ARGS]{...}.
	namedCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s*(?:\[TOOL_CALLS\])?([\w.-]+)(?:\[ARGS\]|\(| )(\{.*\})\)?\s*$`)
	})
)

func callsInText(r Reply, tools []Tool) []ToolCall {
	var calls []ToolCall
	for _, match := range functionTag().FindAllStringSubmatch(r.Text, -1) {
		calls = append(calls, ToolCall{Name: match[1], Arguments: taggedArguments(match[2], schemaOf(tools, match[1]))})
	}
	if len(calls) > 0 {
		return calls
	}
	for _, match := range namedCall().FindAllStringSubmatch(r.Text, -1) {
		if schemaOf(tools, match[1]) != nil {
			calls = append(calls, ToolCall{Name: match[1], Arguments: match[2]})
		}
	}
	if len(calls) > 0 {
		return calls
	}
	text := r.Text
	if !r.Truncated {
		// An extra brace does no harm, and replaces one that is missing.
		text = strings.ReplaceAll(text, "</tool_call>", "}") + "}"
	}
	for fields := range objectsIn(text) {
		if inner := fields["function"]; isObject(string(inner)) {
			_ = json.Unmarshal(inner, &fields) // it was just found to be an object
		}
		name := cmp.Or(textOf(fields["name"]), textOf(fields["tool"]))
		arguments := cmp.Or(string(fields["arguments"]), string(fields["parameters"]), string(fields["args"]))
		if name != "" && (arguments != "" || len(fields) == 1 && schemaOf(tools, name) != nil) {
			calls = append(calls, ToolCall{Name: name, Arguments: argumentsOf(json.RawMessage(arguments))})
		}
	}
	return calls
}

func schemaOf(tools []Tool, name string) json.RawMessage {
	for _, tool := range tools {
		if tool.Name == name {
			return tool.Schema
		}
	}
	return nil
}

// taggedArguments reads Qwen's XML arguments, whose values have no quotes. So 7 is the string "7" wherever the schema
// allows a string.
func taggedArguments(body string, schema json.RawMessage) string {
	if isObject(body) {
		return body
	}
	var declared struct{ Properties object }
	_ = json.Unmarshal(schema, &declared) // a tool that was not offered has no schema
	arguments := object{}
	for _, match := range parameterTag().FindAllStringSubmatch(body, -1) {
		name, value := match[1], match[2]
		var property struct{ Type string }
		_ = json.Unmarshal(declared.Properties[name], &property) // a list of types leaves it empty
		takesText := strings.Contains(string(declared.Properties[name]), `"string"`)
		isList := strings.HasPrefix(value, "[") || strings.HasPrefix(value, "{")
		if json.Valid([]byte(value)) && (!takesText || isList && property.Type != "string") {
			arguments[name] = json.RawMessage(value)
		} else {
			arguments[name] = raw(value)
		}
	}
	return string(raw(arguments))
}
