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

// condition is a parsed expression. It calls matches to test each of its words.
type condition func(matches func(word string) bool) bool

// NewFilter parses the expressions of -k and --tag. An expression joins words with "and", "or", "not" and parentheses,
// and a comma means "or". Several expressions for one flag are alternatives.
func NewFilter(names, tags []string) (f Filter, err error) {
	if f.names, err = anyOf("-k", names); err == nil {
		f.tags, err = anyOf("--tag", tags)
	}
	return f, err
}

// Matches reports whether a scenario passes the filter. A word matches any part of a name, or a whole tag. A word with *
// or ? is a glob for the whole name or tag. Only a word with an @ sees the variant at the end of a name.
func (f Filter) Matches(fullName, variant string, tags []string) bool {
	inName := func(word string) bool {
		name := fullName
		if variant != "" && !strings.Contains(word, "@") {
			name = strings.TrimSuffix(name, "@"+variant)
		}
		return strings.Contains(strings.ToLower(name), strings.ToLower(word)) || matchesGlob(word, name)
	}
	isTag := func(word string) bool {
		return slices.ContainsFunc(tags, func(tag string) bool { return strings.EqualFold(tag, word) || matchesGlob(word, tag) })
	}
	return (f.names == nil || f.names(inName)) && (f.tags == nil || f.tags(isTag))
}

func matchesGlob(pattern, text string) bool {
	flat := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "/", "_") }
	matched, _ := path.Match(flat(pattern), flat(text)) // a malformed glob is treated as a plain word
	return matched
}

func anyOf(flag string, expressions []string) (condition, error) {
	var all condition
	for _, text := range expressions {
		if strings.TrimSpace(text) == "" {
			continue // CI systems pass an omitted input as empty
		}
		p := parser{tokens: regexp.MustCompile(`"[^"]*"|[(),!]|[^\s(),!]+`).FindAllString(text, -1)}
		c := p.parseOr()
		if p.err == nil && len(p.tokens) > 0 {
			p.err = fmt.Errorf("%q is out of place", p.tokens[0])
		}
		if p.err != nil {
			return nil, fmt.Errorf(
				`%s %q: %w; write words joined by and, or and not, and "quote" one that holds a bracket`, flag, text, p.err)
		}
		all = or(all, c)
	}
	return all, nil
}

func or(a, b condition) condition {
	if a == nil {
		return b
	}
	return func(matches func(string) bool) bool { return a(matches) || b(matches) }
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

func (p *parser) parseOr() condition {
	c := p.parseAnd()
	for p.take("or", ",") {
		c = or(c, p.parseAnd())
	}
	return c
}

func (p *parser) parseAnd() condition {
	c := p.parseTerm()
	for p.take("and") {
		a, b := c, p.parseTerm()
		c = func(matches func(string) bool) bool { return a(matches) && b(matches) }
	}
	return c
}

func (p *parser) parseTerm() condition {
	if p.take("not", "!") {
		inner := p.parseTerm()
		return func(matches func(string) bool) bool { return !inner(matches) }
	}
	if p.take("(") {
		inner := p.parseOr()
		if !p.take(")") && p.err == nil {
			p.err = errors.New("a bracket is not closed")
		}
		return inner
	}
	// Adjacent words form one phrase, because a name may contain spaces.
	var words []string
	for len(p.tokens) > 0 && !slices.Contains([]string{"and", "or", "not", "(", ")", ",", "!"}, p.tokens[0]) {
		words, p.tokens = append(words, strings.Trim(p.tokens[0], `"`)), p.tokens[1:]
	}
	if len(words) == 0 && p.err == nil {
		p.err = errors.New("a word is missing")
	}
	phrase := strings.Join(words, " ")
	return func(matches func(string) bool) bool { return matches(phrase) }
}
