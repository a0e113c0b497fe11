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
	maxKnowledgeFiles = 200
	maxFileBytes      = 1 << 20
	pageRunes         = 8000
	maxNoteLength     = 500
	maxRecalledBytes  = 4000 // how much of the end of the memory file the model sees
)

// knowledgeDir is the folder context.knowledge_dir, which also holds the memory file.
// The zero value means that no folder is configured.
type knowledgeDir struct {
	dir        string
	files      []string
	memoryFile string // relative to dir, or ""
	notes      string
	redact     func(string) string
}

func openKnowledgeDir(settings config.Context, redact func(string) string) (*knowledgeDir, error) {
	k := &knowledgeDir{dir: settings.KnowledgeDir, redact: redact}
	if k.dir == "" {
		return k, nil
	}
	if settings.MemoryFile != "none" {
		if k.memoryFile = filepath.Clean(settings.MemoryFile); !filepath.IsLocal(k.memoryFile) || k.memoryFile == "." {
			return nil, fault.New(fault.Scenario,
				"context.memory_file must name a file inside context.knowledge_dir, and %q does not", settings.MemoryFile)
		}
	}
	root, err := os.OpenRoot(k.dir)
	if err == nil {
		defer root.Close()
		err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error { return k.addFile(root, name, entry, err) })
	}
	if err != nil {
		return nil, fault.New(fault.Scenario, "context.knowledge_dir: %w", err)
	}
	if k.memoryFile == "" {
		return k, nil
	}
	notes, err := k.read(k.memoryFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.Scenario, "context.memory_file: %w", err)
	}
	if k.notes = notes; len(notes) > maxRecalledBytes {
		_, k.notes, _ = strings.Cut(notes[len(notes)-maxRecalledBytes:], "\n")
	}
	return k, nil
}

// addFile adds a file to the list, unless it is hidden, is the memory file, or is a symlink to outside the folder.
func (k *knowledgeDir) addFile(root *os.Root, name string, entry fs.DirEntry, err error) error {
	switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
	case err != nil:
		return err
	case hidden && entry.IsDir():
		return fs.SkipDir
	case hidden || name == k.memoryFile:
		return nil
	}
	if info, err := root.Stat(name); err == nil && info.Mode().IsRegular() {
		k.files = append(k.files, name)
	}
	if len(k.files) > maxKnowledgeFiles {
		return fmt.Errorf("%s holds over %d files", k.dir, maxKnowledgeFiles)
	}
	return nil
}

// read returns a file's text with secrets redacted.
func (k *knowledgeDir) read(name string) (string, error) {
	root, err := os.OpenRoot(k.dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", fmt.Errorf("%s is not a file, or is larger than 1 MiB", name)
	}
	content, err := root.ReadFile(name)
	if err != nil {
		return "", err
	}
	text, err := files.Decode(content)
	return k.redact(text), err
}

func (k *knowledgeDir) memoryPath() string {
	if k.memoryFile == "" {
		return ""
	}
	return filepath.Join(k.dir, k.memoryFile)
}

// String returns the part of the system prompt that lists the files and the notes.
func (k *knowledgeDir) String() string {
	var parts []string
	if len(k.files) > 0 {
		parts = append(parts, "The knowledge tool reads these files about the app:\n"+strings.Join(k.files, "\n"))
	}
	if k.notes != "" {
		parts = append(parts, "Your notes from earlier runs, which may be out of date:\n"+fenceData(k.notes))
	}
	return strings.Join(parts, "\n\n")
}

func (k *knowledgeDir) tools() []engine.Builtin {
	var tools []engine.Builtin
	if len(k.files) > 0 {
		knowledge := newTool("knowledge", "Reads one of the files about the app.", k.readPage,
			decl.Param{Name: "name", Type: decl.String, Doc: "The file's name, as listed."},
			decl.Param{
				Name: "page", Type: decl.IntBetween(1, maxFileBytes), Default: starlark.MakeInt(1),
				Doc: "Which page of a long file.",
			})
		knowledge.Effect = decl.Reads
		tools = append(tools, knowledge)
	}
	if k.memoryFile != "" {
		tools = append(tools, newTool("remember", "Keeps a note for later runs, such as where a setting is.", k.remember,
			decl.Param{Name: "note", Type: decl.String, Doc: "One line."}))
	}
	return tools
}

func (k *knowledgeDir) readPage(c *engine.Call) (starlark.Value, error) {
	name, page := c.Text("name"), c.Int("page")
	if !slices.Contains(k.files, name) {
		return nil, fault.New(fault.Scenario, "the knowledge folder has no file %q%s", name, fault.DidYouMean(name, k.files))
	}
	text, err := k.read(name)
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

// remember appends a note in a single write, so that parallel runs do not lose each other's notes.
func (k *knowledgeDir) remember(c *engine.Call) (starlark.Value, error) {
	line := "- " + report.Shorten(strings.Join(strings.Fields(k.redact(c.Text("note"))), " "), maxNoteLength) + "\n"
	notes, _ := k.read(k.memoryFile) // an unreadable file either fails below or does not exist yet
	if c.Row.Result = "kept"; strings.Contains("\n"+notes, "\n"+line) {
		return nil, nil
	}
	if notes != "" && !strings.HasSuffix(notes, "\n") {
		line = "\n" + line
	}
	root, err := os.OpenRoot(k.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(k.memoryFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size()+int64(len(line)) > maxFileBytes {
		return nil, fault.New(fault.Scenario, "the memory file is full")
	}
	_, err = file.WriteString(line)
	return nil, err
}
