package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A block of a recipe is a file if its first line is a comment with a path, or if the sentence before it ends with a path.
// An sh block is run, and must exit with 0 unless the sentence before it ends with "exits with 1:".
var (
	recipeBlock  = regexp.MustCompile("(?ms)([^\n]*)\n\n```(\\w+)\n(.*?)^```")
	pathInBlock  = regexp.MustCompile(`^# ([\w/]+\.\w+)\n`)
	pathInLeadIn = regexp.MustCompile("`([\\w/]+\\.\\w+)`:$")
)

func TestEveryRecipeWorksAsWritten(t *testing.T) {
	t.Parallel()
	recipes := strings.Split(readText(t, checkout("docs", "recipes.md")), "\n## ")[1:]
	if len(recipes) == 0 {
		t.Fatal("found no recipes")
	}
	for _, recipe := range recipes {
		title, _, _ := strings.Cut(recipe, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			bin := t.TempDir()
			must(t, os.Symlink(w.Binary, filepath.Join(bin, "kasmstar")))
			w.Env["PATH"] = bin + ":" + w.Env["PATH"]
			w.WriteBytes("server.py", []byte(readText(t, checkout("examples", "notes", "server.py"))))
			// The test of examples/notes may be using the recipe's port.
			nameFreePort(w)
			followRecipe(t, w, strings.ReplaceAll(recipe, "8417", w.Names["PORT"]))
		})
	}
}

func followRecipe(t *testing.T, w *world, recipe string) {
	t.Helper()
	ran := false
	for _, block := range recipeBlock.FindAllStringSubmatch(recipe, -1) {
		leadIn, language, code := block[1], block[2], block[3]
		path := pathInBlock.FindStringSubmatch(code)
		if path == nil {
			path = pathInLeadIn.FindStringSubmatch(leadIn)
		}
		switch {
		case language == "sh":
			runRecipeCommands(t, w, leadIn, code)
			ran = true
		case path != nil:
			w.WriteBytes(path[1], []byte(code))
		case language != "text":
			t.Fatalf("this block names no file, so nothing runs it:\n%s", code)
		}
	}
	if !ran {
		t.Fatal("the recipe has no command")
	}
}

func runRecipeCommands(t *testing.T, w *world, leadIn, commands string) {
	t.Helper()
	shell := w.Spawn(w.Command("sh", "-ec", commands))
	got, want := shell.Wait(), 0
	// The flaky test may pass every time.
	mayPass := strings.Contains(leadIn, "If any run fails")
	if strings.HasSuffix(leadIn, "exits with 1:") && (got != 0 || !mayPass) {
		want = 1
	}
	if got != want {
		t.Fatalf("%sexited with %d, want %d:\n%s", commands, got, want, shell.Console.String())
	}
	lacks(t, shell.Console.String(), "warning[", "pass-with-concerns")
}
