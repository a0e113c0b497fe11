package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const importsFile = "testdata/imports.txt"

// allowedImporters lists, for a package tree, the only folders that may import it.
var allowedImporters = map[string][]string{
	"kasmstar/backends/desktop/x11": {"backends/desktop"},
	"github.com/jezek/xgb":          {"backends/desktop/x11"},
	"github.com/chromedp":           {"backends/web/cdp", "backends/web/wire"},
	"kasmstar/backends/web/cdp":     {"backends/web"},
	"kasmstar/backends/web/bidi":    {"backends/web"},
	"github.com/godbus":             {"backends"},
	"go.starlark.net":               {"engine", "starlib", "cmd"},
	"kasmstar/backends":             {"backends", "engine", "starlib", "cmd"},
	"kasmstar/backends/desktop":     {"backends", "starlib", "cmd"},
	"kasmstar/backends/native":      {"backends/native", "starlib"},
	"kasmstar/backends/web":         {"backends/web", "starlib"},
	"kasmstar/report":               {"report", "engine", "starlib", "cmd"},
	"kasmstar/engine":               {"engine", "starlib", "cmd"},
	"kasmstar/starlib":              {"starlib", "cmd"},
}

// goPackage is one of this module's packages, without its tests.
type goPackage struct {
	folder         string
	imports, files []string
}

func listPackages(t *testing.T) []goPackage {
	t.Helper()
	const format = `{{.ImportPath}};{{join .Imports " "}};{{join .GoFiles " "}}`
	listing, err := exec.Command("go", "list", "-f", format, "kasmstar/...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list: %v", err)
	}
	var packages []goPackage
	for line := range strings.Lines(string(listing)) {
		parts := strings.Split(line, ";")
		packages = append(packages, goPackage{
			strings.TrimPrefix(parts[0], "kasmstar/"), strings.Fields(parts[1]), strings.Fields(parts[2]),
		})
	}
	return packages
}

func isWithin(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

// allowedImports reads importsFile.
func allowedImports(t *testing.T) map[string][]string {
	t.Helper()
	text, err := os.ReadFile(importsFile)
	if err != nil {
		t.Fatal(err)
	}
	allowed := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\n ", " ")) {
		if folder, imports, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(line, "#") {
			allowed[folder] = strings.Fields(imports)
		}
	}
	return allowed
}

func TestEachPackageImportsWhatIsListed(t *testing.T) {
	allowed := allowedImports(t)
	for _, p := range listPackages(t) {
		listed, known := allowed[p.folder]
		if !known {
			t.Errorf("%s has no line in %s", p.folder, importsFile)
		}
		delete(allowed, p.folder)
		for _, path := range p.imports {
			if folder, ours := strings.CutPrefix(path, "kasmstar/"); ours && !slices.Contains(listed, folder) {
				t.Errorf("%s imports %s, which %s does not allow", p.folder, folder, importsFile)
			}
		}
		for _, folder := range listed {
			if !slices.Contains(p.imports, "kasmstar/"+folder) {
				t.Errorf("%s does not import %s: remove it from %s", p.folder, folder, importsFile)
			}
		}
	}
	for folder := range allowed {
		t.Errorf("%s lists %s, which is not a package", importsFile, folder)
	}
}

func TestImportsFollowTheLayers(t *testing.T) {
	for _, p := range listPackages(t) {
		for _, path := range p.imports {
			for tree, users := range allowedImporters {
				if isWithin(path, tree) && !isWithin(p.folder, users...) {
					t.Errorf("%s imports %s, which is only for %s", p.folder, path, strings.Join(users, ", "))
				}
			}
		}
	}
}

func TestOnlyTheAgentReachesTheSessionFromACall(t *testing.T) {
	uses := 0
	for _, p := range listPackages(t) {
		for _, name := range p.files {
			source, err := os.ReadFile(filepath.Join("../..", p.folder, name))
			if err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(string(source), "engine.SessionOf(") {
				continue
			}
			if uses++; !isWithin(p.folder, "engine/agent", "starlib/agent") {
				t.Errorf("%s/%s calls engine.SessionOf: use the call's Apps, Record, Flow or Env", p.folder, name)
			}
		}
	}
	if uses == 0 {
		t.Error("nothing calls engine.SessionOf, so this test checks nothing")
	}
}
