package main

import (
	"encoding"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
	"go.starlark.net/syntax"

	"kasmstar/engine/agent/mcp"
	"kasmstar/engine/agent/tools"
	"kasmstar/engine/author/inspect"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/engine/script"
	"kasmstar/report"
	"kasmstar/report/store"
	"kasmstar/starlib"
	"kasmstar/stdlib"
)

var update = flag.Bool("update", false, "add new names to testdata/surface.txt")

const surfaceFile = "testdata/surface.txt"

// surface is the set of public names, one a line. A release may add lines but never remove one.
type surface map[string]bool

func (s surface) add(format string, args ...any) {
	s[strings.TrimSpace(fmt.Sprintf(format, args...))] = true
}

func (s surface) String() string { return strings.Join(slices.Sorted(maps.Keys(s)), "\n") + "\n" }

func TestSurfaceIsCurrent(t *testing.T) {
	current := surface{}
	language := starlib.Library().Language()
	current.addBuiltins(language)
	current.addStd(t)
	current.addCommand("kasmstar", newApp().Flags, commands())
	current.addSettings()
	current.addFields("report.json ", reflect.TypeFor[report.Report]())
	current.addFields("summary.json ", reflect.TypeFor[report.Summary]())
	current.addFields("snapshots/*.json ", reflect.TypeFor[report.ElementList]())
	current.addFields("POST /tools ", reflect.TypeFor[mcp.ToolResponse]())
	current.addFields("list --json ", reflect.TypeFor[[]listedScenario]())
	current.addFields("inspect --json ", reflect.TypeFor[inspect.Document]())
	current.addFields("inspect --json ", reflect.TypeFor[windowList]())
	current.addFields("runs export ", reflect.TypeFor[[]store.Entry]())
	current.addColumns(t)
	current.addFromSource(t)
	current.addTools(t, language)

	pinned, err := os.ReadFile(surfaceFile)
	if err != nil {
		t.Fatal(err)
	}
	all, added := maps.Clone(current), maps.Clone(current)
	for line := range strings.Lines(string(pinned)) {
		if line = strings.TrimSpace(line); !current[line] {
			t.Errorf("gone or changed, which breaks whoever uses it: %s", line)
		}
		all[line] = true // an update only adds, so that it cannot hide a break
		delete(added, line)
	}
	if *update {
		if err := os.WriteFile(surfaceFile, []byte(all.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(added) > 0 {
		t.Errorf("new, and not yet pinned by make generate:\n%s", added)
	}
}

func (s surface) addBuiltins(language decl.Language) {
	index := language.Index()
	for name := range language.Values {
		s.add("value %s", name)
		for _, member := range index.Members(name) {
			s.add("value %s.%s", name, member)
		}
	}
	for _, b := range language.Signatures {
		s.add("builtin %s", b.Name)
		for i, p := range b.Params {
			place := ""
			if p.Passing == decl.Either {
				place = fmt.Sprint("at ", i)
			}
			s.add("builtin %s(%s) %s", b.Name, p, place)
			for _, choice := range p.Type.Choices {
				s.add("word %s: %s", p.Type.Name, choice)
			}
		}
		for returned := &b.Returns; returned != nil; returned = returned.Item {
			for _, field := range returned.Fields {
				s.add("field %s.%s", returned.Name, field)
			}
		}
	}
}

func (s surface) addStd(t *testing.T) {
	files, _ := fs.Glob(stdlib.Files, "*.star")
	for _, name := range files {
		text, _ := fs.ReadFile(stdlib.Files, name)
		file, problems := script.Parse(name, string(text))
		if problems != nil {
			t.Fatal(problems)
		}
		for _, statement := range file.Stmts {
			def, ok := statement.(*syntax.DefStmt)
			if !ok || strings.HasPrefix(def.Name.Name, "_") {
				continue
			}
			s.add("@std/%s %s", name, def.Name.Name)
			lines := strings.Split(string(text), "\n")
			for i, param := range def.Params {
				from, to := param.Span()
				s.add("@std/%s %s(%s) at %d", name, def.Name.Name, string([]rune(lines[from.Line-1])[from.Col-1:to.Col-1]), i)
			}
		}
	}
}

func (s surface) addCommand(name string, flags []cli.Flag, commands []*cli.Command) {
	s.add("command %s", name)
	for _, f := range flags {
		value := ""
		if f.(cli.DocGenerationFlag).TakesValue() {
			value = "VALUE"
		}
		for _, spelling := range f.Names() {
			s.add("command %s %s %s", name, withDashes(spelling), value)
		}
	}
	for _, command := range commands {
		s.addCommand(name+" "+command.Name, command.Flags, command.Subcommands)
	}
}

func (s surface) addSettings() {
	for _, key := range config.Keys() {
		s.add("setting %s %s", key.Name, key.Default())
	}
	for _, name := range config.Variables() {
		s.add("variable %s", name)
	}
}

// addFields adds the path and the JSON type of everything in a value.
func (s surface) addFields(path string, t reflect.Type) {
	switch {
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), t == reflect.TypeFor[[]byte]():
		s.add("json %s: string", path)
	case t == reflect.TypeFor[json.RawMessage]():
		s.add("json %s: object", path)
	case t.Kind() == reflect.Pointer:
		s.addFields(path, t.Elem())
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Map:
		s.addFields(path+"[]", t.Elem())
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous && name == "" {
				s.addFields(path, field.Type)
			} else if field.IsExported() && name != "-" {
				s.addFields(path+"."+name, field.Type)
			}
		}
	default:
		s.add("json %s: %s", path, strings.TrimRight(t.Kind().String(), "0123456789"))
	}
}

func (s surface) addColumns(t *testing.T) {
	var heading strings.Builder
	if err := store.WriteCSV(&heading, nil); err != nil {
		t.Fatal(err)
	}
	for i, name := range strings.Split(strings.TrimSpace(heading.String()), ",") {
		s.add("column %s at %d", name, i)
	}
}

// addFromSource reads from the source what no table lists: routes, blocks of settings, the record's
// files and fixed words, and the types of the trace's lines.
func (s surface) addFromSource(t *testing.T) {
	for _, match := range sourceMatches(t, `"((?:GET|POST|PUT|PATCH|DELETE) /[^" ]*)"`, "engine/agent/*", "report/web/*") {
		server := match[0]
		if server == "runs" {
			server = "runsview" // the label that the released lines carry
		}
		s.add("route %s: %s", server, match[1])
	}
	for _, match := range sourceMatches(t, `\b(?:[A-Z]\w*File|FileName) += "([^"]+)"`, "report/folder", "report/page", "report/har") {
		s.add("file %s", match[1])
	}
	for _, match := range sourceMatches(t, `\wFile +report\.File = "([^"]+)"`, "engine") {
		s.add("file %s", match[1])
	}
	for _, match := range sourceMatches(t, `Block += "(\w+)"`, "engine/config") {
		s.add("setting %s", match[1])
	}
	for _, match := range sourceMatches(t, `serviceKeys = \[\]string\{"(.*)"\}`, "engine/config") {
		for key := range strings.SplitSeq(match[1], `", "`) {
			s.add("setting services.NAME.%s", key)
		}
	}
	for _, match := range sourceMatches(t, `\w +(Verdict|State|Result|Outcome|TestType|Backend|Rung|Cause|WarningCode) += "([^"]+)"`, "report") {
		s.add("word %s: %s", match[1], match[2])
	}
	for _, match := range sourceMatches(t, `eventType\(\) Word +\{ return "(\w+)"`, "report") {
		entry, err := report.ParseEntry(fmt.Appendf(nil, `{"type": %q}`, match[1]))
		if err != nil || entry.Event == nil {
			t.Fatalf("the event %s is written, and cannot be read back: %v", match[1], err)
		}
		s.addFields("trace.jsonl "+match[1]+" ", reflect.TypeOf(entry.Event))
	}
}

// sourceMatches returns, for each match in the packages' code, the package's name and then the groups.
func sourceMatches(t *testing.T, pattern string, packages ...string) (matches [][]string) {
	expression := regexp.MustCompile(pattern)
	for _, folders := range packages {
		paths, _ := filepath.Glob("../../" + folders + "/*.go")
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range expression.FindAllStringSubmatch(string(source), -1) {
				matches = append(matches, append([]string{filepath.Base(filepath.Dir(path))}, match[1:]...))
			}
		}
	}
	return matches
}

func (s surface) addTools(t *testing.T, language decl.Language) {
	list := func(allow []string, caller tools.Caller) []tools.Tool {
		catalog, err := tools.NewCatalog(language, allow, caller)
		if err != nil {
			t.Fatal(err)
		}
		return catalog.Tools()
	}
	var everything []string
	for _, b := range language.Signatures {
		if b.Offer != decl.NotOffered {
			everything = append(everything, b.Name)
		}
	}
	for _, caller := range []tools.Caller{tools.Agent, tools.MCP} {
		for _, tool := range list(nil, caller) {
			s.add("tool %s is offered to %s by default", tool.Name, caller)
		}
	}
	for _, tool := range list(everything, tools.MCP) {
		var schema struct{ Properties map[string]json.RawMessage }
		if err := json.Unmarshal(tool.Schema, &schema); err != nil {
			t.Fatal(err)
		}
		s.add("tool %s", tool.Name)
		for name := range schema.Properties {
			s.add("tool %s(%s)", tool.Name, name)
		}
	}
}
