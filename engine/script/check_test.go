package script_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kasmstar/engine/script"
	"kasmstar/starlib"
	"kasmstar/stdlib"
)

func newLoader() *script.Loader {
	return script.NewLoader(".", stdlib.Files, starlib.Library().Language())
}

// In testdata/mistakes, "### text" marks each line that has a problem. The message must contain the text.
func TestCheckReportsExactlyTheMarkedLines(t *testing.T) {
	paths, _ := filepath.Glob("testdata/mistakes/*.star")
	if len(paths) == 0 {
		t.Fatal("found no files")
	}
	for _, path := range append(paths, "testdata/mistakes/lib/shop.star") {
		file := newLoader().Read(path)
		found := map[int][]string{}
		for _, problem := range file.OwnProblems() {
			found[int(problem.Pos.Line)] = append(found[int(problem.Pos.Line)], problem.Message)
		}
		for i, line := range strings.Split(file.Text, "\n") {
			got := found[i+1]
			_, want, marked := strings.Cut(line, "### ")
			if marked && (len(got) != 1 || !strings.Contains(got[0], want)) || !marked && got != nil {
				t.Errorf("%s:%d: got %q, want %q", path, i+1, got, want)
			}
		}
	}
}

// problemsOf writes the files, checks a.star, and returns its problems as the check command prints them.
func problemsOf(t *testing.T, files map[string]string) string {
	t.Helper()
	writeFiles(t, files)
	return newLoader().Read("a.star").Problems().Error()
}

func writeFiles(t testing.TB, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSyntaxErrorsHavePositionAndAdvice(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"x = 1\n#\x00\nfail()", "a.star:2:2: found a NUL byte"},
		{"print(1)\nprint('caf\xe9')", "a.star:2:11: unknown encoding"},
		{"x =\u00a01", "a.star:1:4: a no-break space"},
		{"x = 1\u200b", "a.star:1:6: an invisible character"},
		{"x = –1", "a.star:1:5: a typographic dash"},
		{"print（1）", "use ("},
		{`x = "\d"`, "raw string"},
		{"x = 1 < 2 < 3", "do not chain"},
		{"x = {1, 2}", "set([1, 2])"},
		{"if x\n    pass", "end the line with a colon"},
		{"if x = 1:\n    pass", "write == to compare"},
		{"if x:\n\ta()\n    b()", "do not mix tabs with spaces"},
		{"if x:\npass", "indent the block"},
		{"click('a'\nclick('b')\n", "a.star:1:6: syntax error: this ( is never closed"},
		{"x = )\nimport os", "a.star:1:5: syntax error"},
		{"x = " + strings.Repeat("[", 200000), "excessive nesting"},
		{"x = 1" + strings.Repeat("+1", 100000), "excessive nesting"},
		{"x = str" + strings.Repeat("()", 100000), "excessive nesting"},
		{"x = " + strings.Repeat("9", 3000000), "a.star:1:5: a number is over the limit"},
		{strings.Repeat("#", script.MaxFileSize+1), "over the limit"},
		{strings.Repeat("nope()\n", 20000), "a.star:201:1: too many mistakes"},
	} {
		if got := problemsOf(t, map[string]string{"a.star": c.text}); !strings.Contains(got, c.want) {
			t.Errorf("%.40q: got %.200q, want %q", c.text, got, c.want)
		}
	}
}

func TestMistakesInLoadedFiles(t *testing.T) {
	got := problemsOf(t, map[string]string{
		"a.star":     `load("lib/b.star", "b")` + "\n" + `load("//lib/c.star", "c")`,
		"lib/b.star": `load("c.star", "c")` + "\nb = nope",
		"lib/c.star": `load("./b.star", "b")` + "\n" + `load("lib/b.star", x = "b")` + "\nc = 1",
	})
	want := `lib/b.star:2:5: unknown name "nope"; did you mean "None"?
lib/c.star:1:6: cycle of loads: lib/b.star loads lib/c.star loads lib/b.star
lib/c.star:2:6: cannot load "lib/b.star": lib/lib/b.star: no such file; did you mean "//lib/b.star"?`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func FuzzCheck(f *testing.F) {
	paths, _ := filepath.Glob("testdata/mistakes/*.star")
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		f.Add(string(data))
	}
	language := starlib.Library().Language()
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/") {
			return // a load must not lead out of the test's own files
		}
		loader := script.NewLoader(".", stdlib.Files, language)
		loader.Overlay("testdata/mistakes/lib/a.star", text)
		for _, problem := range loader.Read("testdata/mistakes/lib/a.star").Problems() {
			if problem.Pos.Line < 1 || problem.Message == "" {
				t.Errorf("got the problem %q", problem)
			}
		}
	})
}

// BenchmarkCheck1000Scenarios must stay under a second.
func BenchmarkCheck1000Scenarios(b *testing.B) {
	files := map[string]string{"lib/shop.star": "def add(item, count = 1):\n    click(by.role('button', item), count = count)\n"}
	const head = "load('lib/shop.star', 'add')\nload('@std/forms.star', 'fill_form')\nscenario(tags = ['a'])\n"
	for i := range 1000 {
		files[fmt.Sprintf("s%d.star", i)] = head + strings.Repeat(`
add("Tea", count = 2)
fill_form({"Name": "Zoë", "Gift": True})
for key in ["tab", "enter"]:
    press_key(key)
click(by.window("Cart*").role("button", "Pay").first(), expect = until(by.id("total"), text = "4"))
`, 10)
	}
	writeFiles(b, files)
	for b.Loop() {
		loader := newLoader()
		for name := range files {
			if _, err := loader.Open(name); err != nil {
				b.Fatal(err)
			}
		}
	}
}
