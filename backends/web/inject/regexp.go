package inject

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"

	"kasmstar/backends/ui"
)

// Regexp translates a Go regular expression into an equivalent JavaScript one, for the u flag. The two
// dialects write flags and classes differently, so it is generated from the parsed form, with every class
// made explicit.
func Regexp(expression *regexp.Regexp) string {
	parsed, err := syntax.Parse(expression.String(), syntax.Perl)
	if err != nil {
		return "[]" // it has compiled, so it parses
	}
	return translate(parsed)
}

var fixedForms = map[syntax.Op]string{
	syntax.OpNoMatch:        `[]`,
	syntax.OpEmptyMatch:     `(?:)`,
	syntax.OpAnyCharNotNL:   `[^\n]`,
	syntax.OpAnyChar:        `[^]`,
	syntax.OpBeginLine:      `(?<=^|\n)`,
	syntax.OpEndLine:        `(?=$|\n)`,
	syntax.OpBeginText:      `^`,
	syntax.OpEndText:        `$`,
	syntax.OpWordBoundary:   `\b`,
	syntax.OpNoWordBoundary: `\B`,
}

func translate(node *syntax.Regexp) string {
	parts := make([]string, len(node.Sub))
	for i, sub := range node.Sub {
		parts[i] = translate(sub)
	}
	group := "(?:" + strings.Join(parts, "|") + ")"
	switch node.Op {
	case syntax.OpLiteral:
		return literal(node.Rune, node.Flags&syntax.FoldCase != 0)
	case syntax.OpCharClass:
		var class strings.Builder
		for i := 0; i < len(node.Rune); i += 2 {
			class.WriteString(escape(node.Rune[i]) + "-" + escape(node.Rune[i+1]))
		}
		return "[" + class.String() + "]"
	case syntax.OpConcat:
		return strings.Join(parts, "")
	case syntax.OpCapture, syntax.OpAlternate:
		return group
	case syntax.OpStar:
		return group + "*"
	case syntax.OpPlus:
		return group + "+"
	case syntax.OpQuest:
		return group + "?"
	case syntax.OpRepeat:
		if node.Max < 0 {
			return fmt.Sprintf("%s{%d,}", group, node.Min)
		}
		return fmt.Sprintf("%s{%d,%d}", group, node.Min, node.Max)
	default:
		return fixedForms[node.Op]
	}
}

func literal(runes []rune, anyCase bool) string {
	var text strings.Builder
	for _, r := range runes {
		text.WriteString("[" + escape(r))
		for other := unicode.SimpleFold(r); anyCase && other != r; other = unicode.SimpleFold(other) {
			text.WriteString(escape(other))
		}
		text.WriteString("]")
		// The script compares text that has lost its invisible characters.
		if len(runes) > 1 && ui.MayBeInvisible(r) && !strings.ContainsRune(ui.WithoutInvisible(string(runes)), r) {
			text.WriteString("?")
		}
	}
	return text.String()
}

func escape(r rune) string { return fmt.Sprintf(`\u{%x}`, r) }
