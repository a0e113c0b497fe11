package proc

import (
	"os"
	"slices"
	"strings"
)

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

// Adopt returns another process's environment as this one would pass it on: with this process's temporary folder, and with
// its place among the processes that are ended together.
func Adopt(env []string) []string {
	return With(env, "TMPDIR="+os.TempDir(), markVariable+"="+os.Getenv(markVariable))
}
