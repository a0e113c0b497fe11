package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/host/shell"
	"kasmstar/engine"
	"kasmstar/engine/decl"
	"kasmstar/starlib/kit"
	"kasmstar/starlib/resources"
)

// ArgType is the type of a command's argument, and of an environment variable's value.
var ArgType = decl.Type{Name: "string", Accepts: []string{"string", "secret", "int"}}

var (
	resultType = decl.Struct("result", "code", "stdout", "stderr").
			WithFieldType(decl.Int, "code").WithFieldType(decl.String, "stdout", "stderr")
	processType = decl.Type{Name: "process", Accepts: []string{"process"}, Fields: []string{"pid"}}
)

func shellBuiltins() []engine.Builtin {
	timeout := engine.TimeoutParam
	timeout.Passing = decl.Either // positional too, as in app.wait
	command := []decl.Param{
		{Name: "cmd", Type: decl.OneOrList(ArgType), Doc: "A command line for sh -c, or a list of arguments to run without a shell."},
		kit.Keyword("env", decl.DictOf(ArgType), starlark.None, "Extra environment variables for the command."),
		kit.Keyword("cwd", decl.String, starlark.None, "The command's working folder."),
		kit.Keyword("stdin", decl.Text, starlark.None, "Text for the command's standard input."),
	}
	return []engine.Builtin{{
		Signature: decl.Signature{
			Name: "shell.run", Effect: decl.Acts, Pollable: true, Returns: resultType,
			Doc: "Runs a shell command, waits for it to finish, and returns its exit code and output. " +
				"Once the scenario has a desktop, the command uses that desktop and its home folder. " +
				"Any background process that it leaves is stopped when the scenario ends.",
			Params: append(slices.Clip(command),
				kit.Keyword("check", decl.Bool, starlark.True, "Whether an exit code other than 0 fails the step.")),
			Example: `expect_equal(shell.run("sort", stdin = "b\na\n").stdout, "a\nb\n")`,
		},
		Run: runCommand,
	}, {
		Signature: decl.Signature{
			Name: "shell.start", Effect: decl.Acts, Params: command, Returns: processType,
			Doc: "Starts a command in the background, such as a server. The command is stopped when the scenario ends. " +
				"If it exits earlier, the scenario does not fail. " +
				"A crash or a non-zero exit code gives a warning, unless the scenario checks for it.",
			Example: "server = shell.start(\"echo listening; sleep 60\")\neventually(lambda: \"listening\" in server.output())",
		},
		Run: startCommand,
	}, {
		Signature: decl.Signature{
			Name: "process.wait", Method: true, Effect: decl.Reads, Params: []decl.Param{timeout}, Returns: resultType, OnlyWaits: true,
			ToolModule: "shell",
			Doc: "Waits for a background command to exit, and returns its exit code and output. " +
				"It fails on a timeout, but never because of the exit code.",
			Example: `expect_equal(shell.start("exit 3").wait().code, 3)`,
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			result, err := runWithDeadline(c, "still running", jobOf(c).Result)
			if err == nil {
				processOf(c).awaited = true
			}
			return finishCommand(c, result, err, false)
		},
	}, {
		Signature: decl.Signature{
			Name: "process.alive", Method: true, Effect: decl.Reads, Returns: decl.Bool, MustUse: true,
			ToolModule: "shell",
			Doc:        "Returns whether a background command is still running.",
			Example:    `expect(shell.start("sleep 60").alive())`,
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			alive := starlark.Bool(jobOf(c).Alive())
			if !alive {
				processOf(c).endExpected = true
			}
			c.Row.Result = alive.String()
			return alive, nil
		},
	}, {
		Signature: decl.Signature{
			Name: "process.output", Method: true, Effect: decl.Reads, Returns: decl.String,
			ToolModule: "shell",
			Doc:        "Returns the stdout and stderr output of a background command so far, up to the last 16 MiB.",
			Example:    "job = shell.start(\"echo ready\")\neventually(lambda: job.output() == \"ready\\n\")",
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			output := jobOf(c).Output()
			c.ShowOutput(output)
			return starlark.String(output), nil
		},
	}, {
		Signature: decl.Signature{
			Name: "process.close", Method: true, Effect: decl.Acts,
			ToolModule: "shell",
			Doc: "Stops a background command and every process that it started. " +
				"It sends SIGTERM, and then SIGKILL two seconds later.",
			Example: "job = shell.start(\"sleep 60\")\njob.close()\nexpect(not job.alive())",
		},
		Run: func(c *engine.Call) (starlark.Value, error) {
			processOf(c).expectEnd()
			jobOf(c).End(proc.Grace)
			return nil, nil
		},
	}}
}

var runnerState = engine.State[*shell.Runner]{Label: "the commands"}

func runnerOf(c *engine.Call) *shell.Runner {
	return runnerState.Ensure(c, func() *shell.Runner { return new(shell.Runner) })
}

