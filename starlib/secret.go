package starlib

import (
	"encoding/json"
	"os"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report/redact"
)

// secret is text that prints as a placeholder.
type secret struct {
	opaque
	text string
	// source is an expression that gives it again.
	source string
}

var secretType = decl.Type{Name: "secret", Accepts: []string{"secret"}}

func newSecret(c *engine.Call) (starlark.Value, error) {
	variable := c.Text("env_name")
	text := os.Getenv(variable)
	if text == "" {
		return nil, fault.New(fault.Scenario, "the secret %s is not set, or is empty: set that environment variable", variable)
	}
	c.Record().KeepSecret(variable)
	return secret{text: text, source: "secret(" + c.Value("env_name").String() + ")"}, nil
}

func (secret) Type() string     { return secretType.Name }
func (secret) String() string   { return redact.Placeholder }
func (s secret) Reveal() string { return s.text }
func (s secret) Source() string { return s.source }

// MarshalJSON gives json.encode the real text, which a request's body needs.
func (s secret) MarshalJSON() ([]byte, error) { return json.Marshal(s.text) }

func (s secret) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	if op != syntax.PLUS || !slices.Contains(decl.Text.Accepts, other.Type()) {
		return nil, nil
	}
	left, right := s, secret{text: decl.TextOf(other), source: other.String()}
	if hidden, ok := other.(secret); ok {
		right = hidden
	}
	if side == starlark.Right {
		left, right = right, left
	}
	return secret{text: left.text + right.text, source: left.source + " + " + right.source}, nil
}

// revealed returns a secret as its string, for comparing.
func revealed(value starlark.Value) starlark.Value {
	if s, ok := value.(secret); ok {
		return starlark.String(s.text)
	}
	return value
}
