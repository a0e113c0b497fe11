// Package files reads text, CSV and JSON as editors and spreadsheets save them.
//
// Read and ReadBytes load a file. Decode, ReadCSV and ReadJSON work on its bytes, and give UTF-8 with "\n" line ends.
// If a file could be read in two ways, the package returns an error and does not guess.
package files

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// Read returns the text of a regular file of at most limit bytes. Its errors
// name the file.
func Read(path string, limit int64) (string, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return "", err
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// ReadBytes returns the content of a regular file of at most limit bytes. Its
// errors are of type *fs.PathError.
func ReadBytes(path string, limit int64) ([]byte, error) {
	// Without O_NONBLOCK, opening a named pipe waits for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	refuse := func(format string, args ...any) error {
		return &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf(format, args...)}
	}
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, refuse("is a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, refuse("is not a regular file")
	case info.Size() > limit:
		return nil, refuse("has %d bytes, over the limit of %d", info.Size(), limit)
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if int64(len(data)) > limit {
		return nil, refuse("is over the limit of %d bytes", limit)
	}
	return data, err
}
