package script

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
	"kasmstar/engine/decl"
	"kasmstar/engine/script/lex"
	"kasmstar/report"
)

// Warning is code that may pass without proving anything. Unlike a Problem, it does not stop a run.
type Warning struct {
	Pos syntax.Position
	decl.Warning
}

// Report returns the warning as the record holds it.
func (w Warning) Report() report.Warning {
	return report.Warning{Code: w.Code, Message: w.Message, Try: w.Try, File: w.Pos.Filename(), Line: int(w.Pos.Line)}
}

// Warnings returns the warnings about this file alone that can be known without a run, except those that a comment silences.
func (f *File) Warnings() []Warning {
	if f.Syntax == nil || len(f.problems) > 0 || f.isStd() {
		return nil
	}
	f.loader.mu.Lock()
	defer f.loader.mu.Unlock()
	var all []Warning
	add := func(pos syntax.Position, warning *decl.Warning) {
		if warning != nil && len(all) < maxProblems && !f.silences(pos.Line, warning.Code) {
			all = append(all, Warning{pos, *warning})
		}
	}
	for _, def := range f.testDefs() {
		if fn, ok := f.FunctionOf(def.Name); ok {
			add(def.Def, fn.emptyWarning())
		}
	}
	syntax.Walk(f.Syntax, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			f.reviewCall(n, add)
		case *syntax.ExprStmt:
			add(syntax.Start(n), f.droppedCallWarning(n))
		}
		return true
	})
	for pos, watched := range f.watchedExprs() {
		if watched.certain {
			add(position(f.Path, int(pos.line), int(pos.column)), &watched.warning)
		}
	}
	slices.SortStableFunc(all, func(a, b Warning) int { return comparePositions(a.Pos, b.Pos) })
	return slices.CompactFunc(all, func(a, b Warning) bool { return a.Pos.Line == b.Pos.Line && a.Warning == b.Warning })
}

func (f *File) isStd() bool { return strings.HasPrefix(f.Path, StdPrefix) }

// reviewCall finds the warnings about the arguments of a builtin.
func (f *File) reviewCall(call *syntax.CallExpr, add func(syntax.Position, *decl.Warning)) {
	s := f.builtinCalled(call)
	if s == nil {
		return
	}
	for _, p := range s.Params {
		if p.Suspect == nil {
			continue
		}
		if value := f.likelyValue(argumentFor(call, s, p.Name)); value != nil {
			add(calleePosition(call), p.Suspect(value))
		}
	}
	add(calleePosition(call), f.selectorWarning(call, s))
	if s.Callback == nil {
		return
	}
	switch fn, ok := f.FunctionOf(argumentFor(call, s, s.Callback.Param)); {
	case ok && s.Callback.Result == decl.ResultPolled:
		add(calleePosition(call), fn.staticPollWarning())
	case ok && s.Callback.Result == decl.ResultUnchecked && s.Structure != decl.DeclaresHook && fn.File == f:
		add(fn.Pos, fn.emptyWarning())
	}
}

// ignoreComment starts a comment that silences warnings, as in "# kasmstar: ignore page-error, traceback".
const ignoreComment = "kasmstar: ignore"

// readIgnoreComments notes which codes each line silences. A comment that is alone on its line applies to the next
// statement, and any other to the statement or the header of a block that it is part of.
func (f *File) readIgnoreComments() {
	if !strings.Contains(f.Text, ignoreComment) {
		return
	}
	f.ignored = map[int32][]report.WarningCode{}
	var codes []report.WarningCode
	firstLine, depth := 0, 0
	apply := func(lastLine int) {
		for line := firstLine; line <= lastLine && len(codes) > 0; line++ {
			f.ignored[int32(line)] = codes
		}
		codes, firstLine = nil, 0
	}
	for token := range lex.Tokens(f.Text + "\n") {
		switch {
		case token.Kind == lex.Comment:
			codes = append(codes, f.ignoredCodes(token)...)
		case token.Kind != lex.LineEnd && firstLine == 0:
			firstLine = token.Line
		case token.Kind == lex.LineEnd && depth == 0 && firstLine > 0:
			apply(token.Line)
		}
		depth += token.Nesting()
	}
}

// ignoredCodes returns the codes that a comment lists. The text after a second "#" is the author's reason.
func (f *File) ignoredCodes(comment lex.Token) (codes []report.WarningCode) {
	list, ok := strings.CutPrefix(strings.TrimSpace(comment.Text[1:]), ignoreComment)
	if !ok {
		return nil
	}
	list, _, _ = strings.Cut(list, "#")
	names, pos := strings.Fields(strings.ReplaceAll(list, ",", " ")), position(f.Path, comment.Line, comment.Column)
	if len(names) == 0 {
		f.reportf(pos, "this comment names no warning to ignore; write its code, as in: # %s %s", ignoreComment, report.PageError)
	}
	for _, name := range names {
		if codes = append(codes, report.WarningCode(name)); !slices.Contains(report.WarningCodes, report.WarningCode(name)) {
			f.reportf(pos, "%q is not a warning code%s", name, fault.DidYouMean(name, report.WarningCodeNames()))
			break
		}
	}
	return codes
}

func (f *File) silences(line int32, code report.WarningCode) bool {
	return slices.Contains(f.ignored[line], code)
}

// Silences reports whether a comment silences a code at a position.
func (l *Loader) Silences(pos syntax.Position, code report.WarningCode) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	file := l.byName[pos.Filename()]
	return file != nil && file.silences(pos.Line, code)
}
