package decl

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	starlarktime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"kasmstar/backends/fault"
)

// Type describes the values that a parameter accepts or a builtin returns.
type Type struct {
	// Name is the type's name in messages and in the reference. The type's methods
	// are the signatures whose name starts with it.
	Name string
	// Accepts lists the accepted results of Starlark's type(). If it is empty, any value is accepted.
	Accepts []string
	// Choices lists the only strings that are accepted.
	Choices []string
	// Item is the type of a list's items or of a dict's values.
	Item *Type
	// Fields lists the fields of a returned struct.
	Fields []string
	// FieldTypes holds the types of those fields whose type the static check can rely on.
	FieldTypes map[string]Type
	// Validate, if set, checks a value of an accepted type further. The static check also calls it on literals.
	Validate func(starlark.Value) error
	// Wrapper names a builtin whose call is accepted if its one argument would be. The static check looks inside such a call.
	Wrapper string
	// File is set for the path of a file that must exist, resolved as load resolves it.
	File bool
	// URLGlob is set for a glob of addresses. One that starts with a slash is given the origin of web.base_url.
	URLGlob bool
}

// The types that most parameters have.
var (
	Any      = Type{Name: "value"}
	String   = Type{Name: "string", Accepts: []string{"string"}}
	Text     = Type{Name: "string", Accepts: []string{"string", "secret"}}
	Bool     = Type{Name: "bool", Accepts: []string{"bool"}}
	Int      = IntBetween(math.MinInt32, math.MaxInt32)
	Count    = IntBetween(0, math.MaxInt32)
	Number   = Type{Name: "number", Accepts: []string{"int", "float"}}
	Function = Type{Name: "function", Accepts: []string{"function", "builtin_function_or_method"}}
	Duration = Type{Name: "duration", Accepts: []string{"int", "float", "string", "time.duration"}, Validate: validateDuration}
)

// IntBetween is the type of the ints from low to high, inclusive.
func IntBetween(low, high int) Type {
	return Type{Name: "int", Accepts: []string{"int"}, Validate: func(value starlark.Value) error {
		if n, err := starlark.AsInt32(value); err != nil || n < low || n > high {
			return fmt.Errorf("got %s, want an int from %d to %d", value, low, high)
		}
		return nil
	}}
}

// OneOf is the type of a few fixed strings.
func OneOf[S ~string](name string, choices ...S) Type {
	t := Type{Name: name, Accepts: String.Accepts}
	for _, choice := range choices {
		t.Choices = append(t.Choices, string(choice))
	}
	return t
}

// ListOf is the type of a list or tuple.
func ListOf(item Type) Type {
	return Type{Name: "list of " + item.Name, Accepts: []string{"list", "tuple"}, Item: &item}
}

// OneOrList is the type of an item, or of a list of them.
func OneOrList(item Type) Type {
	either := item
	either.Name = item.Name + " or list"
	either.Accepts = slices.Concat(item.Accepts, []string{"list", "tuple"})
	either.Item = &item
	either.Validate = func(value starlark.Value) error {
		if isSequence(value) {
			return nil
		}
		return item.Check(value)
	}
	return either
}

// DictOf is the type of a dict with string keys.
func DictOf(value Type) Type {
	return Type{Name: "dict of " + value.Name, Accepts: []string{"dict"}, Item: &value}
}

// Struct is the type of a returned value with fields.
func Struct(name string, fields ...string) Type {
	return Type{Name: name, Accepts: []string{"struct"}, Fields: fields}
}

// WithFieldType returns a copy of a struct type in which the given fields have the type of.
func (t Type) WithFieldType(of Type, fields ...string) Type {
	known := map[string]Type{}
	maps.Copy(known, t.FieldTypes)
	for _, field := range fields {
		known[field] = of
	}
	t.FieldTypes = known
	return t
}

// New makes a value of a struct type from its fields' values, in order.
func (t Type) New(values ...starlark.Value) starlark.Value {
	fields := make(starlark.StringDict, len(values))
	for i, value := range values {
		fields[t.Fields[i]] = value
	}
	return starlarkstruct.FromStringDict(starlarkstruct.Default, fields)
}

// Check returns an error if a value is not of the type.
func (t Type) Check(value starlark.Value) error {
	if len(t.Accepts) > 0 && !slices.Contains(t.Accepts, value.Type()) {
		return fmt.Errorf("got %s, want %s", value.Type(), t.Name)
	}
	if text, ok := value.(starlark.String); ok && t.Choices != nil && !slices.Contains(t.Choices, string(text)) {
		return t.unknownChoice(string(text))
	}
	if t.Item != nil {
		if err := t.checkItems(value); err != nil {
			return err
		}
	}
	if t.Validate != nil {
		return t.Validate(value)
	}
	return nil
}

func (t Type) unknownChoice(text string) error {
	const maxListed = 12
	advice := fault.DidYouMean(text, t.Choices)
	if advice == "" && len(t.Choices) <= maxListed {
		advice = "; use one of " + strings.Join(t.Choices, ", ")
	}
	return fmt.Errorf("unknown %s %q%s", t.Name, text, advice)
}

func (t Type) checkItems(value starlark.Value) error {
	if dict, ok := value.(*starlark.Dict); ok {
		for key, item := range dict.Entries() {
			if key.Type() != "string" {
				return fmt.Errorf("got the key %s, want a string", key)
			}
			if err := t.Item.Check(item); err != nil {
				return fmt.Errorf("under %s: %w", key, err)
			}
		}
	} else if isSequence(value) {
		for i, item := range Items(value) {
			if err := t.Item.Check(item); err != nil {
				return fmt.Errorf("item %d: %w", i, err)
			}
		}
	}
	return nil
}

func isSequence(value starlark.Value) bool { return value.Type() == "list" || value.Type() == "tuple" }

func validateDuration(value starlark.Value) error {
	_, err := DurationOf(value)
	return err
}

// DurationOf converts a number of seconds, a string such as "500ms", or a time.duration.
func DurationOf(value starlark.Value) (time.Duration, error) {
	const maxDuration = 365 * 24 * time.Hour
	seconds, ok := starlark.AsFloat(value)
	switch v := value.(type) {
	case starlarktime.Duration:
		seconds, ok = time.Duration(v).Seconds(), true
	case starlark.String:
		d, err := time.ParseDuration(string(v))
		seconds, ok = d.Seconds(), err == nil
	}
	if !ok {
		return 0, fmt.Errorf(`got %s, want seconds or a string such as "500ms"`, value)
	}
	if math.IsNaN(seconds) || seconds < 0 || seconds > maxDuration.Seconds() {
		return 0, errors.New("a duration must be between zero and a year")
	}
	return time.Duration(math.Round(seconds * float64(time.Second))), nil
}
