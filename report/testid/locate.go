package testid

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

var (
	checkoutMarkers = []string{".git", ".hg", ".svn", ".jj"}
	settingsNames   = []string{"kasmstar.yaml", "kasmstar.yml"}
	suiteFolders    = []string{"tests", "test", "e2e"}
)

// Locate returns a file's path below its project's root, and its real path. For a file outside any project, both are
// the real path. The root is found from the file, so the working folder matters only if nothing else marks one.
func Locate(file, workingDir string) (path, resolved string) {
	workingDir = resolve(workingDir)
	if !filepath.IsAbs(file) {
		file = workingDir + "/" + file // not Join, which would drop a link that .. follows
	}
	resolved = resolve(file)
	root := markedRoot(filepath.Dir(resolved))
	if root == "" && markedRoot(workingDir) == "" {
		root = cmp.Or(aboveSuiteFolder(resolved), workingDir)
	}
	return below(root, resolved), resolved
}

// markedRoot prefers the checkout, which tells apart the projects inside it.
func markedRoot(dir string) string {
	holds := func(names []string) func(string) bool {
		return func(dir string) bool {
			return slices.ContainsFunc(names, func(name string) bool {
				_, err := os.Lstat(filepath.Join(dir, name))
				return err == nil
			})
		}
	}
	return cmp.Or(nearest(dir, holds(checkoutMarkers)), nearest(dir, holds(settingsNames)))
}

func aboveSuiteFolder(file string) string {
	isSuite := func(dir string) bool { return slices.Contains(suiteFolders, filepath.Base(dir)) }
	if suite := nearest(filepath.Dir(file), isSuite); suite != "" {
		return filepath.Dir(suite)
	}
	return ""
}

// nearest returns the first folder at or above dir that is wanted, or "".
func nearest(dir string, wanted func(string) bool) string {
	for ; !wanted(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// resolve follows the symbolic links in as much of a path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path = filepath.Clean(path); path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// below returns a file's path from root, or the file as it is if root is "" or does not hold it.
func below(root, file string) string {
	if path, err := filepath.Rel(root, file); root != "" && err == nil && filepath.IsLocal(path) {
		return path
	}
	return file
}

// locateRecorded is Locate for a record, which does not name its working folder and may come from another machine.
func locateRecorded(file, settingsFile string) string {
	root, absolute := "", file
	if filepath.IsAbs(settingsFile) && slices.Contains(settingsNames, filepath.Base(settingsFile)) {
		root = filepath.Dir(settingsFile)
	}
	if !filepath.IsAbs(file) {
		if root == "" {
			return file
		}
		absolute = filepath.Join(root, file)
	}
	if _, err := os.Stat(absolute); err == nil {
		resolved := resolve(absolute)
		if marked := markedRoot(filepath.Dir(resolved)); marked != "" {
			return below(marked, resolved)
		}
	}
	return below(cmp.Or(root, aboveSuiteFolder(file)), file)
}
