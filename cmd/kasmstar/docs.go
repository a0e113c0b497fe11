package main

import (
	"errors"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/author/reference"
	"kasmstar/report/page"
	"kasmstar/starlib"
	"kasmstar/stdlib"
)

func docsCommand() *cli.Command {
	return &cli.Command{
		Name:      "docs",
		Usage:     "print the documentation of a builtin or a standard library function",
		ArgsUsage: "[NAME]",
		Description: "NAME is a function (click, atspi.press, save_as), a module (cdp) or a library (@std/forms.star).\n" +
			"Without a NAME, the command lists every function.",
		Action: printDocs,
	}
}

func printDocs(c *cli.Context) error {
	if c.NArg() > 1 {
		return errors.New("docs takes one name")
	}
	manual, err := reference.New(starlib.Library().Language(), stdlib.Files)
	if err != nil {
		return err
	}
	text := manual.Contents()
	if c.Args().Present() {
		if text, err = manual.Lookup(c.Args().First()); err != nil {
			return err
		}
	}
	_, err = io.WriteString(c.App.Writer, text)
	return err
}

// pageFunctions lists the builtins for the pages' Functions panel, each with its first sentence.
func pageFunctions() []page.Function {
	var functions []page.Function
	for _, builtin := range starlib.Library().Builtins {
		sentence, _, _ := strings.Cut(builtin.Doc, ". ")
		functions = append(functions, page.Function{
			Signature: builtin.String(), Group: builtin.Group, Doc: strings.TrimSuffix(sentence, ".") + ".",
		})
	}
	return functions
}
