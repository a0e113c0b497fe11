// Package testid makes run.test_id, which names a test in the same way however it was run.
//
// An id is FILE, then ::NAME unless the test is named after its file, then @VARIANT if it has one.
package testid

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// New returns the id of a test. path comes from Locate, and is "" for a session that has no file.
func New(path, name, variant string) string {
	id := escape(path)
	if name != "" {
		id += "::" + escape(name)
	}
	if variant != "" {
		id += "@" + escape(variant)
	}
	return id
}

// escape keeps the separators out of a part, and the bytes that JSON cannot hold.
func escape(part string) string {
	var out strings.Builder
	for rest := part; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if strings.ContainsRune("%:@", r) || r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, "%%%02X", rest[0])
		} else {
			out.WriteString(rest[:size])
		}
		rest = rest[size:]
	}
	return out.String()
}

// NameIn returns a scenario's name without the part that comes from its file's name, which a link can change.
func NameIn(file, name string) string {
	if !namedAfter(file, name) {
		return name
	}
	return strings.TrimPrefix(name[len(stem(file)):], ".")
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), ".star") }

func namedAfter(file, name string) bool { return strings.HasPrefix(name+".", stem(file)+".") }

// FolderPrefix returns "a.b." for a/b/c.star, at a depth of two or more. A run puts it before names that would clash.
func FolderPrefix(file string, depth int) string {
	folders := strings.FieldsFunc(filepath.Dir(file), func(r rune) bool { return r == '/' || r == '.' })
	folders = folders[max(len(folders)-depth, 0):]
	return strings.Join(append(folders, ""), ".")
}

// Derive returns the id for a record that has none. file, name and variant are the record's, and settingsFile is the
// operator file that it names, or "".
func Derive(file, name, variant, settingsFile string) string {
	if variant != "" {
		name = strings.TrimSuffix(name, "@"+variant)
	}
	if file == "" {
		return New("", name, variant)
	}
	return New(locateRecorded(filepath.Clean(file), settingsFile), NameIn(file, withoutFolderPrefix(file, name)), variant)
}

func withoutFolderPrefix(file, name string) string {
	var candidates []string
	for depth := strings.Count(file, "/") + strings.Count(file, "."); depth >= 0; depth-- {
		if rest, cut := strings.CutPrefix(name, FolderPrefix(file, depth)); cut {
			candidates = append(candidates, rest)
		}
	}
	// In shop/shop.star, the name shop.test_pay has no prefix.
	return candidates[max(slices.IndexFunc(candidates, func(rest string) bool { return namedAfter(file, rest) }), 0)]
}
