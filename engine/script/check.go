package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
)

// check runs the static check on one file, whose libraries are already checked. It
// reports only what is certainly wrong, because any problem stops the run.
func (f *File) check(isPromptVariable func(string) bool) {
	// Treat every free name as predeclared, and leave unknown names to checkName. The
	// resolver's own suggestions leave out the builtins and take quadratic time.
	isPredeclared := func(name string) bool { return f.loader.names.IsPredeclared(name) || !starlark.Universe.Has(name) }
	unresolved, _ := errors.AsType[resolve.ErrorList](resolve.REPLChunk(f.Syntax, isPromptVariable, isPredeclared, starlark.Universe.Has))
	for _, e := range unresolved {
		f.reportf(e.Pos, "%s", e.Msg)
	}
	f.collectVariables()
	f.readIgnoreComments()
	f.returnsChecked, f.functionEffects = map[*resolve.Function]bool{}, map[*resolve.Function]effects{}
	f.topLevelAction = sync.OnceValues(func() (action, bool) { return f.firstAction(f.Syntax.Stmts) })
	if statements := f.Syntax.Stmts; f.isEntry && len(statements) > 0 {
		f.resultStmt, _ = statements[len(statements)-1].(*syntax.ExprStmt)
	}

	syntax.Walk(f.Syntax, func(node syntax.Node) bool {
		if node == nil || f.hasTooManyProblems() {
			return false
		}
		f.checkNode(node)
		return true
	})
	f.checkShadowing(f.Syntax.Stmts, true)
	f.checkTestNames()
	f.checkTopLevel()
}

func (f *File) hasTooManyProblems() bool { return len(f.problems) > maxProblems }

func (f *File) checkNode(node syntax.Node) {
	if tested := truthTested(node); tested != nil {
		f.checkTruth(*tested)
	}
	switch n := node.(type) {
	case *syntax.Ident:
		f.checkName(n)
	case *syntax.DotExpr:
		f.checkAttribute(n)
	case *syntax.CallExpr:
		f.checkCall(n)
	case *syntax.LoadStmt:
		f.checkLoad(n)
	case *syntax.ExprStmt:
		if n != f.resultStmt {
			f.checkDropped(n.X)
		}
	case *syntax.DefStmt:
		f.checkShadowing(n.Body, false)
	case *syntax.BinaryExpr:
		f.checkPercent(n)
		f.checkComparison(n)
	case *syntax.ForStmt:
		f.checkIterable(n.X)
		f.checkCapture(n, n.Vars, n.Body)
	case *syntax.WhileStmt:
		f.checkCapture(n, nil, n.Body)
	case *syntax.ForClause:
		f.checkIterable(n.X)
	case *syntax.Comprehension:
		vars := &syntax.TupleExpr{}
		for _, clause := range n.Clauses {
			if loop, ok := clause.(*syntax.ForClause); ok {
				vars.List = append(vars.List, loop.Vars)
			}
		}
		f.checkCapture(n.Body, vars, nil)
	}
}

func (f *File) checkName(name *syntax.Ident) {
	if BuiltinName(name) == "" || f.loader.names.IsBuiltin(name.Name) || slices.Contains([]string{stdWarn, stdGoal, stdShown}, name.Name) {
		return
	}
	if later := f.Global(name.Name); later != nil {
		f.reportf(name.NamePos, "%s is used before line %d defines it", name.Name, later.NamePos.Line)
	} else {
		f.reportf(name.NamePos, "unknown name %q%s", name.Name, f.suggestName(name))
	}
}

// maxSuggestionCandidates limits how many variables a misspelt name is compared with.
const maxSuggestionCandidates = 2000

func (f *File) suggestName(name *syntax.Ident) string {
	if advice, ok := adviceByName[name.Name]; ok {
		return "; " + advice
	}
	for _, load := range f.loads {
		if load.file.Global(name.Name) != nil {
			return fmt.Sprintf("; add %q to the load of %q", name.Name, load.module)
		}
	}
	var known []string
	if len(f.variables) <= maxSuggestionCandidates {
		for _, variable := range f.VariablesAt(name.NamePos) {
			known = append(known, variable.Name)
		}
	}
	known = slices.Concat(known, f.loader.names.Predeclared(), starlark.Universe.Keys())
	if near := fault.DidYouMean(name.Name, known); near != "" {
		return near
	}
	for _, s := range f.loader.names.Signatures {
		if !s.Method && strings.HasSuffix(s.Name, "."+name.Name) {
			return fmt.Sprintf("; did you mean %q?", s.Name)
		}
	}
	return ""
}

func (f *File) checkAttribute(dot *syntax.DotExpr) {
	name := dot.Name.Name
	owner, attributes := f.AttributesOf(dot.X)
	if attributes == nil || slices.Contains(attributes, name) {
		return
	}
	advice := fault.DidYouMean(name, attributes)
	if foreign, ok := adviceByName[owner+"."+name]; ok {
		advice = "; " + foreign
	} else if s := f.loader.names.Function(name); s != nil && owner == "locator" {
		advice = fmt.Sprintf("; write %s(target, ...), with the locator as the target", name)
	} else if advice == "" && len(attributes) <= 16 {
		advice = "; it has " + strings.Join(attributes, ", ")
	}
	if shadowed := f.shadowedBuiltin(dot.X); shadowed != "" && slices.Contains(f.loader.names.Members(shadowed), name) {
		f.reportShadowing(unparen(dot.X).(*syntax.Ident))
		return
	}
	f.reportf(dot.Name.NamePos, "%s has no member %q%s", owner, name, advice)
}

func (f *File) checkLoad(load *syntax.LoadStmt) {
	library := f.Library(load.ModuleName())
	if library == nil || library.Syntax == nil || f.hasTooManyProblems() {
		return
	}
	for _, name := range load.From {
		if library.Global(name.Name) != nil || f.hasTooManyProblems() {
			continue
		}
		var public []string
		if len(library.globals) <= maxSuggestionCandidates {
			public = library.PublicNames()
		}
		f.reportf(name.NamePos, "%s does not define %q%s", library.Path, name.Name, fault.DidYouMean(name.Name, public))
	}
	if action, found := library.topLevelAction(); found {
		f.reportf(load.Module.TokenPos, "a library's top level can only have declarations, and %s calls %s: move that into a function",
			action.pos, action.name)
	}
}

func (f *File) checkIterable(expr syntax.Expr) {
	if t, ok := f.TypeOf(expr); ok && isOnly(t, "string") {
		f.reportf(syntax.Start(expr), "a string is not iterable; %s", charsAdvice)
	} else if ok && isOnly(t, "locator") {
		f.reportf(syntax.Start(expr), "a locator is not iterable; loop over read_all(locator), or use .nth(i)")
	}
}

// checkPercent reports a width or precision in a % format, which Python supports and Starlark does not.
func (f *File) checkPercent(operation *syntax.BinaryExpr) {
	template, ok := stringLiteral(operation.X)
	if !ok || operation.Op != syntax.PERCENT {
		return
	}
	for {
		if _, template, ok = strings.Cut(template, "%"); !ok || template == "" {
			return
		}
		if strings.ContainsAny(template[:1], ".-+0123456789") {
			f.reportf(syntax.Start(operation), "%% takes no width or precision; %s", formatAdvice)
			return
		}
		template = template[1:]
	}
}
