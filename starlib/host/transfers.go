package host

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/shell"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/report"
)

func transferBuiltins() []engine.Builtin {
	return []engine.Builtin{{
		Signature: decl.Signature{
			Name: "files.put", Effect: decl.Acts, Returns: decl.String,
			Doc: "Copies a file to a place where the app can use it, and returns the copy's path. " +
				"The file's size and checksum are recorded.",
			Params: []decl.Param{
				{Name: "src", Type: pathType, Doc: "The file to copy, up to 1 GiB."},
				{Name: "dst", Type: pathType, Doc: "The destination file or folder."},
			},
			Example: `files.put("/etc/os-release", files.scratch("import/system.txt"))`,
		},
		Run: putFile,
	}, {
		Signature: decl.Signature{
			Name: "files.get", Effect: decl.Acts, Returns: decl.String,
			Doc: "Saves a copy of a file as a test artefact, under files/ in the output folder, and returns the copy's path. " +
				"Secrets in the copy are redacted. The file's size and checksum are recorded.",
			Params:  []decl.Param{{Name: "src", Type: pathType, Doc: "The file to save, up to 1 GiB."}},
			Example: "files.write(files.scratch(\"export.csv\"), \"a,b\\n\")\nfiles.get(files.scratch(\"export.csv\"))",
		},
		Run: getFile,
	}}
}

func putFile(c *engine.Call) (starlark.Value, error) {
	from, to := c.Text("src"), c.Text("dst")
	if info, err := os.Stat(to); strings.HasSuffix(to, "/") || err == nil && info.IsDir() {
		to = filepath.Join(to, filepath.Base(from))
	}
	RecordTransfer(c)
	if _, err := os.Stat(from); shell.Absent(err) {
		return nil, fault.New(fault.Scenario, "there is no file %s%s", from, suggestFile(c, from))
	}
	return copyFile(c, from, to, io.Copy)
}

func getFile(c *engine.Call) (starlark.Value, error) {
	from, env := c.Text("src"), c.Env()
	entry := RecordTransfer(c)
	if env.Out() == "" {
		return nil, fault.New(fault.Scenario, "this session has no output folder to copy the file into")
	}
	if _, err := os.Stat(from); err != nil {
		return nil, readError(c, from, err)
	}
	to := unusedPath(filepath.Join(env.Out(), "files"), env.Redactor().Text(filepath.Base(from)))
	var secrets int64
	kept, err := copyFile(c, from, to, func(w io.Writer, r io.Reader) (n int64, err error) {
		secrets, err = env.Redactor().Copy(w, r)
		return 0, err
	})
	if err != nil {
		return nil, err
	}
	if entry.File = report.File("files/" + filepath.Base(to)); secrets > 0 {
		c.Record().Note(fmt.Sprintf("%s differs from %s: its secrets are redacted", entry.File, from))
	}
	return kept, nil
}

// RecordTransfer arranges for a transfer entry to be recorded when the call ends. It returns the entry, so that the caller
// can add to it.
func RecordTransfer(c *engine.Call) *report.Transfer {
	entry := &report.Transfer{Action: c.Row.Action}
	c.OnDone(func(err error) {
		entry.At, entry.OK, entry.Result = time.Now(), c.Sent, c.Row.Result
		if !c.Sent {
			entry.Result = err.Error()
		}
		c.Record().Event(*entry)
	})
	return entry
}

func copyFile(c *engine.Call, from, to string, copyContent func(io.Writer, io.Reader) (int64, error)) (starlark.Value, error) {
	copied, err := runWithDeadline(c, "still copying", func(ctx context.Context) (shell.Copied, error) {
		return shell.Copy(ctx, from, to, copyContent)
	})
	if err != nil {
		return nil, err
	}
	c.Sent, c.Row.Result = true, copied.String()
	to, err = filepath.Abs(to)
	return starlark.String(to), err
}

// unusedPath returns a path in folder for a new file. If name is taken, it adds a number, as in report-2.csv.
func unusedPath(folder, name string) string {
	extension := path.Ext(name)
	candidate := filepath.Join(folder, name)
	for n := 2; ; n++ {
		if _, err := os.Lstat(candidate); err != nil {
			return candidate
		}
		candidate = filepath.Join(folder, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), n, extension))
	}
}
