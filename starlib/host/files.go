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

var pathParam = decl.Param{Name: "path", Type: pathType, Doc: "The file. A relative path starts at the working folder."}

func fileBuiltins() []engine.Builtin {
	singlePathParam := decl.Param{Name: pathParam.Name, Type: singlePathType, Doc: pathParam.Doc}
	localPathParam := kit.Optional("name", localPathType, starlark.String(""), "A path inside the folder; without one, the folder itself.")
	return []engine.Builtin{{
		Signature: decl.Signature{
			Name: "files.read", Effect: decl.Reads, ReadsData: true, Returns: decl.String,
			Doc: "Returns a file's content byte for byte, up to 16 MiB.",
			Params: []decl.Param{
				pathParam,
				kit.Keyword("encoding", encodingType, starlark.None,
					`Convert from this encoding, such as "utf-16", and drop a byte order mark.`),
			},
			Example: "files.write(files.scratch(\"a.txt\"), \"Grüße\")\nexpect_equal(files.read(files.scratch(\"a.txt\")), \"Grüße\")",
		},
		Run: readText,
	}, {
		Signature: decl.Signature{
			Name: "files.write", Effect: decl.Acts,
			Doc: "Writes a file, and makes its folder.",
			Params: []decl.Param{
				pathParam,
				{Name: "content", Type: decl.Type{Name: "string", Accepts: []string{"string", "secret", "bytes"}}, Doc: "What to write."},
				kit.Keyword("append", decl.Bool, starlark.False, "Add to the end instead of replacing."),
			},
			Example: `files.write(files.scratch("settings/app.ini"), "[ui]\ntheme=dark\n")`,
		},
		Run: writeFile,
	}, {
		Signature: decl.Signature{
			Name: "files.remove", Effect: decl.Acts, Params: []decl.Param{singlePathParam},
			Doc:     "Removes a file or an empty folder, if it is there.",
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
			Doc:     "Says whether a file or folder is there now. To wait for one, use expect(file=).",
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
			Doc: "Returns the paths that match a pattern, sorted.",
			Params: []decl.Param{
				{Name: "pattern", Type: pathType, Doc: "A path with *, ?, [a-z], {one,other}, or ** for any number of folders."},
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
			Doc: "Returns the absolute path of a file of the project, found as load finds a library.",
			Params: []decl.Param{{
				Name: "path", Type: pathType, FromCaller: true,
				Doc: "A path from the calling file's folder, or after // from the folder of kasmstar.yaml.",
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
			Doc:     "Returns a path as an app with another working folder must be given it.",
			Params:  []decl.Param{{Name: "path", Type: pathType, Doc: "A path from the working folder."}},
			Example: `print(files.absolute("export.csv"))`,
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			path, err := filepath.Abs(c.Text("path"))
			return starlark.String(path), err
		},
	}, {
		Signature: decl.Signature{
			Name: "files.scratch", Params: []decl.Param{localPathParam}, Returns: decl.String,
			Doc:     "Returns a path in a temporary folder that is removed with the scenario. A name gives the same path each time.",
			Example: `files.write(files.scratch("note.txt"), "hello")`,
		},
		Run: scratchPath,
	}, {
		Signature: decl.Signature{
			Name: "files.home", Effect: decl.Arranges, Params: []decl.Param{localPathParam}, Returns: decl.String,
			Doc:     "Returns a path in the home folder that the scenario's apps see. It starts the desktop if that has yet to happen.",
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
