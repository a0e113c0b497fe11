package proc

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"kasmstar/backends/fault"
)

// Find returns the path of a program that kasmstar needs, or an error that names
// the Debian package that has it and the setting, if any, that says where it is.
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

// Getenv returns a variable's value in an environment, where the last entry wins.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Without returns a copy of an environment that lacks some variables.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// With returns a copy of an environment in which some NAME=value entries are set.
func With(env []string, entries ...string) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i], _, _ = strings.Cut(entry, "=")
	}
	return append(Without(env, names...), entries...)
}
