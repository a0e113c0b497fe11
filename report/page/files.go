package page

import (
	"io/fs"
	"mime"
	"net/http"
	"os"
	"path"
	"strings"
	"unicode/utf8"
)

const (
	maxFiles = 20_000
	// LongestPreview is the size of the largest file whose text a page holds.
	LongestPreview       = 128 << 10
	maxTotalPreviewBytes = 1 << 20
)

// File is a file of a run.
type File struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
	// Text is the content of a short log or listing.
	Text string `json:"text,omitempty"`
}

// ListFiles lists the regular files in a scenario's folder. It skips what it cannot read.
func ListFiles(dir string) []File {
	var files []File
	folder := os.DirFS(dir)
	remaining := int64(maxTotalPreviewBytes)
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error { // the callback returns no error
		if len(files) == maxFiles {
			return fs.SkipAll
		}
		isPage := name == FileName || name == CodeScript || name == SourceScript
		if err != nil || !entry.Type().IsRegular() || isPage || strings.HasPrefix(entry.Name(), ".") {
			return nil //nolint:nilerr // what cannot be read is left off the list
		}
		file := File{Path: name}
		if info, err := entry.Info(); err == nil {
			file.Bytes = info.Size()
		}
		if isPreviewed(name) && file.Bytes <= min(LongestPreview, remaining) {
			if text, err := fs.ReadFile(folder, name); err == nil && utf8.Valid(text) {
				file.Text, remaining = string(text), remaining-file.Bytes
			}
		}
		files = append(files, file)
		return nil
	})
	return files
}

// isPreviewed reports whether kasmstar itself wrote the file. Only those files are known to be redacted.
func isPreviewed(name string) bool {
	isLog := path.Dir(name) == "logs" && path.Ext(name) == ".tail"
	return isLog || name == TestCaseFile || name == "failure-tree.txt" || name == "replay.star" || name == "backtrace.txt"
}

// inertTypes are the types that a browser shows and never runs.
var inertTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp",
	".mp4": "video/mp4", ".webm": "video/webm",
	"": plainText, ".txt": plainText, ".tail": plainText, ".log": plainText, ".md": plainText,
	".json": plainText, ".jsonl": plainText, ".star": plainText,
}

const plainText = "text/plain; charset=utf-8"

// ServeFile serves a file below dir. Images, video and text are served inline. Anything else, including HTML
// and SVG, is served as a download.
func ServeFile(w http.ResponseWriter, r *http.Request, dir, name string) {
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		http.NotFound(w, r)
		return
	}
	kind, inert := inertTypes[strings.ToLower(path.Ext(name))]
	if !inert {
		kind = "application/octet-stream"
		OfferDownload(w, path.Base(name))
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	// An image or a video that is opened in its own tab needs allow-same-origin to load.
	const policy = "default-src 'none'; img-src 'self'; media-src 'self'; style-src 'unsafe-inline'; " +
		"sandbox allow-same-origin allow-downloads"
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("Cache-Control", "private, no-cache")
	http.ServeContent(w, r, "", info.ModTime(), file)
}

// OfferDownload makes a browser save the response under a name.
func OfferDownload(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
