package config

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/configuration.md")

const (
	referencePage = "../../docs/configuration.md"
	generatedMark = "<!-- The rest is generated from engine/config: make generate -->\n"
)

func referenceTables() string {
	var page strings.Builder
	block := ""
	for _, key := range Keys() {
		if key.Block() != block {
			block = key.Block()
			fmt.Fprintf(&page, "\n### `%s`\n\n| Key | Type | Default | Description |\n|---|---|---|---|\n", block)
		}
		defaultText := key.Default()
		zero := reflect.Zero(key.field(&Config{}).Type())
		if defaultText == "" && (zero.CanInt() || zero.CanFloat() || zero.Kind() == reflect.Bool) {
			defaultText = fmt.Sprint(zero)
		}
		if defaultText != "" {
			defaultText = "`" + defaultText + "`"
		}
		doc := strings.ReplaceAll(key.tag.Get("doc"), "|", `\|`)
		fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", key.leaf(), key.Accepts(), defaultText, doc)
	}
	return page.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), generatedMark)
	want := prose + generatedMark + referenceTables()
	if *update {
		if err := os.WriteFile(referencePage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/configuration.md is stale: run go test ./engine/config -update")
	}
}

func TestEveryKeyIsDocumentedAndHasItsOwnVariable(t *testing.T) {
	seen := map[string]bool{}
	for _, key := range Keys() {
		if !strings.HasSuffix(key.tag.Get("doc"), ".") || key.Accepts() == "" {
			t.Errorf("%s needs a sentence in its doc tag, and a known form", key.Name)
		}
		if seen[key.Variable()] {
			t.Errorf("two keys have the variable %s", key.Variable())
		}
		seen[key.Variable()] = true
	}
}
