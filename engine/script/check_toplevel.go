package script

import (
	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// checkTopLevel reports actions where only declarations are allowed.
func (f *File) checkTopLevel() {
	if f.isEntry {
		return
	}
	if f.IsSuite() {
		if action, found := f.topLevelAction(); found {
			f.reportf(action.pos, "a suite's top level can only have declarations: move %s into a test, or into setup(fn)", action.name)
		}
	} else if last := f.scenarioStatement(); last >= 0 {
		if action, found := f.firstAction(f.Syntax.Stmts[:last]); found {
			f.reportf(syntax.Start(f.Syntax.Stmts[last]), "scenario(...) must come before any action, and line %d calls %s",
				action.pos.Line, action.name)
		}
	}
}

// action is a call that needs a running scenario.
type action struct {
	name string
	pos  syntax.Position
}

// firstAction returns the first action in the statements, or in the functions that they call.
func (f *File) firstAction(statements []syntax.Stmt) (action, bool) {
	return f.findAction(statements, map[*resolve.Function]bool{})
}

func (f *File) findAction(statements []syntax.Stmt, visited map[*resolve.Function]bool) (first action, found bool) {
	walkScope(statements, func(node syntax.Node) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || found {
			return
		}
		if s := f.builtinOf(call.Fn, maxInferenceDepth); s != nil {
			first, found = action{s.Name, syntax.Start(call)}, s.Effect >= decl.Reads && !s.ReadsData
		} else if fn, ok := f.FunctionOf(call.Fn); ok && !visited[fn.Function] {
			visited[fn.Function] = true
			first, found = fn.File.findAction(unconditionalPrefix(fn.Body), visited)
			first.pos = syntax.Start(call)
		}
	})
	return first, found
}

// unconditionalPrefix returns the statements before a body's first branch or loop.
func unconditionalPrefix(body []syntax.Stmt) []syntax.Stmt {
	for i, statement := range body {
		switch statement.(type) {
		case *syntax.IfStmt, *syntax.ForStmt, *syntax.WhileStmt:
			return body[:i]
		}
	}
	return body
}
