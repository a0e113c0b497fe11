package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
)

// The keys of a thread's locals.
const (
	loadingKey  = "kasmstar.script.loading"
	topLevelKey = "kasmstar.script.toplevel"
)

// InLibrary reports whether the top level of a loaded file is running.
func InLibrary(thread *starlark.Thread) bool {
	depth, _ := thread.Local(loadingKey).(*int)
	return depth != nil && *depth > 0
}

// LoadingFile returns the path of the innermost file whose top level is running.
func LoadingFile(thread *starlark.Thread) string {
	for _, frame := range slices.Backward(thread.CallStack()) {
		if frame.Name == "<toplevel>" {
			return frame.Pos.Filename()
		}
	}
	return ""
}

// FileID returns the same text for every path of one file. It is valid UTF-8, which a path need not be.
func FileID(path string) string { return strconv.Quote(canonicalPath(path)) }

// ExecAsLibrary evaluates the file as a load statement would.
func (f *File) ExecAsLibrary(thread *starlark.Thread, predeclared starlark.StringDict) error {
	e := f.loader.newEvaluation(thread, predeclared)
	e.loading++
	defer func() { e.loading-- }()
	_, err := e.run(f, -1)
	return err
}

// Exec evaluates the file and, once each, the files that it loads. It sets the
// thread's Load. Nothing is frozen, since no two scenarios share a process.
func (f *File) Exec(thread *starlark.Thread, predeclared starlark.StringDict) (starlark.StringDict, error) {
	e := f.loader.newEvaluation(thread, predeclared)
	globals, err := e.run(f, -1)
	topLevel := starlark.StringDict{}
	for name, v := range f.variables {
		if v.imported != nil && e.libraries[v.imported.library].Has(v.imported.name) {
			topLevel[name.Name] = e.libraries[v.imported.library][v.imported.name]
		}
	}
	maps.Copy(topLevel, globals)
	thread.SetLocal(topLevelKey, topLevel)
	return globals, err
}

// TopLevel returns the top-level names, including loaded ones, that were bound when
// the thread's last Exec ended.
func TopLevel(thread *starlark.Thread) starlark.StringDict {
	names, _ := thread.Local(topLevelKey).(starlark.StringDict)
	return names
}

// ExecHead evaluates the file up to and including its scenario(...) statement.
// It evaluates nothing if there is no such statement.
func (f *File) ExecHead(thread *starlark.Thread, predeclared starlark.StringDict) (starlark.StringDict, error) {
	last := f.scenarioStatement()
	if last < 0 {
		return starlark.StringDict{}, nil
	}
	globals, err := f.loader.newEvaluation(thread, predeclared).run(f, last)
	if errors.Is(err, errHeadDone) {
		err = nil
	}
	return globals, err
}

// scenarioStatement returns the index of the last top-level statement that calls scenario, or -1.
func (f *File) scenarioStatement() int {
	last := -1
	for i := range f.Syntax.Stmts {
		walkScope(f.Syntax.Stmts[i:i+1], func(node syntax.Node) {
			if call, ok := node.(*syntax.CallExpr); ok && f.structureOf(call) == decl.DescribesScenario {
				last = i
			}
		})
	}
	return last
}

// evaluation is one run of a file, with its own instance of each library.
type evaluation struct {
	thread      *starlark.Thread
	predeclared starlark.StringDict
	libraries   map[*File]starlark.StringDict
	loading     int
}

func (l *Loader) newEvaluation(thread *starlark.Thread, predeclared starlark.StringDict) *evaluation {
	e := &evaluation{thread: thread, predeclared: guards(), libraries: map[*File]starlark.StringDict{}}
	maps.Copy(e.predeclared, l.watchGuards())
	maps.Copy(e.predeclared, predeclared)
	e.predeclared[guardScope] = starlark.NewBuiltin(guardScope, enterScope)
	thread.SetLocal(loadingKey, &e.loading)
	return e
}

// run evaluates a file up to and including the statement last, or all of it for -1.
func (e *evaluation) run(f *File, last int) (starlark.StringDict, error) {
	// Parse again, so that adding the guards does not change f.Syntax.
	tree, err := Dialect().Parse(f.Path, f.Text, 0)
	if err != nil {
		return nil, err
	}
	f.addWatchGuards(tree)
	if last >= 0 {
		stopAfter(tree, last)
	}
	addGuards(tree)
	if e.thread.Local(scopesKey) != nil && !f.isStd() {
		addScopeGuards(tree)
	}
	program, err := starlark.FileProgram(tree, e.predeclared.Has)
	if err != nil {
		return nil, err
	}
	defer e.loadFrom(f)()
	return program.Init(e.thread, e.predeclared)
}

// loadFrom makes the thread resolve loads to a file's libraries, until undo is called.
func (e *evaluation) loadFrom(f *File) (undo func()) {
	outer := e.thread.Load
	e.thread.Load = func(_ *starlark.Thread, module string) (starlark.StringDict, error) {
		library := f.Library(module)
		if library == nil {
			return nil, fmt.Errorf("%s has not been read", module)
		}
		if globals, ok := e.libraries[library]; ok {
			return globals, nil
		}
		e.loading++
		defer func() { e.loading-- }()
		globals, err := e.run(library, -1)
		if err == nil {
			e.libraries[library] = globals
		}
		return globals, err
	}
	return func() { e.thread.Load = outer }
}
