package main

import (
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/author/lsp"
	"kasmstar/engine/config"
	"kasmstar/starlib"
	"kasmstar/stdlib"
)

func lspCommand() *cli.Command {
	return &cli.Command{
		Name:   "lsp",
		Usage:  "start the language server (LSP) for an editor",
		Flags:  []cli.Flag{boolFlag("stdio", "use standard input and output; this is always on")},
		Action: serveLSP,
	}
}

func serveLSP(c *cli.Context) error {
	options := lsp.Options{Version: buildVersion(), Language: starlib.Library().Language(), Std: stdlib.Files, ProjectOf: projectOf}
	if cache, err := os.UserCacheDir(); err == nil {
		options.StdCopies = filepath.Join(cache, "kasmstar", "std")
	}
	return lsp.Serve(os.Stdin, c.App.Writer, options)
}

func projectOf(folder string) lsp.Project {
	// An error in the settings does not affect which folder holds them.
	if loaded, _ := config.Load(config.Sources{Dir: folder}); loaded.Config.File != "" {
		return lsp.Project{Root: loaded.Root, IgnoredWarnings: loaded.Config.Runner.IgnoreWarnings}
	}
	return lsp.Project{}
}
