package config

import (
	"fmt"
	"os"
	"path/filepath"
)

// fileForPaths returns the operator file at or above the given paths, or "". If the paths lead to different files it
// returns none, because a run has one set of settings, and an error that says so.
func fileForPaths(workDir string, paths []string) (string, error) {
	var file, from string
	var fileInfo os.FileInfo
	for _, path := range paths {
		dir := path
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(workDir, path)
		}
		found := nearestFile(filepath.Clean(dir)) // below a file or a FILE::TEST there is nothing to find
		info, _ := os.Lstat(found)
		switch {
		case found == "":
		case file == "":
			file, from, fileInfo = found, path, info
		case !os.SameFile(info, fileInfo):
			return "", fmt.Errorf("%s uses the settings in %s, but %s uses those in %s, so neither is read: "+
				"run them apart, or choose one with --config",
				from, file, path, found)
		}
	}
	return file, nil
}
