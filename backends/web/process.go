package web

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// process is a browser that this process started.
type process struct {
	*proc.Process
	program string
	family  driver.Family
	// folder holds the profile. openFolder gives it a short path, if the browser needs one.
	folder     string
	openFolder *os.File
	// commands and replies are our ends of the pipes, for a browser that uses them.
	commands, replies *os.File
}

// spawn starts a browser with a fresh profile, and does not wait for it.
func spawn(program string, options Options) (*process, error) {
	folder, err := os.MkdirTemp("", "kasmstar-browser-")
	if err != nil {
		return nil, fmt.Errorf("cannot create the browser's temporary folder: %w", err)
	}
	p := &process{program: program, family: familyOf(options.Program), folder: folder}
	if err := p.start(options); err != nil {
		p.end()
		return nil, fault.New(fault.Environment, "%s did not start: %w", program, err)
	}
	return p, nil
}

func (p *process) start(options Options) error {
	args, added, err := p.family.Prepare(p.folder, options)
	if err != nil {
		return err
	}
	env, err := p.environment(options)
	if err != nil {
		return err
	}
	spec := proc.Spec{Argv: append([]string{p.program}, args...), Env: proc.With(env, added...), Keep: 16 << 10, DieWithParent: true}
	if p.family.UsesPipes {
		var reads, writes *os.File
		if reads, p.commands, err = os.Pipe(); err != nil {
			return err
		}
		defer reads.Close()
		if p.replies, writes, err = os.Pipe(); err != nil {
			return err
		}
		defer writes.Close()
		spec.Files = []*os.File{reads, writes}
	}
	p.Process, err = proc.Start(spec)
	return err
}

func (p *process) environment(options Options) ([]string, error) {
	env := options.Env
	if env == nil {
		env = os.Environ()
	}
	if !options.Headed {
		env = proc.Without(env, "DISPLAY", "WAYLAND_DISPLAY")
	}
	// The browser makes a socket in its temporary folder, and exits if the path is too long.
	if temp := proc.Getenv(env, "TMPDIR"); temp != "" && !proc.SuitsSockets(temp) {
		var err error
		if p.openFolder, err = os.Open(p.folder); err != nil {
			return nil, err
		}
		env = proc.With(env, "TMPDIR="+proc.ShortPath(p.openFolder))
	}
	return env, nil
}

// end kills the browser and removes its files. The profile is discarded, so there is no need for a clean shutdown.
func (p *process) end() {
	if p.Process != nil {
		p.End(0)
	}
	p.family.RemoveLeftovers(p.folder)
	for _, file := range []*os.File{p.commands, p.replies, p.openFolder} {
		file.Close() // harmless if it is nil or closed
	}
	os.RemoveAll(p.folder)
}

// exitTimeout is how long a browser that failed to connect is given to exit.
const exitTimeout = time.Second

// startFailure explains why the browser did not answer its first commands.
func (p *process) startFailure() error {
	outcome := "did not answer in time"
	select {
	case <-p.Done():
		outcome = p.Status().String()
	case <-time.After(exitTimeout):
	}
	failure := fault.New(fault.Environment, "the browser %s %s while starting; %s", p.program, outcome, p.family.Advice(p.Output()))
	failure.Seen = failureReason(p.Output())
	return failure
}

// failureReason returns the part of a browser's output that says why it exited: the FATAL line, or else the last lines.
func failureReason(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	if at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "FATAL") }); at >= 0 {
		return ui.Normalize(lines[at])
	}
	return ui.Normalize(strings.Join(lines[max(0, len(lines)-3):], " "))
}
