// Package selection decides which scenarios a run includes: by path, by name and tag, and by shard.
package selection

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kasmstar/report/folder"
)

// TestSeparator separates a file from one of its tests on the command line.
const TestSeparator = "::"

// File is a scenario file that a run includes.
type File struct {
	Path string
	// Tests lists the tests to run from the file. Nil means all.
	Tests []string
	// Err says why the path could not be searched.
	Err error
}

// Files expands paths into files, without duplicates and in a fixed order. It keeps a path that does not exist, so that
// the path fails as a scenario and is not overlooked.
func Files(paths []string) []File { return expand(paths, false) }

// Sources is like Files, but includes libraries: lib/, and names that start with _.
func Sources(paths []string) []File { return expand(paths, true) }

func expand(paths []string, libraries bool) []File {
	var files []File
	index := map[string]int{}
	add := func(file File) {
		id, _ := filepath.Abs(file.Path)
		i, known := index[id]
		switch {
		case !known:
			index[id], files = len(files), append(files, file)
		case files[i].Tests == nil || file.Tests == nil:
			files[i].Tests = nil
		default:
			files[i].Tests = append(files[i].Tests, file.Tests...)
		}
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		file, test, hasTest := strings.Cut(path, TestSeparator)
		switch {
		case err != nil && hasTest:
			add(File{Path: filepath.Clean(file), Tests: []string{test}})
		case err == nil && info.IsDir():
			walk(filepath.Clean(path), []fs.FileInfo{info}, libraries, add)
		default:
			add(File{Path: filepath.Clean(path)})
		}
	}
	return files
}

// walk follows symbolic links to folders, except to one of the ancestors that it is already inside.
func walk(dir string, ancestors []fs.FileInfo, libraries bool, add func(File)) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		add(File{Path: dir, Err: err})
	}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		if strings.HasPrefix(name, "_") && !libraries || strings.HasPrefix(name, ".") {
			continue
		}
		var info fs.FileInfo
		if !entry.Type().IsRegular() {
			info, _ = os.Stat(path) // a broken link fails when it is read
		}
		switch {
		case info == nil || !info.IsDir():
			if strings.EqualFold(filepath.Ext(name), ".star") {
				add(File{Path: path})
			}
		case name == "lib" && !libraries || name == "node_modules" || folder.IsOutput(path):
		case !slices.ContainsFunc(ancestors, func(ancestor fs.FileInfo) bool { return os.SameFile(ancestor, info) }):
			walk(path, append(slices.Clip(ancestors), info), libraries, add)
		}
	}
}
