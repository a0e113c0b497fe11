package re

import (
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

func TestCallsAnswerAsPythonsDo(t *testing.T) {
	for expression, want := range map[string]string{
		`re.search(r"(\d+)-(?P<to>\d+)", "a 12-34").group(0, 1, "to")`: `("12-34", "12", "34")`,
		`re.search("(a)|(b)", "b").groups()`:                           `(None, "b")`,
		`re.search("(?P<x>b)", "ab").groupdict()`:                      `{"x": "b"}`,
		`re.search("b", "abc").span()`:                                 `(1, 2)`,
		`re.search("(b)", "abc")[1]`:                                   `"b"`,
		`re.match("b", "ab")`:                                          `None`,
		`re.match("^b", "a\nb", re.M)`:                                 `None`,
		`re.fullmatch("a|ab", "ab").group()`:                           `"ab"`,
		`re.fullmatch("a", "a\n")`:                                     `None`,
		`re.findall(r"\d", "1a2")`:                                     `["1", "2"]`,
		`re.findall("A(.)", "abAc", flags = re.I)`:                     `["b", "c"]`,
		`re.findall("(a)(b)?", "a")`:                                   `[("a", "")]`,
		`[m.start() for m in re.finditer("a", "aba")]`:                 `[0, 2]`,
		`re.sub(r"(\w)(?P<n>\d)", r"\g<n>\1$1\n", "a1 b2", count = 1)`: `"1a$1\n b2"`,
		`re.sub("a", lambda m: m.group().upper(), "aba")`:              `"AbA"`,
		`re.split("([,;])", "a,b;c", 1)`:                               `["a", ",", "b;c"]`,
		`re.compile("a.b", re.S | re.I).findall("A\nB")`:               `["A\nB"]`,
		`re.search(re.compile(re.escape("1+1")), "1+1=2").end()`:       `3`,
		`re.compile("a", re.I)`:                                        `re.compile("(?i)a")`,
		`re.compile("a") == re.compile("a")`:                           `True`,
		`re.compile("(")`:                                              `error: re.compile: error parsing regexp`,
		`re.compile("a", 64)`:                                          `error: re.compile: flags`,
		`re.search("a", "a").group(1)`:                                 `error: the pattern has no group 1`,
		`re.sub("a", r"\2", "a")`:                                      `error: re.sub: repl: the pattern has no group 2`,
		`re.search("a")`:                                               `error: re.search: missing argument for string`,
	} {
		globals := starlark.StringDict{"re": Module()}
		value, err := starlark.EvalOptions(&syntax.FileOptions{}, new(starlark.Thread), "a", expression, globals)
		if err != nil && !strings.HasPrefix("error: "+err.Error(), want) || err == nil && value.String() != want {
			t.Errorf("%s: got %v, %v; want %s", expression, value, err, want)
		}
	}
}
