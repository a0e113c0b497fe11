package re

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
)

// finder returns the operation that finds the first match of the pattern between two anchors.
func finder(before, after string) operation {
	return func(r *Regexp, c call) (starlark.Value, error) {
		var text string
		if err := c.unpack("string", &text); err != nil {
			return nil, err
		}
		pattern := r.compiled
		if before != "" {
			var err error
			if pattern, err = regexp.Compile(before + pattern.String() + after); err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
		}
		if spans := pattern.FindStringSubmatchIndex(text); spans != nil {
			return &match{pattern, text, spans}, nil
		}
		return starlark.None, nil
	}
}

// matches returns up to limit matches, or all of them when limit is 0.
func (r *Regexp) matches(text string, limit int) []*match {
	if limit == 0 {
		limit = -1
	}
	var found []*match
	for _, spans := range r.compiled.FindAllStringSubmatchIndex(text, limit) {
		found = append(found, &match{r.compiled, text, spans})
	}
	return found
}

func findMatches(r *Regexp, c call) (starlark.Value, error) {
	return collect(r, c, func(m *match) starlark.Value { return m })
}

func findAll(r *Regexp, c call) (starlark.Value, error) {
	const unmatched = starlark.String("")
	return collect(r, c, func(m *match) starlark.Value {
		if groups := r.compiled.NumSubexp(); groups <= 1 {
			return m.group(groups, unmatched)
		}
		return m.groups(unmatched)
	})
}

func collect(r *Regexp, c call, item func(*match) starlark.Value) (starlark.Value, error) {
	var text string
	if err := c.unpack("string", &text); err != nil {
		return nil, err
	}
	var items []starlark.Value
	for _, m := range r.matches(text, 0) {
		items = append(items, item(m))
	}
	return starlark.NewList(items), nil
}

func split(r *Regexp, c call) (starlark.Value, error) {
	var text string
	var limit int
	if err := c.unpack("string", &text, "maxsplit?", &limit); err != nil {
		return nil, err
	}
	var parts []starlark.Value
	from := 0
	for _, m := range r.matches(text, limit) {
		parts = append(parts, starlark.String(text[from:m.spans[0]]))
		parts = append(parts, m.groups(starlark.None)...)
		from = m.spans[1]
	}
	return starlark.NewList(append(parts, starlark.String(text[from:]))), nil
}

func substitute(r *Regexp, c call) (starlark.Value, error) {
	var replacement starlark.Value
	var text string
	var limit int
	if err := c.unpack("repl", &replacement, "string", &text, "count?", &limit); err != nil {
		return nil, err
	}
	var out strings.Builder
	from := 0
	for _, m := range r.matches(text, limit) {
		part, err := m.replacement(c.thread, replacement)
		if err != nil {
			return nil, fmt.Errorf("%s: repl: %w", c.name, err)
		}
		out.WriteString(text[from:m.spans[0]])
		out.WriteString(part)
		from = m.spans[1]
	}
	return starlark.String(out.String() + text[from:]), nil
}

func (m *match) replacement(thread *starlark.Thread, replacement starlark.Value) (string, error) {
	if template, ok := replacement.(starlark.String); ok {
		return m.expand(string(template))
	}
	result, err := starlark.Call(thread, replacement, starlark.Tuple{m}, nil)
	if err != nil {
		return "", err
	}
	text, ok := starlark.AsString(result)
	if !ok {
		return "", fmt.Errorf("the function returned %s, want string", result.Type())
	}
	return text, nil
}

// expand fills in \1 and \g<name>, and reads \n, \t and \\.
func (m *match) expand(template string) (string, error) {
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(template, `\`)
		out.WriteString(plain)
		if !found {
			return out.String(), nil
		}
		var name string
		if digits := min(2, len(rest)-len(strings.TrimLeft(rest, "0123456789"))); digits > 0 {
			name, template = rest[:digits], rest[digits:]
		} else if named, ok := strings.CutPrefix(rest, "g<"); ok && strings.Contains(named, ">") {
			name, template, _ = strings.Cut(named, ">")
		} else if i := strings.Index(`ntr\`, rest[:min(1, len(rest))]); i >= 0 && rest != "" {
			out.WriteByte("\n\t\r\\"[i])
			template = rest[1:]
			continue
		} else {
			out.WriteByte('\\')
			template = rest
			continue
		}
		var key starlark.Value = starlark.String(name)
		if number, err := strconv.Atoi(name); err == nil {
			key = starlark.MakeInt(number)
		}
		index, err := m.index(key)
		if err != nil {
			return "", err
		}
		out.WriteString(string(m.group(index, starlark.String("")).(starlark.String)))
	}
}
