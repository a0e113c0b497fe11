// Package folder manages the output folder: its lock, what a rerun removes, and the order in which a record's
// files are written.
package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"kasmstar/report"
	"kasmstar/report/page"
)

// The files of a record.
const (
	DoneFile     = "DONE"
	TraceFile    = "trace.jsonl"
	ReportFile   = "report.json"
	MarkdownFile = "report.md"
	PageFile     = page.FileName
	SummaryFile  = "summary.json"
	JUnitFile    = "junit.xml"

	// manifestFile lists the scenario folders that runs have created, so that a rerun removes only those. The
	// run that is writing holds a lock on it.
	manifestFile = ".kasmstar"
)

// Out is an output folder that this process has locked.
type Out struct {
	// Dir is the folder's absolute path.
	Dir string

	inputs   []fs.FileInfo
	mu       sync.Mutex
	manifest *os.File

	shared       sharedFiles
	splitterOnce sync.Once
	splitter     *page.Splitter
}

// Open creates and locks a folder, and removes what an earlier run wrote there, DONE first. It never removes
// the files in inputs.
func Open(dir string, inputs ...string) (*Out, error) {
	o, err := open(dir, inputs)
	if err != nil {
		return nil, fmt.Errorf("cannot use the output folder %s: %w", dir, err)
	}
	return o, nil
}

// Clear removes what an earlier run wrote to a folder, as Open does. It creates no folder, and leaves alone one
// that no run wrote or that a run is writing.
func Clear(dir string, inputs ...string) {
	if IsOutput(dir) {
		if o, err := open(dir, inputs); err == nil {
			o.Close()
		}
	} else if done := filepath.Join(dir, DoneFile); holdsVerdict(done) {
		_ = os.Remove(done)
	}
}

func holdsVerdict(path string) bool {
	const maxBytes = 32
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return false
	}
	text, _ := os.ReadFile(path)
	verdicts := []report.Verdict{report.Pass, report.PassWithConcerns, report.AppFailed, report.TestError}
	return slices.Contains(verdicts, report.Verdict(strings.TrimSpace(string(text))))
}

func open(dir string, inputs []string) (*Out, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	o := &Out{Dir: dir}
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil {
			o.inputs = append(o.inputs, info)
		}
	}
	o.manifest, err = os.OpenFile(filepath.Join(dir, manifestFile), os.O_RDWR|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o666)
	if err != nil {
		// Even on a full disk an old DONE can be removed. It must not be mistaken for this run's.
		_ = os.Remove(filepath.Join(dir, DoneFile))
		return nil, err
	}
	// Any other error means that the file system has no locks. The run continues without one.
	if err := syscall.Flock(int(o.manifest.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		o.Close()
		return nil, errors.New("another run is writing there; give this one its own with --out")
	}
	if err := o.removeEarlierRun(); err != nil {
		o.Close()
		return nil, err
	}
	return o, nil
}

// Lock returns the locked file. A process that inherits it holds the lock until it exits.
func (o *Out) Lock() *os.File { return o.manifest }

// Close lets other runs use the folder.
func (o *Out) Close() { _ = o.manifest.Close() }

func (o *Out) removeEarlierRun() error {
	if err := os.Remove(filepath.Join(o.Dir, DoneFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listed, err := io.ReadAll(o.manifest)
	if err != nil {
		return err
	}
	names := strings.FieldsFunc(string(listed), func(r rune) bool { return r == '\n' })
	if summary, err := ReadSummary(o.Dir); err == nil {
		for _, s := range summary.Scenarios {
			names = append(names, s.Name)
		}
	}
	if len(names) > 0 || hasSummary(o.Dir) {
		for _, name := range []string{SummaryFile, JUnitFile, PageFile} {
			_ = os.Remove(filepath.Join(o.Dir, name)) // a file that stays causes an error when it is written
		}
	}
	if exists(filepath.Join(o.Dir, TraceFile)) {
		o.removeRecord(o.Dir)
	}
	if err := o.manifest.Truncate(0); err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		dir := filepath.Join(o.Dir, name)
		if _, isLog := serviceOfLog(o.Dir, name); isLog {
			_ = os.Remove(dir) // if it stays, the new log gets another name
		}
		if name != SafeName(name) || !isDir(dir) {
			continue
		}
		o.removeRecord(dir)
		if syscall.Rmdir(dir) != nil {
			err = errors.Join(err, o.addToManifest(name))
		}
	}
	return err
}

func (o *Out) addToManifest(name string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, err := o.manifest.WriteString(name + "\n")
	return err
}

// Scenario creates a scenario's folder, removes any earlier record from it, and returns its path. The name
// comes from Names. With "", the scenario uses the output folder itself.
func (o *Out) Scenario(name string) (string, error) {
	dir := filepath.Join(o.Dir, name)
	if name != "" {
		if err := o.addToManifest(name); err != nil {
			return dir, err
		}
		if err := os.Mkdir(dir, 0o777); err == nil || !isDir(dir) {
			return dir, err
		}
	}
	if exists(filepath.Join(dir, TraceFile)) {
		o.removeRecord(dir)
	}
	if err := os.Remove(filepath.Join(dir, DoneFile)); !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	return dir, nil
}

// IsOutput reports whether a run wrote to a folder.
func IsOutput(dir string) bool {
	return exists(filepath.Join(dir, manifestFile)) ||
		exists(filepath.Join(dir, DoneFile)) && (exists(filepath.Join(dir, TraceFile)) || hasSummary(dir))
}

func hasSummary(dir string) bool {
	_, err := ReadSummary(dir)
	return err == nil
}

// ReadSummary reads a summary.json. path is the file, or the folder that contains it.
func ReadSummary(path string) (*report.Summary, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, SummaryFile)
	}
	var summary report.Summary
	if err := readJSON(path, &summary); err != nil {
		return nil, err
	}
	if summary.Schema != report.Schema {
		return nil, fmt.Errorf("%s is not the summary of a run", path)
	}
	return &summary, nil
}

func readJSON[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isDir is false for a symbolic link, because writing through one could leave the output folder.
func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
