package script

import "go.starlark.net/syntax"

// checkCapture reports a callback that runs after its loop has ended and reads a
// variable that the loop changes.
func (f *File) checkCapture(loop syntax.Node, vars syntax.Expr, body []syntax.Stmt) {
	var changing map[*syntax.Ident]bool
	seen := map[Function]bool{}
	syntax.Walk(loop, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return !f.hasTooManyProblems()
		}
		builtin := f.builtinCalled(call)
		if builtin == nil || builtin.Callback == nil || builtin.Callback.CaptureAdvice == "" {
			return !f.hasTooManyProblems()
		}
		if changing == nil {
			changing = f.loopVariables(vars, body)
		}
		for _, arg := range call.Args {
			_, value := splitKeyword(arg)
			fn, ok := f.FunctionOf(value)
			if !ok || seen[fn] {
				continue
			}
			seen[fn] = true
			if name := fn.firstUse(changing); name != nil {
				f.reportf(name.NamePos,
					"the loop variable %s is captured by %s, whose function runs later and sees only its last value; %s",
					name.Name, builtin.Name, builtin.Callback.CaptureAdvice)
			}
		}
		return true
	})
}

// loopVariables returns a loop's own variables. It adds those that only the body assigns,
// unless the body has a break or a return, which may end the loop right after the assignment.
func (f *File) loopVariables(vars syntax.Expr, body []syntax.Stmt) map[*syntax.Ident]bool {
	changing := map[*syntax.Ident]bool{}
	walkTargets(vars, func(name *syntax.Ident) { changing[declaration(name)] = true })
	assigned, stops := map[*syntax.Ident]int{}, false
	walkScope(body, func(node syntax.Node) {
		switch n := node.(type) {
		case *syntax.AssignStmt:
			walkTargets(n.LHS, func(name *syntax.Ident) { assigned[declaration(name)]++ })
		case *syntax.ReturnStmt:
			stops = true
		case *syntax.BranchStmt:
			stops = stops || n.Token == syntax.BREAK
		}
	})
	for first, count := range assigned {
		if v := f.variables[first]; !stops && v != nil && len(v.bindings) == count && (count > 1 || f.literal(v.value) == nil) {
			changing[first] = true
		}
	}
	delete(changing, nil)
	return changing
}

func (fn Function) firstUse(variables map[*syntax.Ident]bool) (found *syntax.Ident) {
	for _, statement := range fn.Body {
		syntax.Walk(statement, func(node syntax.Node) bool {
			if name, ok := node.(*syntax.Ident); ok && found == nil && variables[declaration(name)] {
				found = name
			}
			return found == nil
		})
	}
	return found
}
