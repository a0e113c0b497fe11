package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a tab completion script for bash, zsh or fish",
		ArgsUsage: "bash|zsh|fish",
		Description: "Add one of these lines to your shell's start-up file:\n" +
			"   source <(kasmstar completion bash)\n" +
			"   kasmstar completion fish | source",
		Action: func(c *cli.Context) (err error) {
			var script string
			switch c.Args().First() {
			case "bash":
				script = bashCompletion(c.App.VisibleCommands())
			case "zsh":
				script = "autoload -Uz bashcompinit && bashcompinit\n" + bashCompletion(c.App.VisibleCommands())
			case "fish":
				script, err = c.App.ToFishCompletion()
			default:
				err = errors.New("name the shell: bash, zsh or fish")
			}
			if err == nil {
				_, err = io.WriteString(c.App.Writer, script)
			}
			return err
		},
	}
}

// bashCompletion returns a script that completes commands and flags. The shell completes everything else as a file name.
func bashCompletion(commands []*cli.Command) string {
	var cases strings.Builder
	var add func(typed string, flags []cli.Flag, commands []*cli.Command)
	add = func(typed string, flags []cli.Flag, commands []*cli.Command) {
		names, options := []string{}, []string{"--help"}
		for _, command := range commands {
			add(typed+command.Name+" ", command.VisibleFlags(), command.VisibleCommands())
			names = append(names, command.Name)
		}
		for _, flag := range flags {
			if name := flag.Names()[0]; name != "help" {
				options = append(options, withDashes(name))
			}
		}
		fmt.Fprintf(&cases, "    %q*) commands=%q flags=%q ;;\n", typed, strings.Join(names, " "), strings.Join(options, " "))
	}
	add("", nil, commands)
	return `_kasmstar() {
  local word=${COMP_WORDS[COMP_CWORD]} commands flags
  case "${COMP_WORDS[*]:1:$((COMP_CWORD-1))} " in
` + cases.String() + `  esac
  case $word in -*) commands=$flags ;; esac
  COMPREPLY=($(compgen -W "$commands" -- "$word"))
}
complete -o default -F _kasmstar kasmstar
`
}
