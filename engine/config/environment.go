package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kasmstar/backends/fault"
)

// environment holds the variables that have one of our prefixes. An empty variable counts as unset, because CI systems
// pass an omitted input as empty.
type environment struct {
	values map[string]string
	legacy []string
}

func readEnvironment(environ []string) *environment {
	env := &environment{values: map[string]string{}}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, envPrefix) || strings.HasPrefix(name, legacyEnvPrefix) {
			env.values[name] = strings.TrimSpace(value)
		}
	}
	return env
}

// get returns the value of the first variable that is set, and its name. Current
// names come before legacy ones.
func (e *environment) get(names ...string) (value, from string) {
	for _, prefix := range []string{envPrefix, legacyEnvPrefix} {
		for _, name := range names {
			name = prefix + strings.TrimPrefix(name, envPrefix)
			if e.values[name] == "" {
				continue
			}
			if prefix == legacyEnvPrefix {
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
			names = append(names, envPrefix+"BASELINE")
		}
		if value, from := env.get(names...); from != "" {
			if err := key.set(&l.Config, value, l.dir); err != nil {
				l.addMistake(from, "%w", err)
			}
		}
	}
}

// Variables returns the name of every variable that configures a run.
func Variables() []string {
	names := []string{envPrefix + "OUT", envPrefix + "SCENARIO", envPrefix + "CONFIG", envPrefix + "BASELINE"}
	for _, key := range keys() {
		names = append(names, key.Variable())
	}
	return names
}

// unknown returns a message for each variable that looks like a setting but is not one. It ignores other variables with
// our prefixes, because a container may define its own.
func (e *environment) unknown() []string {
	var known, found []string
	for _, name := range Variables() {
		known = append(known, strings.TrimPrefix(name, envPrefix))
	}
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		bare := strings.TrimPrefix(strings.TrimPrefix(name, envPrefix), legacyEnvPrefix)
		if slices.Contains(known, bare) || e.values[name] == "" {
			continue
		}
		inBlock := func(block string) bool { return strings.HasPrefix(bare, strings.ToUpper(block)+"_") }
		if near := fault.Closest(bare, known, 1); len(near) > 0 {
			found = append(found, fmt.Sprintf("unknown variable %s; did you mean %s?", name, envPrefix+near[0]))
		} else if slices.ContainsFunc(blockNames(), inBlock) {
			found = append(found, "unknown variable "+name)
		}
	}
	return found
}
