// Kasmstar runs Starlark scenarios against desktop and web apps.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/engine/run/worker"
	"kasmstar/report/format"
	"kasmstar/report/redact"
)

// commands lists every command, in the order of the help.
func commands() []*cli.Command {
	return []*cli.Command{
		runCommand(),
		mutateCommand(),
		listCommand(),
		mergeCommand(),
		serveCommand(),
		runsCommand(),
		mcpCommand(),
		initCommand(),
		inspectCommand(),
		recordCommand(),
		replCommand(),
		checkCommand(),
		fmtCommand(),
		docsCommand(),
		lspCommand(),
		doctorCommand(),
		completionCommand(),
		versionCommand(),
	}
}

// The exit codes agree with those of the verdicts.
const (
	// exitFindings is for a command that did its work and found a problem.
	exitFindings = 1
	// exitError is for every error.
	exitError = 2
)

// exitCode is the error of a command that has printed its own messages, and only needs to set the exit code.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	if len(os.Args) > 1 && os.Args[1] == worker.Command {
		workerMain(os.Args[2:])
	}
	code := execute(context.Background(), os.Args[1:])
	proc.EndDescendants(proc.Grace)
	os.Exit(code)
}

func execute(ctx context.Context, args []string) int {
	app := newApp()
	ordered, err := flagsFirst(app.Commands, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, ordered...))
	} else {
		err = commandLineError{err}
	}
	if errors.As(err, new(commandLineError)) {
		removeStaleResults(app.Commands, args)
	}
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return int(code)
	}
	if text := err.Error(); text != "" {
		secrets := redact.New() // the message may quote an argument
		secrets.AddEnv(os.Environ(), nil)
		fmt.Fprintln(app.ErrWriter, "kasmstar:", format.Printable(secrets.Text(text)))
	}
	return exitError
}

func newApp() *cli.App {
	app := &cli.App{
		Name:      "kasmstar",
		Usage:     "runs GUI tests, written in Starlark, on desktop and web apps",
		UsageText: "kasmstar COMMAND [flags] [arguments]",
		Description: "With no command, kasmstar runs the scenario that the variable KASM_RUNTIME_SCENARIO names.\n" +
			"A run exits with 0 if it passed and 1 if the app failed. It exits with 2 after a test error, which\n" +
			"says nothing about the app.",
		// The parser's built-in version flag would take -v, which people type for more output.
		Flags:    []cli.Flag{boolFlag("version", "print the version")},
		Commands: commands(),
		Action:   withoutCommand,
		Writer:   os.Stdout, ErrWriter: os.Stderr,

		DisableSliceFlagSeparator: true, // a value may hold a comma
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
	}
	eachCommand(app.Commands, func(command *cli.Command) {
		command.OnUsageError = usageError
		command.HideHelpCommand = true // or a file named "help" could not be given
	})
	return app
}

func eachCommand(commands []*cli.Command, visit func(*cli.Command)) {
	for _, command := range commands {
		visit(command)
		eachCommand(command.Subcommands, visit)
	}
}

func usageError(c *cli.Context, err error, _ bool) error {
	return commandLineError{fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)}
}

func withoutCommand(c *cli.Context) error {
	if c.Bool("version") {
		return printVersion(c)
	}
	if !c.Args().Present() {
		return runFromEnvironment(c)
	}
	return commandLineError{unknownCommand(c, c.Args().First())}
}

func unknownCommand(c *cli.Context, word string) error {
	if _, err := os.Stat(word); err == nil {
		return fmt.Errorf("%q is not a command; to run it, write: kasmstar run %s", word, word)
	}
	var names []string
	for _, command := range c.App.VisibleCommands() {
		names = append(names, command.Name)
	}
	if advice := fault.DidYouMean(word, names); advice != "" {
		return fmt.Errorf("unknown command %q%s", word, advice)
	}
	return fmt.Errorf("unknown command %q; see kasmstar --help", word)
}
