package decl

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
)

// Mismatch is one way in which a call does not fit its signature.
type Mismatch struct {
	// Argument is the index of the argument, counting positional ones first and then
	// keywords. It is -1 for a missing argument.
	Argument int
	Message  string
}

// Match pairs a call's arguments with parameters. It needs only their number and keywords,
// so the static check and Bind can share it. It returns each argument's parameter, or nil
// for an argument that has none.
func (s Signature) Match(positional int, keywords []string) ([]*Param, []Mismatch) {
	params := make([]*Param, positional+len(keywords))
	var mismatches []Mismatch
	addMismatch := func(argument int, format string, args ...any) {
		mismatches = append(mismatches, Mismatch{argument, s.Name + ": " + fmt.Sprintf(format, args...)})
	}

	maxPositional := slices.IndexFunc(s.Params, func(p Param) bool { return p.Passing != Either })
	if maxPositional < 0 {
		maxPositional = len(s.Params)
	}
	for i := range positional {
		if i < maxPositional {
			params[i] = &s.Params[i]
		} else if params[i] = s.restParam(Rest); params[i] == nil {
			addMismatch(i, "got %d positional arguments, want at most %d", positional, maxPositional)
			break
		}
	}

	for k, keyword := range keywords {
		i := slices.IndexFunc(s.Params, func(p Param) bool { return p.Name == keyword && p.Passing < Rest })
		switch {
		case i >= 0 && slices.Contains(params, &s.Params[i]):
			addMismatch(positional+k, "%s is given twice", keyword)
		case i >= 0:
			params[positional+k] = &s.Params[i]
		case s.restParam(RestKeywords) != nil:
			params[positional+k] = s.restParam(RestKeywords)
		default:
			addMismatch(positional+k, "unknown keyword %q%s", keyword, fault.DidYouMean(keyword, s.keywords()))
		}
	}

	for i, p := range s.Params {
		if p.Required() && !slices.Contains(params, &s.Params[i]) {
			addMismatch(-1, "missing argument %s", p.Name)
		}
	}
	return params, mismatches
}

func (s Signature) restParam(passing Passing) *Param {
	if i := slices.IndexFunc(s.Params, func(p Param) bool { return p.Passing == passing }); i >= 0 {
		return &s.Params[i]
	}
	return nil
}

func (s Signature) keywords() []string {
	var names []string
	for _, p := range s.Params {
		if p.Passing < Rest {
			names = append(names, p.Name)
		}
	}
	return names
}

// CheckArgument returns an error if a value is not acceptable for the parameter.
func (s Signature) CheckArgument(p *Param, value starlark.Value) error {
	if value == starlark.None && p.Default == starlark.None {
		return nil
	}
	if err := p.Type.Check(value); err != nil {
		return fmt.Errorf("%s: %s: %w", s.Name, p.Name, err)
	}
	return nil
}

// Bind checks a call's arguments and returns them by parameter name.
func (s Signature) Bind(args starlark.Tuple, kwargs []starlark.Tuple) (Args, error) {
	values := slices.Clone(args)
	keywords := make([]string, len(kwargs))
	for i, pair := range kwargs {
		keywords[i], _ = starlark.AsString(pair[0])
		values = append(values, pair[1])
	}
	params, mismatches := s.Match(len(args), keywords)
	if len(mismatches) > 0 {
		return Args{}, fault.New(fault.Scenario, "%s", mismatches[0].Message)
	}

	bound := Args{params: s.Params, given: make(map[string]starlark.Value, len(values))}
	for i, p := range params {
		if err := s.CheckArgument(p, values[i]); err != nil {
			return Args{}, fault.New(fault.Scenario, "%w", err)
		}
		switch p.Passing {
		case Rest:
			bound.Rest = append(bound.Rest, values[i])
		case RestKeywords:
			bound.RestKeywords = append(bound.RestKeywords, kwargs[i-len(args)])
		default:
			bound.given[p.Name] = values[i]
		}
	}
	return bound, nil
}
