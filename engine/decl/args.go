package decl

import (
	"time"

	"go.starlark.net/starlark"
)

// Args is a call's checked arguments. An accessor returns the zero value for None.
type Args struct {
	Rest         starlark.Tuple
	RestKeywords []starlark.Tuple

	params []Param
	given  map[string]starlark.Value
}

// Value returns an argument, else its default, else None.
func (a Args) Value(name string) starlark.Value {
	if value, ok := a.given[name]; ok {
		return value
	}
	for _, p := range a.params {
		if p.Name == name && p.Default != nil {
			return p.Default
		}
	}
	return starlark.None
}

// Has reports whether an argument's value, or its default, is not None.
func (a Args) Has(name string) bool { return a.Value(name) != starlark.None }

// Given reports whether the call passed the argument, even as None.
func (a Args) Given(name string) bool { return a.given[name] != nil }

// Text returns a string argument, or a secret's real text.
func (a Args) Text(name string) string { return TextOf(a.Value(name)) }

// Texts returns a list argument's strings, or a single string as a list of one.
func (a Args) Texts(name string) []string {
	var texts []string
	for _, item := range Items(a.Value(name)) {
		texts = append(texts, TextOf(item))
	}
	return texts
}

// TextMap returns a dict argument whose keys and values are text.
func (a Args) TextMap(name string) map[string]string {
	dict, ok := a.Value(name).(*starlark.Dict)
	if !ok {
		return nil
	}
	texts := make(map[string]string, dict.Len())
	for key, value := range dict.Entries() {
		texts[TextOf(key)] = TextOf(value)
	}
	return texts
}

// Bool returns a bool argument.
func (a Args) Bool(name string) bool { return a.Value(name) == starlark.True }

// Int returns an int argument.
func (a Args) Int(name string) int {
	n, _ := starlark.AsInt32(a.Value(name))
	return n
}

// Float returns a number argument.
func (a Args) Float(name string) float64 {
	f, _ := starlark.AsFloat(a.Value(name))
	return f
}

// Duration returns a duration argument, or fallback if it is None.
func (a Args) Duration(name string, fallback time.Duration) time.Duration {
	if d, err := DurationOf(a.Value(name)); err == nil {
		return d
	}
	return fallback
}

// Function returns a function argument.
func (a Args) Function(name string) starlark.Callable {
	fn, _ := a.Value(name).(starlark.Callable)
	return fn
}

// Revealer is a secret: a value that prints as a placeholder, while Reveal returns its real text.
type Revealer interface {
	starlark.Value
	Reveal() string
}

// Wrapped is the value of the builtin that a Type's Wrapper names. Its Type is that builtin's name.
type Wrapped interface {
	starlark.Value
	// Inner returns the builtin's argument.
	Inner() starlark.Value
	// Around returns the builtin's value for another argument.
	Around(inner starlark.Value) starlark.Value
}

// TextOf returns a string's or a secret's text, "" for None, and any other
// value as it prints.
func TextOf(value starlark.Value) string {
	switch v := value.(type) {
	case starlark.String:
		return string(v)
	case Revealer:
		return v.Reveal()
	case starlark.NoneType:
		return ""
	}
	return value.String()
}

// Items returns the items of a list or tuple, nothing for None, and any other
// value as a list of one.
func Items(value starlark.Value) []starlark.Value {
	switch v := value.(type) {
	case starlark.NoneType:
		return nil
	case starlark.Tuple:
		return v
	case *starlark.List:
		items := make([]starlark.Value, v.Len())
		for i := range items {
			items[i] = v.Index(i)
		}
		return items
	}
	return []starlark.Value{value}
}

// Replace changes the value of an argument.
func (a Args) Replace(name string, value starlark.Value) { a.given[name] = value }
