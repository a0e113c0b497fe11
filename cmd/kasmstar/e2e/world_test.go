package e2e

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// waitTimeout bounds every wait of a test. It is far longer than a loaded machine needs.
const waitTimeout = 3 * time.Minute

// checkout returns the path of a file of the repository.
func checkout(parts ...string) string {
	path, _ := filepath.Abs(filepath.Join(append([]string{"../../.."}, parts...)...))
	return path
}

// testdataPath returns the absolute path of a file in testdata.
func testdataPath(parts ...string) string {
	return checkout("cmd/kasmstar/e2e/testdata", filepath.Join(parts...))
}

// buildOnce returns the path of the binary under test.
var buildOnce = sync.OnceValues(func() (string, error) {
	// go test caches a result until something that the test process read has changed. What go build
	// and the scripts' commands read does not count, so the test process reads the sources itself.
	for _, top := range []string{"backends", "cmd", "engine", "report", "starlib", "stdlib", "examples"} {
		_ = filepath.WalkDir(checkout(top), func(string, fs.DirEntry, error) error { return nil })
	}
	_, _ = os.Stat(checkout("go.mod"))
	if given := os.Getenv("KASMSTAR_BINARY"); given != "" {
		_, _ = os.Stat(given)
		return filepath.Abs(given)
	}
	// The path stays the same, so that go build need not link an unchanged binary again.
	path := checkout(".cache", "e2e", "kasmstar")
	if output, err := exec.Command("go", "build", "-o", path, checkout("cmd", "kasmstar")).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
})

// world is one test's temporary folder and environment.
type world struct {
	t *testing.T
	// Binary is the kasmstar under test.
	Binary string
	// Dir is the working folder of every command, and Out is the output folder in it.
	Dir, Out string
	// Env is the whole environment of the commands started from now on.
	Env map[string]string
	// Names holds what $NAME stands for in a written file. $DIR is Dir, and $LOG
	// is the file that Events reads. Any other $word stays as it is.
	Names map[string]string

	mark     string
	children []*child
}

// newWorld makes a world. The test may be parallel.
func newWorld(t *testing.T) *world {
	t.Helper()
	binary, err := buildOnce()
	must(t, err)
	top, err := os.MkdirTemp("", "e2e") //nolint:usetesting // t.TempDir is too long a path for a socket
	must(t, err)
	w := &world{t: t, Binary: binary, Dir: filepath.Join(top, "work"), mark: rand.Text()}
	w.Out = w.Path("out")
	w.Names = map[string]string{"DIR": w.Dir, "LOG": w.Path("events.log")}
	w.Env = map[string]string{"PATH": os.Getenv("PATH"), "LANG": "C.UTF-8", "HOME": top + "/home", "TMPDIR": top + "/tmp"}
	if display := os.Getenv("KASMSTAR_DISPLAY"); display != "" {
		w.Env[displaySetting] = display
	}
	if browser := os.Getenv("KASMSTAR_BROWSER"); browser != "" {
		w.Env[browserVariable] = browser
	}
	for _, dir := range []string{w.Dir, w.Env["HOME"], w.Env["TMPDIR"]} {
		must(t, os.Mkdir(dir, 0o755))
	}
	t.Cleanup(func() {
		w.endChildren()
		_ = os.RemoveAll(top)
	})
	return w
}

// displaySetting is the variable that chooses the display of a private desktop.
const displaySetting = "KASM_RUNTIME_RUNNER_DISPLAY"

// Path returns the path of a file in Dir.
func (w *world) Path(name string) string { return filepath.Join(w.Dir, name) }

// Write writes a file in Dir, without the text's indentation and with its Names
// replaced. It returns the path.
func (w *world) Write(name, text string) string {
	w.t.Helper()
	return w.WriteBytes(name, []byte(w.expand(dedent(text))))
}

// WriteBytes writes a file in Dir exactly.
func (w *world) WriteBytes(name string, content []byte) string {
	w.t.Helper()
	path := w.Path(name)
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.t, os.WriteFile(path, content, 0o644))
	return path
}

// Read returns the content of a file in Dir.
func (w *world) Read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(w.Path(name))
	must(w.t, err)
	return string(content)
}

// Exists reports whether there is such a file in Dir.
func (w *world) Exists(name string) bool {
	_, err := os.Lstat(w.Path(name))
	return err == nil
}

// Events returns the complete lines of $LOG, where an app or a page logs the input that it received.
func (w *world) Events() []string {
	content, _ := os.ReadFile(w.Names["LOG"])
	var events []string
	for line := range strings.Lines(string(content)) {
		if event, whole := strings.CutSuffix(line, "\n"); whole {
			events = append(events, event)
		}
	}
	return events
}

// Await waits until a condition holds.
func (w *world) Await(what string, condition func() bool) {
	w.t.Helper()
	if !pollUntil(waitTimeout, condition) {
		w.t.Fatalf("timed out waiting for %s", what)
	}
}

// AwaitEvent waits for a line in $LOG.
func (w *world) AwaitEvent(event string) {
	w.t.Helper()
	w.Await("the event "+event, func() bool { return slices.Contains(w.Events(), event) })
}

// pollUntil reports whether the condition held before the timeout.
func pollUntil(timeout time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(timeout); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

var namePattern = regexp.MustCompile(`\$[A-Z][A-Z0-9_]*`)

func (w *world) expand(text string) string { return expand(text, w.Names) }

func expand(text string, names map[string]string) string {
	return namePattern.ReplaceAllStringFunc(text, func(name string) string {
		if value, ok := names[name[1:]]; ok {
			return value
		}
		return name
	})
}

// dedent takes the first line's indentation off every line, when the text opens with a line break.
func dedent(text string) string {
	body, indented := strings.CutPrefix(text, "\n")
	if !indented {
		return text
	}
	indent := body[:len(body)-len(strings.TrimLeft(body, " \t"))]
	return strings.TrimRight(strings.ReplaceAll(text, "\n"+indent, "\n")[1:], " \t")
}

func environ(env map[string]string) []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, name+"="+env[name])
	}
	return entries
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func has(t *testing.T, whole string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(whole, part) {
			t.Errorf("%q is not in:\n%.3000s", part, whole)
		}
	}
}

func lacks(t *testing.T, whole string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(whole, part) {
			t.Errorf("%q is in:\n%.3000s", part, whole)
		}
	}
}
