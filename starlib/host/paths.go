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
	pathType    = pathWhere(checkPath)
	onePathType = pathWhere(CheckOnePath)
)

func pathWhere(check func(string) error) decl.Type {
	return decl.Type{Name: "path", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error { return check(decl.TextOf(value)) }}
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

// CheckOnePath also refuses a pattern, for a builtin that would take it for a
// file that is not there, and go on.
func CheckOnePath(path string) error {
	if strings.Contains(path, "*") {
		return fmt.Errorf("%q is a pattern, and one path is wanted; use files.glob(...)", path)
	}
	return checkPath(path)
}

// innerType is a path that cannot leave the folder that it starts in.
var innerType = decl.Type{Name: "string", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
	if name := decl.TextOf(value); name != "" && !filepath.IsLocal(name) || strings.Contains(name, "\x00") {
		return fmt.Errorf("%q is not a name inside the folder", name)
	}
	return nil
}}

// unreadable says whose fault it is that a file is missing or malformed. Until
// the scenario has acted, the file can only be its own input. After that it is
// taken for the app's work, and eventually may wait for it.
func unreadable(c *engine.Call, path string, err error) error {
	kind := fault.Scenario
	_, malformed := errors.AsType[*files.Error](err)
	if (malformed || shell.Absent(err)) && (hasActed(c) || c.Flow().Polling()) {
		kind = fault.Failed
	}
	if bad, ok := errors.AsType[*files.Error](err); ok {
		return fault.New(kind, "%s:%d: %s", path, bad.Line, bad.Message)
	}
	if shell.Absent(err) {
		return fault.New(kind, "there is no file %s%s", path, insteadOf(c, path))
	}
	return fault.New(kind, "%w", err)
}

func hasActed(c *engine.Call) bool {
	_, ran := runnerState.Get(c)
	_, sent := askedState.Get(c)
	return ran || sent || len(c.Apps().All()) > 0
}

// insteadOf returns the tail of a message that suggests a file that is there.
func insteadOf(c *engine.Call, path string) string {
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
