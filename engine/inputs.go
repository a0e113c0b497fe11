package engine

import "go.starlark.net/starlark"

// notePath tells Options.OnInput of a file that the scenario depends on, and returns its path.
func (s *Session) notePath(path string) string {
	if s.options.OnInput != nil {
		s.options.OnInput(path, true)
	}
	return path
}

// noteArguments tells Options.OnInput of a call's strings, as any of them may name a file: data, an upload or a program.
func (s *Session) noteArguments(call Invocation) {
	if s.options.OnInput == nil {
		return
	}
	note := func(value starlark.Value) {
		if text, ok := value.(starlark.String); ok {
			s.options.OnInput(string(text), false)
		}
	}
	for _, args := range append([]starlark.Tuple{call.Args}, call.Kwargs...) {
		for _, arg := range args {
			note(arg)
			if list, ok := arg.(*starlark.List); ok {
				for item := range list.Elements() {
					note(item)
				}
			}
		}
	}
}
