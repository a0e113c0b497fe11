package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/host/files"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/host/shell"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

var encodingType = decl.Type{Name: "string", Accepts: decl.String.Accepts, Validate: func(value starlark.Value) error {
	_, err := files.Recode(nil, decl.TextOf(value))
	return err
}}

var pathParam = decl.Param{Name: "path", Type: pathType, Doc: "The file's path. A relative path starts at the working folder."}

func fileBuiltins() []engine.Builtin {
	singlePathParam := decl.Param{Name: pathParam.Name, Type: singlePathType, Doc: pathParam.Doc}
	localPathParam := kit.Optional("name", localPathType, starlark.String(""),
		"A relative path inside the folder. The default is the folder itself.")
	return []engine.Builtin{{
		Signature: decl.Signature{
			Name: "files.read", Effect: decl.Reads, ReadsData: true, Returns: decl.String,
			Doc: "Reads a file of up to 16 MiB, and returns its content byte for byte.",
			Params: []decl.Param{
				pathParam,
				kit.Keyword("encoding", encodingType, starlark.None,
					`Decodes the file from this encoding, such as "utf-16", and removes any byte order mark.`),
			},
			Example: "files.write(files.scratch(\"a.txt\"), \"Grüße\")\nexpect_equal(files.read(files.scratch(\"a.txt\")), \"Grüße\")",
		},
		Run: readText,
	}, {
		Signature: decl.Signature{
			Name: "files.write", Effect: decl.Acts,
			Doc: "Writes a file, and creates its folder if necessary.",
			Params: []decl.Param{
				pathParam,
				kit.Required("content", decl.Type{Name: "string", Accepts: []string{"string", "secret", "bytes"}},
					"The text or bytes to write."),
				kit.Keyword("append", decl.Bool, starlark.False, "If True, appends to the file instead of replacing it."),
			},
			Example: `files.write(files.scratch("settings/app.ini"), "[ui]\ntheme=dark\n")`,
		},
		Run: writeFile,
	}, {
		Signature: decl.Signature{
			Name: "files.remove", Effect: decl.Acts, Params: []decl.Param{singlePathParam},
			Doc:     "Deletes a file or an empty folder. It does nothing if the path does not exist.",
			Example: `files.remove(files.scratch("export.csv"))`,
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			if err := os.Remove(c.Text("path")); !shell.Absent(err) {
				return nil, err
			}
			c.Row.Result = "it was not there"
			return nil, nil
		},
	}, {
		Signature: decl.Signature{
			Name: "files.exists", Effect: decl.Reads, ReadsData: true, MustUse: true, Returns: decl.Bool,
			Params:  []decl.Param{singlePathParam},
			Doc:     "Returns whether a file or folder exists now. To wait for a file, use expect(file=).",
			Example: `expect(not files.exists(files.scratch("export.csv")))`,
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			_, err := os.Stat(c.Text("path"))
			if err != nil && !shell.Absent(err) {
				return nil, err
			}
			c.Row.Result = starlark.Bool(err == nil).String()
			return starlark.Bool(err == nil), nil
		},
	}, {
		Signature: decl.Signature{
			Name: "files.size", Effect: decl.Reads, ReadsData: true, Params: []decl.Param{pathParam}, Returns: decl.Int,
			Doc:     "Returns a file's size in bytes.",
			Example: "files.write(files.scratch(\"a.txt\"), \"abc\")\nexpect_equal(files.size(files.scratch(\"a.txt\")), 3)",
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			info, err := os.Stat(c.Text("path"))
			if err != nil {
				return nil, readError(c, c.Text("path"), err)
			}
			c.Row.Result = fmt.Sprintf("%d bytes", info.Size())
			return starlark.MakeInt64(info.Size()), nil
		},
	}, {
		Signature: decl.Signature{
			Name: "files.glob", Effect: decl.Reads, ReadsData: true, Returns: decl.ListOf(decl.String),
			Doc: "Returns the sorted paths that match a glob pattern.",
			Params: []decl.Param{
				{Name: "pattern", Type: pathType, Doc: "A path with wildcards: *, ?, [a-z], {one,other}, or ** for any number of folders."},
			},
			Example: "files.write(files.scratch(\"logs/a.log\"), \"\")\nexpect_equal(len(files.glob(files.scratch() + \"/**/*.log\")), 1)",
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			paths, err := runWithDeadline(c, "still searching", func(ctx context.Context) ([]string, error) {
				return shell.Glob(ctx, c.Text("pattern"))
			})
			c.Row.Result = fmt.Sprintf("%d found", len(paths))
			return kit.StringList(paths), err
		},
	}, {
		Signature: decl.Signature{
			Name: "files.path", Returns: decl.String,
			Doc: "Returns the absolute path of a file in the project, such as test data. The path is resolved as in load.",
			Params: []decl.Param{{
				Name: "path", Type: pathType, FromCaller: true,
				Doc: "A path relative to the calling file's folder. A path that starts with // is relative to the folder of kasmstar.yaml.",
			}},
			Example: `print(files.path("data/users.csv"))`,
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			path, err := filepath.Abs(c.Env().Resolve(c.Text("path")))
			return starlark.String(path), err
		},
	}, {
		Signature: decl.Signature{
			Name: "files.absolute", Returns: decl.String,
			Doc:     "Converts a path to an absolute path. Use it to give a path to an app that has a different working folder.",
			Params:  []decl.Param{{Name: "path", Type: pathType, Doc: "A path relative to the working folder."}},
			Example: `print(files.absolute("export.csv"))`,
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			path, err := filepath.Abs(c.Text("path"))
			return starlark.String(path), err
		},
	}, {
		Signature: decl.Signature{
			Name: "files.scratch", Params: []decl.Param{localPathParam}, Returns: decl.String,
			Doc: "Returns a path in the scenario's temporary folder, which is deleted when the scenario ends. " +
				"The same name always gives the same path within a scenario.",
			Example: `files.write(files.scratch("note.txt"), "hello")`,
		},
		Run: scratchPath,
	}, {
		Signature: decl.Signature{
			Name: "files.home", Effect: decl.Arranges, Params: []decl.Param{localPathParam}, Returns: decl.String,
			Doc:     "Returns a path in the home folder that the scenario's apps use. It starts the desktop if it is not running yet.",
			Example: `files.write(files.home(".config/app/settings.ini"), "[ui]\ntheme=dark\n")`,
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			if err := resources.EnsureDesktop(c); err != nil {
				return nil, err
			}
			home := proc.Getenv(resources.DesktopEnviron(c), "HOME")
			if home == "" {
				return nil, errors.New("HOME is not set")
			}
			return starlark.String(filepath.Join(home, c.Text("name"))), nil
		},
	}}
}

