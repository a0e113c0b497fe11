package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/engine"
	"kasmstar/engine/agent/replay"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
)

// MaxArgumentBytes limits the size of a call's JSON arguments.
const MaxArgumentBytes = 4 << 20

// invocation converts a JSON object of arguments to the call that a script would make.
func (e *Executor) invocation(s decl.Signature, arguments []byte) (engine.Invocation, error) {
	var call engine.Invocation
	given, err := e.namedValues(s, arguments)
	if err != nil {
		return call, err
	}
	if s.Method {
		call.Receiver = given[e.params(s)[0].Name]
	}
	hasRest := slices.ContainsFunc(s.Params, func(p decl.Param) bool { return p.Passing == decl.Rest && given[p.Name] != nil })
	for i, p := range s.Params {
		value := given[p.Name]
		if value == nil && hasRest && p.Passing == decl.Either {
			value = p.Default
		}
		switch {
		case value == nil:
		case p.Passing == decl.Rest:
			call.Args = append(call.Args, decl.Items(value)...)
		case p.Passing == decl.RestKeywords:
			dict, ok := value.(*starlark.Dict)
			if !ok {
				return call, fmt.Errorf("%s: got %s, want an object", p.Name, value.Type())
			}
			call.Kwargs = append(call.Kwargs, dict.Items()...)
		case p.Passing == decl.Either && len(call.Args) == i && (hasRest || p.Required() || i == 0 || takesTarget(p.Type)):
			call.Args = append(call.Args, value)
		default:
			call.Kwargs = append(call.Kwargs, starlark.Tuple{starlark.String(p.Name), value})
		}
	}
	_, err = s.Bind(call.Args, call.Kwargs)
	return call, err
}

