package store

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// folderPath shards the folders by their first two characters. It sanitizes name, so that even with a damaged
// database removeLooseFolders removes nothing outside the artifacts folder.
func (s *Store) folderPath(name string) string {
	name = cmp.Or(strings.NewReplacer("/", "_", ".", "_").Replace(name), "_")
	return filepath.Join(s.dir, artifactsDir, name[:min(len(name), 2)], name)
}

// newFolder creates an empty loose folder and locks it. removeLooseFolders skips it until the returned file is closed.
func (s *Store) newFolder() (name string, lock *os.File, err error) {
	name = strings.ToLower(rand.Text())
	if err := os.MkdirAll(s.folderPath(name), 0o777); err != nil {
		return "", nil, err
	}
	if lock, err = lockFolder(s.folderPath(name), unix.LOCK_EX); err != nil {
		return "", nil, err
	}
	if _, err := s.db.Exec(`INSERT INTO loose (folder) VALUES (?)`, name); err != nil {
		lock.Close()
		return "", nil, errors.Join(err, os.Remove(s.folderPath(name)))
	}
	return name, lock, nil
}

// removeLooseFolders removes the loose folders that no writer has locked.
func (s *Store) removeLooseFolders() error {
	var names string
	if err := s.db.QueryRow(`SELECT coalesce(group_concat(folder, ' '), '') FROM loose`).Scan(&names); err != nil || names == "" {
		return err
	}
	var gone []string
	var errs []error
	for name := range strings.FieldsSeq(names) {
		removed, err := s.removeIfAbandoned(name)
		if errs = append(errs, err); removed {
			gone = append(gone, `"`+name+`"`)
		}
	}
	if len(gone) > 0 {
		_, err := s.db.Exec(`DELETE FROM loose WHERE folder IN (SELECT value FROM json_each(?))`, "["+strings.Join(gone, ",")+"]")
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (s *Store) removeIfAbandoned(name string) (bool, error) {
	lock, err := lockFolder(s.folderPath(name), unix.LOCK_EX|unix.LOCK_NB)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, nil
	case errors.Is(err, unix.EWOULDBLOCK):
		return false, nil
	case err != nil:
		return false, err
	}
	defer lock.Close()
	// Its writer may have finished between the listing and the lock.
	var stillLoose bool
	if err := s.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM loose WHERE folder = ?)`, name).Scan(&stillLoose); err != nil || !stillLoose {
		return false, err
	}
	err = os.RemoveAll(s.folderPath(name))
	return err == nil, err
}

// copyFolder copies the regular files below from, and syncs them to disk. It skips nested stores, and
// symbolic links, which could point anywhere.
func copyFolder(to, from string) error {
	source := os.DirFS(from)
	written := []string{filepath.Dir(to)}
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(to, name)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && isStore(filepath.Join(from, name)):
			return fs.SkipDir
		case entry.IsDir():
			written = append(written, target)
			return os.MkdirAll(target, 0o777)
		case !entry.Type().IsRegular():
			return nil
		}
		written = append(written, target)
		return copyFile(target, filepath.Join(from, name))
	})
	// Syncing afterwards lets the file system commit them all at once.
	for _, path := range written {
		if err == nil {
			err = syncPath(path)
		}
	}
	return err
}

func isStore(dir string) bool {
	return exists(filepath.Join(dir, databaseFile)) && exists(filepath.Join(dir, artifactsDir))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// copyFile preserves the modification time, because some records have no other timestamps.
func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
