// Package shell reaches the world outside the user interface: commands, files
// and HTTP. Everything in it takes a deadline and bounds what it keeps.
package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
)

// MostOutput is the most bytes of a command's stream, a response or a file that
// a scenario is given.
const MostOutput = 16 << 20

// Command says what to run.
type Command struct {
	Argv []string
	// Env is the whole environment.
	Env   []string
	Dir   string
	Stdin string
}

// Line returns the arguments that hand a line to the shell.
func Line(line string) []string { return []string{"/bin/sh", "-c", line} }

// Result is how a command ended, and what it printed.
type Result struct {
	proc.Status
	Stdout, Stderr string
}

// Runner starts a scenario's commands, and ends what is left of them when it is closed.
type Runner struct {
	jobs []*Job
}

// Job is a command that was started.
type Job struct{ *proc.Process }

// Start starts a command in the background.
func (r *Runner) Start(command Command) (*Job, error) {
	spec := proc.Spec{Argv: command.Argv, Env: command.Env, Dir: command.Dir, Keep: MostOutput}
	if command.Stdin != "" {
		spec.Stdin = strings.NewReader(command.Stdin)
	}
	process, err := proc.Start(spec)
	if err != nil {
		return nil, fault.New(fault.Scenario, "cannot start the command: %w%s", err, startAdvice(command, err))
	}
	job := &Job{process}
	r.jobs = append(r.jobs, job)
	return job, nil
}

func startAdvice(command Command, err error) string {
	switch {
	case errors.Is(err, syscall.E2BIG):
		return "; pass long text in stdin="
	case errors.Is(err, syscall.ENOEXEC):
		return "; a script needs a first line such as #!/bin/sh"
	case errors.Is(err, syscall.EINVAL):
		return "; an argument cannot hold a NUL"
	case len(command.Argv) == 1 && strings.Contains(command.Argv[0], " "):
		return "; a list has one item for each word, and a string goes to the shell"
	}
	return ""
}

// Run runs a command to its end, which does not wait for a child that it left
// in the background. When ctx ends first, the command and its children are
// killed, and the result holds what they had printed.
func (r *Runner) Run(ctx context.Context, command Command) (Result, error) {
	job, err := r.Start(command)
	if err != nil {
		return Result{}, err
	}
	result, err := job.Result(ctx)
	if err != nil {
		job.End(0)
	}
	if len(job.Family()) == 0 {
		r.jobs = slices.Delete(r.jobs, len(r.jobs)-1, len(r.jobs))
	}
	return result, err
}

// Close ends every process that the commands started.
func (r *Runner) Close() error {
	processes := make([]*proc.Process, len(r.jobs))
	for i, job := range r.jobs {
		processes[i] = job.Process
	}
	if r.jobs = nil; len(processes) > 0 {
		proc.EndAll(proc.Grace, processes...)
	}
	return nil
}

// Result waits for the job to end. Output past MostOutput is an error, because a
// check of the part that was kept could pass where the whole would fail.
func (j *Job) Result(ctx context.Context) (Result, error) {
	flood := time.NewTicker(50 * time.Millisecond)
	defer flood.Stop()
	for j.Alive() && !j.Truncated() {
		select {
		case <-j.Done():
		case <-flood.C:
		case <-ctx.Done():
			if j.Alive() {
				return Result{Stdout: j.Stdout(), Stderr: j.Stderr()}, ctx.Err()
			}
		}
	}
	if j.Truncated() {
		return Result{}, fault.New(fault.Scenario, "the command printed more than %s: send its output to a file, or through a filter", mebibytes(MostOutput))
	}
	return Result{j.Status(), j.Stdout(), j.Stderr()}, nil
}

func mebibytes(n int64) string { return fmt.Sprintf("%d MiB", n>>20) }
