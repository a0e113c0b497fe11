package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
)

const (
	// maxInlineBytes is the length of the longest inner list or dict that stays on one line, as a table's row should.
	maxInlineBytes = 300
	maxDepth       = 8
)

// Values compares two unequal values: texts by their lines, lists by their items and dicts by their keys. It returns "" if the
// difference is easy to see without a diff.
func Values(want, got starlark.Value, redact Redact) string {
	if want.Type() != got.Type() {
		return ""
	}
	if text, isText := want.(starlark.String); isText {
		return Texts(string(text), string(got.(starlark.String)), redact)
	}
	if isPlain(want.String(), got.String()) || want.String() == got.String() {
		return ""
	}
	return renderItems(flatten(want, redact), flatten(got, redact), redact)
}

// Items compares a list of wanted items, each in its printed form, with a list of texts. match says which of them agree.
func Items(want, got []string, match func(want, got int) bool, redact Redact) string {
	if isPlain(strings.Join(want, ", "), fmt.Sprintf("%q", got)) {
		return ""
	}
	wanted, seen := make([]line, len(want)), make([]line, len(got))
	for i, text := range got {
		seen[i] = line{fmt.Sprintf("[%d]", i), strconv.Quote(text)}
	}
	for _, e := range Align(len(want), len(got), match) {
		switch e.Mark {
		case Same:
			wanted[e.Want] = seen[e.Got]
		case Wanted:
			wanted[e.Want] = line{fmt.Sprintf("[%d]", e.Want), want[e.Want]}
		case Seen:
		}
	}
	return renderItems(wanted, seen, redact)
}

func renderItems(want, got []line, redact Redact) string {
	return render(redactLines(want, redact), redactLines(got, redact), func(text string) string { return text })
}

// redactLines redacts the lines together, since a secret may span several items. If one does, the labels are dropped.
func redactLines(lines []line, redact Redact) []line {
	if len(lines) == 0 {
		return nil
	}
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = strings.ReplaceAll(l.text, "\n", `\n`)
	}
	texts = strings.Split(redact(strings.Join(texts, "\n")), "\n")
	redacted := make([]line, len(texts))
	for i, text := range texts {
		if redacted[i].text = text; len(texts) == len(lines) {
			redacted[i].label = lines[i].label
		}
	}
	return redacted
}

// member is an item of a list, or an entry of a dict or a struct.
type member struct {
	// step is added to the path, and prefix goes before the value.
	step, prefix string
	value        starlark.Value
}

// flatten gives each member of a value a line, and so too the members of a long inner value.
func flatten(value starlark.Value, redact Redact) []line {
	var lines []line
	var add func(members []member, path string, depth int)
	add = func(members []member, path string, depth int) {
		for _, m := range members {
			label, text := path, m.value.String()
			if m.prefix == "" {
				label += m.step
			}
			inner, isContainer := membersOf(m.value)
			if !isContainer || len(text) <= maxInlineBytes || depth == maxDepth {
				lines = append(lines, line{label, m.prefix + text})
				continue
			}
			lines = append(lines, line{label, m.prefix + text[:strings.IndexAny(text, "[{(")+1]})
			add(inner, path+redact(m.step), depth+1)
			lines = append(lines, line{label, text[len(text)-1:]})
		}
	}
	members, isContainer := membersOf(value)
	if !isContainer {
		return []line{{text: value.String()}}
	}
	add(members, "", 0)
	return lines
}

// membersOf sorts the members whose order does not count.
func membersOf(value starlark.Value) (members []member, isContainer bool) {
	switch value := value.(type) {
	case *starlark.List, starlark.Tuple:
		items := value.(starlark.Indexable)
		for i := range items.Len() {
			members = append(members, member{step: fmt.Sprintf("[%d]", i), value: items.Index(i)})
		}
		return members, true
	case *starlark.Dict:
		for key, item := range value.Entries() {
			members = append(members, member{"[" + key.String() + "]", key.String() + ": ", item})
		}
	case *starlark.Set:
		for item := range value.Elements() {
			members = append(members, member{value: item})
		}
	case interface{ ToStringDict(starlark.StringDict) }:
		fields := starlark.StringDict{}
		value.ToStringDict(fields)
		for name, field := range fields {
			members = append(members, member{"." + name, name + " = ", field})
		}
	default:
		return nil, false
	}
	slices.SortFunc(members, func(a, b member) int {
		if order := cmp.Compare(a.prefix, b.prefix); order != 0 {
			return order
		}
		return cmp.Compare(a.value.String(), b.value.String())
	})
	return members, true
}
