// Package apptest gives tests a private desktop, and Shop, the app that the tests drive, in GTK 3, GTK 4 and
// Qt 5. Each has the same controls under the same names, appends what it really
// received to a log, and misbehaves on request. shop/common.py lists the
// controls, the log's lines and the flags.
package apptest

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed shop/*.py
var sources embed.FS

// Toolkit names one build of the app.
type Toolkit string

// The toolkits.
const (
	GTK3 Toolkit = "gtk3"
	GTK4 Toolkit = "gtk4"
	Qt5  Toolkit = "qt5"
)

// Toolkits lists every build.
var Toolkits = []Toolkit{GTK3, GTK4, Qt5}

// OtherGTK4 returns the interpreter that `make test-gtk4` has named, for a GTK 4
// that is newer than the distribution's, or "".
func OtherGTK4() string { return os.Getenv("KASMSTAR_GTK4_PYTHON") }

// Python returns the interpreter that has a toolkit's bindings.
func Python(toolkit Toolkit) string {
	if toolkit == GTK4 && OtherGTK4() != "" {
		return OtherGTK4()
	}
	return "/usr/bin/python3"
}

// Shop writes the app into a folder, unless it is there, and returns the command
// that runs it.
func Shop(dir string, toolkit Toolkit, log string, flags ...string) ([]string, error) {
	script := filepath.Join(dir, "shop", "shop_"+string(toolkit)+".py")
	if _, err := os.Stat(script); err != nil {
		if err := os.CopyFS(dir, sources); err != nil {
			return nil, fmt.Errorf("writing the fixture app: %w", err)
		}
	}
	return append([]string{Python(toolkit), "-B", script, log}, flags...), nil
}
