package folder

import (
	"crypto/sha256"
	"io"
	"io/fs"
	"os"
	"sync"
)

// sharedFiles stores equal files once, as hard links. Unlike a symbolic link or a path to a common folder, that leaves
// each scenario's folder complete when it is copied alone. Its zero value is ready to use.
type sharedFiles struct {
	mu     sync.Mutex
	byHash map[[sha256.Size]byte]sharedFile
}

type sharedFile struct {
	path string
	info fs.FileInfo
}

// write writes a file. Where it cannot make a link, as on a file system with none or at its limit, it writes a copy.
func (s *sharedFiles) write(path, text string) error {
	hash := sha256.Sum256([]byte(text))
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, known := s.byHash[hash]; known && first.isUnchanged() && os.Link(first.path, path) == nil {
		return nil
	}
	if err := writeText(path, text); err != nil {
		return err
	}
	if s.byHash == nil {
		s.byHash = map[[sha256.Size]byte]sharedFile{}
	}
	info, err := os.Lstat(path)
	if err == nil {
		s.byHash[hash] = sharedFile{path, info}
	}
	return err
}

// isUnchanged is false once a retry has moved or replaced the file.
func (f sharedFile) isUnchanged() bool {
	now, err := os.Lstat(f.path)
	return err == nil && os.SameFile(now, f.info) && now.ModTime().Equal(f.info.ModTime()) && now.Size() == f.info.Size()
}

func writeText(path, text string) error {
	return writeFile(path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
