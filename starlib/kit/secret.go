package kit

import (
	"encoding/json"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
	"kasmstar/report/redact"
)

// secret is text that prints as a placeholder.
type secret struct {
	Opaque
	text string
	// source is an expression that gives it again.
	source string
}

var SecretType = decl.Type{Name: "secret", Accepts: []string{"secret"}}

// SecretValue wraps a secret text. source is an expression that gives it again.
func SecretValue(text, source string) starlark.Value { return secret{text: text, source: source} }

func (secret) Type() string     { return SecretType.Name }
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

// Revealed returns a secret as its string, for comparing.
func Revealed(value starlark.Value) starlark.Value {
	if s, ok := value.(secret); ok {
		return starlark.String(s.text)
	}
	return value
}
