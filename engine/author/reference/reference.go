// Package reference makes the manual of builtins and library functions from
// their declarations, for the docs, the terminal and editors.
package reference

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
)

// Entry describes one function.
type Entry struct {
	decl.Signature
	// Module is the library that defines the function, or "" for a builtin.
	Module string
	// Result is the "Returns:" section of a docstring.
	Result string
}

// Section is the entries under one heading.
type Section struct {
	Title, Doc string
	Entries    []Entry
}

// Manual describes everything that a scenario can call.
type Manual struct {
	Builtins, Library []Section
	names             *decl.Index
}

// New builds the manual from a language and the embedded library.
func New(language decl.Language, std fs.FS) (*Manual, error) {
	loader := script.NewLoader("", std, language)
	m := &Manual{names: loader.Names()}
	for _, s := range language.Signatures {
		if s.IsAlias {
			continue
		}
		i := slices.IndexFunc(m.Builtins, func(section Section) bool { return section.Title == s.Group })
		if i < 0 {
			i, m.Builtins = len(m.Builtins), append(m.Builtins, Section{Title: s.Group, Doc: groupDocs[s.Group]})
		}
		m.Builtins[i].Entries = append(m.Builtins[i].Entries, Entry{Signature: s})
	}
	files, err := fs.Glob(std, "*.star")
	if err != nil {
		return nil, err
	}
	for _, name := range files {
		file, err := loader.Open(script.StdPrefix + name)
		if err != nil {
			return nil, err
		}
		m.Library = append(m.Library, sectionOf(file))
	}
	return m, nil
}

// sectionOf describes the public functions of a library.
func sectionOf(file *script.File) Section {
	section := Section{Title: file.Path, Doc: file.Doc()}
	for _, name := range file.PublicNames() {
		if fn, ok := file.FunctionOf(file.Global(name)); ok {
			entry := EntryOf(fn)
			entry.Name, entry.Module = name, file.Path
			section.Entries = append(section.Entries, entry)
		}
	}
	return section
}

// Lookup returns, for a terminal, the reference of a function, a module, a type,
// a heading or a library file. A bare name finds every member of that name.
func (m *Manual) Lookup(name string) (string, error) {
	name = strings.TrimSuffix(name, "()")
	var exact, members, owned []Entry
	var known []string
	for _, section := range slices.Concat(m.Builtins, m.Library) {
		for _, entry := range section.Entries {
			known = append(known, entry.Name)
			switch {
			case entry.Name == name || entry.Alias != "" && entry.Alias == name:
				exact = append(exact, entry)
			case strings.HasSuffix(entry.Name, "."+name):
				members = append(members, entry)
			case strings.HasPrefix(entry.Name, name+".") || strings.HasPrefix(entry.Alias, name+"."):
				owned = append(owned, entry)
			}
		}
	}
	module, _, _ := strings.Cut(name, ".")
	switch {
	case exact != nil:
		return joinTexts(exact), nil
	case owned != nil:
		return Section{Title: name, Entries: owned}.Summary(), nil
	case ValueDoc(module) != "":
		return m.valueText(module), nil
	}
	for _, section := range slices.Concat(m.Builtins, m.Library) {
		if strings.EqualFold(section.Title, name) || section.Title == script.StdPrefix+name+".star" {
			return section.Summary(), nil
		}
	}
	if members != nil {
		return joinTexts(members), nil
	}
	return "", fmt.Errorf("there is no builtin or library function called %q%s",
		name, fault.DidYouMean(name, slices.Concat(known, m.names.Predeclared())))
}
