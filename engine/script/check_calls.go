package script

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"kasmstar/engine/decl"
	"kasmstar/engine/script/re"
)

// builtinCalled returns the signature of the builtin that a call names directly, or nil.
func (f *File) builtinCalled(call *syntax.CallExpr) *decl.Signature {
	return f.loader.names.Function(BuiltinName(call.Fn))
}

// structureOf returns the decl.Structure of the builtin that a call names, or 0.
func (f *File) structureOf(call *syntax.CallExpr) decl.Structure {
	if s := f.builtinCalled(call); s != nil {
		return s.Structure
	}
	return 0
}

// argumentFor returns the argument that a call gives for a parameter, or nil.
func argumentFor(call *syntax.CallExpr, s *decl.Signature, param string) syntax.Expr {
	return argument(call, slices.IndexFunc(s.Params, func(p decl.Param) bool { return p.Name == param }), param)
}

func (f *File) checkCall(call *syntax.CallExpr) {
	if s := f.SignatureOf(call.Fn); s != nil {
		f.checkArguments(call, s)
	} else {
		f.checkCallable(call)
	}
	if s := f.builtinCalled(call); s != nil && s.Callback != nil {
		f.checkCallback(s, argumentFor(call, s, s.Callback.Param))
	}
	// The rest are Starlark's own and the re module, which have no signatures.
	switch name := BuiltinName(call.Fn); {
	case name == "bool" && len(call.Args) == 1:
		f.checkTruth(call.Args[0])
	case strings.HasPrefix(name, "re.") && name != "re.escape":
		pattern := argument(call, 0, "pattern")
		if text, ok := f.constantText(pattern); ok {
			if _, err := re.Compile(text); err != nil {
				f.reportf(syntax.Start(pattern), "%s: %v", name, err)
			}
		}
	}
}

func (f *File) checkCallable(call *syntax.CallExpr) {
	if module, ok := call.Fn.(*syntax.Ident); ok && BuiltinName(module) != "" && f.loader.names.Members(module.Name) != nil {
		members := strings.Join(f.loader.names.Members(module.Name), ", ")
		f.reportf(module.NamePos, "%s is a module, not a function; it has %s", module.Name, members)
		return
	}
	if dot, ok := call.Fn.(*syntax.DotExpr); ok {
		if owner, ok := f.TypeOf(dot.X); ok && slices.Contains(owner.Fields, dot.Name.Name) {
			f.reportf(dot.Name.NamePos, "%s.%s is a field, not a method: leave out the parentheses", owner.Name, dot.Name.Name)
			return
		}
	}
	t, ok := f.TypeOf(call.Fn)
	if !ok || len(t.Accepts) == 0 || overlaps(t.Accepts, decl.Function.Accepts) {
		return
	}
	if f.shadowedBuiltin(call.Fn) != "" {
		f.reportShadowing(unparen(call.Fn).(*syntax.Ident))
	} else if _, isResult := call.Fn.(*syntax.CallExpr); !isResult {
		f.reportf(syntax.Start(call.Fn), "a value of type %s cannot be called", t.Name)
	}
}

func overlaps(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// maxArguments is the resolver's limit on the positional, and on the named, arguments of a call.
const maxArguments = 255

func (f *File) checkArguments(call *syntax.CallExpr, s *decl.Signature) {
	var positional, named []syntax.Expr
	var keywords []string
	hasSpread := false
	for _, arg := range call.Args {
		if name, _ := splitKeyword(arg); name != nil {
			named, keywords = append(named, arg), append(keywords, name.Name)
		} else if spreadOperator(arg) != syntax.ILLEGAL {
			hasSpread = true
		} else {
			positional = append(positional, arg)
		}
	}
	if max(len(positional), len(named)) > maxArguments {
		return
	}
	args := slices.Concat(positional, named)
	params, mismatches := s.Match(len(positional), keywords)
	for _, mismatch := range mismatches {
		if mismatch.Argument >= 0 {
			f.reportf(syntax.Start(args[mismatch.Argument]), "%s", mismatch.Message)
		} else if !hasSpread && mismatches[0].Argument < 0 { // otherwise a misspelt keyword probably explains the missing argument
			f.reportf(calleePosition(call), "%s", mismatch.Message)
		}
	}
	for i, p := range params {
		if _, value := splitKeyword(args[i]); p != nil {
			f.checkArgument(s, p, value)
		}
	}
}

// calleePosition returns the position of the last name in a chain of calls.
func calleePosition(call *syntax.CallExpr) syntax.Position {
	if dot, ok := call.Fn.(*syntax.DotExpr); ok && BuiltinName(dot) == "" {
		return dot.Name.NamePos
	}
	return syntax.Start(call)
}

func (f *File) checkArgument(s *decl.Signature, p *decl.Param, arg syntax.Expr) {
	if value := f.constant(arg); value != nil {
		if err := s.CheckArgument(p, value); err != nil {
			f.reportf(syntax.Start(arg), "%v", err)
		} else if path, ok := value.(starlark.String); ok && p.Type.File {
			f.checkFile(s, arg, string(path))
		}
		return
	}
	if t, ok := f.TypeOf(arg); ok && len(t.Accepts) > 0 && len(p.Type.Accepts) > 0 && !overlaps(t.Accepts, p.Type.Accepts) {
		f.reportf(syntax.Start(arg), "%s: %s: got %s, want %s", s.Name, p.Name, t.Name, p.Type.Name)
		return
	}
	if call, ok := arg.(*syntax.CallExpr); ok && p.Type.Wrapper != "" && BuiltinName(call.Fn) == p.Type.Wrapper && len(call.Args) == 1 {
		_, wrapped := splitKeyword(call.Args[0])
		f.checkArgument(s, &decl.Param{Name: p.Name, Type: p.Type}, wrapped)
	}
	if list, ok := arg.(*syntax.ListExpr); ok && p.Type.Item != nil {
		for _, item := range list.List {
			f.checkArgument(s, &decl.Param{Name: p.Name, Type: *p.Type.Item}, item)
		}
	}
	// A call that acts and returns nothing cannot be the function that was wanted.
	if call, ok := arg.(*syntax.CallExpr); ok && slices.Equal(p.Type.Accepts, decl.Function.Accepts) {
		if inner := f.builtinOf(call.Fn, maxInferenceDepth); inner != nil && inner.Effect.IsRow() && inner.Returns.Name == "" {
			f.reportf(syntax.Start(arg), "%s: %s: want a function, and this calls %s at once; write lambda: %[3]s(...)",
				s.Name, p.Name, inner.Name)
		}
	}
}

func (f *File) checkFile(s *decl.Signature, arg syntax.Expr, path string) {
	// Skip a constant from a library: the path is relative to the file that uses it, which may be another one.
	if origin, _ := f.origin(arg); origin != f || f.loader.FilesMayBeMissing {
		return
	}
	if resolved := f.loader.Resolve(f.Path, path); !f.loader.exists(resolved) {
		f.missing = append(f.missing, resolved)
		f.reportf(syntax.Start(arg), "%s: %s: no such file%s", s.Name, resolved, f.loader.suggestFile(f.Path, path))
	}
}
