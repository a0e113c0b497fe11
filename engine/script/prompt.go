package script

import (
	"fmt"
	"maps"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// Prompt checks and evaluates what a person types, one entry after another.
type Prompt struct {
	loader     *Loader
	evaluation *evaluation
	variables  starlark.StringDict
	entries    int
}

// Prompt returns a prompt with the given initial variables, which may be nil.
// It resolves relative paths from the working folder.
func (l *Loader) Prompt(thread *starlark.Thread, predeclared, variables starlark.StringDict) *Prompt {
	p := &Prompt{loader: l, evaluation: l.newEvaluation(thread, predeclared), variables: starlark.StringDict{}}
	maps.Copy(p.variables, variables)
	return p
}

// Variables returns the variables that the entries so far have bound.
func (p *Prompt) Variables() starlark.StringDict { return p.variables }

// Entry is checked text that is ready to run.
type Entry struct {
	*File
	prompt *Prompt
}

// Read checks one or more statements. The error is Problems.
func (p *Prompt) Read(text string) (Entry, error) {
	p.entries++
	file := &File{Path: fmt.Sprintf("<entry %d>", p.entries), loader: p.loader, isEntry: true}
	p.loader.mu.Lock()
	clear(p.loader.byPath) // so that loading a library again picks up its edits
	p.loader.byName[file.Path] = file
	p.loader.analyse(file, []byte(text), p.variables.Has)
	p.loader.mu.Unlock()
	if problems := file.Problems(); len(problems) > 0 {
		return Entry{}, problems
	}
	return Entry{file, p}, nil
}

// IsDisplayOnly reports whether the entry is a single expression that was typed only to see its
// value. In a scenario, such a statement would be an error or have no effect.
func (e Entry) IsDisplayOnly() bool {
	if e.resultStmt == nil || len(e.Syntax.Stmts) > 1 {
		return false
	}
	call, ok := unparen(e.resultStmt.X).(*syntax.CallExpr)
	if !ok {
		return true
	}
	s := e.builtinOf(call.Fn, maxInferenceDepth)
	if s == nil {
		return BuiltinName(call.Fn) != ""
	}
	return s.MustUse || isLocatorOrCondition(s.Returns) || s.Effect == decl.Builds
}

// Run evaluates the entry. It returns the value of a final expression, or None.
func (e Entry) Run() (starlark.Value, error) {
	const resultName = "<shown>"
	options := Dialect()
	options.LoadBindsGlobally = true
	tree, err := options.Parse(e.Path, e.Text, 0)
	if err != nil {
		return nil, err
	}
	if last := len(tree.Stmts) - 1; e.resultStmt != nil {
		value := tree.Stmts[last].(*syntax.ExprStmt).X
		name := &syntax.Ident{NamePos: syntax.Start(value), Name: resultName}
		tree.Stmts[last] = &syntax.AssignStmt{OpPos: name.NamePos, Op: syntax.EQ, LHS: name, RHS: value}
	}
	addGuards(tree)

	evaluation := e.prompt.evaluation
	globals := maps.Clone(evaluation.predeclared)
	maps.Copy(globals, e.prompt.variables)
	globals[resultName] = starlark.None
	defer evaluation.loadFrom(e.File)()
	err = starlark.ExecREPLChunk(tree, evaluation.thread, globals)
	for _, v := range e.variables {
		if name := v.bindings[0].Name; globals.Has(name) && (v.imported != nil || e.Global(name) != nil) {
			e.prompt.variables[name] = globals[name]
		}
	}
	return globals[resultName], err
}
