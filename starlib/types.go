package starlib

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/engine"
	"kasmstar/engine/decl"
)

// narrowed returns a type whose strings must pass one more check.
func narrowed(of decl.Type, check func(text string) error) decl.Type {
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

func notBlank(of decl.Type) decl.Type {
	return narrowed(of, func(text string) error {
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
	nameType  = notBlank(engine.PatternType)
	wordsType = notBlank(decl.String)
	roleType  = decl.OneOf("role", ui.RoleNames()...)
	stateType = decl.OneOf("state", ui.States...)
	imageType = decl.Type{Name: "image path", Accepts: decl.String.Accepts, File: true}

	thresholdType = numberWhere("from 0.1 to 1", func(f float64) bool { return f >= 0.1 && f <= 1 })
	toleranceType = numberWhere("from 0 to below 1, at which any picture would pass", func(f float64) bool { return f >= 0 && f < 1 })
)

// addressType is the type of a glob of a whole address. One that has no room
// for a scheme would match nothing, and so always be absent.
var addressType = narrowed(nameType, func(glob string) error {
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
