package bridge

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kasmstar/backends/host/proc"
)

const (
	// javaVariable is read by every JVM, however it is started. Each one then prints it, so only Java apps get it.
	javaVariable = "JAVA_TOOL_OPTIONS"
	javaProperty = "javax.accessibility.assistive_technologies"
)

var (
	mentionsJava = regexp.MustCompile(`(?m)(^|[\s/"'=(_-])(java|jre|jdk|gradlew?|mvnw?)($|[\s/"');_-])|\.jar\b|\bJAVA_?(HOME|CMD)\b`)
	// An SWT app is a GTK app, whose own bridge the wrapper would replace.
	mentionsSWT = regexp.MustCompile(`\bswt\b|equinox\.launcher`)
)

// javaOptions returns the JVM options that load the wrapper, or "" if it is not installed.
func javaOptions() string {
	files := java.Find()
	if files == nil {
		return ""
	}
	// A JVM that is not the distribution's has no link to the wrapper's library. It adds this path to its own.
	return "-Xbootclasspath/a:" + files[0] + " -Dsun.boot.library.path=" + filepath.Dir(files[1]) +
		" -D" + javaProperty + "=org.GNOME.Accessibility.AtkWrapper"
}

func javaSetup(command Command) Setup {
	options := javaOptions()
	if options == "" || !wantsJavaWrapper(command) {
		return Setup{}
	}
	given := proc.Getenv(command.Env, javaVariable)
	notice := func(value string) []byte {
		if value == "" {
			return nil
		}
		return []byte("Picked up " + javaVariable + ": " + value + "\n")
	}
	value := strings.TrimSpace(options + " " + given) // a later option wins
	return Setup{
		Env: []string{javaVariable + "=" + value},
		// The JVM prints the line in one write.
		Rewrite: func(output []byte) []byte { return bytes.ReplaceAll(output, notice(value), notice(given)) },
	}
}

// wantsJavaWrapper reports whether a command seems to start a JVM that can load the wrapper, and has no setting of its own.
func wantsJavaWrapper(command Command) bool {
	text, programs := command.trace()
	runtimes := runtimesBeside(programs)
	if !mentionsJava.MatchString(text) && len(runtimes) == 0 {
		return false
	}
	if home := proc.Getenv(command.Env, "JAVA_HOME"); home != "" && strings.Contains(text, "JAVA_HOME") {
		runtimes = append(runtimes, globAll(filepath.Join(home, "release"))...)
	}
	return !strings.Contains(text+strings.Join(command.Env, " "), javaProperty) && !mentionsSWT.MatchString(text) &&
		!slices.ContainsFunc(runtimes, lacksWrapperModules)
}

// runtimesBeside returns the release files of the Java runtimes that some programs belong to, or are bundled with.
func runtimesBeside(programs []string) (releases []string) {
	for _, program := range programs {
		for _, dir := range []string{filepath.Dir(program), filepath.Dir(filepath.Dir(program))} {
			for _, runtime := range []string{".", "jre", "jbr", "jdk", "runtime", "lib/runtime"} {
				path := filepath.Join(dir, runtime, "release")
				if release, _ := os.ReadFile(path); bytes.Contains(release, []byte("JAVA_VERSION=")) {
					releases = append(releases, path)
				}
			}
		}
	}
	return releases
}

// lacksWrapperModules reports whether a runtime was built without a module that the wrapper needs. The app would not start.
func lacksWrapperModules(releaseFile string) bool {
	release, _ := os.ReadFile(releaseFile)
	_, modules, listed := strings.Cut(string(release), "MODULES=")
	return listed && !slices.Contains(strings.Fields(strings.ReplaceAll(modules, `"`, " ")), "java.management")
}
