// Package script loads scenario files: it decodes and parses them, follows their
// loads, finds their mistakes before anything starts, and evaluates them.
package script

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/syntax"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/files"
	"kasmstar/engine/decl"
)

// StdPrefix starts the name of a file of the embedded library.
const StdPrefix = "@std/"

// Loader reads each file once. It is safe across goroutines.
type Loader struct {
	// FilesMayBeMissing lets a missing image pass, for a run that writes images.
	FilesMayBeMissing bool

	root  string
	std   fs.FS
	names *decl.Index

	mu      sync.Mutex
	files   map[string]*File // by identity
	named   map[string]*File // by the name in their positions
	unsaved map[string]string
	reading []*File
}

// NewLoader returns a loader for which "//" is root and "@std/" is std.
func NewLoader(root string, std fs.FS, language decl.Language) *Loader {
	return &Loader{
		root: root, std: std, names: language.Index(),
		files: map[string]*File{}, named: map[string]*File{}, unsaved: map[string]string{},
	}
}

// Fresh returns a loader like this one that has read nothing yet.
func (l *Loader) Fresh() *Loader { return NewLoader(l.root, l.std, l.names.Language) }

// Std returns the embedded library.
func (l *Loader) Std() fs.FS { return l.std }

// Names returns what the loader's files may use without loading it.
func (l *Loader) Names() *decl.Index { return l.names }

// Overlay makes a text stand in for the file at a path, which need not exist.
// It comes before the file is first read.
func (l *Loader) Overlay(path, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unsaved[identity(path)] = text
}

// Open reads and checks a file and all that it loads. The error is Problems.
func (l *Loader) Open(path string) (*File, error) {
	file := l.Read(path)
	if problems := file.Problems(); len(problems) > 0 {
		return nil, problems
	}
	return file, nil
}

// Read is Open for tools: it returns the file whatever its problems.
func (l *Loader) Read(path string) *File {
	l.mu.Lock()
	defer l.mu.Unlock()
	file, err := l.read(path)
	if err != nil {
		return &File{Path: path, loader: l, problems: Problems{{position(path, 1, 1), "cannot read it: " + cause(err)}}}
	}
	return file
}

// Resolve returns the file that a path means when the file from names it.
func (l *Loader) Resolve(from, name string) string {
	switch {
	case strings.HasPrefix(name, StdPrefix):
		return StdPrefix + path.Clean(strings.TrimPrefix(name, StdPrefix))
	case strings.HasPrefix(name, "//"):
		return shortest(filepath.Join(l.root, name[2:]))
	case filepath.IsAbs(name):
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(from), name)
}

// List returns what is in a folder that the file from names, or nothing if it cannot be read.
func (l *Loader) List(from, folder string) (entries []fs.DirEntry) {
	resolved := l.Resolve(from, folder)
	if inStd, ok := strings.CutPrefix(resolved, StdPrefix); !ok {
		entries, _ = os.ReadDir(resolved)
	} else if l.std != nil {
		entries, _ = fs.ReadDir(l.std, inStd)
	}
	return entries
}

// Line returns the source line at a position, without its indentation.
func (l *Loader) Line(pos syntax.Position) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	file := l.named[pos.Filename()]
	if file == nil {
		return ""
	}
	if file.lines == nil {
		file.lines = strings.Split(file.Text, "\n")
	}
	if pos.Line < 1 || int(pos.Line) > len(file.lines) {
		return ""
	}
	return strings.TrimSpace(file.lines[pos.Line-1])
}

func (l *Loader) read(name string) (*File, error) {
	id := identity(name)
	if file, ok := l.files[id]; ok {
		return file, nil
	}
	data, err := l.content(name, id)
	if err != nil {
		return nil, err
	}
	file := &File{Path: name, loader: l}
	l.files[id], l.named[name] = file, file
	l.analyse(file, data, nil)
	return file, nil
}

// analyse fills in a file. The names in earlier are those of a prompt's past entries.
func (l *Loader) analyse(file *File, data []byte, earlier func(string) bool) {
	if file.Text, file.problems = Decode(file.Path, data); file.problems != nil {
		return
	}
	if file.Syntax, file.problems = Parse(file.Path, file.Text); file.problems != nil {
		return
	}
	l.reading = append(l.reading, file)
	for _, statement := range file.Syntax.Stmts {
		if load, ok := statement.(*syntax.LoadStmt); ok {
			l.follow(file, load)
		}
	}
	l.reading = l.reading[:len(l.reading)-1]
	file.check(earlier)
	file.problems = file.problems.inOrder()
}

func (l *Loader) content(name, id string) ([]byte, error) {
	if text, ok := l.unsaved[id]; ok {
		return []byte(text), nil
	}
	if inStd, ok := strings.CutPrefix(name, StdPrefix); ok {
		if l.std == nil || !fs.ValidPath(inStd) {
			return nil, fs.ErrNotExist
		}
		return fs.ReadFile(l.std, inStd)
	}
	return files.ReadBytes(name, MaxFileSize)
}

func (l *Loader) follow(from *File, load *syntax.LoadStmt) {
	module, pos := load.ModuleName(), load.Module.TokenPos
	if from.isFlooded() {
		return
	}
	if len(l.reading) > maxLoadDepth {
		from.reportf(pos, "cannot load %q: loads lie over %d files deep", module, maxLoadDepth)
		return
	}
	name := l.Resolve(from.Path, module)
	library, err := l.read(name)
	if err != nil {
		from.reportf(pos, "cannot load %q: %s: %s%s", module, name, cause(err), l.suggestFile(from.Path, module))
		return
	}
	if start := slices.Index(l.reading, library); start >= 0 {
		var chain []string
		for _, file := range l.reading[start:] {
			chain = append(chain, file.Path)
		}
		from.reportf(pos, "cycle of loads: %s loads %s", strings.Join(chain, " loads "), library.Path)
		return
	}
	if from.Library(module) == nil {
		from.loads = append(from.loads, loaded{module, library})
	}
}

// suggestFile returns the tail of a message about a path that leads nowhere.
func (l *Loader) suggestFile(from, name string) string {
	if fromRoot := "//" + name; !filepath.IsAbs(name) && l.has(l.Resolve(from, fromRoot)) && !l.has(l.Resolve(from, name)) {
		return fmt.Sprintf("; did you mean %q?", fromRoot)
	}
	folder, base := path.Split(name)
	// A shared extension would make any two short names look alike.
	stem := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	var stems []string
	files := map[string]string{}
	for _, entry := range l.List(from, folder) {
		if !entry.IsDir() && entry.Name() != base {
			stems = append(stems, stem(entry.Name()))
			files[stem(entry.Name())] = entry.Name()
		}
	}
	if near := fault.Closest(stem(base), stems, 1); len(near) > 0 {
		return fmt.Sprintf("; did you mean %q?", folder+files[near[0]])
	}
	return ""
}

func (l *Loader) has(name string) bool {
	_, err := os.Stat(name)
	if inStd, ok := strings.CutPrefix(name, StdPrefix); ok && l.std != nil {
		_, err = fs.Stat(l.std, inStd)
	}
	return err == nil
}

// identity is the same for every name of one file.
func identity(name string) string {
	if strings.HasPrefix(name, StdPrefix) {
		return name
	}
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
}

// shortest names a file below the working folder from there.
func shortest(path string) string {
	if here, err := os.Getwd(); err == nil {
		if below, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(below) {
			return below
		}
	}
	return path
}
