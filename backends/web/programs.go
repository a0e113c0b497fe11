package web

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
)

var programNames = []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"}

// findPrograms returns the browsers to try, best first: the given one alone, or else each Chromium on PATH.
func findPrograms(given string) ([]string, error) {
	if given != "" {
		path, err := proc.Find(given, familyOf(given).Package, "runner.browser")
		return []string{path}, err
	}
	// Snaps come last. A snap has its own /tmp, so it cannot share the profile or the downloads with this process.
	var programs, snaps []string
	seen := map[string]bool{}
	for _, name := range programNames {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		file, err := filepath.EvalSymlinks(path)
		if err != nil || seen[file] {
			continue
		}
		if seen[file] = true; startsSnap(file) {
			snaps = append(snaps, path)
		} else {
			programs = append(programs, path)
		}
	}
	if len(seen) == 0 {
		missing := fault.MissingProgram("Chromium or Chrome", "chromium", "runner.browser")
		missing.Err = fmt.Errorf("%w; on Ubuntu, where that package is a snap, install Google Chrome", missing.Err)
		return nil, missing
	}
	return append(programs, snaps...), nil
}

// startsSnap reports whether a file is snapd's launcher, or a script that runs a snap, such as Ubuntu's chromium-browser.
func startsSnap(path string) bool {
	const maxScriptBytes = 4 << 10
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxScriptBytes)) // what could be read is enough
	return filepath.Base(path) == "snap" || bytes.HasPrefix(text, []byte("#!")) && bytes.Contains(text, []byte("/snap/bin/"))
}
