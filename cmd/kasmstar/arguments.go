package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/fault"
)

// flagsFirst moves a command's flags before its other arguments, since the
// parser stops at the first of those. Whatever follows "--" is never a flag.
func flagsFirst(commands []*cli.Command, args []string) ([]string, error) {
	if len(args) == 0 {
		return args, nil
	}
	at := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[0]) })
	if at < 0 || commands[at].SkipFlagParsing {
		return args, nil
	}
	command, rest := commands[at], args[1:]
	if len(command.Subcommands) > 0 {
		rest, err := flagsFirst(command.Subcommands, rest)
		return append([]string{args[0]}, rest...), err
	}

	flags, others := []string{args[0]}, []string{"--"}
	for ; len(rest) > 0 && rest[0] != "--"; rest = rest[1:] {
		if len(rest[0]) < 2 || rest[0][0] != '-' {
			others = append(others, rest[0])
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(rest[0], "-"), "=")
		takesValue, err := lookUpFlag(command, name)
		if err != nil {
			return nil, err
		}
		flags = append(flags, rest[0])
		if takesValue && !hasValue {
			if len(rest) == 1 {
				return nil, fmt.Errorf("%s needs a value", rest[0])
			}
			rest = rest[1:]
			flags = append(flags, rest[0])
		}
	}
	return slices.Concat(flags, others, rest[min(len(rest), 1):]), nil
}

func lookUpFlag(command *cli.Command, name string) (takesValue bool, err error) {
	var known []string
	for _, flag := range append(slices.Clone(command.Flags), cli.HelpFlag) {
		if slices.Contains(flag.Names(), name) {
			described, ok := flag.(cli.DocGenerationFlag)
			return ok && described.TakesValue(), nil
		}
		known = append(known, dashed(flag.Names()[0]))
	}
	return false, fmt.Errorf("%s has no flag %s%s", command.Name, dashed(name), fault.DidYouMean(dashed(name), known))
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}
