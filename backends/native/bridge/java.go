package bridge

import (
	"bytes"
	_ "embed" // for javaLoader
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/host/proc"
)

const (
	// javaVariable is read by every JVM, however it is started. Each one then prints it, so only Java apps get it.
	javaVariable   = "JAVA_TOOL_OPTIONS"
	javaProperty   = "javax.accessibility.assistive_technologies"
	javaLoaderName = "KasmstarBridge"
)

//go:generate javac --release 8 -d generated KasmstarBridge.java
//go:embed generated/KasmstarBridge.class
var javaLoader []byte

var (
	mentionsJava = regexp.MustCompile(`(?m)(^|[\s/"'=(_-])(java|jre|jdk|gradlew?|mvnw?)($|[\s/"');_-])|\.jar\b|\bJAVA_?(HOME|CMD)\b`)
	// An SWT app is a GTK app, whose own bridge the wrapper would replace.
	mentionsSWT = regexp.MustCompile(`\bswt\b|equinox\.launcher`)
)

// javaOptions returns the JVM options that make a class load with AWT, with the wrapper's files and some folders in reach.
// It returns nil if the wrapper is not installed.
func javaOptions(class string, folders ...string) []string {
	files := java.Find()
	if files == nil {
		return nil
	}
	return []string{
		"-Xbootclasspath/a:" + strings.Join(append(folders, files[0]), ":"),
		// A JVM that is not the distribution's has no link to the wrapper's library. It adds this path to its own.
		"-Dsun.boot.library.path=" + filepath.Dir(files[1]),
		"-D" + javaProperty + "=" + class,
	}
}

func (l *Launcher) javaSetup(command Command) (Setup, error) {
	if java.Find() == nil || !wantsJavaWrapper(command) {
		return Setup{}, nil
	}
	if err := l.writeJavaLoader(); err != nil {
		return Setup{}, err
	}
	options := javaOptions(javaLoaderName, l.folder)
	// A JVM takes its home from the user database, and so would keep its settings outside a private desktop's.
	if home := proc.Getenv(command.Env, "HOME"); home != "" && home != os.Getenv("HOME") {
		options = append(options, "-Duser.home="+home)
	}
	for i, option := range options {
		options[i] = `"` + strings.ReplaceAll(option, `"`, `"'"'"`) + `"`
	}
	given := proc.Getenv(command.Env, javaVariable)
	notice := func(value string) string {
		if value == "" {
			return ""
		}
		return "Picked up " + javaVariable + ": " + value + "\n"
	}
	value := strings.TrimSpace(strings.Join(append(options, given), " ")) // a later option wins
	return Setup{Env: []string{javaVariable + "=" + value}, notices: [][2]string{{notice(value), notice(given)}}}, nil
}

func (l *Launcher) writeJavaLoader() (err error) {
	if l.folder == "" {
		if l.folder, err = os.MkdirTemp("", "kasmstar-java-"); err == nil {
			err = os.WriteFile(filepath.Join(l.folder, javaLoaderName+".class"), javaLoader, 0o644)
		}
	}
	return err
}

// wantsJavaWrapper reports whether a command seems to start a JVM, and has no setting of its own for accessibility.
func wantsJavaWrapper(command Command) bool {
	text, programs := command.trace()
	return (mentionsJava.MatchString(text) || slices.ContainsFunc(programs, hasBundledRuntime)) &&
		!strings.Contains(text+strings.Join(command.Env, " "), javaProperty) && !mentionsSWT.MatchString(text)
}

// hasBundledRuntime reports whether a program comes with a Java runtime, as one does that jpackage has made.
func hasBundledRuntime(program string) bool {
	for _, dir := range []string{filepath.Dir(program), filepath.Dir(filepath.Dir(program))} {
		for _, runtime := range []string{".", "jre", "jbr", "jdk", "runtime", "lib/runtime"} {
			if release, _ := os.ReadFile(filepath.Join(dir, runtime, "release")); bytes.Contains(release, []byte("JAVA_VERSION=")) {
				return true
			}
		}
	}
	return false
}
