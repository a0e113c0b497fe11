package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kasmstar/report"
)

// A python block is a whole scenario, and is run. A starlark block is only
// checked. A block whose first line is a comment such as "# lib/shop.star" is
// saved under that name, for the page's other blocks to load.
var (
	codeBlock = regexp.MustCompile("(?ms)^```(python|starlark)\n(.*?)^```")
	blockName = regexp.MustCompile(`^# (lib/[\w/]+\.star)\n`)
	address   = regexp.MustCompile(`\b(?:https?|wss?)://[^\s"']*`)
)

func TestEveryCodeBlockOfTheManualWorks(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob(checkout("docs", "*.md"))
	// The generated pages' examples are checked where they are declared.
	pages = slices.DeleteFunc(pages, func(page string) bool { return strings.HasPrefix(readText(t, page), "<!-- Generated") })
	for _, page := range append(pages, checkout("README.md")) {
		text := readText(t, page)
		blocks := codeBlock.FindAllStringSubmatchIndex(text, -1)
		if blocks == nil {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			var runnable []string
			for _, at := range blocks {
				language, code := text[at[2]:at[3]], text[at[4]:at[5]]
				name := fmt.Sprintf("line%d.star", strings.Count(text[:at[0]], "\n")+1)
				if named := blockName.FindStringSubmatch(code); named != nil {
					name = named[1]
				} else if language == "python" {
					refuseAddresses(t, name, code)
					runnable = append(runnable, name)
				}
				w.WriteBytes(name, []byte(code))
			}
			checkLintAndFormat(t, w, ".")
			if runnable != nil {
				lacks(t, w.RunPaths(report.Pass, runnable...).Console, "warning[")
			}
		})
	}
}

// refuseAddresses fails on code that contains a URL, so that these tests reach no server, remote or local.
func refuseAddresses(t *testing.T, name, code string) {
	t.Helper()
	if found := address.FindString(code); found != "" {
		t.Fatalf("%s names %s: use a data: URL, a param, or a starlark block", name, found)
	}
}

func checkLintAndFormat(t *testing.T, w *world, paths ...string) {
	t.Helper()
	for _, command := range [][]string{{"check"}, {"fmt", "--check"}} {
		if code, output := w.CLI(append(command, paths...)...); code != 0 || strings.Contains(output, "warning[") {
			t.Errorf("kasmstar %s exited with %d:\n%s", strings.Join(command, " "), code, output)
		}
	}
}

func TestEveryExamplePasses(t *testing.T) {
	t.Parallel()
	examples := os.DirFS(checkout("examples"))
	found := 0
	must(t, fs.WalkDir(examples, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".star" {
			return err
		}
		refuseAddresses(t, path, readText(t, checkout("examples", path)))
		if strings.Contains("/"+path, "/lib/") || strings.HasPrefix(entry.Name(), "_") {
			return nil
		}
		found++
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			must(t, os.CopyFS(w.Dir, examples))
			checkLintAndFormat(t, w, path)
			lacks(t, w.RunPaths(report.Pass, path).Console, "warning[")
		})
		return nil
	}))
	if found == 0 {
		t.Fatal("found no examples")
	}
}

func TestInitWritesAPassingProjectAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write(".gitignore", "mine\n")
	code, output := w.CLI("init")
	same(t, "exit code", code, 0)
	has(t, output, "kept  .gitignore", "wrote .github/workflows/gui-tests.yml")
	same(t, ".gitignore", w.Read(".gitignore"), "mine\n")
	checkLintAndFormat(t, w, ".")
	lacks(t, w.RunPaths(report.Pass, ".").Console, "note:")
}
