package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/fault"
)

// flagsFirst moves a command's flags before its other arguments, since the parser stops at the first argument
// that is not a flag. Nothing after "--" is a flag.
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

	flags := []string{args[0]}
	var others []string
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
		if slices.Contains(cli.HelpFlag.Names(), name) {
			return []string{args[0], "--help"}, nil // the parser would take a path for a help topic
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
	others = append(others, rest[min(len(rest), 1):]...)
	if command.ArgsUsage == "" && len(others) > 0 {
		return nil, fmt.Errorf("%s takes no argument, and got %q", command.Name, others[0])
	}
	return slices.Concat(flags, []string{"--"}, others), nil
}

func lookUpFlag(command *cli.Command, name string) (takesValue bool, err error) {
	var known []string
	for _, flag := range append(slices.Clone(command.Flags), cli.HelpFlag) {
		if slices.Contains(flag.Names(), name) {
			described, ok := flag.(cli.DocGenerationFlag)
			return ok && described.TakesValue(), nil
		}
		known = append(known, withDashes(flag.Names()[0]))
	}
	return false, fmt.Errorf("%s has no flag %s%s", command.Name, withDashes(name), fault.DidYouMean(withDashes(name), known))
}

func withDashes(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func boolFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// duration is a flag's value in seconds or with a unit, as in a setting or a scenario.
type duration time.Duration

func (d *duration) String() string { return time.Duration(*d).String() }

func (d *duration) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if err != nil {
		parsed, err = time.ParseDuration(text + "s")
	}
	if err != nil || parsed < 0 {
		return errors.New("want seconds, or a duration such as 500ms")
	}
	*d = duration(parsed)
	return nil
}
