package files

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestReadRefusesWhatCouldHangOrFlood(t *testing.T) {
	dir := t.TempDir()
	pipe, large := filepath.Join(dir, "pipe"), filepath.Join(dir, "large")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(large, []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{pipe: "not a regular file", dir: "is a folder", large: "over the limit of 4"} {
		if _, err := Read(path, 4); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
	if text, err := Read(large, 5); text != "12345" {
		t.Errorf("at the limit: got %q, %v", text, err)
	}
}

func FuzzReadCSVAndJSON(f *testing.F) {
	f.Add([]byte("sep=;\na;\"b\n\"\n1;x\"y"), 0)
	f.Add([]byte("\xff\xfe[\x001\x00"), 1)
	f.Fuzz(func(t *testing.T, data []byte, skip int) {
		table, _ := ReadCSV(data, CSVOptions{SkipRows: skip})
		for _, row := range table.Rows {
			if len(row) != len(table.Header) || usedWidth(row) == 0 {
				t.Errorf("the row %q under %q", row, table.Header)
			}
		}
		if text, err := ReadJSON(data); err == nil && !json.Valid([]byte(text)) {
			t.Errorf("accepted %q", text)
		}
	})
}
