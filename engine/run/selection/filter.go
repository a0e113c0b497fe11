package selection

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Filter chooses scenarios by name and by tag.
type Filter struct{ names, tags condition }

// condition is a parsed expression. It asks holds about each of its words.
type condition func(holds func(word string) bool) bool

// NewFilter parses the expressions of -k and --tag. Each is words joined by and,
// or, not and parentheses, where a comma is or. Several of one kind are alternatives.
func NewFilter(names, tags []string) (f Filter, err error) {
	if f.names, err = anyOf("-k", names); err == nil {
		f.tags, err = anyOf("--tag", tags)
	}
	return f, err
}

// Takes reports whether a scenario passes the filter. A word stands for any part
// of a name, and for a whole tag. With * or ? it is a glob for the whole.
func (f Filter) Takes(name string, tags []string) bool {
	inName := func(word string) bool {
		return strings.Contains(strings.ToLower(name), strings.ToLower(word)) || globs(word, name)
	}
	isTag := func(word string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return strings.EqualFold(tag, word) || globs(word, tag) })
	}
	return (f.names == nil || f.names(inName)) && (f.tags == nil || f.tags(isTag))
}

func globs(pattern, text string) bool {
	flat := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "/", "_") }
	matched, _ := path.Match(flat(pattern), flat(text)) // a malformed glob is only a word
	return matched
}

func anyOf(flag string, expressions []string) (condition, error) {
	var all condition
	for _, text := range expressions {
		if strings.TrimSpace(text) == "" {
			continue // what a CI system passes for an input that was left out
		}
		p := parser{tokens: regexp.MustCompile(`"[^"]*"|[(),!]|[^\s(),!]+`).FindAllString(text, -1)}
		c := p.either()
		if p.err == nil && len(p.tokens) > 0 {
			p.err = fmt.Errorf("%q is out of place", p.tokens[0])
		}
		if p.err != nil {
			return nil, fmt.Errorf(`%s %q: %w; write words joined by and, or and not, and "quote" one that holds a bracket`, flag, text, p.err)
		}
		all = or(all, c)
	}
	return all, nil
}

func or(a, b condition) condition {
	if a == nil {
		return b
	}
	return func(holds func(string) bool) bool { return a(holds) || b(holds) }
}

type parser struct {
	tokens []string
	err    error
}

func (p *parser) take(wanted ...string) bool {
	if len(p.tokens) == 0 || !slices.Contains(wanted, p.tokens[0]) {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) either() condition {
	c := p.both()
	for p.take("or", ",") {
		c = or(c, p.both())
	}
	return c
}

func (p *parser) both() condition {
	c := p.single()
	for p.take("and") {
		a, b := c, p.single()
		c = func(holds func(string) bool) bool { return a(holds) && b(holds) }
	}
	return c
}

func (p *parser) single() condition {
	if p.take("not", "!") {
		inner := p.single()
		return func(holds func(string) bool) bool { return !inner(holds) }
	}
	if p.take("(") {
		inner := p.either()
		if !p.take(")") && p.err == nil {
			p.err = errors.New("a bracket is not closed")
		}
		return inner
	}
	// Words side by side are one phrase, as a name may hold spaces.
	var words []string
	for len(p.tokens) > 0 && !slices.Contains([]string{"and", "or", "not", "(", ")", ",", "!"}, p.tokens[0]) {
		words, p.tokens = append(words, strings.Trim(p.tokens[0], `"`)), p.tokens[1:]
	}
	if len(words) == 0 && p.err == nil {
		p.err = errors.New("a word is missing")
	}
	phrase := strings.Join(words, " ")
	return func(holds func(string) bool) bool { return holds(phrase) }
}
