// Package selection decides which scenarios a run takes: by path, by name and
// tag, and by shard.
package selection

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kasmstar/report/folder"
)

// TestSeparator stands between a file and one of its tests on the command line.
const TestSeparator = "::"

// File is a file that a run takes.
type File struct {
	Path string
	// Tests names the only tests of it that are wanted; nil is all.
	Tests []string
	// Err says why the path could not be searched.
	Err error
}

// Files expands paths into files, each once and in a fixed order. A path that
// does not exist is kept, so that it fails as a scenario and is not overlooked.
func Files(paths []string) []File { return expand(paths, false) }

// Sources is Files with the libraries too: lib/, and names that start with _.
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

// walk follows links to folders, but not back into one that it is inside.
func walk(dir string, inside []fs.FileInfo, libraries bool, add func(File)) {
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
		case !slices.ContainsFunc(inside, func(above fs.FileInfo) bool { return os.SameFile(above, info) }):
			walk(path, append(slices.Clip(inside), info), libraries, add)
		}
	}
}
