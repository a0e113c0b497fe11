package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/files"
	"kasmstar/engine"
	"kasmstar/engine/config"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

const (
	mostFiles    = 200
	largestFile  = 1 << 20
	pageRunes    = 8000
	longestNote  = 500
	recalledSize = 4000 // of the end of the memory file, in bytes
)

// knowledgeDir is the operator's knowledge folder, with the memory file in it. The
// zero value is none.
type knowledgeDir struct {
	dir    string
	files  []string
	memory string // its name in dir, or ""
	notes  string
	clean  func(string) string
}

func openKnowledgeDir(settings config.Context, clean func(string) string) (*knowledgeDir, error) {
	s := &knowledgeDir{dir: settings.KnowledgeDir, clean: clean}
	if s.dir == "" {
		return s, nil
	}
	if settings.MemoryFile != "none" {
		if s.memory = filepath.Clean(settings.MemoryFile); !filepath.IsLocal(s.memory) || s.memory == "." {
			return nil, fault.New(fault.Scenario, "context.memory_file must name a file inside context.knowledge_dir, and %q does not", settings.MemoryFile)
		}
	}
	root, err := os.OpenRoot(s.dir)
	if err == nil {
		defer root.Close()
		err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error { return s.list(root, name, entry, err) })
	}
	if err != nil {
		return nil, fault.New(fault.Scenario, "context.knowledge_dir: %w", err)
	}
	if s.memory == "" {
		return s, nil
	}
	notes, err := s.read(s.memory)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Scenario, "context.memory_file: %w", err)
	}
	if s.notes = notes; len(notes) > recalledSize {
		_, s.notes, _ = strings.Cut(notes[len(notes)-recalledSize:], "\n")
	}
	return s, nil
}

// list takes in a file, unless it is hidden or is a link that leads out of the folder.
func (s *knowledgeDir) list(root *os.Root, name string, entry fs.DirEntry, err error) error {
	switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
	case err != nil:
		return err
	case hidden && entry.IsDir():
		return fs.SkipDir
	case hidden || name == s.memory:
		return nil
	}
	if info, err := root.Stat(name); err == nil && info.Mode().IsRegular() {
		s.files = append(s.files, name)
	}
	if len(s.files) > mostFiles {
		return fmt.Errorf("%s holds over %d files", s.dir, mostFiles)
	}
	return nil
}

// read returns a file's text, cleared of secrets.
func (s *knowledgeDir) read(name string) (string, error) {
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > largestFile {
		return "", fmt.Errorf("%s is no file of at most 1 MiB", name)
	}
	content, err := root.ReadFile(name)
	if err != nil {
		return "", err
	}
	text, err := files.Decode(content)
	return s.clean(text), err
}

func (s *knowledgeDir) memoryPath() string {
	if s.memory == "" {
		return ""
	}
	return filepath.Join(s.dir, s.memory)
}

// String tells the model what there is.
func (s *knowledgeDir) String() string {
	var parts []string
	if len(s.files) > 0 {
		parts = append(parts, "The knowledge tool reads these files about the app:\n"+strings.Join(s.files, "\n"))
	}
	if s.notes != "" {
		parts = append(parts, "Your notes from earlier runs, which may be out of date:\n"+fenced(s.notes))
	}
	return strings.Join(parts, "\n\n")
}

func (s *knowledgeDir) tools() []engine.Builtin {
	var tools []engine.Builtin
	if len(s.files) > 0 {
		knowledge := tool("knowledge", "Reads one of the files about the app.", s.consult,
			decl.Param{Name: "name", Type: decl.String, Doc: "The file's name, as listed."},
			decl.Param{Name: "page", Type: decl.IntBetween(1, largestFile), Default: starlark.MakeInt(1), Doc: "Which page of a long file."})
		knowledge.Effect = decl.Reads
		tools = append(tools, knowledge)
	}
	if s.memory != "" {
		tools = append(tools, tool("remember", "Keeps a note for later runs, such as where a setting is.", s.remember,
			decl.Param{Name: "note", Type: decl.String, Doc: "One line."}))
	}
	return tools
}

func (s *knowledgeDir) consult(c *engine.Call) (starlark.Value, error) {
	name, page := c.Text("name"), c.Int("page")
	if !slices.Contains(s.files, name) {
		return nil, fault.New(fault.Scenario, "the knowledge folder lists no %q%s", name, fault.DidYouMean(name, s.files))
	}
	text, err := s.read(name)
	if err != nil {
		return nil, fault.New(fault.Scenario, "%w", err)
	}
	pages := slices.Collect(slices.Chunk([]rune(text+"\n"), pageRunes))
	if page > len(pages) {
		return nil, fault.New(fault.Scenario, "%s ends at page %d", name, len(pages))
	}
	c.Row.Result = fmt.Sprintf("%s, page %d of %d", name, page, len(pages))
	return starlark.String(c.Row.Result + ":\n" + string(pages[page-1])), nil
}

// remember appends one line in one write, so that runs side by side lose none.
func (s *knowledgeDir) remember(c *engine.Call) (starlark.Value, error) {
	line := "- " + report.Shorten(strings.Join(strings.Fields(s.clean(c.Text("note"))), " "), longestNote) + "\n"
	notes, _ := s.read(s.memory) // one that cannot be read fails below, or is new
	if c.Row.Result = "kept"; strings.Contains("\n"+notes, "\n"+line) {
		return nil, nil
	}
	if notes != "" && !strings.HasSuffix(notes, "\n") {
		line = "\n" + line
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(s.memory, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size()+int64(len(line)) > largestFile {
		return nil, fault.New(fault.Scenario, "the memory file is full")
	}
	_, err = file.WriteString(line)
	return nil, err
}
