package shell

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The exit codes that POSIX reserves for a command that a shell, env, nohup or xargs could not start.
const (
	codeNotExecutable = 126
	codeNotFound      = 127
)

var (
	shellName = regexp.MustCompile(`^((ba|da|a|k|mk|z)?sh|fish)$`)
	// startComplaint matches what those programs print then. The last choice is for a shell that speaks another language.
	startComplaint = regexp.MustCompile(`(?im): not found|command not found|no such file or directory|permission denied|` +
		`is a directory|exec format error|cannot execute|bad interpreter|\b(ba|da|z)?sh: |^env: `)
	// loaderComplaint matches the dynamic loader, which exits with 127 for a program that exists and is broken.
	loaderComplaint = regexp.MustCompile(`error while loading shared libraries|symbol lookup error`)
	hidesStderr     = regexp.MustCompile(`2>|&>|>&`)
)

// NotStarted returns why a command line did not get to run its program, as in "was not found (exit code 127)".
// It returns "" if the exit code is the program's own.
func NotStarted(argv []string, code int, stderr string) string {
	const maxScanned = 4 << 10
	if code != codeNotFound && code != codeNotExecutable {
		return ""
	}
	stderr = stderr[max(0, len(stderr)-maxScanned):]
	complained := startComplaint.MatchString(stderr)
	if loaderComplaint.MatchString(stderr) || !complained && (!IsShell(argv) || !slices.ContainsFunc(argv, hidesStderr.MatchString)) {
		return ""
	}
	if code == codeNotFound {
		return fmt.Sprintf("was not found (exit code %d)", code)
	}
	return fmt.Sprintf("cannot be executed (exit code %d)", code)
}

// IsShell reports whether a command starts a shell, either directly or through env.
func IsShell(argv []string) bool {
	for _, word := range argv {
		if name := filepath.Base(word); name != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return shellName.MatchString(name)
		}
	}
	return false
}
