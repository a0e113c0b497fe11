package e2e

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"kasmstar/report"
)

func TestFilesRunHoweverTheyWereSaved(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const script = "load('lib/ä b.star', 'text')\nif True:\n\tprint(text, len('''\n'''))"
	windows := strings.ReplaceAll(script, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	must(t, err)
	w.WriteBytes("lib/ä b.star", []byte("\ufefftext = 'Grüße'\r"))
	files := map[string]string{"plain.star": script, "my tëst (1).star": "\ufeff" + windows, "wide.star": utf16}
	for name, content := range files {
		w.WriteBytes(name, []byte(content))
		same(t, name, w.RunPaths(report.Pass, name).Row("print(").Result, "Grüße 1")
	}
	has(t, w.Run(report.TestError, "print(1)\n#\x00\nfail('never seen')").Why(), "case.star:2", "NUL")
	has(t, w.Run(report.TestError, "print(1)\nfor c in str(1):\n    pass").Why(), "case.star:2", "codepoints()")
}

func TestCheckReportsEveryMistakeOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("kasmstar.yaml", "")
	w.Write("lib/shop.star", "def pay():\n    press_key('ctlr+p')\n")
	w.Write("lib/unused.star", "import os\n")
	w.Write("a.star", "load('//lib/shop.star', 'pay')\npay(1)\nshell.run('touch ran')\n")
	w.Write("b.star", "load('lib/shop.star', 'pay')\nclik('\x1b[2J')\n")
	code, said := w.CLI("check")
	same(t, "exit code", code, 1)
	has(t, said, "a.star:2:5: pay: got 1 positional", "lib/unused.star:1:1: ", `b.star:2:1: unknown name "clik"`, "4 mistakes in 4 files")
	same(t, "mentions of the library's mistake", strings.Count(said, "lib/shop.star:2:15: "), 1)
	same(t, "whether anything ran", w.Exists("ran"), false)

	must(t, os.Mkdir(w.Path("empty"), 0o755))
	for _, path := range []string{"missing.star", "empty"} {
		code, said = w.CLI("check", path)
		same(t, "exit code for "+path, code, 2)
		has(t, said, path)
	}
}

func TestFmtRewritesOnlyWhatItShould(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const untidy, tidy, broken = "click( 'OK',timeout=1 ) # why\r\n", "click(\"OK\", timeout = 1)  # why\n", "click( 'OK'\n"
	must(t, os.Chmod(w.WriteBytes("real/a.txt", []byte(untidy)), 0o750))
	must(t, os.Symlink("real/a.txt", w.Path("a.star")))
	code, said := w.CLI("fmt", "--check")
	same(t, "--check", []any{code, said, w.Read("a.star")}, []any{1, "a.star\n", untidy})

	w.Write("b.star", broken)
	code, said = w.CLI("fmt")
	has(t, said, "a.star\n", "b.star:1:6: ")
	info, err := os.Stat(w.Path("real/a.txt"))
	must(t, err)
	same(t, "fmt", []any{code, w.Read("real/a.txt"), info.Mode().Perm(), w.Read("b.star")}, []any{1, tidy, os.FileMode(0o750), broken})
	code, said = w.CLI("fmt", "--check", "a.star")
	same(t, "--check afterwards", []any{code, said}, []any{0, ""})
	code, said = piped(w, untidy, "fmt", "-")
	same(t, "standard input", []any{code, said}, []any{0, tidy})
}

// piped is CLI with standard input.
func piped(w *world, input string, args ...string) (int, string) {
	cmd := w.Command(w.Binary, args...)
	cmd.Stdin = strings.NewReader(w.expand(dedent(input)))
	c := w.Spawn(cmd)
	code := c.Wait()
	c.LeftNothing()
	return code, c.Console.String()
}

func TestInitWritesAPassingProjectAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write(".gitignore", "mine\n")
	code, said := w.CLI("init")
	same(t, "exit code", code, 0)
	has(t, said, "kept  .gitignore", "wrote .github/workflows/gui-tests.yml")
	same(t, ".gitignore", w.Read(".gitignore"), "mine\n")
	isTidy(t, w, ".")
	lacks(t, w.RunPaths(report.Pass, ".").Console, "note:")
}

func TestDocsPrintsTheReference(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	_, said := w.CLI("docs", "save_as")
	has(t, said, "save_as(path", `load("@std/dialogs.star", "save_as")`)
	code, said := w.CLI("docs", "atspi.pres")
	same(t, "exit code", code, 2)
	has(t, said, `did you mean "atspi.press"`)
}
