// Package apptest gives tests a private desktop, and Shop, the fixture app that they drive. Shop exists in GTK 3, GTK 4,
// Qt 5 and Qt 6, with the same controls under the same names. It appends the input that it received to a log, and has
// flags that seed defects. shop/common.py lists the controls and the log's lines, and shop/options.py lists the flags.
package apptest

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

//go:embed shop/*.py shop/*.java
var sources embed.FS

// Toolkit names one build of Shop.
type Toolkit string

// The toolkits.
const (
	GTK3 Toolkit = "gtk3"
	GTK4 Toolkit = "gtk4"
	Qt5  Toolkit = "qt5"
	Qt6  Toolkit = "qt6"
	// GTK2 and Swing are only for the contract suite. Their packages are those of `make test-apps`.
	GTK2  Toolkit = "gtk2"
	Swing Toolkit = "swing"
	// QtQuick has the controls of the contract suite, but not those of --controls.
	QtQuick Toolkit = "qtquick"
)

// Toolkits lists the builds that a test runs on when it runs on each toolkit. Qt6 is left out to keep those tests fast:
// kasmstar has the same code for both versions of Qt, and the contract suite runs on both.
var Toolkits = []Toolkit{GTK3, GTK4, Qt5}

// entryPoints holds each build's script, and the flags that select the build.
var entryPoints = map[Toolkit]struct {
	script string
	flags  []string
}{
	GTK2:    {script: "shop_gtk2.py"},
	Swing:   {script: "Shop.java"},
	GTK3:    {script: "shop_gtk3.py"},
	GTK4:    {script: "shop_gtk4.py"},
	Qt5:     {script: "shop_qt.py", flags: []string{"--qt=5"}},
	Qt6:     {script: "shop_qt.py", flags: []string{"--qt=6"}},
	QtQuick: {script: "shop_quick.py"},
}

// OtherGTK4 returns the Python interpreter of a GTK 4 that is newer than the distribution's, or "".
// `make test-gtk4` sets it.
func OtherGTK4() string { return os.Getenv("KASMSTAR_GTK4_PYTHON") }

// Python returns the interpreter that has a toolkit's bindings.
func Python(toolkit Toolkit) string {
	if toolkit == GTK4 && OtherGTK4() != "" {
		return OtherGTK4()
	}
	return "/usr/bin/python3"
}

// Shop writes the app's sources into dir, unless they are there, and returns the command that runs it.
// The command ends with log and flags.
func Shop(dir string, toolkit Toolkit, log string, flags ...string) ([]string, error) {
	entry, known := entryPoints[toolkit]
	if !known {
		return nil, fmt.Errorf("the fixture app has no build for %q", toolkit)
	}
	script := filepath.Join(dir, "shop", entry.script)
	if _, err := os.Stat(script); err != nil {
		if err := os.CopyFS(dir, sources); err != nil {
			return nil, fmt.Errorf("writing the fixture app: %w", err)
		}
	}
	command := []string{Python(toolkit), "-B", script}
	if toolkit == Swing {
		command = []string{"java", "-Dfile.encoding=UTF-8", script}
	}
	return slices.Concat(command, entry.flags, []string{log}, flags), nil
}
