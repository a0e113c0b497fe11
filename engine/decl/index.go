package decl

import (
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// Index looks up the names of a Language.
type Index struct {
	Language

	functions   map[string]*Signature
	methods     map[string]*Signature
	members     map[string][]string // by module; "" has the predeclared names
	methodNames map[string][]string
}

// Index builds an index of the language's names.
func (l Language) Index() *Index {
	x := &Index{l, map[string]*Signature{}, map[string]*Signature{}, map[string][]string{}, map[string][]string{}}
	for i, s := range l.Signatures {
		owner, member, dotted := strings.Cut(s.Name, ".")
		if s.Method {
			x.methods[s.Name] = &l.Signatures[i]
			x.methodNames[owner] = append(x.methodNames[owner], member)
			continue
		}
		x.functions[s.Name] = &l.Signatures[i]
		x.members[""] = append(x.members[""], owner)
		if dotted {
			x.members[owner] = append(x.members[owner], member)
		}
	}
	for name, value := range l.Values {
		x.members[""] = append(x.members[""], name)
		if module, ok := value.(*starlarkstruct.Module); ok {
			x.members[name] = slices.AppendSeq(x.members[name], maps.Keys(module.Members))
		}
	}
	for owner, names := range x.members {
		slices.Sort(names)
		x.members[owner] = slices.Compact(names)
	}
	return x
}

// Predeclared returns the sorted names that a file may use, apart from Starlark's own.
func (x *Index) Predeclared() []string { return x.members[""] }

// IsPredeclared reports whether Predeclared has the name.
func (x *Index) IsPredeclared(name string) bool {
	_, found := slices.BinarySearch(x.members[""], name)
	return found
}

// IsBuiltin reports whether the name is predeclared or Starlark's own.
func (x *Index) IsBuiltin(name string) bool {
	return x.IsPredeclared(name) || starlark.Universe.Has(name)
}

// Members returns the sorted members of a module, or nil for any other name.
func (x *Index) Members(module string) []string {
	if module == "" {
		return nil
	}
	return x.members[module]
}

// Function returns the signature of "click" or "atspi.press", or nil.
func (x *Index) Function(name string) *Signature { return x.functions[name] }

// Method returns the signature of a method of a type, or nil.
func (x *Index) Method(typeName, name string) *Signature { return x.methods[typeName+"."+name] }

// Attributes returns the fields and methods of a type, or nil when they are not declared.
func (x *Index) Attributes(t Type) []string { return slices.Concat(t.Fields, x.methodNames[t.Name]) }
