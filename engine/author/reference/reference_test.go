package reference_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"kasmstar/engine/author/reference"
	"kasmstar/engine/script"
	"kasmstar/engine/script/format"
	"kasmstar/starlib"
	"kasmstar/stdlib"
)

var update = flag.Bool("update", false, "rewrite the generated pages")

func manual(t *testing.T) *reference.Manual {
	t.Helper()
	m, err := reference.New(starlib.Library().Language(), stdlib.Files)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestGeneratedPagesAreCurrent(t *testing.T) {
	m := manual(t)
	for path, want := range map[string]string{"../../../docs/builtins.md": m.BuiltinsPage(), "../../../docs/stdlib.md": m.LibraryPage()} {
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is out of date: run make generate", path)
		}
	}
}

func TestEveryEntryIsDescribedAndItsExampleIsValid(t *testing.T) {
	m := manual(t)
	for _, section := range slices.Concat(m.Builtins, m.Library) {
		if section.Doc == "" {
			t.Errorf("the section %q lacks a description", section.Title)
		}
		for _, entry := range section.Entries {
			if section.Title == "" || entry.Doc == "" || entry.Module == "" && entry.Example == "" {
				t.Errorf("%s lacks a group, a description or an example", entry.Name)
			}
			for _, p := range entry.Params {
				if p.Doc == "" && entry.Module == "" {
					t.Errorf("%s does not describe %s", entry.Name, p.Name)
				}
			}
			example := entry.Usage() + "\n"
			loader := script.NewLoader(".", stdlib.Files, starlib.Library().Language())
			loader.FilesMayBeMissing = true
			loader.Overlay(entry.Name, example)
			if _, err := loader.Open(entry.Name); err != nil {
				t.Errorf("the example of %v", err)
			} else if formatted, _ := format.Source(entry.Name, example); formatted != example {
				t.Errorf("the example of %s should read\n%s", entry.Name, formatted)
			}
		}
	}
}

func TestLookup(t *testing.T) {
	std := fstest.MapFS{"shop.star": {Data: []byte(`"""A shop."""

def _hidden():
    pass

def pay(card, tip = {"a": (1, 2)}, *, receipt = False):
    """Pays for the cart. Then it waits.

    Args:
      card: The card,
        as printed: with spaces.
      receipt: Whether to print one.

    Returns:
      The total.

    Example:
      if True:
          pay("1")
    """
`)}}
	m, err := reference.New(starlib.Library().Language(), std)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"pay": `pay(card, tip = {"a": (1, 2)}, *, receipt = False)

  Pays for the cart. Then it waits.

  card     The card, as printed: with spaces.
  tip
  receipt  Whether to print one.

  Returns: The total.

    load("@std/shop.star", "pay")

    if True:
        pay("1")
`,
		"shop":      "@std/shop.star\n  pay  Pays for the cart.\n",
		"click()":   "One of left, middle, right.",
		"by":        "by.role ",
		"nth":       "locator.nth(",
		"pointer":   "double_click ",
		"re.search": "Members: DOTALL",
	} {
		if got, err := m.Lookup(name); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %v\n%s\nwant\n%s", name, err, got, want)
		}
	}
	for name, want := range map[string]string{"clik": `did you mean "click"`, "_hidden": "no builtin or library function called"} {
		if _, err := m.Lookup(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}
