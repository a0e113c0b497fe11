package tools

import (
	"strings"
	"testing"

	"go.starlark.net/resolve"
	"go.starlark.net/syntax"

	"kasmstar/engine/script"
)

var validExpressions = []string{
	`by.role("button", "Save")`,
	` by.window('Save*').role("button", name = re.compile("^S")).nth(-1).at(1, -2.5) `,
	`by.role("row").filter(has = by.text("Zoë"), state = None)`,
	`until(by.id("n"), text = ["a", "b"], attrs = {"k": "v"}, absent = False)`,
}

func TestExpressions(t *testing.T) {
	for _, text := range validExpressions {
		if _, err := parseExpression(text, "file"); err != nil || !isExpression(text) {
			t.Errorf("%s: %v", text, err)
		}
	}
	for text, want := range map[string]string{
		`by.role`:                         "want a literal, or a call",
		`by.name(secret("A"))`:            "column 9: only by.*",
		`by.name(shell.run("id").stdout)`: "want a literal, or a call",
		`by.name("a" * 999999999)`:        "want a literal, or a call",
		`by.name("a".join(["b"]))`:        "only by.*",
		`by.name(re.sub("a", "b", "c"))`:  "only by.*",
		`re.compile("a").sub("b", "c")`:   "only by.*",
		`by.name([x for x in "ab"])`:      "want a literal, or a call",
		`by.name(lambda: 1)`:              "want a literal, or a call",
		`by.name(*["a"])`:                 "want a literal",
		`by.name("a"); click("b")`:        "column",
		`by.name("a")` + "\x00x":          "NUL",
		`until(file = "/etc/passwd")`:     "file= is not offered",
		strings.Repeat("by.name(", 9999):  "longer than",
	} {
		if _, err := parseExpression(text, "file"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

// FuzzExpression checks that an accepted expression has no loop or function, and that the resolver
// finds no names in it but by, until and re.
func FuzzExpression(f *testing.F) {
	for _, text := range validExpressions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		expr, err := parseExpression(text)
		if err != nil {
			return
		}
		known := func(names ...string) func(string) bool {
			return func(name string) bool { return isName(&syntax.Ident{Name: name}, names...) }
		}
		_, err = resolve.ExprOptions(script.Dialect(), expr, known("by", "until", "re"), known("True", "False", "None"))
		if err != nil && strings.Contains(err.Error(), "undefined") {
			t.Errorf("%q: %v", text, err)
		}
		syntax.Walk(expr, func(node syntax.Node) bool {
			switch node.(type) {
			case *syntax.Comprehension, *syntax.LambdaExpr, *syntax.IndexExpr:
				t.Errorf("%q has a %T", text, node)
			}
			return true
		})
	})
}
