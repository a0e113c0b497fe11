package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	variantsBlock = "variants"
	maxVariants   = 100
)

// Variant is one of the named ways in which a run takes every scenario.
type Variant struct {
	Name string
	// Config is the run's settings, with the variant's own applied.
	Config Config
	// Params and Env add to the run's parameters and environment variables.
	Params, Env map[string]string
	// Notes names the variant's settings that a flag overrides.
	Notes []string
}

// variantsSource is a variants block. It is read last, because each variant starts from the other settings.
type variantsSource struct {
	displayPath string
	node        *yaml.Node
}

// isRunWide reports whether a setting or a block has one value for the whole run.
func isRunWide(name string) bool {
	block, _, _ := strings.Cut(name, ".")
	return slices.Contains([]string{"runner.jobs", "runner.memory_mb"}, name) ||
		slices.Contains([]string{"transport", "testrail", "services", variantsBlock}, block)
}

// readVariants must come after the flags have been applied.
func (l *loader) readVariants(flags map[string]string) {
	validName := regexp.MustCompile(`^[A-Za-z0-9](?:[\w.-]{0,38}[A-Za-z0-9])?$`)
	for _, source := range l.variantsSources {
		f := operatorFile{loader: l, displayPath: source.displayPath}
		for _, e := range f.namedEntries(variantsBlock, source.node) {
			name, at := e.key.Value, f.at(e.key.Line)
			switch {
			case !validName.MatchString(name):
				f.addMistake(at, "%q is not a valid variant name: use up to 40 letters and digits, with any of - _ . between them", name)
			case slices.ContainsFunc(l.Variants, func(v Variant) bool { return strings.EqualFold(v.Name, name) }):
				f.addMistake(at, "there is already a variant %q; names must differ in more than their case", name)
			case len(l.Variants) == maxVariants:
				f.addMistake(at, "there are more than %d variants", maxVariants)
				return
			default:
				l.Variants = append(l.Variants, f.readVariant(name, e.value, flags))
			}
		}
	}
}

func (f *operatorFile) readVariant(name string, node *yaml.Node, flags map[string]string) Variant {
	v, path := Variant{Name: name}, variantsBlock+"."+name
	settings := &yaml.Node{Kind: yaml.MappingNode}
	for _, e := range f.namedEntries(path, node) {
		switch key := e.key.Value; {
		case key == "params":
			v.Params = f.readVariantTexts(path+".params", e.value)
		case key == "env":
			v.Env = f.readVariantTexts(path+".env", e.value)
		case isRunWide(key):
			f.addMistake(f.at(e.key.Line), "%s: %s is for the whole run, and cannot differ by variant", path, key)
		default:
			settings.Content = append(settings.Content, e.key, e.value)
		}
	}
	own := operatorFile{loader: &loader{Loaded: Loaded{Config: f.Config}, dir: f.dir}, displayPath: f.displayPath, lines: map[string]int{}}
	own.readBlock("", settings)
	f.mistakes = append(f.mistakes, own.mistakes...)
	// Here an unknown key is no mere note: the variant would pass under its name without being what that name says.
	for _, text := range own.unknown {
		at, problem, _ := strings.Cut(strings.TrimPrefix(text, f.displayPath), ": ")
		f.addMistake(f.displayPath+at, "%s: %s", path, problem)
	}
	for _, set := range slices.Sorted(maps.Keys(own.lines)) {
		key, _ := keyNamed(set)
		if _, overridden := flags[set]; isRunWide(set) {
			f.addMistake(f.at(own.lines[set]), "%s: %s is for the whole run, and cannot differ by variant", path, set)
		} else if overridden {
			key.field(&own.Config).Set(key.field(&f.Config))
			v.Notes = append(v.Notes, "the command line overrides "+set+" of the variant "+name)
		}
	}
	v.Config = own.Config
	return v
}

// namedEntries returns the entries of a mapping whose keys the user chooses, each once.
func (f *operatorFile) namedEntries(path string, node *yaml.Node) []entry {
	if node = resolved(node); node.Tag == "!!null" {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		f.addMistake(f.at(node.Line), "want `name: value` lines in %s, with a space after the colon", path)
		return nil
	}
	f.merged = map[*yaml.Node]bool{}
	lines := map[string]int{}
	return slices.DeleteFunc(f.entries(node, false), func(e entry) bool {
		first, twice := lines[e.key.Value]
		if !twice {
			lines[e.key.Value] = e.key.Line
		} else if !e.inherited {
			f.addMistake(f.at(e.key.Line), "%s.%s is set twice, here and on line %d", path, e.key.Value, first)
		}
		return twice
	})
}

// readVariantTexts reads parameters or variables. Its messages quote neither side, as either may hold a secret.
func (f *operatorFile) readVariantTexts(path string, node *yaml.Node) map[string]string {
	texts := map[string]string{}
	for _, e := range f.namedEntries(path, node) {
		switch name, at := e.key.Value, f.at(e.key.Line); {
		case name == "" || strings.ContainsAny(name, "=:\x00"):
			f.addMistake(at, "%s: write `name: value`, with a space after the colon", path)
		case e.value.Kind != yaml.ScalarNode || e.value.Tag == "!!null" || strings.Contains(e.value.Value, "\x00"):
			f.addMistake(at, `%s.%s: want text; write "" for none`, path, name)
		case strings.HasSuffix(path, ".env") && (strings.HasPrefix(name, envPrefix) || strings.HasPrefix(name, legacyEnvPrefix)):
			f.addMistake(at, "%s.%s would have no effect: write the setting in the variant itself", path, name)
		default:
			texts[name] = e.value.Value
		}
	}
	return texts
}
