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

// File is the scenario with what an agent or a client did written out.
const File report.File = "replay.star"

// Close writes the replay, if a caller had any part in the run.
func (r *Builder) Close() error {
	if r.open != nil {
		r.open.End(nil)
	}
	if !slices.ContainsFunc(r.segments, func(t *Segment) bool { return t.acted }) {
		return nil
	}
	if segment := r.segments[0]; !segment.site.IsValid() {
		if len(segment.steps) == 0 {
			return nil
		}
		return r.write(File, "# What an MCP client did.\n"+strings.Join(segment.statements(), "\n")+"\n")
	}
	scenario := r.session.Env().Scenario()
	file, err := r.session.Env().Loader().Open(scenario.File)
	if err != nil {
		return err
	}
	w := rewriter{Builder: r, copies: map[*script.File]string{}}
	heading := "# " + oneLine(scenario.File) + " with what the agent did written out.\n"
	if scenario.Test != "" {
		heading += "# That is so for " + oneLine(scenario.Test) + " alone: select it with -k.\n"
	}
	text, _ := w.rewrite(file)
	return cmp.Or(r.write(File, heading+text), w.err)
}

func (r *Builder) write(file report.File, text string) error {
	return r.session.Record().WriteFile(file, []byte(r.session.Env().Redactor().Text(text)))
}

// statements returns a segment as the lines of a block.
func (t *Segment) statements() []string {
	var lines []string
	if t.goal != "" {
		lines = append(lines, "# "+oneLine(t.builder.session.Env().Redactor().Text(t.goal)))
	}
	for _, s := range t.steps {
		lines = append(lines, s.code)
	}
	if !slices.ContainsFunc(lines, func(line string) bool { return line[0] != '#' }) {
		lines = append(lines, "pass")
	}
	return lines
}

// rewriter copies a scenario, and each library that has or leads to a segment.
type rewriter struct {
	*Builder
	// copies holds the name of each library's copy, or "" where the original will do.
	copies map[*script.File]string
	err    error
}

// edit replaces the text between two positions.
type edit struct {
	from, to syntax.Position
	text     string
}

// rewrite returns a file as it must be in the output folder, and whether a segment is in it or behind its loads.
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
			edits = append(edits, replaced(n.Module, ui.Quote(cmp.Or(name, w.rooted(file, n.ModuleName())))))
		case *syntax.CallExpr:
			if segments := w.segmentsAt(file, n); segments != nil {
				changed = true
				edits = append(edits, replaced(n, inPlaceOf(n, segments, statements[n], lines, &functions)))
				return false
			}
			for _, path := range w.pathArguments(n) {
				edits = append(edits, replaced(path, ui.Quote(w.rooted(file, path.Value.(string)))))
			}
		}
		return true
	})
	return functions.String() + apply(lines, edits), changed
}

func replaced(node syntax.Node, text string) edit {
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
		heading := "# " + oneLine(library.Path) + ", for " + string(File) + ".\n"
		w.err = cmp.Or(w.err, w.write(report.File(w.copies[library]), heading+text))
	}
	return w.copies[library]
}

// rooted returns a path that means the same from any folder of the project.
func (w *rewriter) rooted(file *script.File, path string) string {
	if strings.HasPrefix(path, script.StdPrefix) || filepath.IsAbs(path) {
		return path
	}
	loader := w.session.Env().Loader()
	root, _ := filepath.Abs(loader.Resolve(file.Path, "//"))
	absolute, _ := filepath.Abs(loader.Resolve(file.Path, path))
	if below, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(below) {
		return "//" + below
	}
	return absolute
}

// pathArguments returns a call's literal paths that start at its file.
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

// segmentsAt returns the segments of a call, in order, if the agent had a part in any.
func (w *rewriter) segmentsAt(file *script.File, call *syntax.CallExpr) []*Segment {
	segments := slices.DeleteFunc(slices.Clone(w.segments), func(t *Segment) bool {
		return t.site.Filename() != file.Path || t.site.Line != call.Lparen.Line || t.site.Col != call.Lparen.Col
	})
	if !slices.ContainsFunc(segments, func(t *Segment) bool { return t.acted }) {
		return nil
	}
	return segments
}

// inPlaceOf returns the text that replaces a call. One that ran once, on lines
// of its own, becomes its statements. Any other calls the next of some functions.
func inPlaceOf(call *syntax.CallExpr, segments []*Segment, isStatement bool, lines []string, functions *strings.Builder) string {
	from, to := call.Span()
	indent := lines[from.Line-1][:offset(lines, from)]
	after := strings.TrimSpace(lines[to.Line-1][offset(lines, to):])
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

// offset turns a position's column, which counts characters, into bytes.
func offset(lines []string, at syntax.Position) int {
	line, column := lines[at.Line-1], int32(1)
	for i := range line {
		if column == at.Col {
			return i
		}
		column++
	}
	return len(line)
}

func apply(lines []string, edits []edit) string {
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line)
	}
	place := func(at syntax.Position) int { return starts[at.Line-1] + offset(lines, at) }
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(place(b.from), place(a.from)) })
	text := strings.Join(lines, "")
	for _, e := range edits {
		text = text[:place(e.from)] + e.text + text[place(e.to):]
	}
	return text
}
