package reference

import (
	"fmt"
	"slices"
	"strings"

	"kasmstar/engine/decl"
)

// Markdown returns the entry without a heading.
func (e Entry) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "```starlark\n%s\n```\n", e.String())
	if e.Doc != "" {
		fmt.Fprintf(&out, "\n%s\n", escapeMarkdown(e.Doc))
	}
	if e.Alias != "" {
		fmt.Fprintf(&out, "\nAlso called `%s`.\n", e.Alias)
	}
	if slices.ContainsFunc(e.Params, func(p decl.Param) bool { return p.Doc != "" }) {
		out.WriteByte('\n')
		for _, p := range e.Params {
			fmt.Fprintf(&out, "- `%s`", p.Name)
			if p.Type.Name != decl.Any.Name {
				fmt.Fprintf(&out, " (%s)", p.Type.Name)
			}
			fmt.Fprintf(&out, ": %s%s\n", escapeMarkdown(p.Doc), describeChoices(p.Type, "`"))
		}
	}
	if result := e.describeResult("`"); result != "" {
		fmt.Fprintf(&out, "\nReturns: %s\n", escapeMarkdown(result))
	}
	if e.Example != "" {
		fmt.Fprintf(&out, "\n```starlark\n%s\n```\n", e.Usage())
	}
	return out.String()
}

// escapeMarkdown escapes plain text for Markdown. It leaves `code` spans as they are.
func escapeMarkdown(text string) string {
	escape := strings.NewReplacer("*", `\*`, "<", "&lt;")
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = escape.Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

// BuiltinsPage returns the page of the docs that describes every builtin.
func (m *Manual) BuiltinsPage() string {
	var values strings.Builder
	values.WriteString("\n## Values\n")
	for _, name := range m.names.Values.Keys() {
		fmt.Fprintf(&values, "\n### `%s`\n\n%s\n", name, ValueDoc(name))
		if members := m.names.Members(name); members != nil {
			fmt.Fprintf(&values, "\nMembers: `%s`.\n", strings.Join(members, "`, `"))
		}
	}
	const intro = "Look up the functions that a scenario can call. " +
		"These builtins, and the [values](#values) at the end, need no `load`.\n" +
		"[The language](language.md) explains targets, waiting and conditions."
	return page("Builtins", intro, m.Builtins) + values.String()
}

// LibraryPage returns the page of the docs that describes the embedded library.
func (m *Manual) LibraryPage() string {
	const intro = "The standard library has helpers for dialogs, forms, tables, smoke tests and accessibility. " +
		"They are written in Starlark and\nbuilt into kasmstar. Load one with `load(\"@std/FILE.star\", \"NAME\")`."
	return page("The standard library", intro, m.Library)
}

func page(title, intro string, sections []Section) string {
	var out strings.Builder
	fmt.Fprintf(&out, "<!-- Generated from the declarations by `make generate`. -->\n\n# %s\n\n", title)
	fmt.Fprintf(&out, "%s\nTo read an entry in a terminal, run `kasmstar docs NAME`.\n\n| Section | Names |\n|---|---|\n", intro)
	for _, section := range sections {
		var links []string
		for _, entry := range section.Entries {
			links = append(links, fmt.Sprintf("[`%s`](#%s)", entry.Name, strings.ReplaceAll(entry.Name, ".", "")))
		}
		fmt.Fprintf(&out, "| %s | %s |\n", section.Title, strings.Join(links, ", "))
	}
	for _, section := range sections {
		fmt.Fprintf(&out, "\n## %s\n", section.Title)
		if section.Doc != "" {
			fmt.Fprintf(&out, "\n%s\n", escapeMarkdown(section.Doc))
		}
		for _, entry := range section.Entries {
			fmt.Fprintf(&out, "\n### `%s`\n\n%s", entry.Name, entry.Markdown())
		}
	}
	return out.String()
}
