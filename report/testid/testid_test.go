package testid

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func tree(t *testing.T, files ...string) string {
	t.Helper()
	top := resolve(t.TempDir())
	for _, file := range files {
		name, target, isLink := strings.Cut(file, " -> ")
		path := filepath.Join(top, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, nil, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func TestAFileHasOnePathHoweverItIsReached(t *testing.T) {
	const file = "tests/admin/login.star"
	for _, marker := range []string{"kasmstar.yaml", "kasmstar.yml", ".git", "README"} {
		top := tree(t, "one/"+marker, "one/"+file, "two/"+marker, "two/"+file, "link -> one/tests/admin", "one/alias.star -> "+file)
		for _, way := range [][2]string{
			{"one", file}, {"two", "./" + file}, {"one/tests/admin", "login.star"}, {"one/tests", "../" + file}, {"", "two/" + file},
			{"one", top + "/one/" + file}, {"link", "login.star"}, {"link", "../admin/login.star"},
			{"", "link/login.star"}, {"one", "alias.star"},
		} {
			if got, _ := Locate(way[1], filepath.Join(top, way[0])); got != file {
				t.Errorf("with %s, %q is %s", marker, way, got)
			}
		}
	}
}

func TestDifferentFilesHaveDifferentPaths(t *testing.T) {
	top := tree(t, "repo/.git", "repo/a/kasmstar.yaml", "repo/a/x.star", "repo/b/kasmstar.yaml", "repo/b/x.star",
		"other/tests/x.star", "x.star")
	for way, want := range map[[2]string]string{
		{"repo/a", "x.star"}: "a/x.star", {"repo/b", "x.star"}: "b/x.star", {"repo", "gone/x.star"}: "gone/x.star",
		{"repo", "../other/tests/x.star"}: top + "/other/tests/x.star", {"", "x.star"}: "x.star", {"other", "../x.star"}: top + "/x.star",
	} {
		if got, _ := Locate(way[1], filepath.Join(top, way[0])); got != want {
			t.Errorf("%q is %s, want %s", way, got, want)
		}
	}
}

func TestDifferentPartsGiveDifferentIDs(t *testing.T) {
	part := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "::", "@", "%40", "\xff", "\xfe"}), 0, 2).Draw(t, "pieces"), "")
	})
	seen := map[string][3]string{}
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			parts := [3]string{part.Draw(t, "path"), part.Draw(t, "name"), part.Draw(t, "variant")}
			id := strings.ToValidUTF8(New(parts[0], parts[1], parts[2]), "?")
			if other, taken := seen[id]; taken && other != parts {
				t.Fatalf("%q and %q are both %s", parts, other, id)
			}
			seen[id] = parts
		}
	})
}

func TestDeriveUsesWhatARecordProves(t *testing.T) {
	top := tree(t, ".git", "gui/kasmstar.yaml", "gui/x.star")
	for record, want := range map[[4]string]string{
		{"tests/admin/login.star", "admin.login"}:                              "tests/admin/login.star",
		{"tests/admin/login.star", "login"}:                                    "tests/admin/login.star",
		{"tests/a/login.star", "tests.a.login.test_x-1@de", "de"}:              "tests/a/login.star::test_x-1@de",
		{"shop/shop.star", "shop.test_pay"}:                                    "shop/shop.star::test_pay",
		{"shop/shop.star", "shop.shop.test_pay"}:                               "shop/shop.star::test_pay",
		{"a/x.star", "a.Checkout"}:                                             "a/x.star::Checkout",
		{"/gone/7/gui/a/login.star", "a.login", "", "/gone/7/kasmstar.yaml"}:   "gui/a/login.star",
		{"/gone/7/tests/login.star", "login"}:                                  "tests/login.star",
		{"/gone/7/login.star", "login", "", "/gone/7/settings-of-a-host.yaml"}: "/gone/7/login.star",
		{"x.star", "x", "", top + "/gui/kasmstar.yaml"}:                        "gui/x.star",
		{top + "/gui/x.star", "x"}:                                             "gui/x.star",
		{"", "mcp"}:                                                            "::mcp",
	} {
		if got := Derive(record[0], record[1], record[2], record[3]); got != want {
			t.Errorf("%q is %s, want %s", record, got, want)
		}
	}
}
