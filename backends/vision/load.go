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

	_ "golang.org/x/image/bmp"  // a format that Load reads
	_ "golang.org/x/image/webp" // likewise

	"kasmstar/backends/fault"
	"kasmstar/backends/host/files"
)

// maxSide limits an image file's width and height, because a small file can declare more pixels than fit in memory.
const maxSide = 8192

// Load reads a PNG, JPEG, GIF, BMP or WebP file. Its errors are of kind fault.Scenario. The error for a missing file
// wraps fs.ErrNotExist.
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
	case min(size.Width, size.Height) < 1 || max(size.Width, size.Height) > maxSide:
		return nil, fault.New(fault.Scenario, "image %s is %dx%d; each side must be from 1 to %d pixels",
			name, size.Width, size.Height, maxSide)
	}
	picture, _, err := image.Decode(io.MultiReader(&head, source))
	if err != nil {
		return nil, fault.New(fault.Scenario, "image %s is damaged: %w", name, err)
	}
	return Copy(picture), nil
}

// Save writes a PNG file atomically, and creates the folders above it.
func Save(path string, picture image.Image) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return files.Replace(path, encoded.Bytes())
}
