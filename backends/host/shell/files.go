package shell

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"kasmstar/backends/fault"
)

// maxCopySize is the size of the largest file that Copy accepts.
const maxCopySize = 1 << 30

// maxGlobMatches limits the number of paths that Glob returns.
const maxGlobMatches = 100_000

// Absent reports whether an error says only that there is no such file.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// Write replaces a file's content or appends to it. It creates the file's folder.
func Write(path, content string, appending bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	mode := os.O_TRUNC
	if appending {
		mode = os.O_APPEND
	}
	// Without O_NONBLOCK, opening a named pipe waits for a reader.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK|mode, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := checkRegular(file); err != nil {
		return err
	}
	if _, err := file.WriteString(content); err != nil {
		return err
	}
	return file.Close()
}

func checkRegular(file *os.File) error {
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		return fault.New(fault.Scenario, "%s is not a regular file", file.Name())
	}
	return err
}

// Copied describes the source of a copy.
type Copied struct {
	Bytes  int64
	SHA256 []byte
}

func (c Copied) String() string { return fmt.Sprintf("%d bytes, sha256:%x", c.Bytes, c.SHA256) }

// Copy copies a regular file and its permissions, and creates the destination's folder. The content goes through
// transfer, which is io.Copy or a filter. The destination appears atomically.
func Copy(ctx context.Context, from, to string, transfer func(io.Writer, io.Reader) (int64, error)) (Copied, error) {
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return Copied{}, err
	}
	defer source.Close()
	if err := checkRegular(source); err != nil {
		return Copied{}, err
	}
	info, _ := source.Stat()
	if info.Size() > maxCopySize {
		return Copied{}, fault.New(fault.Scenario, "%s is larger than %s", from, mebibytes(maxCopySize))
	}
	if old, err := os.Stat(to); err == nil && !old.Mode().IsRegular() {
		return Copied{}, fault.New(fault.Scenario, "%s is there already, and is not a regular file", to)
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return Copied{}, err
	}
	partial, err := os.CreateTemp(filepath.Dir(to), ".partial")
	if err != nil {
		return Copied{}, err
	}
	defer os.Remove(partial.Name())
	defer partial.Close()

	digest := sha256.New()
	meter := &meteredReader{ctx: ctx, from: io.TeeReader(io.LimitReader(source, maxCopySize), digest)}
	if _, err := transfer(partial, meter); err != nil {
		return Copied{}, err
	}
	if err := partial.Chmod(info.Mode().Perm() | 0o200); err != nil {
		return Copied{}, err
	}
	if err := partial.Close(); err != nil {
		return Copied{}, err
	}
	return Copied{meter.bytes, digest.Sum(nil)}, os.Rename(partial.Name(), to)
}

// meteredReader counts what it reads, and stops when its context ends.
type meteredReader struct {
	ctx   context.Context
	from  io.Reader
	bytes int64
}

func (m *meteredReader) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.from.Read(p)
	m.bytes += int64(n)
	return n, err
}

// Glob returns the sorted paths that match a pattern, in which ** crosses folders.
func Glob(ctx context.Context, pattern string) ([]string, error) {
	base, rest := doublestar.SplitPattern(filepath.Clean(pattern))
	if !doublestar.ValidatePattern(rest) {
		return nil, fault.New(fault.Scenario, `the pattern %q has a bracket or a brace that is not closed; \[ matches one`, pattern)
	}
	var paths []string
	err := doublestar.GlobWalk(contextFS{ctx, os.DirFS(base)}, rest, func(path string, _ fs.DirEntry) error {
		if paths = append(paths, filepath.Join(base, path)); len(paths) > maxGlobMatches {
			return fault.New(fault.Scenario, "%q matches more than %d paths", pattern, maxGlobMatches)
		}
		return nil
	}, doublestar.WithNoFollow())
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// contextFS fails to list folders once its context has ended.
type contextFS struct {
	ctx context.Context
	fs.FS
}

func (b contextFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(b.FS, name) }

func (b contextFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := b.ctx.Err(); err != nil {
		return nil, err
	}
	return fs.ReadDir(b.FS, name)
}
