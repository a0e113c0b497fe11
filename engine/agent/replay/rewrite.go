package replay

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"kasmstar/backends/ui"
	"kasmstar/engine/script"
	"kasmstar/report"
)

// replayFile is a copy of the scenario in which an agent's or client's calls are plain statements.
const replayFile report.File = "replay.star"

// Close writes the replay if an agent or a client took part in the run.
func (b *Builder) Close() error {
	if b.current != nil {
		b.current.End(nil)
	}
	if !slices.ContainsFunc(b.segments, func(s *Segment) bool { return s.acted }) {
		return nil
	}
	if segment := b.segments[0]; !segment.site.IsValid() {
		if len(segment.steps) == 0 {
			return nil
		}
		return b.write(replayFile, "# What an MCP client did.\n"+strings.Join(segment.statements(), "\n")+"\n")
	}
	scenario := b.session.Env().Scenario()
	file, err := b.session.Env().Loader().Open(scenario.File)
	if err != nil {
		return err
	}
	w := rewriter{Builder: b, copies: map[*script.File]string{}}
	heading := "# " + oneLine(scenario.File) + " with what the agent did written out.\n"
	if scenario.Test != "" {
		heading += "# That is so for " + oneLine(scenario.Test) + " alone: select it with -k.\n"
	}
	text, _ := w.rewrite(file.Whole())
	return cmp.Or(b.write(replayFile, heading+text), w.err)
}

func (b *Builder) write(file report.File, text string) error {
	return b.session.Record().WriteFile(file, []byte(b.session.Env().Redactor().Text(text)))
}

// statements returns a segment as the lines of a block.
func (s *Segment) statements() []string {
	var lines []string
	if s.goal != "" {
		lines = append(lines, "# "+oneLine(s.builder.session.Env().Redactor().Text(s.goal)))
	}
	for _, next := range s.steps {
		lines = append(lines, next.code)
	}
	if !slices.ContainsFunc(lines, func(line string) bool { return line[0] != '#' }) {
		lines = append(lines, "pass")
	}
	return lines
}

// rewriter copies a scenario, and each library that contains a segment or loads one that does.
type rewriter struct {
	*Builder
	// copies holds the name of each library's copy, or "" if the library needs none.
	copies map[*script.File]string
	err    error
}

// edit replaces the text between two positions.
type edit struct {
	from, to syntax.Position
	text     string
}

// rewrite returns a file's text for the output folder, and reports whether the file or a library that it loads has a segment.
func (w *rewriter) rewrite(file *script.File) (text string, changed bool) {
	lines := strings.SplitAfter(file.Text, "\n")
	statements := map[syntax.Expr]bool{}
	var edits []edit
	var functions strings.Builder
	syntax.Walk(file.Syntax, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.ExprStmt:
			statements[n.X] = true
		case *syntax.LoadStmt:
			name := w.copyOf(file.Library(n.ModuleName()))
			changed = changed || name != ""
			edits = append(edits, replaceNode(n.Module, ui.Quote(cmp.Or(name, w.rootedPath(file, n.ModuleName())))))
		case *syntax.CallExpr:
			if segments := w.segmentsAt(file, n); segments != nil {
				changed = true
				edits = append(edits, replaceNode(n, replacementFor(n, segments, statements[n], lines, &functions)))
				return false
			}
			for _, path := range w.pathArguments(n) {
				edits = append(edits, replaceNode(path, ui.Quote(w.rootedPath(file, path.Value.(string)))))
			}
		}
		return true
	})
	return functions.String() + applyEdits(lines, edits), changed
}

func replaceNode(node syntax.Node, text string) edit {
	from, to := node.Span()
	return edit{from, to, text}
}

func (w *rewriter) copyOf(library *script.File) string {
	if name, done := w.copies[library]; done || strings.HasPrefix(library.Path, script.StdPrefix) {
		return name
	}
	w.copies[library] = ""
	number := len(w.copies)
	if text, changed := w.rewrite(library); changed {
		w.copies[library] = fmt.Sprintf("_replay-%d.star", number)
		heading := "# " + oneLine(library.Path) + ", for " + string(replayFile) + ".\n"
		w.err = cmp.Or(w.err, w.write(report.File(w.copies[library]), heading+text))
	}
	return w.copies[library]
}

