package tools

import (
	"encoding/json"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/engine/agent/replay"
	"kasmstar/engine/decl"
)

// TargetHelp tells a caller how to name an element. It goes in the caller's
// instructions, so that the schemas need not repeat it.
const TargetHelp = `A target is an element's exact name, such as "Save", or a locator expression that starts with "by.": ` +
	`by.role("button", "Save"), by.label("Email"), by.text("part of a text"), by.id("total"), by.point(x, y). ` +
	`Locators chain as scopes and narrow with .nth(i), .filter(text = "...") or .near("..."): by.window("Save*").role("textbox").nth(0). ` +
	`Each line of the tree tool starts with a locator that can be copied. An action waits for its target and needs exactly one match. ` +
	`Its expect argument is a target that must appear afterwards, or a condition such as until(by.id("total"), text = "42"). ` +
	`To check that a text, value, count, url or title is anything but X, give the string other_than(X), such as other_than("Loading").`

// schema is the subset of JSON Schema that every model server and MCP client supports.
type schema struct {
	Type        string             `json:"type,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
	// AdditionalProperties is the schema of an object's other keys, or false.
	AdditionalProperties json.RawMessage `json:"additionalProperties,omitempty"`
}

func (s *schema) encode() json.RawMessage {
	encoded, _ := json.Marshal(s) // a schema always encodes
	return encoded
}

var jsonTypeOf = map[string]string{
	"string": "string", "locator": "string", "condition": "string", "app": "string", "process": "string", otherThan: "string",
	"int": "integer", "float": "number", "bool": "boolean", "list": "array", "dict": "object",
}

// jsonTypes returns the JSON types that can express a value of type t.
func jsonTypes(t decl.Type) []string {
	if len(t.Accepts) == 0 {
		return []string{"string", "number", "boolean", "array", "object"}
	}
	var types []string
	for _, name := range t.Accepts {
		if kind, ok := jsonTypeOf[name]; ok && !slices.Contains(types, kind) {
			types = append(types, kind)
		}
	}
	if slices.Contains(types, "number") {
		types = slices.DeleteFunc(types, func(kind string) bool { return kind == "integer" })
	}
	return types
}

func (c *Catalog) schemaOf(s decl.Signature) json.RawMessage {
	object := &schema{Type: "object", Properties: map[string]*schema{}, AdditionalProperties: json.RawMessage("false")}
	for _, p := range c.params(s) {
		property := c.schemaOfType(typeAsArgument(p))
		property.Description = p.Doc
		if slices.ContainsFunc(p.Type.Accepts, replay.IsHandle) {
			property.Description += ` Give the name that came back when it was started, such as "` + p.Type.Accepts[0] + `1".`
		}
		if p.Default != nil && p.Default != starlark.None {
			property.Default = json.RawMessage(encodeValue(p.Default))
		}
		if object.Properties[p.Name] = property; p.Required() {
			object.Required = append(object.Required, p.Name)
		}
	}
	return object.encode()
}

// typeAsArgument returns the type of a parameter's JSON argument: a list for *args, a dict for **kwargs, else its own type.
func typeAsArgument(p decl.Param) decl.Type {
	switch p.Passing {
	case decl.Rest:
		return decl.ListOf(p.Type)
	case decl.RestKeywords:
		return decl.DictOf(p.Type)
	}
	return p.Type
}

func (c *Catalog) schemaOfType(t decl.Type) *schema {
	item := &schema{AnyOf: []*schema{{Type: "string"}, {Type: "number"}, {Type: "boolean"}, {Type: "object"}}}
	if t.Item != nil {
		item = c.schemaOfType(*t.Item)
	}
	var choices []*schema
	for _, kind := range jsonTypes(t) {
		choice := &schema{Type: kind}
		switch {
		case kind == "string" && len(strings.Join(t.Choices, "")) < 200:
			choice.Enum = t.Choices
		case kind == "array":
			choice.Items = item
		case kind == "object" && t.Item != nil && len(t.Item.Accepts) > 0:
			choice.AdditionalProperties = item.encode()
		}
		choices = append(choices, choice)
	}
	if c.mayUseSecrets() && slices.Contains(t.Accepts, "secret") {
		variable := &schema{Type: "string", Description: "The environment variable that holds it."}
		choices = append(choices, &schema{Type: "object", Properties: map[string]*schema{"secret": variable}, Required: []string{"secret"}})
	}
	if len(choices) == 1 {
		return choices[0]
	}
	return &schema{AnyOf: choices}
}
