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
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/report/redact"
)

// WithStringCheck returns a copy of typ whose string values must also pass check.
func WithStringCheck(typ decl.Type, check func(text string) error) decl.Type {
	base := typ
	typ.Validate = func(value starlark.Value) error {
		if text, ok := value.(starlark.String); ok {
			if err := check(string(text)); err != nil {
				return err
			}
		}
		return base.Check(value)
	}
	return typ
}

// NonBlank returns a copy of typ that rejects a string that is empty or all white space.
func NonBlank(typ decl.Type) decl.Type {
	return WithStringCheck(typ, func(text string) error {
		if ui.Normalize(text) == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}

// numberType returns the type of the numbers for which accepts is true. wanted describes them in the error message.
func numberType(wanted string, accepts func(float64) bool) decl.Type {
	return decl.Type{Name: "number", Accepts: decl.Number.Accepts, Validate: func(value starlark.Value) error {
		if f, _ := starlark.AsFloat(value); !accepts(f) {
			return fmt.Errorf("got %s, want a number %s", value, wanted)
		}
		return nil
	}}
}

var (
	// NameType is the type of a regexp or a non-blank string to match against a name or a text.
	NameType = NonBlank(engine.PatternType)
	// NonBlankString is the type of a string that holds more than white space.
	NonBlankString = NonBlank(decl.String)
	// RoleType is the type of a role's name.
	RoleType = decl.OneOf("role", ui.RoleNames()...)
	// StateType is the type of an element state's name.
	StateType = decl.OneOf("state", ui.States...)
	// ImageType is the type of the path of an image file.
	ImageType = decl.Type{Name: "image path", Accepts: decl.String.Accepts, File: true}
	// ThresholdType is the type of the minimum score of an image match.
	ThresholdType = numberType("from 0.1 to 1", func(f float64) bool { return f >= 0.1 && f <= 1 })
	// ToleranceType is the type of the difference that an image comparison allows.
	ToleranceType = numberType("from 0 to below 1, because at 1 any picture would pass", func(f float64) bool { return f >= 0 && f < 1 })
)

// URLGlobType is the type of a glob that matches a whole URL. It rejects a glob that cannot match a scheme. Such a glob
// would match no URL, so a check for its absence would always pass.
var URLGlobType = func() decl.Type {
	typ := WithStringCheck(NameType, checkURLGlob)
	typ.URLGlob = true
	return typ
}()

func checkURLGlob(glob string) error {
	if config.IsPath(strings.TrimSpace(glob)) {
		return nil // the dispatcher knows whether there is a base URL
	}
	start, _, hasWildcard := strings.Cut(strings.ReplaceAll(glob, "?", "*"), "*")
	scheme, rest, hasColon := strings.Cut(strings.TrimSpace(start), ":")
	isScheme := !strings.ContainsAny(scheme, "/.#")
	hasPort := strings.IndexAny(rest, "0123456789") == 0
	isSchemePrefix := slices.ContainsFunc(urlSchemes, func(s string) bool { return strings.HasPrefix(s, scheme) })
	if !isScheme || hasPort || !hasColon && (!hasWildcard || !isSchemePrefix) {
		return fmt.Errorf("%q can match no address, because a glob must match the whole URL; write %q", glob, "*"+glob)
	}
	return nil
}

var urlSchemes = []string{"https", "file", "data", "about", "blob", "chrome"}

// InputTextType is the type of a value that can be typed into a field.
var InputTextType = decl.Type{Name: "string or number", Accepts: []string{"string", "secret", "int", "float"}, Validate: validateInputText}

func validateInputText(value starlark.Value) error {
	text, isString := value.(starlark.String)
	if isString && strings.Contains(string(text), redact.Placeholder) {
		return errors.New("formatting a secret gives " + redact.Placeholder + ": join it with + instead")
	}
	if !utf8.ValidString(string(text)) {
		return errors.New("it is not valid UTF-8; a slice may have cut a character in two")
	}
	return nil
}
