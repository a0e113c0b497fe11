// Package proc starts processes, detects their exit at once, and makes sure that none outlives the run.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// defaultKeep is how many bytes of each output stream are kept.
const defaultKeep = 256 << 10

// Spec says what to start.
type Spec struct {
	// Argv's first word is looked for on Env's PATH, or from Dir if it has a slash.
	Argv []string
	// Env is the whole environment, in which a later entry wins. Nil inherits ours.
	Env []string
	Dir string
	// Stdin is nil for no input. An *os.File is passed to the process directly.
	Stdin io.Reader
	// Stdout and Stderr redirect a stream. A redirected stream is not kept.
	Stdout, Stderr *os.File
	// Files become the descriptors from 3 on.
	Files []*os.File
	// Keep is how many of each stream's last bytes are kept; 0 is DefaultKeep.
	Keep int
	// Rewrite, unless nil, edits each piece of output before it is kept.
	Rewrite func([]byte) []byte
	// DieWithParent makes the kernel send the child SIGTERM if the calling process dies first.
	DieWithParent bool
	// CoreLimit, unless 0, is the size of the largest core file that the process and its descendants may write.
	CoreLimit uint64
	// NotAsRoot makes root start it as the user nobody, with root's access to files.
	NotAsRoot bool
}

// Process is a child in a process group of its own.
type Process struct {
	pid       int
	startTime uint64
	mark      string
	done      chan struct{}
	status    Status
	stdout    *stream
	stderr    *stream
	combined  *tail
}

// Start starts a process. If the program is missing, the error wraps exec.ErrNotFound.
func Start(spec Spec) (*Process, error) {
	if len(spec.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	if spec.Env == nil {
		spec.Env = os.Environ()
	}
	if spec.Dir != "" {
		if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("the working folder %s does not exist", spec.Dir)
		}
	}
	path, err := lookPath(spec.Argv[0], Getenv(spec.Env, "PATH"), spec.Dir)
	if err != nil {
		return nil, err
	}

	p := &Process{done: make(chan struct{}), combined: &tail{keep: cmp.Or(spec.Keep, defaultKeep)}}
	cmd := &exec.Cmd{
		Path: path, Args: spec.Argv, Dir: spec.Dir, ExtraFiles: spec.Files,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	cmd.Env, p.mark = addMark(spec.Env)
	if spec.DieWithParent {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGTERM
	}
	if spec.NotAsRoot && os.Getuid() == 0 {
		const nobody = 65534
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_DAC_OVERRIDE}
	}
	childEnds, err := p.connectStreams(cmd, spec)
	defer func() {
		for _, end := range childEnds {
			end.Close()
		}
	}()
	if err != nil {
		return nil, err
	}

	started := make(chan error)
	go p.run(cmd, spec.CoreLimit, started)
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// connectStreams gives the command only *os.File streams, so that cmd.Wait never waits for a pipe that a grandchild
// still holds. It returns the files to close once the command has started.
func (p *Process) connectStreams(cmd *exec.Cmd, spec Spec) (childEnds []*os.File, err error) {
	output := func(given *os.File) (*stream, *os.File) {
		s := &stream{own: &tail{keep: p.combined.keep}, combined: p.combined, rewrite: spec.Rewrite}
		if given != nil || err != nil {
			return s, given
		}
		var end *os.File
		if end, err = s.open(); err == nil {
			childEnds = append(childEnds, end)
		}
		return s, end
	}
	p.stdout, cmd.Stdout = output(spec.Stdout)
	p.stderr, cmd.Stderr = output(spec.Stderr)
	if _, isFile := spec.Stdin.(*os.File); isFile || spec.Stdin == nil || err != nil {
		cmd.Stdin = spec.Stdin
		return childEnds, err
	}

	r, w, err := os.Pipe()
	if err != nil {
		return childEnds, err
	}
	cmd.Stdin = r
	go func() {
		defer w.Close()
		_, _ = io.Copy(w, spec.Stdin) // a process need not read all its input
	}()
	return append(childEnds, r), nil
}

func (p *Process) run(cmd *exec.Cmd, coreLimit uint64, started chan<- error) {
	// The kernel sends Pdeathsig when the thread that started the child ends, so this thread must stay.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	err := awaited.start(cmd, coreLimit)
	if err != nil {
		started <- err
		return
	}
	p.pid = cmd.Process.Pid
	if info, ok := Inspect(p.pid); ok {
		p.startTime = info.StartTime
	}
	started <- nil

	p.status = Status{Code: -1}
	if _ = cmd.Wait(); cmd.ProcessState != nil {
		p.status = statusOf(cmd.ProcessState.Sys().(syscall.WaitStatus))
	}
	awaited.forget(p.pid)
	p.stdout.drain()
	p.stderr.drain()
	close(p.done)
}

// PID returns the id of the process, which is also its group's.
func (p *Process) PID() int { return p.pid }

// Done returns a channel that is closed once the process has ended and all that
// it wrote has been read.
func (p *Process) Done() <-chan struct{} { return p.done }

// Alive reports whether the process is still running.
func (p *Process) Alive() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Status says how the process ended. It is valid once Done is closed.
func (p *Process) Status() Status { return p.status }

// Wait waits for the process to end, and leaves it running if the context ends first.
func (p *Process) Wait(ctx context.Context) (Status, error) {
	select {
	case <-p.done:
		return p.status, nil
	case <-ctx.Done():
		return Status{}, ctx.Err()
	}
}

// Signal signals only this process, not its family. It does nothing once the process has ended.
func (p *Process) Signal(signal syscall.Signal) {
	if p.Alive() {
		_ = syscall.Kill(p.pid, signal) // it may have just ended
	}
}

// Stdout returns the end of the standard output so far.
func (p *Process) Stdout() string { return p.stdout.text() }

// Stderr returns the end of the standard error so far.
func (p *Process) Stderr() string { return p.stderr.text() }

// Output returns the end of both streams, in the order that they were read.
func (p *Process) Output() string {
	p.stdout.drain()
	p.stderr.drain()
	return p.combined.String()
}

// Truncated reports whether the start of either stream has been dropped.
func (p *Process) Truncated() bool { return p.stdout.own.truncated() || p.stderr.own.truncated() }
