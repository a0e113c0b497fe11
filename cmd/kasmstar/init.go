package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

//go:embed all:starter
var starter embed.FS

const (
	workflowFile = ".github/workflows/gui-tests.yml"
	// binaryFile is the copy of this program that the workflow installs, so that CI needs no image and no download.
	binaryFile = ".github/kasmstar.gz"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "start a project with a scenario that passes",
		ArgsUsage: "[DIR]",
		Description: "It writes a scenario, a library, kasmstar.yaml, a GitHub Actions workflow, " +
			"and a copy of kasmstar for that workflow. It overwrites nothing.",
		Action: initProject,
	}
}

func initProject(c *cli.Context) error {
	if c.NArg() > 1 {
		return errors.New("init takes at most one folder")
	}
	dir, out := cmp.Or(c.Args().First(), "."), c.App.Writer
	top, below, err := placeInRepository(dir)
	if err != nil {
		return err
	}
	err = fs.WalkDir(starter, "starter", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file := strings.TrimPrefix(name, "starter/")
		return writeIfMissing(out, filepath.Join(dir, file), func() ([]byte, error) {
			content, err := starter.ReadFile(name)
			if file == workflowFile {
				content = adaptWorkflow(content, below, runtime.GOARCH)
			}
			return content, err
		})
	})
	if err == nil {
		err = writeIfMissing(out, filepath.Join(dir, binaryFile), compressedSelf)
	}
	if err == nil {
		printNextSteps(out, dir, top, below)
	}
	return err
}

func printNextSteps(out io.Writer, dir, top, below string) {
	where := ""
	if dir != "." {
		where = ", in " + dir
	}
	fmt.Fprintf(out, "\nNext%s: kasmstar run tests\nThe sample app is a web page, so it needs Chromium or Chrome.\n", where)
	fmt.Fprintf(out, "For CI, commit these files and push them to GitHub. The workflow installs kasmstar from %s.\n", binaryFile)
	if below != "." {
		fmt.Fprintf(out, "GitHub reads workflows only at the top of a repository, so first move %s to %s.\n",
			filepath.Join(dir, workflowFile), filepath.Join(top, workflowFile))
	}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"}) {
		fmt.Fprintln(out, "This kasmstar needs this machine's C library, so its copy may not run in CI. `make build` builds a static one.")
	}
}

// placeInRepository returns the top of the Git repository that holds a folder, and the folder's path from there.
// A folder that is in no repository is taken to be the top of a future one.
func placeInRepository(dir string) (top, below string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", "", err
	}
	for top = dir; top != "/"; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			below, err = filepath.Rel(top, dir)
			return top, below, err
		}
	}
	return dir, ".", nil
}

// adaptWorkflow gives the workflow the project's folder, and a runner that can run a binary of that architecture.
func adaptWorkflow(workflow []byte, projectDir, arch string) []byte {
	workflow = bytes.Replace(workflow, []byte(`PROJECT_DIR: "."`), []byte("PROJECT_DIR: "+strconv.Quote(projectDir)), 1)
	if arch == "arm64" {
		workflow = bytes.Replace(workflow, []byte("ubuntu-latest"), []byte("ubuntu-24.04-arm"), 1)
	}
	return workflow
}

func compressedSelf() ([]byte, error) {
	binary, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return nil, fmt.Errorf("cannot copy kasmstar for the workflow: %w", err)
	}
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed) // the level is valid
	_, err = writer.Write(binary)
	err = cmp.Or(err, writer.Close())
	return compressed.Bytes(), err
}

// writeIfMissing creates a file unless it exists, and says which it did. It leaves no partial file, which the next init would keep.
func writeIfMissing(out io.Writer, path string, content func() ([]byte, error)) error {
	if _, err := os.Lstat(path); err == nil {
		fmt.Fprintln(out, "kept ", path)
		return nil
	}
	data, err := content()
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	if err := createFile(path, data); err != nil {
		if !errors.Is(err, fs.ErrExist) {
			os.Remove(path)
		}
		return err
	}
	fmt.Fprintln(out, "wrote", path)
	return nil
}

func createFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return cmp.Or(err, file.Close())
}
