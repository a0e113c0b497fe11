package vision

import (
	"bytes"
	"errors"
	"image"
	_ "image/gif"  // a format that Load reads
	_ "image/jpeg" // likewise
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	_ "golang.org/x/image/bmp"  // a format that Load reads
	_ "golang.org/x/image/webp" // likewise

	"kasmstar/backends/fault"
)

// LongestSide bounds a picture file's width and height, since a small file can
// claim more pixels than there is memory for.
const LongestSide = 8192

// Load reads a PNG, JPEG, GIF, BMP or WebP file. Its errors are the scenario's,
// and that for a missing file wraps fs.ErrNotExist.
func Load(path string) (*image.RGBA, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.Scenario, "image %s: %w", path, fs.ErrNotExist)
	case err == nil && !info.Mode().IsRegular():
		return nil, fault.New(fault.Scenario, "image %s is not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.New(fault.Scenario, "image: %w", err)
	}
	defer file.Close()
	return decode(path, file)
}

func decode(name string, source io.Reader) (*image.RGBA, error) {
	var head bytes.Buffer
	size, _, err := image.DecodeConfig(io.TeeReader(source, &head))
	switch {
	case errors.Is(err, image.ErrFormat) && bytes.HasPrefix(head.Bytes(), []byte("version https://git-lfs")):
		return nil, fault.New(fault.Scenario, "image %s is a Git LFS pointer: run git lfs pull", name)
	case errors.Is(err, image.ErrFormat):
		return nil, fault.New(fault.Scenario, "image %s is not a PNG, JPEG, GIF, BMP or WebP file", name)
	case err != nil:
		return nil, fault.New(fault.Scenario, "image %s is damaged: %w", name, err)
	case min(size.Width, size.Height) < 1 || max(size.Width, size.Height) > LongestSide:
		return nil, fault.New(fault.Scenario, "image %s is %dx%d; each side must be from 1 to %d pixels", name, size.Width, size.Height, LongestSide)
	}
	picture, _, err := image.Decode(io.MultiReader(&head, source))
	if err != nil {
		return nil, fault.New(fault.Scenario, "image %s is damaged: %w", name, err)
	}
	return Copy(picture), nil
}

// Save writes a PNG file, and the folders above it. A reader never sees half of it.
func Save(path string, picture image.Image) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(png.Encode(draft, picture), draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
