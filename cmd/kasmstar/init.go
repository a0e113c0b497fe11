package main

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"
)

//go:embed all:starter
var starter embed.FS

func initCommand() *cli.Command {
	return &cli.Command{
		Name:        "init",
		Usage:       "start a project with a scenario that passes",
		ArgsUsage:   "[DIR]",
		Description: "It writes a scenario, a library, kasmstar.yaml and a CI workflow, and overwrites nothing.",
		Action:      initProject,
	}
}

func initProject(c *cli.Context) error {
	if c.NArg() > 1 {
		return errors.New("init takes one folder")
	}
	dir := cmp.Or(c.Args().First(), ".")
	err := fs.WalkDir(starter, "starter", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(dir, strings.TrimPrefix(name, "starter/"))
		content, err := starter.ReadFile(name)
		if err := cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
			return err
		}
		switch err := createFile(path, content); {
		case errors.Is(err, fs.ErrExist):
			fmt.Fprintln(c.App.Writer, "kept ", path)
		case err != nil:
			return err
		default:
			fmt.Fprintln(c.App.Writer, "wrote", path)
		}
		return nil
	})
	if err != nil {
		return err
	}
	where := ""
	if dir != "." {
		where = ", in " + dir
	}
	fmt.Fprintf(c.App.Writer, "\nNext%s: kasmstar run tests\nThe sample app is a page, so it needs Chromium or Chrome.\n", where)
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