func readText(c *engine.Call) (starlark.Value, error) {
	data, err := readBytes(c)
	if err == nil && c.Has("encoding") {
		data, err = files.Recode(data, c.Text("encoding"))
	}
	c.Row.Result = fmt.Sprintf("%d bytes", len(data))
	text := string(data)
	c.Env().Redactor().AddState(text) // the file may hold what web.state returned in another run
	return starlark.String(text), err
}

func readBytes(c *engine.Call) ([]byte, error) {
	data, err := files.ReadBytes(c.Text("path"), shell.MaxOutput)
	if err != nil {
		return nil, readError(c, c.Text("path"), err)
	}
	return data, nil
}

func writeFile(c *engine.Call) (starlark.Value, error) {
	content := c.Text("content")
	if raw, ok := c.Value("content").(starlark.Bytes); ok {
		content = string(raw)
	}
	c.Row.Result = "written"
	return nil, shell.Write(c.Text("path"), content, c.Bool("append"))
}

// scratchFolder is the path of a scenario's temporary folder.
type scratchFolder string

// Close removes the folder. It ignores errors, such as from files that an app made read-only, because the worker removes all
// its temporary files later.
func (f scratchFolder) Close() error {
	_ = os.RemoveAll(string(f))
	return nil
}

func scratchPath(c *engine.Call) (starlark.Value, error) {
	folder, err := engine.State[scratchFolder]{Label: "the scratch folder"}.Open(c, func() (scratchFolder, error) {
		path, err := os.MkdirTemp("", "scratch")
		return scratchFolder(path), err
	})
	if err != nil {
		return nil, err
	}
	path := filepath.Join(string(folder), c.Text("name"))
	// Do not create the folders of a glob pattern, because the pattern would then match them.
	if parent := filepath.Dir(c.Text("name")); !strings.Contains(parent, "*") {
		err = os.MkdirAll(filepath.Join(string(folder), parent), 0o755)
	}
	return starlark.String(path), err
}
