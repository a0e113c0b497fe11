package reference

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"kasmstar/engine/decl"
)

const terminalWidth = 100

// Text formats the entry for a terminal.
func (e Entry) Text() string {
	var out strings.Builder
	out.WriteString(fillLines(strings.SplitAfter(e.String(), ", "), "", "    "))
	for paragraph := range strings.SplitSeq(e.Doc, "\n\n") {
		out.WriteString("\n" + wrap(paragraph, "  ", "  "))
	}
	if e.Alias != "" {
		out.WriteString("\n  Also called " + e.Alias + ".\n")
	}
	width := 0
	for _, p := range e.Params {
		width = max(width, len(p.Name))
	}
	for i, p := range e.Params {
		if i == 0 {
			out.WriteByte('\n')
		}
		doc := p.Doc + describeChoices(p.Type, "")
		if p.Type.Name != decl.Any.Name {
			doc = "(" + p.Type.Name + ") " + doc
		}
		out.WriteString(wrap(doc, fmt.Sprintf("  %-*s  ", width, p.Name), strings.Repeat(" ", width+4)))
	}
	if result := e.describeResult(""); result != "" {
		out.WriteString("\n" + wrap(result, "  Returns: ", "  "))
	}
	if usage := e.Usage(); usage != "" {
		out.WriteString("\n    " + strings.ReplaceAll(strings.ReplaceAll(usage, "\n", "\n    "), "\n    \n", "\n\n") + "\n")
	}
	return out.String()
}

// Usage returns the entry's example, with the load that it needs.
func (e Entry) Usage() string {
	if e.Module == "" || strings.Contains(e.Example, fmt.Sprintf("load(%q", e.Module)) {
		return e.Example
	}
	return strings.TrimSpace(fmt.Sprintf("load(%q, %q)\n\n%s", e.Module, e.Name, e.Example))
}

// Summary returns the first sentence of the entry's description.
func (e Entry) Summary() string {
	paragraph, _, _ := strings.Cut(e.Doc, "\n\n")
	paragraph = strings.Join(strings.Fields(paragraph), " ")
	if sentence, _, found := strings.Cut(paragraph, ". "); found {
		return sentence + "."
	}
	return paragraph
}

// describeChoices lists the strings that a type accepts, each quoted with mark.
func describeChoices(t decl.Type, mark string) string {
	if t.Choices == nil && t.Item != nil {
		t = *t.Item
	}
	if t.Choices == nil {
		return ""
	}
	return " One of " + mark + strings.Join(t.Choices, mark+", "+mark) + mark + "."
}

func (e Entry) describeResult(mark string) string {
	fields := e.Returns.Fields
	if e.Returns.Item != nil {
		fields = e.Returns.Item.Fields
	}
	switch {
	case e.Returns.Name == "":
		return e.Result
	case fields != nil:
		return e.Returns.Name + ", with " + mark + strings.Join(fields, mark+", "+mark) + mark + "."
	}
	return e.Returns.Name + "."
}

// Summary lists the section's entries for a terminal.
func (s Section) Summary() string {
	width := 0
	for _, entry := range s.Entries {
		width = max(width, len(entry.Name))
	}
	var out strings.Builder
	out.WriteString(s.Title + "\n")
	for _, entry := range s.Entries {
		out.WriteString(wrap(entry.Summary(), fmt.Sprintf("  %-*s  ", width, entry.Name), strings.Repeat(" ", width+4)))
	}
	return out.String()
}

// Contents lists every entry for a terminal.
func (m *Manual) Contents() string {
	var parts []string
	for _, section := range slices.Concat(m.Builtins, m.Library) {
		parts = append(parts, section.Summary())
	}
	return strings.Join(parts, "\n") + "\nAlso predeclared: " + strings.Join(m.names.Values.Keys(), ", ") + "\n"
}

func joinTexts(entries []Entry) string {
	parts := make([]string, len(entries))
	for i, entry := range entries {
		parts[i] = entry.Text()
	}
	return strings.Join(parts, "\n")
}

// wrap wraps text to the terminal's width. The first line has the prefix first, and the others have rest.
func wrap(text, first, rest string) string { return fillLines(strings.Fields(text), first, rest) }

func fillLines(words []string, first, rest string) string {
	var out strings.Builder
	line, empty := first, true
	for _, word := range words {
		word = strings.TrimSpace(word)
		if !empty && utf8.RuneCountInString(line+word) >= terminalWidth {
			out.WriteString(strings.TrimRight(line, " ") + "\n")
			line = rest
		}
		line, empty = line+word+" ", false
	}
	return out.String() + strings.TrimRight(line, " ") + "\n"
}
