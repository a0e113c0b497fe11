package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"kasmstar/backends/host/files"
)

const maxFileSize = 1 << 20

// operatorFile is the state of parsing one YAML file.
type operatorFile struct {
	*loader
	displayPath string
	// lines says where each key was set.
	lines map[string]int
	// merged holds the mappings that were already merged into the current block.
	merged map[*yaml.Node]bool
}

func (l *loader) readFile(path string) {
	text, err := files.Read(path, maxFileSize)
	if err != nil {
		l.mistakes = append(l.mistakes, fmt.Errorf("the settings file: %w", err))
		return
	}
	l.readYAML(path, text)
}

func (l *loader) readYAML(path, text string) {
	f := operatorFile{loader: l, displayPath: path, lines: map[string]int{}}
	if relative, err := filepath.Rel(l.dir, path); err == nil && filepath.IsLocal(relative) {
		f.displayPath = relative
	}
	if f.rejectLookalikes(text) {
		return
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			f.syntaxError(err, text)
			return
		}
		f.readBlock("", document.Content[0])
	}
}

func (f *operatorFile) at(line int) string { return f.displayPath + ":" + strconv.Itoa(line) }

// rejectLookalikes reports a no-break space or a curly quote as a mistake, and returns whether it found one. They look
// like indentation or quoting, but YAML would read them as part of a key or a value.
func (f *operatorFile) rejectLookalikes(text string) bool {
	space := regexp.MustCompile(`^[ -]*(?:[\w.]+:)?[ ]*[\x{a0}\x{202f}\x{2007}\x{3000}]`)
	quote := regexp.MustCompile(`^[ -]*(?:[\w.]+: +)?(?:\[[^#]*?)?[“”‘’„]`)
	for i, line := range strings.Split(text, "\n") {
		switch {
		case space.MatchString(line):
			f.addMistake(f.at(i+1), "this line has a no-break space; write a plain space")
		case quote.MatchString(line):
			f.addMistake(f.at(i+1), `this line has a curly quote; write "`)
		default:
			continue
		}
		return true
	}
	return false
}

func (f *operatorFile) syntaxError(err error, text string) {
	line, problem := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if parts := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(problem); parts != nil {
		line, _ = strconv.Atoi(parts[1])
		problem = parts[2]
	}
	tabbed := slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimLeft(line, " "), "\t")
	})
	if tabbed >= 0 && tabbed <= line {
		line, problem = tabbed+1, "this line is indented with a tab; YAML needs spaces"
	}
	f.addMistake(f.at(line), "%s", problem)
}

// readBlock reads the keys of a block, or the blocks of the file when block is "".
func (f *operatorFile) readBlock(block string, node *yaml.Node) {
	if node = resolved(node); node.Tag == "!!null" {
		return
	}
	if node.Kind != yaml.MappingNode {
		f.addMistake(f.at(node.Line), "want `key: value` lines in %s, with a space after the colon", cmp.Or(block, "the file"))
		return
	}
	f.merged = map[*yaml.Node]bool{}
	for _, e := range f.entries(node, false) {
		name := strings.TrimPrefix(block+"."+e.key.Value, ".")
		key, known := keyNamed(name)
		switch {
		case known:
			f.readValue(key, e)
		case name == servicesBlock:
			f.readServices(e.value)
		case name == variantsBlock:
			f.variantsSources = append(f.variantsSources, variantsSource{f.displayPath, e.value})
		case block == "" && slices.Contains(blockNames(), name):
			f.readBlock(name, e.value)
		case block == "" && strings.HasPrefix(name, "x-"):
			// Keys that start with x- hold YAML anchors, as in Compose files.
		case strings.Contains(name, ":"):
			// With no space after the colon, the key includes its value, which may be a secret.
			name, _, _ = strings.Cut(name, ":")
			f.unknown = append(f.unknown, f.at(e.key.Line)+": "+name+" needs a space after its colon")
		case holdsSecretNames(e.value):
			f.addMistake(f.at(e.key.Line), "%s", unknownKey(name))
		default:
			f.unknown = append(f.unknown, f.at(e.key.Line)+": "+unknownKey(name))
		}
	}
}

type entry struct {
	key, value *yaml.Node
	inherited  bool
}

// entries returns a mapping's own entries, followed by those that `<<` merges in.
func (f *operatorFile) entries(node *yaml.Node, inherited bool) []entry {
	var own, merged []entry
	if node = resolved(node); f.merged[node] {
		return nil
	}
	f.merged[node] = true
	if node.Kind == yaml.SequenceNode {
		for _, item := range node.Content {
			merged = append(merged, f.entries(item, true)...)
		}
		return merged
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag == "!!merge" {
			merged = append(merged, f.entries(pair[1], true)...)
		} else {
			own = append(own, entry{resolved(pair[0]), resolved(pair[1]), inherited})
		}
	}
	return append(own, merged...)
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (f *operatorFile) readValue(key Key, e entry) {
	if first, twice := f.lines[key.Name]; twice {
		if !e.inherited {
			f.addMistake(f.at(e.key.Line), "%s is set twice, here and on line %d", key.Name, first)
		}
		return
	}
	f.lines[key.Name] = e.key.Line
	if err := f.setFromNode(key, e.value); err != nil {
		f.addMistake(f.at(e.key.Line), "%s: %w", key.Name, err)
	}
}

func (f *operatorFile) setFromNode(key Key, value *yaml.Node) error {
	dir := filepath.Dir(f.Config.File)
	var items []string
	switch {
	case value.Tag == "!!null":
		return nil
	case value.Tag == "!!bool" && key.tag.Get("form") == "variable":
		return errors.New("want a list of the names of variables, not true or false")
	case value.Kind == yaml.ScalarNode:
		return key.set(&f.Config, value.Value, dir)
	case key.kind == headersType:
		return key.setHeaders(&f.Config, func(into *map[string]string) error { return value.Decode(into) })
	case key.kind == listType && value.Decode(&items) == nil:
		return key.setList(&f.Config, items, dir)
	case key.kind == listType:
		return errors.New("want a list of words")
	}
	return fmt.Errorf("want %s, not a list or a block", key.Accepts())
}
