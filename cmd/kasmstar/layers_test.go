package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport says which of our packages each top-level folder may import.
var mayImport = map[string][]string{
	"backends": {"backends"},
	"report":   {"report"},
	"stdlib":   {},
	"examples": {},
	"docs":     {},
	"engine":   {"engine", "report", "backends/ui", "backends/fault", "backends/host/proc", "backends/model", "backends/host/files"},
	"starlib":  {"starlib", "engine", "report", "backends"},
	"cmd":      {"cmd", "starlib", "stdlib", "examples", "docs", "engine", "report", "backends"},
}

// knowsStarlark lists the folders that may import the interpreter.
var knowsStarlark = []string{"engine", "starlib", "cmd"}

func TestImportsFollowTheLayers(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "kasmstar/...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		name := strings.TrimPrefix(paths[0], "kasmstar/")
		top, _, _ := strings.Cut(name, "/")
		allowed, known := mayImport[top]
		if !known {
			t.Errorf("%s is in no known top-level folder", name)
		}
		for _, path := range paths[1:] {
			inner, ours := strings.CutPrefix(path, "kasmstar/")
			within := func(folder string) bool { return strings.HasPrefix(inner+"/", folder+"/") }
			if ours && !slices.ContainsFunc(allowed, within) || strings.HasPrefix(path, "go.starlark.net/") && !slices.Contains(knowsStarlark, top) {
				t.Errorf("%s may not import %s", name, path)
			}
		}
	}
}
