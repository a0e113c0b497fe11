package script

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
	"kasmstar/report"
)

// File is a script, a suite or a library.
type File struct {
	// Path is the file's name in source positions.
	Path string
	Text string
	// Syntax has its names resolved. It is nil when the file does not parse.
	Syntax *syntax.File

	loader *Loader
	loads  []loadedModule
	// missing holds the paths that the file names and that could not be read.
	missing  []string
	problems Problems
	lines    []string
	// excerpt is set if Text is only an excerpt of wholeText.
	excerpt   *Excerpt
	wholeText string
	// variables is keyed by the identifier that first binds each.
	variables map[*syntax.Ident]*variable
	globals   map[string]*syntax.Ident

	// These caches keep the static check from analysing the same code at each use.
	returnsChecked  map[*resolve.Function]bool
	topLevelAction  func() (action, bool)
	functionEffects map[*resolve.Function]effects
	functions       map[lineAndColumn]*resolve.Function
	assertedEmpty   map[lineAndColumn]bool
	watched         map[lineAndColumn]watchedExpr

	// ignored holds, by line, the codes of the warnings that a comment silences.
	ignored map[int32][]report.WarningCode

	// isEntry is set for text typed at a prompt. resultStmt is its final expression, whose value the prompt prints.
	isEntry    bool
	resultStmt *syntax.ExprStmt
}

type loadedModule struct {
	module string
	file   *File
}

func (f *File) reportf(pos syntax.Position, format string, args ...any) {
	f.problems = append(f.problems, Problem{pos, fmt.Sprintf(format, args...)})
}

// Offset returns the byte offset of a position in a text.
func Offset(text string, pos syntax.Position) int {
	rest := text
	for range pos.Line - 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	for range pos.Col - 1 {
		_, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
	}
	return len(text) - len(rest)
}

// Library returns the file that a load statement's module refers to, or nil.
func (f *File) Library(module string) *File {
	if i := slices.IndexFunc(f.loads, func(l loadedModule) bool { return l.module == module }); i >= 0 {
		return f.loads[i].file
	}
	return nil
}

// WithLibraries returns the file and all that it loads, each once.
func (f *File) WithLibraries() []*File {
	files := []*File{f}
	for i := 0; i < len(files); i++ {
		for _, load := range files[i].loads {
			if !slices.Contains(files, load.file) {
				files = append(files, load.file)
			}
		}
	}
	return files
}

// Sources returns the paths on which the file's check depends: its own, its libraries', and those that they name in vain.
func (f *File) Sources() (paths []string) {
	for _, file := range f.WithLibraries() {
		if !file.isStd() {
			paths = append(append(paths, file.Path), file.missing...)
		}
	}
	return paths
}

// OwnProblems returns the mistakes in this file alone.
func (f *File) OwnProblems() Problems { return f.problems }

// Problems returns the mistakes in the file and in all that it loads.
func (f *File) Problems() Problems {
	var all Problems
	for _, file := range f.WithLibraries() {
		all = append(all, file.problems...)
	}
	return all
}

// globalIdents returns the identifier that first binds each top-level name, except
// for loaded names.
func (f *File) globalIdents() []*syntax.Ident {
	if f.Syntax == nil {
		return nil
	}
	var names []*syntax.Ident
	for _, binding := range f.Syntax.Module.(*resolve.Module).Globals {
		names = append(names, binding.First)
	}
	return names
}

// PublicNames returns the top-level names that another file may load.
func (f *File) PublicNames() []string {
	var names []string
	for _, global := range f.globalIdents() {
		if !strings.HasPrefix(global.Name, "_") {
			names = append(names, global.Name)
		}
	}
	return names
}

// Tests returns the names of the top-level test_ functions, in order.
func (f *File) Tests() []string {
	var names []string
	seen := map[string]bool{}
	for _, def := range f.testDefs() {
		if name := def.Name.Name; !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

func isTestName(name string) bool { return strings.HasPrefix(name, "test_") }

func (f *File) testDefs() []*syntax.DefStmt {
	var defs []*syntax.DefStmt
	walkScope(f.Syntax.Stmts, func(node syntax.Node) {
		if def, ok := node.(*syntax.DefStmt); ok && isTestName(def.Name.Name) {
			defs = append(defs, def)
		}
	})
	return defs
}

// IsSuite reports whether the file has test_ functions or declares tests with test(...).
func (f *File) IsSuite() bool {
	found := len(f.testDefs()) > 0
	walkReachableCalls(f, f.Syntax.Stmts, func(_ *File, builtin *decl.Signature, _ *syntax.CallExpr) {
		found = found || builtin.Structure == decl.DeclaresTest
	})
	return found
}

// Secrets returns the environment variables that the file and its libraries name in secret("NAME").
func (f *File) Secrets() []string {
	var names []string
	if f.excerpt != nil {
		names = slices.Clone(f.excerpt.Secrets)
	}
	for _, file := range f.WithLibraries() {
		syntax.Walk(file.Syntax, func(node syntax.Node) bool {
			call, ok := node.(*syntax.CallExpr)
			if !ok {
				return true
			}
			if s := file.builtinCalled(call); s != nil && s.ReadsSecret {
				if name, ok := file.constantText(argumentFor(call, s, s.Params[0].Name)); ok && !slices.Contains(names, name) {
					names = append(names, name)
				}
			}
			return true
		})
	}
	return names
}