func (e *Executor) namedValues(s decl.Signature, arguments []byte) (map[string]starlark.Value, error) {
	fields, err := decodeFields(arguments)
	if err != nil {
		return nil, err
	}
	params := e.params(s)
	var names []string
	for _, p := range params {
		names = append(names, p.Name)
	}
	given := map[string]starlark.Value{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		i := slices.Index(names, name)
		if i < 0 {
			hint := strings.TrimSuffix(fault.DidYouMean(name, names), "?")
			return nil, fmt.Errorf("there is no argument %q%s; it takes %s", name, hint, strings.Join(names, ", "))
		}
		value, err := script.DecodeJSON(string(fields[name]))
		// Models often pass null, or an empty expect, for an argument that they mean to omit.
		if err == nil && !params[i].Required() && (value == starlark.None || value == starlark.String("") && name == "expect") {
			continue
		}
		if err == nil {
			given[name], err = e.convert(value, typeAsArgument(params[i]))
		}
		if err == nil && name == "url" && s.Effect == decl.Acts {
			err = e.checkURL(given[name])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, p := range params {
		if p.Required() && given[p.Name] == nil {
			return nil, fmt.Errorf("the argument %s is missing", p.Name)
		}
	}
	return given, nil
}

func decodeFields(arguments []byte) (map[string]json.RawMessage, error) {
	if len(arguments) > MaxArgumentBytes {
		return nil, fmt.Errorf("the arguments are larger than %d MiB", MaxArgumentBytes>>20)
	}
	var fields map[string]json.RawMessage
	if len(bytes.TrimSpace(arguments)) == 0 {
		return fields, nil
	}
	err := json.Unmarshal(arguments, &fields)
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, errors.New("the arguments are not a JSON object")
	} else if err != nil {
		return nil, fmt.Errorf("the arguments are not valid JSON: %w", err)
	}
	return fields, nil
}

// checkURL stops the caller from reading a local file through a browser, such as the one that holds the environment.
func (e *Executor) checkURL(value starlark.Value) error {
	address, err := url.Parse(strings.TrimSpace(decl.TextOf(value)))
	isWeb := err == nil && slices.Contains([]string{"http", "https"}, address.Scheme)
	if isWeb || e.mayReadFiles() || decl.TextOf(value) == "about:blank" {
		return nil
	}
	return errors.New("want a whole address that starts with http:// or https://")
}

func takesTarget(t decl.Type) bool {
	return slices.Contains(t.Accepts, "locator") || slices.Contains(t.Accepts, "condition")
}

// convert coerces a JSON value to a parameter's type. It returns a value that it
// cannot coerce unchanged, and the signature then rejects it.
func (e *Executor) convert(value starlark.Value, t decl.Type) (starlark.Value, error) {
	switch v := value.(type) {
	case starlark.String:
		return e.convertText(string(v), t)
	case starlark.Float:
		integer, err := starlark.NumberToInt(v)
		if err == nil && integer.Float() == v && !slices.Contains(t.Accepts, "float") && len(t.Accepts) > 0 {
			value = integer
		}
	case *starlark.List:
		for i := 0; t.Item != nil && i < v.Len(); i++ {
			item, err := e.convert(v.Index(i), *t.Item)
			if err != nil {
				return nil, err
			}
			_ = v.SetIndex(i, item) // cannot fail: the list was just decoded
		}
		return v, nil
	case *starlark.Dict:
		return e.convertDict(v, t)
	}
	// A number is a name where only text is accepted, such as the 7 key of a calculator.
	isNumber := value.Type() == "int" || value.Type() == "float"
	if isNumber && t.Check(value) != nil && slices.Contains(t.Accepts, "string") && !slices.Contains(t.Accepts, "int") {
		return starlark.String(value.String()), nil
	}
	return value, nil
}

func (e *Executor) convertDict(dict *starlark.Dict, t decl.Type) (starlark.Value, error) {
	if variable, named, _ := dict.Get(starlark.String("secret")); named && dict.Len() == 1 && slices.Contains(t.Accepts, "secret") {
		if !e.mayUseSecrets() {
			return nil, errors.New("secrets are not offered: the setting tools.allow does not list secret")
		}
		_, secret, err := e.session.Invoke(e.secretBuiltin, engine.Invocation{Args: starlark.Tuple{variable}})
		return secret, err
	}
	if t.Item == nil {
		return dict, nil
	}
	for _, entry := range dict.Items() {
		item, err := e.convert(entry[1], *t.Item)
		if err != nil {
			return nil, err
		}
		_ = dict.SetKey(entry[0], item) // cannot fail: the dict was just decoded
	}
	return dict, nil
}

func (e *Executor) convertText(text string, t decl.Type) (starlark.Value, error) {
	value := starlark.String(text)
	if i := slices.IndexFunc(t.Accepts, replay.IsHandle); i >= 0 {
		if handle := e.handles.Lookup(text); handle != nil && handle.Type() == t.Accepts[i] {
			return handle, nil
		}
		return nil, fmt.Errorf("no %s is named %q", t.Accepts[i], text)
	}
	if takesTarget(t) && isExpression(text) || slices.Contains(t.Accepts, otherThan) && isOtherThan(text) {
		return e.evaluate(text)
	}
	if t.Check(value) == nil {
		return value, nil
	}
	// Models often put numbers, booleans and whole lists in quotes.
	if text == "True" || text == "False" {
		text = strings.ToLower(text)
	}
	if inner, err := script.DecodeJSON(text); err == nil && inner.Type() != "string" {
		if converted, err := e.convert(inner, t); err == nil && t.Check(converted) == nil {
			return converted, nil
		}
	}
	if t.Item != nil && slices.Contains(t.Accepts, "list") && !slices.Contains(t.Accepts, "string") {
		return e.convert(starlark.NewList([]starlark.Value{value}), t)
	}
	return value, nil
}

func (e *Executor) evaluate(text string) (starlark.Value, error) {
	var refused []string
	if !e.mayReadFiles() {
		refused = e.fileParams
	}
	expr, err := parseExpression(text, refused...)
	if err != nil {
		return nil, fmt.Errorf("%w; for an element with exactly this name, write by.name(...)", err)
	}
	all := e.session.Predeclared()
	names := starlark.StringDict{"by": all["by"], "until": all["until"], "re": all["re"], otherThan: all[otherThan]}
	value, err := starlark.EvalExprOptions(script.Dialect(), new(starlark.Thread), expr, names)
	if err != nil {
		return nil, errors.New(err.Error()) // drop the position, which is not in any file
	}
	return value, nil
}
