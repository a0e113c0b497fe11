package folder

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"kasmstar/report"
	"kasmstar/report/page"
)

// recordFiles lists the record's files in root: those with a name that kasmstar reserves, and those that the
// trace names. Any other file belongs to the user, even one with a name such as replay.star. DONE comes first
// and the trace last, so that an interrupted removal leaves no DONE and can be resumed.
func recordFiles(root fs.FS) []string {
	var files []string
	for _, pattern := range []string{
		DoneFile, ReportFile, MarkdownFile, PageFile, "failure-tree.txt", page.TestCaseFile, page.CodeScript, page.SourceScript,
		"screenshots/[0-9][0-9]*-*.jpg", "screenshots/99-failure.png", "logs/*.tail",
		"baseline-candidate/candidate-*.png", "inbox/*/messages.jsonl", "inbox/*/attachments/*", ".*" + tempSuffix,
	} {
		matches, _ := fs.Glob(root, pattern) // the patterns are well formed
		files = append(files, matches...)
	}
	if trace, err := root.Open(TraceFile); err == nil {
		defer trace.Close()
		// If the trace is damaged, use the part that can be read.
		_ = report.ReadTrace(trace, func(entry report.Entry) {
			for _, file := range report.Files(entry.Event) {
				files = append(files, string(file))
			}
		})
	}
	files = append(files, TraceFile)

	seen := map[string]bool{}
	return slices.DeleteFunc(files, func(name string) bool {
		if seen[name] {
			return true
		}
		seen[name] = true
		info, err := fs.Lstat(root, name)
		return err != nil || !info.Mode().IsRegular()
	})
}

// removeRecord removes a record, its earlier attempts, and the folders that become empty. It ignores errors:
// a file that cannot be removed causes an error later, when it is written.
func (o *Out) removeRecord(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	attempts, _ := fs.Glob(root.FS(), "attempts/[0-9]*")
	for _, record := range append([]string{"."}, attempts...) {
		inside, err := fs.Sub(root.FS(), record)
		if err != nil {
			continue
		}
		for _, name := range recordFiles(inside) {
			name = path.Join(record, name)
			info, err := root.Stat(name)
			if err == nil && !slices.ContainsFunc(o.inputs, func(input fs.FileInfo) bool { return os.SameFile(input, info) }) {
				_ = root.Remove(name)
				removeEmptyParents(root, name)
			}
		}
	}
}

func removeEmptyParents(root *os.Root, name string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() || root.Remove(dir) != nil {
			return
		}
	}
}

// AttemptFolder returns where ArchiveAttempt puts an attempt, relative to the scenario's folder.
func AttemptFolder(n int) report.File { return report.File(fmt.Sprintf("attempts/%d", n)) }

// ArchiveAttempt moves the record in dir to attempts/N, so that the scenario can be retried. The record has no DONE
// yet, because an orchestrator would treat DONE as the final result.
func ArchiveAttempt(dir string, r *report.Report, options Options) (report.Attempt, error) {
	attempt := report.Attempt{N: r.Run.Attempts, Verdict: r.Verdict, Reasons: r.Reasons[:min(len(r.Reasons), 5)],
		Folder: AttemptFolder(r.Run.Attempts), Bugs: r.OwnBugs()}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return attempt, err
	}
	defer root.Close()
	for _, name := range recordFiles(root.FS()) {
		archived := filepath.Join(string(attempt.Folder), name)
		if err := root.MkdirAll(filepath.Dir(archived), 0o777); err != nil {
			return attempt, err
		}
		if err := root.Rename(name, archived); err != nil {
			return attempt, err
		}
		removeEmptyParents(root, name)
	}
	return attempt, relink(filepath.Join(dir, string(attempt.Folder)), *r, options)
}
