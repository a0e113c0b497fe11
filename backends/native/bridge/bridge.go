// Package bridge knows the libraries through which toolkits reach the accessibility bus. It finds those that are installed,
// switches them on for a launch, and explains why a running program has none.
package bridge

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Bridge is a toolkit's accessibility support that is packaged apart from the toolkit.
type Bridge struct {
	// Apps says which apps need it.
	Apps string
	// Packages names its Debian packages.
	Packages string
	// files holds, for each file that it needs, the patterns of the places where distributions put that file.
	files [][]string
}

var (
	java = Bridge{Apps: "Swing", Packages: "libatk-wrapper-java-jni", files: [][]string{
		slices.Concat([]string{"/usr/share/java/java-atk-wrapper.jar"}, inLibraries("java-atk-wrapper/java-atk-wrapper.jar")),
		slices.Concat(inLibraries("jni/libatk-wrapper.so"), inLibraries("java-atk-wrapper/libatk-wrapper.so")),
	}}
	gtk2 = Bridge{Apps: "GTK 2", Packages: "libgail-common libatk-adaptor", files: [][]string{
		inLibraries("gtk-2.0/modules/libgail.so"), inLibraries("gtk-2.0/modules/libatk-bridge.so"),
	}}
	office = Bridge{Apps: "LibreOffice", Packages: "libreoffice-gtk3", files: [][]string{
		append(inLibraries("libreoffice/program/libvclplug_gtk3lo.so"), "/opt/libreoffice*/program/libvclplug_gtk3lo.so"),
	}}
)

// All lists the bridges. GTK 3, GTK 4, Qt and Firefox have theirs built in.
func All() []Bridge { return []Bridge{java, gtk2, office} }

func inLibraries(name string) []string {
	return []string{"/usr/lib/*-linux-gnu*/" + name, "/usr/lib64/" + name, "/usr/lib/" + name}
}

// Find returns the paths of the bridge's files, or nil if one is missing.
func (b Bridge) Find() []string {
	var paths []string
	for _, places := range b.files {
		found := globAll(places...)
		if len(found) == 0 {
			return nil
		}
		paths = append(paths, found[0])
	}
	return paths
}

func globAll(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
		paths = append(paths, found...)
	}
	return paths
}

// Command is a program that is about to start.
type Command struct {
	Argv []string
	Env  []string // all of it
	Dir  string
}

// Setup is what a launch adds to a command.
type Setup struct {
	Env []string
	// notices holds the lines that Env makes a program print, each with what it would print otherwise.
	notices [][2]string
}

// Rewrite removes from a piece of the program's output what the setup has made it print. Each such line comes in one write.
func (s Setup) Rewrite(output []byte) []byte {
	for _, notice := range s.notices {
		output = bytes.ReplaceAll(output, []byte(notice[0]), []byte(notice[1]))
	}
	return output
}

// Launcher prepares the launches of one desktop. Its zero value is ready for use.
type Launcher struct {
	folder string // holds the files that the launched programs need, or is ""
}

// Close removes the launcher's files.
func (l *Launcher) Close() {
	if l.folder != "" {
		_ = os.RemoveAll(l.folder) // it is a temporary folder
	}
}

// Prepare switches on the installed bridges for a command. It keeps every choice that the command or its environment has made.
func (l *Launcher) Prepare(command Command) (Setup, error) {
	setup, err := l.javaSetup(command)
	if err != nil {
		return Setup{}, fmt.Errorf("preparing Java's accessibility bridge: %w", err)
	}
	// GTK 3 reads GTK_MODULES too, and would complain about these modules.
	if !isSet(command.Env, "GTK2_MODULES") && gtk2.Find() != nil {
		setup.Env = append(setup.Env, "GTK2_MODULES=gail:atk-bridge")
		setup.notices = append(setup.notices, [2]string{"GTK Accessibility Module initialized\n", ""})
	}
	if !isSet(command.Env, "SAL_USE_VCLPLUGIN") && office.Find() != nil {
		setup.Env = append(setup.Env, "SAL_USE_VCLPLUGIN=gtk3")
	}
	return setup, nil
}

func isSet(env []string, name string) bool {
	return slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}
