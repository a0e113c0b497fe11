package format

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"kasmstar/report"
)

// markup is Markdown that is safe to write. Text becomes markup only through
// escape, code and link.
type markup string

// escape escapes text for the inside of a line or a table's cell.
func escape[S ~string](text S) markup {
	runes := []rune(Printable(strings.TrimSpace(string(text))))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	linklike := strings.Contains(string(text), "](") || strings.Contains(string(text), "]:")
	leading := true // so far, only what could start a list
	for i, r := range runes {
		switch {
		case r == '\n':
			out.WriteString("<br>")
		case r == '<':
			out.WriteString("&lt;")
		case strings.ContainsRune("\\`*>|&~#$", r),
			linklike && (r == '[' || r == ']'),
			r == '_' && (!inWord(i-1) || !inWord(i+1)),
			leading && strings.ContainsRune("-+.)", r) && !inWord(i+1):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
		leading = leading && unicode.IsDigit(r)
	}
	return markup(out.String())
}

// code formats text as a code span inside a table's cell.
func code[S ~string](text S) markup {
	line := strings.ReplaceAll(Printable(string(text)), "\n", " ")
	if strings.ContainsAny(line, "`|") || strings.TrimSpace(line) == "" {
		return escape(line) // Markdown renderers disagree on these in a code span in a table
	}
	return markup("`" + line + "`")
}

func link(file report.File) markup {
	target := url.URL{Path: string(file)}
	return "[" + escape(file) + "](<" + markup(target.String()) + ">)"
}

func number[N int | int64](n N) markup { return markup(fmt.Sprint(n)) }

func yesNo(yes bool) markup {
	if yes {
		return "yes"
	}
	return "no"
}

type document struct{ strings.Builder }

func (d *document) paragraph(text markup) {
	if text != "" {
		fmt.Fprintf(d, "%s\n\n", text)
	}
}

func (d *document) section(title markup) { d.paragraph("## " + title) }

func (d *document) list(items []string) {
	for _, item := range items {
		fmt.Fprintf(d, "- %s\n", escape(item))
	}
	if len(items) > 0 {
		d.WriteString("\n")
	}
}

type fact struct{ name, value markup }

// facts writes a list of the facts that have a value.
func (d *document) facts(facts ...fact) {
	for _, f := range facts {
		if f.value != "" {
			fmt.Fprintf(d, "- %s: %s\n", f.name, f.value)
		}
	}
	d.WriteString("\n")
}

func (d *document) block(text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	fmt.Fprintf(d, "%stext\n%s\n%s\n\n", fence, Printable(text), fence)
}

func (d *document) row(cells []markup) {
	for _, cell := range cells {
		d.WriteString("| " + string(cell) + " ")
	}
	d.WriteString("|\n")
}

// table writes nothing for no items.
func table[T any](d *document, headings []markup, items []T, cells func(T) []markup) {
	if len(items) == 0 {
		return
	}
	d.row(headings)
	d.WriteString(strings.Repeat("|---", len(headings)) + "|\n")
	for _, item := range items {
		d.row(cells(item))
	}
	d.WriteString("\n")
}
