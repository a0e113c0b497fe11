package reference

import (
	"slices"
	"strings"

	"kasmstar/engine/decl"
	"kasmstar/engine/script"
)

// EntryOf describes a function from its docstring, which may end with the
// sections "Args:", "Returns:" and "Example:".
func EntryOf(fn script.Function) Entry {
	entry := Entry{Signature: *fn.Signature()}
	sections, heading := map[string][]string{}, ""
	for line := range strings.SplitSeq(fn.Doc(), "\n") {
		if line == "Args:" || line == "Returns:" || line == "Example:" {
			heading = line
		} else {
			sections[heading] = append(sections[heading], line)
		}
	}
	entry.Doc = strings.TrimSpace(strings.Join(sections[""], "\n"))
	entry.Result = strings.Join(strings.Fields(strings.Join(sections["Returns:"], " ")), " ")
	entry.Example = dedent(sections["Example:"])

	var described *decl.Param
	for _, line := range sections["Args:"] {
		name, doc, _ := strings.Cut(strings.TrimLeft(line, " \t*"), ":")
		if i := slices.IndexFunc(entry.Params, func(p decl.Param) bool { return p.Name == name }); i >= 0 {
			described, line = &entry.Params[i], doc
		}
		if described != nil {
			described.Doc = strings.TrimSpace(described.Doc + " " + strings.TrimSpace(line))
		}
	}
	return entry
}

func dedent(lines []string) string {
	text := strings.TrimLeft(strings.Join(lines, "\n"), "\n")
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	return strings.TrimSpace(strings.ReplaceAll(text, "\n"+indent, "\n"))
}
