package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/engine/config"
	"kasmstar/engine/run/selection"
	"kasmstar/report/folder"
)

// commandLineError is a mistake that ends a command before it has opened its output folder.
type commandLineError struct{ error }

// removeStaleResults removes the results that a mistaken command line would have replaced. A CI system would
// take them for this run's.
func removeStaleResults(commands []*cli.Command, args []string) {
	line := readLoosely(commands, args)
	// The folder and the scenario are known even if the settings have mistakes.
	loaded, _ := config.Load(config.Sources{Environ: os.Environ()})
	switch line.command {
	case "run", "mcp":
		if line.out == "" {
			line.out = loaded.Out
		}
	case "merge": // it has no default folder
	case "":
		if line.out == "" && loaded.Scenario != "" && len(line.paths) == 0 {
			line.out, line.paths = loaded.Out, []string{loaded.Scenario}
		}
	default:
		return
	}
	removeOldJUnit(line.junit)
	// A misspelt command may be a merge too.
	if line.out != "" && (line.command == "run" || folder.MayReplace(line.paths, line.out)) {
		folder.Clear(line.out, pathsOf(selection.Files(line.paths))...)
	}
}

// looseCommandLine is what can be read from a command line that the parser has refused.
type looseCommandLine struct {
	// command is "" if there is none, or if it is misspelt.
	command    string
	out, junit string
	paths      []string
}

func readLoosely(commands []*cli.Command, args []string) looseCommandLine {
	var line looseCommandLine
	flagValue := map[string]*string{"out": &line.out, "o": &line.out, "junit": &line.junit}
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch isFlag := strings.HasPrefix(args[i], "-"); {
		case args[i] == "--":
			line.paths = append(line.paths, args[i+1:]...)
			return line
		case isFlag && flagValue[name] != nil && hasValue:
			*flagValue[name] = value
		case isFlag && flagValue[name] != nil && i+1 < len(args):
			i++
			*flagValue[name] = args[i]
		case isFlag:
		case line.command == "" && slices.ContainsFunc(commands, func(c *cli.Command) bool { return c.HasName(args[i]) }):
			line.command = args[i]
		default:
			line.paths = append(line.paths, args[i])
		}
	}
	return line
}
