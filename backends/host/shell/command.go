// Package shell does a scenario's work outside the user interface: commands, files and HTTP. Its slow operations take a
// context, and it limits how much data it keeps.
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

// MaxOutput is the size limit, in bytes, of a command's stream, a response or a file that a scenario is given.
const MaxOutput = 16 << 20

// Command says what to run.
type Command struct {
	Argv []string
	// Env is the whole environment.
	Env   []string
	Dir   string
	Stdin string
}

// Line returns the arguments that run a command line in the shell.
func Line(line string) []string { return []string{"/bin/sh", "-c", line} }

// Result is how a command ended, and what it printed.
type Result struct {
	proc.Status
	Stdout, Stderr string
	// NotStarted is what the function of that name says about the command.
	NotStarted string
}

// Runner starts a scenario's commands. Closing it ends those that are still running.
type Runner struct {
	jobs []*Job
}

// Job is a command that was started.
type Job struct {
	*proc.Process
	argv []string
}

// Start starts a command in the background.
func (r *Runner) Start(command Command) (*Job, error) {
	spec := proc.Spec{Argv: command.Argv, Env: command.Env, Dir: command.Dir, Keep: MaxOutput}
	if command.Stdin != "" {
		spec.Stdin = strings.NewReader(command.Stdin)
	}
	process, err := proc.Start(spec)
	if err != nil {
		return nil, fault.New(fault.Scenario, "cannot start the command: %w%s", err, startAdvice(command, err))
	}
	job := &Job{process, command.Argv}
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
		return "; an argument cannot contain a NUL character"
	case len(command.Argv) == 1 && strings.Contains(command.Argv[0], " "):
		return "; a list has one item for each word, and a string goes to the shell"
	}
	return ""
}

// Run runs a command until it exits. It does not wait for children that the command left in the background. If ctx ends
// first, Run kills the command and its children, and the result holds their output so far.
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

// Result waits for the job to end. Output over the size limit is an error, because a check could pass on truncated
// output and fail on the whole.
func (j *Job) Result(ctx context.Context) (Result, error) {
	overflowCheck := time.NewTicker(50 * time.Millisecond)
	defer overflowCheck.Stop()
	for j.Alive() && !j.Truncated() {
		select {
		case <-j.Done():
		case <-overflowCheck.C:
		case <-ctx.Done():
			if j.Alive() {
				return Result{Stdout: j.Stdout(), Stderr: j.Stderr()}, ctx.Err()
			}
		}
	}
	if j.Truncated() {
		return Result{}, fault.New(fault.Scenario,
			"the command printed more than %s: send its output to a file, or through a filter", mebibytes(MaxOutput))
	}
	return Result{j.Status(), j.Stdout(), j.Stderr(), j.NotStarted()}, nil
}

// NotStarted is the function of that name, for a job that has ended.
func (j *Job) NotStarted() string { return NotStarted(j.argv, j.Status().Code, j.Stderr()) }

// HasEnded reports whether the job has ended. It waits a moment for one that is exiting or dumping core.
func (j *Job) HasEnded() bool {
	if info, found := proc.Inspect(j.PID()); j.Alive() && (!found || info.Dead || info.Dying) {
		select {
		case <-j.Done():
		case <-time.After(proc.Grace):
		}
	}
	return !j.Alive()
}

func mebibytes(n int64) string { return fmt.Sprintf("%d MiB", n>>20) }
