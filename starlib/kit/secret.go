package kit

import (
	"encoding/json"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
	"kasmstar/report/redact"
)

// secret is a Starlark value that holds text and prints as a placeholder.
type secret struct {
	Opaque
	text string
	// source is a Starlark expression that evaluates to this secret.
	source string
}

// SecretType is the type of the values that SecretValue returns.
var SecretType = decl.Type{Name: "secret", Accepts: []string{"secret"}}

// SecretValue wraps text as a secret. source is a Starlark expression that evaluates to the same secret.
func SecretValue(text, source string) starlark.Value { return secret{text: text, source: source} }

func (secret) Type() string     { return SecretType.Name }
func (secret) String() string   { return redact.Placeholder }
func (s secret) Reveal() string { return s.text }
func (s secret) Source() string { return s.source }

// MarshalJSON encodes the real text, because json.encode is used to build request bodies.
func (s secret) MarshalJSON() ([]byte, error) { return json.Marshal(s.text) }

// Binary implements + with a string or another secret. The result is a secret.
func (s secret) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	if op != syntax.PLUS || !slices.Contains(decl.Text.Accepts, other.Type()) {
		return nil, nil
	}
	left, right := s, secret{text: decl.TextOf(other), source: other.String()}
	if otherSecret, ok := other.(secret); ok {
		right = otherSecret
	}
	if side == starlark.Right {
		left, right = right, left
	}
	return secret{text: left.text + right.text, source: left.source + " + " + right.source}, nil
}

// RevealSecret returns a secret's text as a string, so that it can be compared. It returns any other value unchanged.
func RevealSecret(value starlark.Value) starlark.Value {
	if s, ok := value.(secret); ok {
		return starlark.String(s.text)
	}
	return value
}
