package script

import (
	"errors"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
)

// check is the static pass over one file, whose libraries have had theirs.
func (f *File) check(earlier func(string) bool) {
	err := resolve.REPLChunk(f.Syntax, earlier, f.loader.names.IsPredeclared, starlark.Universe.Has)
	unresolved, _ := errors.AsType[resolve.ErrorList](err)
	for _, e := range unresolved[:min(len(unresolved), mostProblems+1)] {
		if rest, ok := strings.CutPrefix(e.Msg, "undefined: "); ok {
			name, hint, _ := strings.Cut(rest, " ")
			e.Msg = "unknown name " + name + hint + fault.DidYouMean(name, f.loader.names.Predeclared())
		}
		f.reportf(e.Pos, "%s", e.Msg)
	}
	f.collectVariables()
	_ = syntax.Start
}