func commandOf(c *engine.Call) (shell.Command, error) {
	command := shell.Command{Argv: c.Texts("cmd"), Env: resources.DesktopEnviron(c), Dir: c.Text("cwd"), Stdin: c.Text("stdin")}
	if strings.TrimSpace(strings.Join(command.Argv, "")) == "" {
		return command, fault.New(fault.Scenario, "the command is empty")
	}
	if _, isList := c.Value("cmd").(starlark.Sequence); !isList {
		command.Argv = shell.Line(command.Argv[0])
	}
	added, err := ExtraEnv(c)
	command.Env = proc.With(command.Env, added...)
	return command, err
}

// ExtraEnv returns a call's env= as NAME=value entries, sorted by name.
func ExtraEnv(c *engine.Call) ([]string, error) {
	var entries []string
	added := c.TextMap("env")
	for _, name := range slices.Sorted(maps.Keys(added)) {
		if name == "" || strings.Contains(name, "=") {
			return nil, fault.New(fault.Scenario, "env: %q is not the name of a variable", name)
		}
		entries = append(entries, name+"="+added[name])
	}
	return entries, nil
}

func runCommand(c *engine.Call) (starlark.Value, error) {
	command, err := commandOf(c)
	if err != nil {
		return nil, err
	}
	c.Sent = true
	expectKills(c, command)
	result, err := runWithDeadline(c, "killed: it was still running", func(ctx context.Context) (shell.Result, error) {
		return runnerOf(c).Run(ctx, command)
	})
	return finishCommand(c, result, err, c.Bool("check"))
}

// finishCommand describes a command's result in the row, or in the failure. If check is set, a non-zero exit code is a
// failure.
func finishCommand(c *engine.Call, result shell.Result, err error, check bool) (starlark.Value, error) {
	if result.NotStarted != "" && check {
		return nil, notStartedError(c, result.NotStarted, c.Env().LastLines(result.Stderr))
	}
	if result.NotStarted != "" {
		suspectUncheckedCommand(c, result.NotStarted, result.Stderr)
	}
	if err == nil && check && result.Code != 0 {
		failed := fault.New(fault.Failed, "the command %s", result.Status)
		failed.Wanted, err = "exit code 0", failed
	}
	if failed, ok := errors.AsType[*fault.Error](err); ok && failed.Kind == fault.Failed && c.Context().Err() == nil {
		failed.Seen = cmp.Or(c.Env().LastLines(result.Stderr), c.Env().LastLines(result.Stdout), "no output")
	}
	if err != nil {
		return nil, err
	}
	c.Row.Result = result.String()
	if output := cmp.Or(strings.TrimSpace(result.Stdout), strings.TrimSpace(result.Stderr)); output != "" {
		c.Row.Result += ": " + excerpt(c, output)
	}
	return resultType.New(starlark.MakeInt(result.Code), starlark.String(result.Stdout), starlark.String(result.Stderr)), nil
}

// lastLine returns the last of Env.LastLines, or says that there is none.
func lastLine(env engine.Env, output string) string {
	lines := env.LastLines(output)
	return cmp.Or(lines[strings.LastIndexByte(lines, '\n')+1:], "it printed no error")
}

func startCommand(c *engine.Call) (starlark.Value, error) {
	command, err := commandOf(c)
	if err != nil {
		return nil, err
	}
	expectKills(c, command)
	job, err := runnerOf(c).Start(command)
	if err != nil {
		return nil, err
	}
	c.Sent, c.Row.Result = true, fmt.Sprintf("started as pid %d", job.PID())
	logName := fmt.Sprintf("shell-%d", c.Row.N)
	started := &process{job: job, env: c.Env(), record: c.Record(), action: c.Row.Action, logName: logName}
	watchEnd(c, started)
	return engine.State[*process]{Label: logName}.Ensure(c, func() *process { return started }), nil
}

// process is the value that shell.start returns.
type process struct {
	job    *shell.Job
	env    engine.Env
	record engine.Record
	// action and logName are the title and the file name of its log in the record.
	action, logName string
	// awaited is set once the scenario has read its exit code, and endExpected if the scenario ended it or saw that it had ended.
	awaited, endExpected bool
}

// Close saves the end of the command's output in the record.
func (p *process) Close() error {
	p.record.SaveLog(p.action, p.logName, p.job.Output())
	return nil
}

func processOf(c *engine.Call) *process { return c.Receiver.(*process) }
func jobOf(c *engine.Call) *shell.Job   { return processOf(c).job }

func (p *process) String() string        { return fmt.Sprintf("<process %d>", p.job.PID()) }
func (p *process) Type() string          { return processType.Name }
func (p *process) Freeze()               {}
func (p *process) Truth() starlark.Bool  { return true }
func (p *process) Hash() (uint32, error) { return uint32(p.job.PID()), nil }
func (p *process) AttrNames() []string   { return append(p.env.MethodNames(p), "pid") }

func (p *process) Attr(name string) (starlark.Value, error) {
	if name == "pid" {
		return starlark.MakeInt(p.job.PID()), nil
	}
	return p.env.Method(p, name), nil
}
