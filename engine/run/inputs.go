package run

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"kasmstar/engine"
)

// maxInputs limits how many of a scenario's strings are kept as possible paths.
const maxInputs = 10_000

// inputs collects, in a worker, the files that a scenario may depend on.
type inputs struct {
	mu sync.Mutex
	// isPath is false for a text that was only given to a builtin.
	isPath map[string]bool
}

// collectInputs makes a session note its inputs, under Settings.Watch. files returns them once the session has ended.
func (s *server) collectInputs(options *engine.Options) (files func() [][]byte) {
	var used inputs
	if s.settings.Watch {
		options.OnInput = used.note
	}
	return func() [][]byte { return used.files(s.settings.Root) }
}

// note is an engine.Options.OnInput.
func (in *inputs) note(text string, isPath bool) {
	const maxPathBytes = 4096
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.isPath == nil {
		in.isPath = map[string]bool{}
	}
	if isPath || len(in.isPath) < maxInputs && len(text) <= maxPathBytes && !strings.Contains(text, "\n") {
		in.isPath[text] = in.isPath[text] || isPath
	}
}

// files returns absolute paths, some of which do not exist yet. It takes a mere text only for a file of the project.
func (in *inputs) files(root string) (paths [][]byte) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for text, isPath := range in.isPath {
		if address, err := url.Parse(text); err == nil && address.Scheme == "file" {
			text = address.Path
		}
		path := absolute(text)
		info, err := os.Stat(path)
		isFile := err == nil && info.Mode().IsRegular() || os.IsNotExist(err) && (isPath || filepath.Ext(text) != "")
		if isFile && (isPath || isBelow(root, path) || isBelow(absolute("."), path)) {
			paths = append(paths, []byte(path))
		}
	}
	return paths
}

func isBelow(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
