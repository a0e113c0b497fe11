package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kasmstar/backends/fault"
)

// environment is the variables with one of our prefixes. An empty one counts as
// unset, which is how CI systems pass an input that was left out.
type environment struct {
	values map[string]string
	legacy []string
}

func readEnvironment(environ []string) *environment {
	env := &environment{values: map[string]string{}}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, Prefix) || strings.HasPrefix(name, LegacyPrefix) {
			env.values[name] = strings.TrimSpace(value)
		}
	}
	return env
}

// get returns the value of the first variable that is set, and its name. Current
// names come before legacy ones.
func (e *environment) get(names ...string) (value, from string) {
	for _, prefix := range []string{Prefix, LegacyPrefix} {
		for _, name := range names {
			name = prefix + strings.TrimPrefix(name, Prefix)
			if e.values[name] == "" {
				continue
			}
			if prefix == LegacyPrefix {
				e.legacy = append(e.legacy, name)
			}
			return e.values[name], name
		}
	}
	return "", ""
}

func (l *loader) readVariables(env *environment) {
	for _, key := range keys() {
		names := []string{key.Variable()}
		if key.Name == "baseline.dir" {
			names = append(names, Prefix+"BASELINE")
		}
		if value, from := env.get(names...); from != "" {
			if err := key.set(&l.Config, value, l.dir); err != nil {
				l.mistake(from, "%w", err)
			}
		}
	}
}

// Variables returns the name of every variable that configures a run.
func Variables() []string {
	names := []string{Prefix + "OUT", Prefix + "SCENARIO", Prefix + "CONFIG", Prefix + "BASELINE"}
	for _, key := range keys() {
		names = append(names, key.Variable())
	}
	return names
}

// unknown describes the variables that were meant as settings and are none.
// Others with our prefixes are left alone, as a container may have its own.
func (e *environment) unknown() []string {
	var known, found []string
	for _, name := range Variables() {
		known = append(known, strings.TrimPrefix(name, Prefix))
	}
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		bare := strings.TrimPrefix(strings.TrimPrefix(name, Prefix), LegacyPrefix)
		if slices.Contains(known, bare) || e.values[name] == "" {
			continue
		}
		inBlock := func(block string) bool { return strings.HasPrefix(bare, strings.ToUpper(block)+"_") }
		if near := fault.Closest(bare, known, 1); len(near) > 0 {
			found = append(found, fmt.Sprintf("unknown variable %s; did you mean %s?", name, Prefix+near[0]))
		} else if slices.ContainsFunc(blockNames(), inBlock) {
			found = append(found, "unknown variable "+name)
		}
	}
	return found
}
