package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kasmstar/backends/fault"
)

// FileName is the default name of the operator file.
const FileName = "kasmstar.yaml"

// Sources is where settings come from.
type Sources struct {
	// File is the operator file that --config names, or "".
	File    string
	Environ []string
	// Dir is the working folder; "" is this process's.
	Dir string
	// Paths are the scenarios' files and folders. The operator file is looked for from them if Dir leads to none.
	Paths []string
	// Flags holds the flags that were given, by "block.key".
	Flags map[string]string
}

// Loaded is the outcome of reading every source.
type Loaded struct {
	Config Config
	// Root is the project's folder. A path that starts with // is relative to it.
	Root string
	// Notes lists unknown keys and legacy names in use, for the run's report.
	Notes []string
	// LegacyEnv lists the TESTBENCH_ variables that took effect, sorted.
	LegacyEnv []string
	// Out is the output folder when no flag names one. It is never empty.
	Out string
	// Scenario is the file for a run with no arguments, or "".
	Scenario string
	// Variants are in the order of the file.
	Variants []Variant
}

// Load resolves the settings. Its error is a fault.Scenario that lists every mistake. Even then, Loaded holds
// everything that could be read and defaults for the rest, so that the caller can write the mistakes into a report.
func Load(sources Sources) (Loaded, error) {
	dir, err := filepath.Abs(sources.Dir)
	l := loader{Loaded: Loaded{Config: Default(), Root: dir}, dir: dir}
	if err != nil {
		l.addMistake("the working folder", "%w", err)
	}
	env := readEnvironment(sources.Environ)

	l.chooseFile(sources.File, sources.Paths, env)
	if l.Config.File != "" {
		l.readFile(l.Config.File)
	}
	l.readVariables(env)
	for _, name := range slices.Sorted(maps.Keys(sources.Flags)) {
		if key, ok := keyNamed(name); !ok {
			l.addMistake("the command line", "%s", unknownKey(name))
		} else if err := key.set(&l.Config, sources.Flags[name], dir); err != nil {
			l.addMistake("the command line", "%s: %w", name, err)
		}
	}
	l.readVariants(sources.Flags)
	return l.finish(env)
}

type loader struct {
	Loaded
	dir      string
	mistakes []error
	// unknown holds messages about unknown keys. They become notes, or mistakes under transport.config_strict.
	unknown         []string
	variantsSources []variantsSource
}

func (l *loader) addMistake(where, format string, args ...any) {
	l.mistakes = append(l.mistakes, fmt.Errorf("%s: %w", where, fmt.Errorf(format, args...)))
}

func (l *loader) chooseFile(named string, paths []string, env *environment) {
	if named == "" {
		named, _ = env.get(envPrefix + "CONFIG")
	}
	project := nearestFile(l.dir)
	if project == "" {
		var err error
		if project, err = fileForPaths(l.dir, paths); err != nil && named == "" {
			l.Notes = append(l.Notes, err.Error())
		}
	}
	l.Config.File = project
	if named != "" {
		l.Config.File = absolute(named, l.dir)
		// A settings file with another name, such as a machine's own, does not change the project's root.
		if filepath.Base(named) == FileName {
			project = l.Config.File
		}
	}
	if project != "" {
		l.Root = filepath.Dir(project)
	}
}

func nearestFile(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		for _, name := range []string{FileName, "kasmstar.yml"} {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func (l *loader) finish(env *environment) (Loaded, error) {
	out, _ := env.get(envPrefix + "OUT")
	l.Out = absolute(cmp.Or(out, defaultOut()), l.dir)
	l.Scenario, _ = env.get(envPrefix + "SCENARIO")

	for _, text := range slices.Concat(l.unknown, env.unknown()) {
		if l.Config.Transport.ConfigStrict || meansSecretNames(text) {
			l.mistakes = append(l.mistakes, errors.New(text))
		} else {
			l.Notes = append(l.Notes, text)
		}
	}
	l.LegacyEnv = slices.Sorted(slices.Values(env.legacy))
	for _, name := range l.LegacyEnv {
		l.Notes = append(l.Notes, fmt.Sprintf("%s is a legacy name for %s", name, envPrefix+strings.TrimPrefix(name, legacyEnvPrefix)))
	}
	if len(l.mistakes) > 0 {
		return l.Loaded, fault.New(fault.Scenario, "%w", errors.Join(l.mistakes...))
	}
	return l.Loaded, nil
}

func defaultOut() string {
	if info, err := os.Stat("/testbench"); err == nil && info.IsDir() {
		return "/testbench/out"
	}
	return "kasmstar-out"
}

// unknownKey returns the message for a name that is not a setting, and suggests the closest one.
func unknownKey(name string) string {
	block, leaf, dotted := strings.Cut(name, ".")
	if !dotted {
		leaf = block
	}
	var siblings, elsewhere []string
	for _, k := range keys() {
		if k.Block() == block {
			siblings = append(siblings, k.leaf())
		} else if k.leaf() == leaf {
			elsewhere = append(elsewhere, k.Name)
		}
	}
	near := elsewhere
	if sibling := fault.Closest(leaf, siblings, 1); len(sibling) > 0 {
		near = append(near, block+"."+sibling[0])
	} else if other := fault.Closest(block, append(blockNames(), variantsBlock, servicesBlock), 1); len(siblings) == 0 && len(other) > 0 {
		if dotted || len(near) == 0 { // a key outside its block is more likely than a misspelt block
			near = append([]string{other[0] + strings.TrimPrefix(name, block)}, near...)
		}
	}
	if len(near) == 0 {
		return fmt.Sprintf("unknown key %q", name)
	}
	return fmt.Sprintf("unknown key %q; did you mean %q?", name, near[0])
}
