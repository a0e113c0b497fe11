package format

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"
	"pgregory.net/rapid"

	"kasmstar/engine/script"
	"kasmstar/engine/script/lex"
)

var layouts = []struct{ name, written, want string }{
	{"spacing", "click( 'OK',timeout=5 ,)\nx=[ 1,-2 ,a - b ][ 1 : -1 ]\n", "click(\"OK\", timeout = 5)\nx = [1, -2, a - b][1:-1]\n"},
	{"stars", "def f(a,* ,b=1,** k):\n\treturn g(* a,** k)*2\n", "def f(a, *, b = 1, **k):\n    return g(*a, **k) * 2\n"},
	{"colons", "x={ 'a' :lambda :1,'b':[lambda y:y][0]}", "x = {\"a\": lambda: 1, \"b\": [lambda y: y][0]}\n"},
	{"keywords",
		"if not(a)and[1]:\n  pass\nelif(b):pass\nelse:\n        x=1;y=2;\n",
		"if not (a) and [1]:\n    pass\nelif (b):\n    pass\nelse:\n    x = 1\n    y = 2\n"},
	{"quotes", `x = ['a"b', 'it\'s', r'\d', '''c''', '']`, `x = ['a"b', 'it\'s', r"\d", """c""", ""]` + "\n"},
	{"line breaks", "f(a,\n           g([\n1,\n\n\n2 # two\n\n]))\n", "f(a,\n    g([\n        1,\n\n        2,  # two\n    ]))\n"},
	{"commas that mean something",
		"x = (1,)\ny = (\n1\n)\nz = a[\n1\n]\nw = [i for i in (\nlambda a, b: 1\n)\n]\n",
		"x = (1,)\ny = (\n    1\n)\nz = a[\n    1\n]\nw = [i for i in (\n    lambda a, b: 1\n)\n]\n"},
	{"defs",
		"\n\nx = 1\n# About f.\ndef f():\n\n  pass\n  # Still f.\n# Not f.\ny = 2\n\n\n\nz = 3\n\n",
		"x = 1\n\n# About f.\ndef f():\n    pass\n    # Still f.\n\n# Not f.\ny = 2\n\nz = 3\n"},
	{"comments",
		"#!/usr/bin/env kasmstar\nif a:#why  \n# inside\n  b()\n# before else\nelse:\n  c()\n",
		"#!/usr/bin/env kasmstar\nif a:  #why\n    # inside\n    b()\n# before else\nelse:\n    c()\n"},
	{"backslash", "x = a+\\\n  b\n", "x = a + \\\n    b\n"},
	{"long string", "def f():\n  '''a  \n b'''\n", "def f():\n    \"\"\"a  \n b\"\"\"\n"},
	{"empty", "\n", ""},
}

func TestLayout(t *testing.T) {
	for _, c := range layouts {
		for _, text := range []string{c.written, c.want} {
			if got, err := Source("a.star", text); err != nil || got != c.want {
				t.Errorf("%s: got %v\n%s\nwant\n%s", c.name, err, got, c.want)
			}
		}
	}
}

func TestBrokenSourceIsRefused(t *testing.T) {
	_, err := Source("a.star", "x = 1\nimport os\n")
	if problems, ok := errors.AsType[script.Problems](err); !ok || problems[0].Pos.Line != 2 {
		t.Fatalf("got %v, want a problem on line 2", err)
	}
}

// expression generates an expression in which "·" marks a place for any white space or comment.
func expression(t *rapid.T, depth int) string {
	forms := []string{"a", "b", "1", "2.5", "0x1F", `'x'`, `"it's"`, `r'\d'`, "'''l\n m'''", "[]", "()", `"#"`}
	if depth > 0 {
		forms = append(forms, "(·E·)", "(·E·,·)", "(·E·,·E·)", "[·E·,·E·]", "[·E·,·]", "{·E·:·E·}",
			"a(·E·,·k·=·E·)", "a(·*·E·,·**·E·)", "a[·E·]", "a[·E·:·]", "a[·:·E·:·E·]",
			"(·E·-·-·E·)", "(·not ·E·)", "(·E ·not in ·E·)", "(·E ·if ·E ·else ·E·)", "(·E·*·~·E·)",
			"(·lambda ·p·,·q·=·E·:·E·)", "[·E ·for ·i·,·j ·in ·E ·if ·E·]",
			"(·(·E·)·.·f·(·)·)", "{·E·:·E ·for i in ·E·}")
	}
	form := rapid.SampledFrom(forms).Draw(t, "form")
	return regexp.MustCompile("E").ReplaceAllStringFunc(form, func(string) string { return expression(t, depth-1) })
}

func block(t *rapid.T, indent string, depth int) string {
	forms := []string{"x=E", "a(E)", "x = E;b(E)", "pass # why", "x = E + \\\n E", "\n# note\n\npass", "pass\n         # deep"}
	if depth > 0 {
		forms = append(forms, "if E :B", "if E:B\nIelif E:B\nIelse :B", "for i,j in E:B", "def f( p,*r ,k=E ):B", "while E: pass")
	}
	inner := indent + rapid.SampledFrom([]string{" ", "  ", "    "}).Draw(t, "indent")
	var lines []string
	for _, form := range rapid.SliceOfN(rapid.SampledFrom(forms), 1, 3).Draw(t, "statements") {
		form = strings.ReplaceAll(form, "\npass", "\nIpass")
		lines = append(lines, indent+regexp.MustCompile("[EBI]").ReplaceAllStringFunc(form, func(hole string) string {
			switch hole {
			case "E":
				return expression(t, 2)
			case "B":
				return "\n" + block(t, inner, depth-1)
			}
			return indent
		}))
	}
	return strings.Join(lines, "\n")
}

func TestFormattingKeepsMeaningAndCommentsAndIsIdempotent(t *testing.T) {
	spaces := rapid.SampledFrom([]string{"", "", "", " ", "\t ", "\n", "\n\n\n   ", " # c\n", "\n# d\n", "\\\n"})
	rapid.Check(t, func(t *rapid.T) {
		text := regexp.MustCompile("·").ReplaceAllStringFunc(block(t, "", 2), func(string) string { return spaces.Draw(t, "space") })
		if err := checkInvariants(text); err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
	})
}

func FuzzSource(f *testing.F) {
	for _, c := range layouts {
		f.Add([]byte(c.written))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, problems := script.Decode("a.star", data)
		if problems == nil {
			_, problems = script.Parse("a.star", text)
		}
		if problems != nil {
			return
		}
		if err := checkInvariants(text); err != nil {
			t.Fatal(err)
		}
	})
}

func checkInvariants(text string) error {
	once, err := Source("a.star", text)
	if err != nil {
		return err
	}
	if twice, err := Source("a.star", once); err != nil || twice != once {
		return errors.New("a second pass changed\n" + once + "to\n" + twice)
	}
	if !slices.Equal(comments(text), comments(once)) {
		return errors.New("the comments changed in\n" + once)
	}
	if compiles(text) != compiles(once) {
		return errors.New("only one of the two compiles:\n" + once)
	}
	return nil
}

func compiles(text string) bool {
	_, _, err := starlark.SourceProgramOptions(script.Dialect(), "a.star", text, func(string) bool { return true })
	return err == nil
}

func comments(text string) (found []string) {
	for token := range lex.Tokens(text) {
		if token.Kind == lex.Comment {
			found = append(found, strings.TrimSpace(token.Text))
		}
	}
	return found
}
