package proc

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"kasmstar/backends/fault"
)

// Find returns the path of a program that kasmstar needs. If the program is missing, the error names its Debian package
// and the setting for its path, if there is one.
func Find(program, debianPackage, setting string) (string, error) {
	path, err := lookPath(program, os.Getenv("PATH"), "")
	if errors.Is(err, exec.ErrNotFound) {
		return "", fault.MissingProgram(program, debianPackage, setting)
	}
	return path, err
}

// lookPath finds a program as a shell would with that PATH, in that folder.
func lookPath(program, searchPath, dir string) (string, error) {
	candidates := []string{program}
	if !strings.Contains(program, "/") {
		candidates = nil
		for _, folder := range filepath.SplitList(cmp.Or(searchPath, "/usr/local/bin:/usr/bin:/bin")) {
			candidates = append(candidates, filepath.Join(folder, program))
		}
	}
	problem := exec.ErrNotFound
	for _, path := range candidates {
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(dir, path))
		}
		_, err := exec.LookPath(path)
		if err == nil {
			return path, nil
		}
		if info, statErr := os.Stat(path); statErr == nil && !info.IsDir() {
			problem = fs.ErrPermission
		}
	}
	return "", &exec.Error{Name: program, Err: problem}
}