// rootedPath returns a path that names the same file from any folder of the project.
func (w *rewriter) rootedPath(file *script.File, path string) string {
	if strings.HasPrefix(path, script.StdPrefix) || filepath.IsAbs(path) {
		return path
	}
	loader := w.session.Env().Loader()
	root, _ := filepath.Abs(loader.Resolve(file.Path, "//"))
	absolute, _ := filepath.Abs(loader.Resolve(file.Path, path))
	if relative, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(relative) {
		return "//" + relative
	}
	return absolute
}

// pathArguments returns a call's string literals that are paths relative to the calling file.
func (w *rewriter) pathArguments(call *syntax.CallExpr) []*syntax.Literal {
	names := w.session.Env().Loader().Names()
	name := script.BuiltinName(call.Fn)
	signature := names.Function(name)
	if dot, ok := call.Fn.(*syntax.DotExpr); ok && name == "" {
		signature = names.Method("locator", dot.Name.Name)
	}
	if signature == nil {
		return nil
	}
	var paths []*syntax.Literal
	for i, argument := range call.Args {
		isPath := i < len(signature.Params) && signature.Params[i].IsCallerPath()
		if named, ok := argument.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
			param, _ := signature.Param(named.X.(*syntax.Ident).Name)
			argument, isPath = named.Y, param.IsCallerPath()
		}
		if literal, ok := argument.(*syntax.Literal); ok && isPath && literal.Token == syntax.STRING {
			paths = append(paths, literal)
		}
	}
	return paths
}

// segmentsAt returns a call's segments in order, or nil if the agent took part in none of them.
func (w *rewriter) segmentsAt(file *script.File, call *syntax.CallExpr) []*Segment {
	segments := slices.DeleteFunc(slices.Clone(w.segments), func(s *Segment) bool {
		return s.site.Filename() != file.Path || s.site.Line != call.Lparen.Line || s.site.Col != call.Lparen.Col
	})
	if !slices.ContainsFunc(segments, func(s *Segment) bool { return s.acted }) {
		return nil
	}
	return segments
}

// replacementFor returns the text that replaces a call. A call that ran once and has its lines to itself
// becomes its statements. Otherwise each segment becomes a function, and each run of the call uses the next one.
func replacementFor(call *syntax.CallExpr, segments []*Segment, isStatement bool, lines []string, functions *strings.Builder) string {
	from, to := call.Span()
	indent := lines[from.Line-1][:byteColumn(lines, from)]
	after := strings.TrimSpace(lines[to.Line-1][byteColumn(lines, to):])
	if len(segments) == 1 && isStatement && strings.TrimSpace(indent) == "" && (after == "" || after[0] == '#') {
		return strings.Join(segments[0].statements(), "\n"+indent)
	}
	stem := fmt.Sprintf("_agent_%d_%d", from.Line, from.Col)
	var names []string
	for i, segment := range segments {
		names = append(names, fmt.Sprintf("%s_%d", stem, i+1))
		body := segment.statements()
		if segment.result != "" {
			body = append(body, "return "+segment.result)
		}
		fmt.Fprintf(functions, "def %s():\n    %s\n\n", names[i], strings.Join(body, "\n    "))
	}
	if len(names) == 1 {
		return names[0] + "()"
	}
	fmt.Fprintf(functions, "%s = [%s]\n\n", stem, strings.Join(names, ", "))
	return stem + ".pop(0)()"
}

// byteColumn converts a position's column, which counts runes, to a byte offset in its line.
func byteColumn(lines []string, at syntax.Position) int {
	line, column := lines[at.Line-1], int32(1)
	for i := range line {
		if column == at.Col {
			return i
		}
		column++
	}
	return len(line)
}

func applyEdits(lines []string, edits []edit) string {
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line)
	}
	byteOffset := func(at syntax.Position) int { return starts[at.Line-1] + byteColumn(lines, at) }
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(byteOffset(b.from), byteOffset(a.from)) })
	text := strings.Join(lines, "")
	for _, e := range edits {
		text = text[:byteOffset(e.from)] + e.text + text[byteOffset(e.to):]
	}
	return text
}
