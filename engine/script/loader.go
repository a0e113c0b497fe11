// Package script loads scenario files: it decodes and parses them, follows their
// loads, finds their mistakes before anything starts, and evaluates them.
package script

import (
	"cmp"
	"errors"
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

// StdPrefix starts the path of every file in the embedded library.
const StdPrefix = "@std/"

// Loader reads and checks each file once. It is safe for concurrent use.
type Loader struct {
	// FilesMayBeMissing turns off the check for missing images, for a run that writes them.
	FilesMayBeMissing bool

	root  string
	std   fs.FS
	names *decl.Index

	mu        sync.Mutex
	byPath    map[string]*File // by canonicalPath
	byName    map[string]*File // by the name in source positions
	overlays  map[string]string
	loadStack []*File
}

// NewLoader returns a loader for which "//" is root and "@std/" is std.
func NewLoader(root string, std fs.FS, language decl.Language) *Loader {
	return &Loader{
		root: root, std: std, names: language.Index(),
		byPath: map[string]*File{}, byName: map[string]*File{}, overlays: map[string]string{},
	}
}

// Fresh returns a loader with the same root, library and language, and an empty cache.
func (l *Loader) Fresh() *Loader { return NewLoader(l.root, l.std, l.names.Language) }

// Std returns the embedded library.
func (l *Loader) Std() fs.FS { return l.std }

// Names returns the names that a file may use without a load.
func (l *Loader) Names() *decl.Index { return l.names }

// Overlay makes the loader use text as the content of a path, which need not exist.
// Call it before the file is first read.
func (l *Loader) Overlay(path, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.overlays[canonicalPath(path)] = text
}

// Open reads and checks a file and all that it loads. The error is Problems.
func (l *Loader) Open(path string) (*File, error) {
	file := l.Read(path)
	if problems := file.Problems(); len(problems) > 0 {
		return nil, problems
	}
	return file, nil
}

// Read is like Open, but returns the file even if it has problems.
func (l *Loader) Read(path string) *File {
	l.mu.Lock()
	defer l.mu.Unlock()
	file, err := l.read(path)
	if err != nil {
		return &File{Path: path, loader: l, problems: Problems{{position(path, 1, 1), "cannot read it: " + fileErrorReason(err)}}}
	}
	return file
}

// Resolve returns the path that name refers to in the file from.
func (l *Loader) Resolve(from, name string) string {
	switch {
	case strings.HasPrefix(name, StdPrefix):
		return StdPrefix + path.Clean(strings.TrimPrefix(name, StdPrefix))
	case strings.HasPrefix(name, "//"):
		return relativeIfLocal(filepath.Join(l.root, name[2:]))
	case filepath.IsAbs(name):
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(from), name)
}

// List returns the entries of a folder, resolved from the file from. It returns nil if the folder cannot be read.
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
	file := l.byName[pos.Filename()]
	if file == nil {
		return ""
	}
	if file.lines == nil {
		file.lines = strings.Split(cmp.Or(file.wholeText, file.Text), "\n")
	}
	if pos.Line < 1 || int(pos.Line) > len(file.lines) {
		return ""
	}
	return strings.TrimSpace(file.lines[pos.Line-1])
}

func (l *Loader) read(name string) (*File, error) {
	id := canonicalPath(name)
	if file, ok := l.byPath[id]; ok {
		return file, nil
	}
	data, err := l.readContent(name, id)
	if err != nil {
		return nil, err
	}
	file := &File{Path: name, loader: l}
	l.byPath[id], l.byName[name] = file, file
	l.analyse(file, data, nil)
	return file, nil
}

// analyse decodes, parses and checks a file, and reads its libraries. For a prompt's
// entry, isPromptVariable reports the names that earlier entries bound.
func (l *Loader) analyse(file *File, data []byte, isPromptVariable func(string) bool) {
	if file.Text, file.problems = Decode(file.Path, data); file.problems != nil {
		return
	}
	if file.Syntax, file.problems = Parse(file.Path, file.Text); file.problems != nil {
		return
	}
	l.loadStack = append(l.loadStack, file)
	for _, statement := range file.Syntax.Stmts {
		if load, ok := statement.(*syntax.LoadStmt); ok {
			l.resolveLoad(file, load)
		}
	}
	l.loadStack = l.loadStack[:len(l.loadStack)-1]
	file.check(isPromptVariable)
	file.problems = file.problems.normalized()
}

func (l *Loader) readContent(name, id string) ([]byte, error) {
	if text, ok := l.overlays[id]; ok {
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

func (l *Loader) resolveLoad(from *File, load *syntax.LoadStmt) {
	module, pos := load.ModuleName(), load.Module.TokenPos
	if from.hasTooManyProblems() {
		return
	}
	if len(l.loadStack) > maxLoadDepth {
		from.reportf(pos, "cannot load %q: loads are nested more than %d files deep", module, maxLoadDepth)
		return
	}
	name := l.Resolve(from.Path, module)
	library, err := l.read(name)
	if err != nil {
		from.missing = append(from.missing, name)
		from.reportf(pos, "cannot load %q: %s: %s%s", module, name, fileErrorReason(err), l.suggestFile(from.Path, module))
		return
	}
	if start := slices.Index(l.loadStack, library); start >= 0 {
		var chain []string
		for _, file := range l.loadStack[start:] {
			chain = append(chain, file.Path)
		}
		from.reportf(pos, "cycle of loads: %s loads %s", strings.Join(chain, " loads "), library.Path)
		return
	}
	if from.Library(module) == nil {
		from.loads = append(from.loads, loadedModule{module, library})
	}
}

// suggestFile returns a "did you mean" suffix for a path that does not exist, or "".
func (l *Loader) suggestFile(from, name string) string {
	if fromRoot := "//" + name; !filepath.IsAbs(name) && l.exists(l.Resolve(from, fromRoot)) && !l.exists(l.Resolve(from, name)) {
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

func (l *Loader) exists(name string) bool {
	_, err := os.Stat(name)
	if inStd, ok := strings.CutPrefix(name, StdPrefix); ok && l.std != nil {
		_, err = fs.Stat(l.std, inStd)
	}
	return err == nil
}

// canonicalPath returns the same path for every name of one file.
func canonicalPath(name string) string {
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

// relativeIfLocal makes a path relative to the working folder, if it is inside that folder.
func relativeIfLocal(path string) string {
	if cwd, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(cwd, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

// fileErrorReason returns the message of a file error without the operation and the path.
func fileErrorReason(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "no such file"
	}
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err.Error()
	}
	return err.Error()
}
