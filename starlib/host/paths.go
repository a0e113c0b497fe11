package host

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/files"
	"kasmstar/backends/host/shell"
	"kasmstar/engine"
	"kasmstar/engine/decl"
)

var (
	pathType       = newPathType(checkPath)
	singlePathType = newPathType(CheckSinglePath)
)

func newPathType(check func(string) error) decl.Type {
	return decl.Type{
		Name: "path", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error { return check(decl.TextOf(value)) },
	}
}

func checkPath(path string) error {
	switch {
	case path == "" || strings.Contains(path, "\x00"):
		return fmt.Errorf("%q is not a path", path)
	case strings.HasPrefix(path, "~/"):
		return fmt.Errorf("only a shell expands ~; write files.home(%q)", path[2:])
	case strings.HasPrefix(path, "$HOME/") || strings.HasPrefix(path, "${"):
		return errors.New("only a shell expands a variable; write files.home(...) or env(...)")
	}
	return nil
}

// CheckSinglePath validates a path, and also rejects a glob pattern. It is for builtins that would treat a pattern as a
// missing file and carry on.
func CheckSinglePath(path string) error {
	if strings.Contains(path, "*") {
		return fmt.Errorf("%q is a glob pattern, but a single path is needed; use files.glob(...)", path)
	}
	return checkPath(path)
}

// localPathType is the type of a relative path that stays inside its base folder.
var localPathType = decl.Type{Name: "string", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
	if name := decl.TextOf(value); name != "" && !filepath.IsLocal(name) || strings.Contains(name, "\x00") {
		return fmt.Errorf("%q is not a name inside the folder", name)
	}
	return nil
}}

// readError converts an error from reading a file to a fault of the right kind. Until the scenario has acted, a missing or
// malformed file can only be its own input, so that is a scenario error. After that, or inside eventually, the file is taken
// to be the app's output. The error is then a failure, which eventually can retry.
func readError(c *engine.Call, path string, err error) error {
	kind := fault.Scenario
	bad, malformed := errors.AsType[*files.Error](err)
	if (malformed || shell.Absent(err)) && (hasActed(c) || c.Flow().Polling()) {
		kind = fault.Failed
	}
	if malformed {
		return fault.New(kind, "%s:%d: %s", path, bad.Line, bad.Message)
	}
	if shell.Absent(err) {
		return fault.New(kind, "there is no file %s%s", path, suggestFile(c, path))
	}
	return fault.New(kind, "%w", err)
}

// hasActed reports whether the scenario has run a command, sent an HTTP request or opened an app.
func hasActed(c *engine.Call) bool {
	_, ran := runnerState.Get(c)
	_, sent := requestSentState.Get(c)
	return ran || sent || len(c.Apps().All()) > 0
}

// suggestFile returns a message suffix that suggests an existing file in place of a missing one.
func suggestFile(c *engine.Call, path string) string {
	if _, err := os.Stat(c.Env().Resolve(path)); err == nil {
		return fmt.Sprintf("; for the project's own file, write files.path(%q)", path)
	}
	entries, _ := os.ReadDir(filepath.Dir(path))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return fault.DidYouMean(filepath.Base(path), names)
}
