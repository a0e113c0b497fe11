package desktop

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"kasmstar/backends/host/proc"
)

// folder holds every file of a desktop.
type folder struct {
	path string
	// shortPath is another path to the same folder, which is valid in a socket address.
	shortPath string
	handle    *os.File
}

func newFolder(env []string) (*folder, error) {
	parent, err := filepath.Abs(cmp.Or(proc.Getenv(env, "TMPDIR"), "/tmp"))
	if err != nil {
		return nil, err
	}
	path, err := os.MkdirTemp(parent, "kasmstar-")
	if err != nil {
		return nil, fmt.Errorf("cannot make the desktop's folder: %w", err)
	}
	f := &folder{path: path, shortPath: path}
	if !proc.SuitsSockets(path) {
		if f.handle, err = os.Open(path); err != nil {
			f.remove()
			return nil, err
		}
		f.shortPath = proc.ShortPath(f.handle)
	}
	return f, nil
}

// write creates files and their parent folders. A name that ends in a slash creates only a folder.
func (f *folder) write(files map[string]string) error {
	for name, content := range files {
		dir, base := filepath.Split(name)
		err := os.MkdirAll(filepath.Join(f.path, dir), 0o700)
		if err == nil && base != "" {
			err = os.WriteFile(filepath.Join(f.path, name), []byte(content), 0o600)
		}
		if err != nil {
			return fmt.Errorf("cannot set up the desktop's folder: %w", err)
		}
	}
	return nil
}

func (f *folder) remove() {
	if f.handle != nil {
		f.handle.Close()
	}
	if os.RemoveAll(f.path) == nil {
		return
	}
	// An app may have left a read-only folder in its home.
	_ = filepath.WalkDir(f.path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(f.path)
}
