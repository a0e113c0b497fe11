package desktop

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// makeTree writes files below a new folder. A content that starts with "->" makes a link, in which $TOP is that folder.
func makeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	top := t.TempDir()
	for name, content := range files {
		path := filepath.Join(top, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(content, "->"); err == nil && isLink {
			err = os.Symlink(strings.ReplaceAll(target, "$TOP", top), path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o555)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func regularFilesBelow(t *testing.T, top string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		found[path] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestNoWriteInAHomeReachesItsTemplate(t *testing.T) {
	top := makeTree(t, map[string]string{
		"template/a/file": "old", "template/relative": "->a/file", "template/absolute": "->$TOP/template/a/file",
		"template/round": "->../template/a", "template/a/up": "->..", "template/dangling": "->$TOP/template/missing",
		"template/loop": "->loop", "template/outside": "->../shared", "shared/file": "old", "shared/back": "->../template/a/file",
		"template/.gtkrc-2.0": "->../shared/gtkrc", "shared/gtkrc": "gtk-cursor-blink=1\n", "link": "->template",
	})
	if err := syscall.Mkfifo(filepath.Join(top, "template/pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	before, f := regularFilesBelow(t, top), &folder{path: t.TempDir()}
	if err := f.makeHome(t.Context(), filepath.Join(top, "link")); err != nil {
		t.Fatal(err)
	}
	home := filepath.Join(f.path, "home")
	names := []string{"a/file", "relative", "absolute", "round/file", "a/up/a/file", "outside/file", "outside/back"}
	for _, name := range names {
		if content, err := os.ReadFile(filepath.Join(home, name)); string(content) != "old" {
			t.Errorf("%s holds %q: %v", name, content, err)
		}
	}
	if info, err := os.Stat(filepath.Join(home, "a/file")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("a read-only program was copied as %v: %v", info, err)
	}
	gtkrc, _ := os.ReadFile(filepath.Join(home, ".gtkrc-2.0"))
	if want := "gtk-enable-animations=0\ngtk-cursor-blink=0\ngtk-cursor-blink=1\n"; string(gtkrc) != want {
		t.Errorf("the settings are %q, want %q", gtkrc, want)
	}
	for _, name := range append(names, "dangling", "loop") {
		if err := os.WriteFile(filepath.Join(home, name), []byte("new"), 0o600); err != nil {
			t.Error(err)
		}
	}
	if after := regularFilesBelow(t, top); !maps.Equal(before, after) {
		t.Errorf("the template was %q, and is %q", before, after)
	}
}

func TestATemplateWithNoEndIsRefused(t *testing.T) {
	top := makeTree(t, map[string]string{"cycle/out": "->../other", "other/a/again": "->..", "large/file": "", "holds/tmp/file": ""})
	large := filepath.Join(top, "large/file")
	if os.Chmod(large, 0o600) != nil || os.Truncate(large, maxTemplateBytes+1) != nil {
		t.Fatal("cannot make a large file")
	}
	for template, want := range map[string]string{
		"cycle": "leads back", "large": "more than 512 MiB", "holds": "contains the temporary folder", "missing": "no such file",
	} {
		f := &folder{path: t.TempDir()}
		if template == "holds" {
			f.path = filepath.Join(top, "holds/tmp")
		}
		if err := f.makeHome(t.Context(), filepath.Join(top, template)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", template, err, want)
		}
	}
}
