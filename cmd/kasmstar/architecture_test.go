package main

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const architecturePage = "docs/architecture.md"

var checkoutFS = os.DirFS("../..")

func readCheckoutFile(t *testing.T, path string) string {
	t.Helper()
	text, err := fs.ReadFile(checkoutFS, path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// sourcePaths lists the files and folders in which the project's code is.
func sourcePaths(t *testing.T) (paths []string) {
	t.Helper()
	for _, top := range []string{".ci", "backends", "cmd", "engine", "report", "starlib"} {
		err := fs.WalkDir(checkoutFS, top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "node_modules" {
				return fs.SkipDir
			}
			paths = append(paths, path)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

// Each Go block quotes the source, so it compiles and is tested with that source.
func TestArchitectureQuotesTheSource(t *testing.T) {
	collapse := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var source strings.Builder
	for _, path := range sourcePaths(t) {
		if strings.HasSuffix(path, ".go") {
			source.WriteString(collapse(readCheckoutFile(t, path)))
		}
	}
	blocks := regexp.MustCompile("(?ms)^```go\n(.*?)^```").FindAllStringSubmatch(readCheckoutFile(t, architecturePage), -1)
	if len(blocks) == 0 {
		t.Fatalf("%s has no Go block", architecturePage)
	}
	for _, block := range blocks {
		if !strings.Contains(source.String(), collapse(block[1])) {
			t.Errorf("%s quotes code that no source file has:\n%s", architecturePage, block[1])
		}
	}
}

func TestArchitectureNamesPathsThatExist(t *testing.T) {
	paths := sourcePaths(t)
	pathInPage := regexp.MustCompile("`([\\w.]+/[\\w./]+|\\w+\\.(?:go|txt))`")
	named := pathInPage.FindAllStringSubmatch(readCheckoutFile(t, architecturePage), -1)
	if len(named) == 0 {
		t.Fatalf("%s names no path", architecturePage)
	}
	for _, name := range named {
		if !slices.ContainsFunc(paths, func(path string) bool { return strings.HasSuffix("/"+path, "/"+name[1]) }) {
			t.Errorf("%s names %s, which does not exist", architecturePage, name[1])
		}
	}
}
