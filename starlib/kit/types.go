package kit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report/redact"
)

// Narrowed returns a type whose strings must pass one more check.
func Narrowed(of decl.Type, check func(text string) error) decl.Type {
	wider := of
	of.Validate = func(value starlark.Value) error {
		if text, ok := value.(starlark.String); ok {
			if err := check(string(text)); err != nil {
				return err
			}
		}
		return wider.Check(value)
	}
	return of
}

func NotBlank(of decl.Type) decl.Type {
	return Narrowed(of, func(text string) error {
		if ui.Normalize(text) == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}

func numberWhere(wanted string, accepts func(float64) bool) decl.Type {
	return decl.Type{Name: "number", Accepts: decl.Number.Accepts, Validate: func(value starlark.Value) error {
		if f, _ := starlark.AsFloat(value); !accepts(f) {
			return fmt.Errorf("got %s, want a number %s", value, wanted)
		}
		return nil
	}}
}

var (
	NameType       = NotBlank(engine.PatternType)
	NonBlankString = NotBlank(decl.String)
	RoleType       = decl.OneOf("role", ui.RoleNames()...)
	StateType      = decl.OneOf("state", ui.States...)
	ImageType      = decl.Type{Name: "image path", Accepts: decl.String.Accepts, File: true}

	ThresholdType = numberWhere("from 0.1 to 1", func(f float64) bool { return f >= 0.1 && f <= 1 })
	ToleranceType = numberWhere("from 0 to below 1, at which any picture would pass", func(f float64) bool { return f >= 0 && f < 1 })
)

// AddressType is the type of a glob of a whole address. One that has no room
// for a scheme would match nothing, and so always be absent.
var AddressType = Narrowed(NameType, func(glob string) error {
	start, _, wild := strings.Cut(strings.ReplaceAll(glob, "?", "*"), "*")
	scheme, rest, hasColon := strings.Cut(strings.TrimSpace(start), ":")
	isScheme := !strings.ContainsAny(scheme, "/.#")
	hasPort := strings.IndexAny(rest, "0123456789") == 0
	if !isScheme || hasPort || !hasColon && (!wild || !slices.ContainsFunc(schemes, func(s string) bool { return strings.HasPrefix(s, scheme) })) {
		return fmt.Errorf("%q can match no address, since a glob is of the whole; write %q", glob, "*"+glob)
	}
	return nil
})

var schemes = []string{"https", "file", "data", "about", "blob", "chrome"}

// EntryType is the type of what can be entered into a field.
var EntryType = decl.Type{Name: "string or number", Accepts: []string{"string", "secret", "int", "float"}, Validate: func(value starlark.Value) error {
	text, isString := value.(starlark.String)
	if isString && strings.Contains(string(text), redact.Placeholder) {
		return errors.New("formatting a secret gives " + redact.Placeholder + ": join it with + instead")
	}
	if !utf8.ValidString(string(text)) {
		return errors.New("it is not valid UTF-8; a slice may have cut a character in two")
	}
	return nil
}}
