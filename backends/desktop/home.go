package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kasmstar/backends/fault"
)

// The limits of a home template, which is copied for every scenario.
const (
	maxTemplateBytes = 512 << 20
	maxTemplateFiles = 50000
)

// makeHome fills a new home folder with a copy of the template, unless that is "", and with the settings files.
func (f *folder) makeHome(ctx context.Context, template string) error {
	files := privateFiles()
	if template == "" {
		return f.write(files)
	}
	if err := copyTemplate(ctx, template, filepath.Join(f.path, "home")); err != nil {
		return fault.New(fault.Environment, "cannot copy %s (runner.home_template): %w", template, err)
	}
	// In each of these formats a later value wins, so the template keeps what it sets itself.
	for name, defaults := range files {
		if own, err := os.ReadFile(filepath.Join(f.path, name)); err == nil {
			files[name] = defaults + string(own)
		}
	}
	return f.write(files)
}

// templateCopy makes a copy through which nothing outside it can be changed.
type templateCopy struct {
	// from and to have no symbolic link in them.
	from, to string
	bytes    int64
	files    int
}

func copyTemplate(ctx context.Context, template, home string) error {
	from, fromErr := filepath.EvalSymlinks(template)
	parent, toErr := filepath.EvalSymlinks(filepath.Dir(home))
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	c := templateCopy{from: from, to: filepath.Join(parent, filepath.Base(home))}
	return c.copyFolder(ctx, c.from, c.to, nil)
}

// copyFolder copies a folder. above holds the folders whose copying led to it.
func (c *templateCopy) copyFolder(ctx context.Context, from, to string, above []string) error {
	if _, holdsCopy := pathBelow(from, c.to); holdsCopy {
		return fmt.Errorf("%s contains the temporary folder into which it would be copied", from)
	}
	if slices.Contains(above, from) {
		return fmt.Errorf("a symbolic link below %s leads back to it", from)
	}
	entries, err := os.ReadDir(from)
	if err := cmp.Or(err, os.Mkdir(to, 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		if c.files++; c.files > maxTemplateFiles {
			return fmt.Errorf("it holds more than %d files and folders", maxTemplateFiles)
		}
		err := c.copyEntry(ctx, filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()), append(above, from))
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (c *templateCopy) copyEntry(ctx context.Context, from, to string, above []string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return c.copyFolder(ctx, from, to, above)
	case info.Mode().IsRegular():
		return c.copyFile(from, to, info)
	case info.Mode()&fs.ModeSymlink == 0:
		return nil // a socket or a pipe belongs to a program that has ended
	}
	target, err := filepath.EvalSymlinks(from)
	if errors.Is(err, fs.ErrPermission) {
		return err
	} else if err != nil {
		return nil //nolint:nilerr // a link to nothing is mostly a stale lock, and writing to it would create its target
	}
	inside, isInside := pathBelow(c.from, target)
	if !isInside {
		return c.copyEntry(ctx, target, to, above)
	}
	relative, err := filepath.Rel(filepath.Dir(to), filepath.Join(c.to, inside))
	if err != nil {
		return err
	}
	return os.Symlink(relative, to)
}

func pathBelow(dir, path string) (relative string, isBelow bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

func (c *templateCopy) copyFile(from, to string, info fs.FileInfo) error {
	if c.bytes += info.Size(); c.bytes > maxTemplateBytes {
		return fmt.Errorf("with %s it holds more than %d MiB", from, maxTemplateBytes>>20)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	// An app must be able to write its settings, even if the template is read-only.
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()&0o700|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.LimitReader(source, info.Size()))
	return errors.Join(err, copied.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}
