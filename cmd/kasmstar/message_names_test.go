package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"kasmstar/backends/ui"
	"kasmstar/starlib"
)

// builtinNames returns every name that a scenario can call, and every module with its members.
func builtinNames() map[string]bool {
	names := map[string]bool{}
	language := starlib.Library().Language()
	for _, signature := range language.Signatures {
		names[signature.Name] = true
	}
	for name, value := range language.Values {
		if module, has := value.(starlark.HasAttrs); has {
			for _, member := range module.AttrNames() {
				names[name+"."+member] = true
			}
		}
	}
	return names
}

// eachGoFile visits the product's own Go files below a folder.
func eachGoFile(t *testing.T, root string, visit func(*token.FileSet, *ast.File)) {
	files := token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"node_modules", "testdata", "apptest", ".git", ".cache"}, entry.Name()):
			return filepath.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err == nil {
			visit(files, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func stringOf(node ast.Node) (string, bool) {
	literal, is := node.(*ast.BasicLit)
	if !is || literal.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil
}

func TestMessagesNameOnlyBuiltinsThatExist(t *testing.T) {
	names, modules := builtinNames(), map[string]bool{}
	for name := range names {
		if module, _, dotted := strings.Cut(name, "."); dotted {
			modules[module] = true
		}
	}
	// A name counts where it is called, or follows a word that recommends it.
	mention := regexp.MustCompile(`(?:^|[^\w./-])([a-z]+)\.([a-z_]+)\(|\b(?:[Uu]se|[Cc]all|[Tt]ry|with|by) ([a-z]+)\.([a-z_]+)\b`)
	checked := 0
	eachGoFile(t, "../..", func(files *token.FileSet, file *ast.File) {
		ast.Inspect(file, func(node ast.Node) bool {
			text, _ := stringOf(node)
			for _, m := range mention.FindAllStringSubmatch(text, -1) {
				if module, member := m[1]+m[3], m[2]+m[4]; modules[module] {
					if checked++; !names[module+"."+member] {
						t.Errorf("%s: there is no builtin %s.%s", files.Position(node.Pos()), module, member)
					}
				}
			}
			return true
		})
	})
	if checked == 0 {
		t.Fatal("no message names a builtin")
	}
}

func TestLocatorsPrintOnlyBuiltinsThatExist(t *testing.T) {
	names := builtinNames()
	var kinds []ui.LinkKind
	eachGoFile(t, "../../backends/ui", func(_ *token.FileSet, file *ast.File) {
		ast.Inspect(file, func(node ast.Node) bool {
			if spec, is := node.(*ast.ValueSpec); is && len(spec.Values) == 1 {
				text, isString := stringOf(spec.Values[0])
				if kind, isName := spec.Type.(*ast.Ident); isString && isName && kind.Name == "LinkKind" {
					kinds = append(kinds, ui.LinkKind(text))
				}
			}
			return true
		})
	})
	if !slices.Contains(kinds, ui.Choice) {
		t.Fatalf("the kinds of link were not found: %v", kinds)
	}
	call := regexp.MustCompile(`\.([a-z_]+)\(`)
	for _, kind := range kinds {
		printed := ui.Locator{Links: []ui.Link{{Kind: kind, Pattern: new(ui.Plain("x")), Cell: &ui.CellAddress{}}}}.String()
		for _, m := range call.FindAllStringSubmatch(printed, -1) {
			if !names["by."+m[1]] && !names["locator."+m[1]] {
				t.Errorf("a %s link prints as %s, which no scenario can write", kind, printed)
			}
		}
	}
}
