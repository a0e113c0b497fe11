package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kasmstar/engine/config"
)

func TestKnowledgeDirSettings(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "long.md"), []byte(strings.Repeat("- old\n", 2000)+"- newest\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, settings := range map[string]config.Context{
		"context.memory_file":   {KnowledgeDir: dir, MemoryFile: "../notes.md"},
		"context.knowledge_dir": {KnowledgeDir: filepath.Join(dir, "missing"), MemoryFile: "memory.md"},
	} {
		if _, err := openKnowledgeDir(settings, noRedaction); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want it to name %s", err, want)
		}
	}
	s, err := openKnowledgeDir(config.Context{KnowledgeDir: dir, MemoryFile: "none"}, noRedaction)
	if err != nil || len(s.tools()) != 1 || s.memoryPath() != "" {
		t.Errorf("with no memory: %+v, %v", s, err)
	}
	s, err = openKnowledgeDir(config.Context{KnowledgeDir: dir, MemoryFile: "long.md"}, noRedaction)
	if err != nil || len(s.notes) > maxRecalledBytes ||
		!strings.HasPrefix(s.notes, "- old\n") || !strings.HasSuffix(s.notes, "- newest\n") {
		t.Errorf("a long memory was not cut to its last whole lines: %v", err)
	}
}
