package script

// This file holds the guards for the warnings that depend on a value at run time.

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
	"kasmstar/report"
)

const (
	guardWatched = "<watched>"
	guardCallee  = "<callee>"
	// stdWarn is the function through which @std gives a warning. It is not in the reference, but a copy of an @std file may use it.
	stdWarn = "_warn"

	watcherKey = "kasmstar.script.watcher"
)

// watchedExpr is an expression that deserves a warning if it gives a bool or, for a loop, an empty sequence.
type watchedExpr struct {
	warning decl.Warning
	isLoop  bool
	// certain is set when that is known without a run.
	certain bool
}

// watchedExprs returns the file's watched expressions by their start. The caller holds the loader's lock.
func (f *File) watchedExprs() map[lineAndColumn]watchedExpr {
	if f.watched == nil && !f.isStd() && !f.isEntry {
		f.watched = map[lineAndColumn]watchedExpr{}
		f.watchUnreadVariables(f.watched)
		f.watchLoops(f.watched)
	}
	return f.watched
}

// Watcher receives the warnings of the code that runs on a thread.
type Watcher struct {
	warn  func(decl.Warning)
	loops []*watchedLoop
}

type watchedLoop struct {
	Warning
	ran bool
}

// Watch makes a thread call warn for each warning about the statement that is running.
func Watch(thread *starlark.Thread, warn func(decl.Warning)) *Watcher {
	w := &Watcher{warn: warn}
	thread.SetLocal(watcherKey, w)
	return w
}

// EmptyLoops returns a warning for each loop with checks that was reached, and had no item on any occasion.
func (w *Watcher) EmptyLoops() (warnings []Warning) {
	for _, loop := range w.loops {
		if !loop.ran {
			warnings = append(warnings, loop.Warning)
		}
	}
	return warnings
}

func (w *Watcher) noteLoop(warning Warning, hasItems bool) {
	i := slices.IndexFunc(w.loops, func(loop *watchedLoop) bool { return loop.Pos == warning.Pos })
	if i < 0 {
		i, w.loops = len(w.loops), append(w.loops, &watchedLoop{Warning: warning})
	}
	w.loops[i].ran = w.loops[i].ran || hasItems
}

// addWatchGuards rewrites a fresh parse of the file. It must come before addGuards, which moves expressions.
func (f *File) addWatchGuards(tree *syntax.File) {
	f.loader.mu.Lock()
	watched := f.watchedExprs()
	f.loader.mu.Unlock()
	wrapIfWatched := func(expr *syntax.Expr) {
		if _, ok := watched[keyOf(syntax.Start(*expr))]; ok {
			*expr = guardCall(guardWatched, syntax.Start(*expr), *expr)
		}
	}
	for _, node := range allNodes(tree) {
		switch n := node.(type) {
		case *syntax.AssignStmt:
			wrapIfWatched(&n.RHS)
		case *syntax.ForStmt:
			wrapIfWatched(&n.X)
		case *syntax.ForClause:
			wrapIfWatched(&n.X)
		case *syntax.ExprStmt:
			if call, ok := unparen(n.X).(*syntax.CallExpr); ok && !f.isStd() && truthGuardOf(call) == "" {
				call.Fn = guardCall(guardCallee, syntax.Start(call), call.Fn)
			}
		}
	}
}

func (l *Loader) watchGuards() starlark.StringDict {
	all := starlark.StringDict{stdGoal: starlark.NewBuiltin(stdGoal, newGoal), stdShown: starlark.NewBuiltin(stdShown, withoutInvisible)}
	add := func(name string, arity int, guard func(*starlark.Thread, *Watcher, starlark.Tuple) starlark.Value) {
		call := func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
			if len(args) != arity {
				return nil, fmt.Errorf("%s: got %d arguments, want %d", name, len(args), arity)
			}
			if w, ok := thread.Local(watcherKey).(*Watcher); ok {
				return guard(thread, w, args), nil
			}
			return args[0], nil
		}
		all[name] = starlark.NewBuiltin(name, call)
	}
	add(guardWatched, 1, l.judgeWatched)
	add(guardCallee, 1, l.watchResult)
	add(stdWarn, 2, func(_ *starlark.Thread, w *Watcher, args starlark.Tuple) starlark.Value {
		w.warn(decl.Warning{Code: report.CannotFail, Message: decl.TextOf(args[0]), Try: decl.TextOf(args[1])})
		return starlark.None
	})
	return all
}

func (l *Loader) judgeWatched(thread *starlark.Thread, w *Watcher, args starlark.Tuple) starlark.Value {
	value, pos := args[0], thread.CallFrame(1).Pos
	l.mu.Lock()
	watched := l.byName[pos.Filename()].watched[keyOf(pos)]
	l.mu.Unlock()
	if watched.isLoop {
		w.noteLoop(Warning{pos, watched.warning}, starlark.Len(value) != 0)
	} else if _, isBool := value.(starlark.Bool); isBool && watched.warning.Code != "" {
		w.warn(watched.warning)
	}
	return value
}

// watchResult is given the function that a statement calls. If dropping a bool from it would be a mistake, it wraps the function.
func (l *Loader) watchResult(_ *starlark.Thread, w *Watcher, args starlark.Tuple) starlark.Value {
	callee := args[0]
	l.mu.Lock()
	defer l.mu.Unlock()
	fn, known := l.sourceOf(callee)
	if !known || !fn.onlyAnswers() {
		return callee
	}
	call := func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		result, err := starlark.Call(thread, callee, args, kwargs)
		if _, isBool := result.(starlark.Bool); isBool {
			w.warn(*fn.droppedWarning())
		}
		return result, err
	}
	return starlark.NewBuiltin(guardCallee, call)
}
