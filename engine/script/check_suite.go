package script

import (
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// checkTestNames checks the file's test functions, and reports duplicate names among the unconditional ones.
func (f *File) checkTestNames() {
	// In a library, a name such as test_connection is not a test.
	if isLibrary := len(f.loader.loadStack) > 0 || filepath.Base(filepath.Dir(f.Path)) == "lib"; !isLibrary {
		for _, def := range f.testDefs() {
			f.checkReturns("test", def.Name)
		}
		if !f.isEntry {
			f.checkUnreachableTests()
		}
	}
	defined, declared := map[string]int32{}, map[string]int32{}
	addName := func(lines map[string]int32, name string, pos syntax.Position) {
		if line, duplicate := lines[name]; duplicate {
			f.reportf(pos, "the test name %q is defined twice, first on line %d; rename one", name, line)
		} else {
			lines[name] = pos.Line
		}
	}
	for _, statement := range f.Syntax.Stmts {
		switch s := statement.(type) {
		case *syntax.DefStmt:
			if isTestName(s.Name.Name) {
				addName(defined, s.Name.Name, s.Name.NamePos)
			}
		case *syntax.ExprStmt:
			if name, ok := f.declaredTestName(s.X); ok {
				addName(declared, name, syntax.Start(s))
			}
		}
	}
}

func (f *File) declaredTestName(expr syntax.Expr) (string, bool) {
	call, ok := expr.(*syntax.CallExpr)
	if !ok || f.structureOf(call) != decl.DeclaresTest {
		return "", false
	}
	s := f.builtinCalled(call)
	if argumentFor(call, s, "cases") != nil {
		return "", false
	}
	if name := argumentFor(call, s, "name"); name != nil {
		return f.constantText(name)
	}
	if fn, ok := f.FunctionOf(argumentFor(call, s, s.Callback.Param)); ok && len(call.Args) == 1 && fn.Name != "lambda" {
		return fn.Name, true
	}
	return "", false
}

var testLikeName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[Tt]est[_A-Z0-9]|TEST_|[^_].*_test$)`) })

// checkUnreachableTests reports a function that is named like a test, is not one, and is never referenced.
func (f *File) checkUnreachableTests() {
	mentions := map[*syntax.Ident]int{}
	var candidates []*syntax.Ident
	syntax.Walk(f.Syntax, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Ident); ok && f.variables[declaration(name)] != nil && testLikeName().MatchString(name.Name) {
			if first := declaration(name); name.NamePos == first.NamePos {
				candidates = append(candidates, first)
			} else {
				mentions[first]++
			}
		}
		return true
	})
	tests, isSuite := f.testDefs(), len(candidates) > 0 && f.IsSuite()
	for _, name := range candidates {
		if _, isFunction := f.FunctionOf(name); !isFunction || mentions[name] > 0 || f.hasTooManyProblems() {
			continue
		}
		switch {
		case isTestName(name.Name) && !slices.ContainsFunc(tests, func(def *syntax.DefStmt) bool { return def.Name == name }):
			f.reportf(name.NamePos, "%s would never run: a test is a def at the top level of its own file, or is given to test(...)",
				name.Name)
		case !isTestName(name.Name) && isSuite:
			f.reportf(name.NamePos, "%s would never run: a test's name starts with test_; rename it, or write test(%[1]s)", name.Name)
		}
	}
}
