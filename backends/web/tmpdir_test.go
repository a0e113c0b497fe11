package web

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLongTemporaryFolder(t *testing.T) {
	temp := filepath.Join(t.TempDir(), strings.Repeat("workspace-", 12)+"@tmp")
	if err := os.Mkdir(temp, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temp)
	b, err := Start(testContext(t), Options{})
	if err != nil {
		t.Fatal(err)
	}
	func() {
		defer b.Close()
		d := openTab(t, b, "")
		d.load(`<button onclick="log('clicked')">Go</button>`)
		d.click(name("Go"))
		d.wantLogged("clicked")
	}()
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("the browser left %v behind (%v)", left, err)
	}
}
