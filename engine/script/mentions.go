package script

import "go.starlark.net/syntax"

// Mentions reports whether the file or a library of its own selects a member of
// that name from anything.
func (f *File) Mentions(member string) bool {
	mentioned := false
	for _, file := range f.WithLibraries() {
		syntax.Walk(file.Syntax, func(node syntax.Node) bool {
			if dot, ok := node.(*syntax.DotExpr); ok && dot.Name.Name == member {
				mentioned = true
			}
			return !mentioned
		})
	}
	return mentioned
}
