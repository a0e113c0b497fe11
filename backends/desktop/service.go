package desktop

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"kasmstar/backends/host/proc"
)

// service is a program that says on descriptor 3 when it is ready.
type service struct {
	*proc.Process
	name  string
	ready *os.File
}

func startService(argv, env []string) (*service, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	name := filepath.Base(argv[0])
	p, err := proc.Start(proc.Spec{Argv: argv, Env: env, Files: []*os.File{w}, Keep: serviceLog, Tied: true})
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("cannot start %s: %w", name, err)
	}
	return &service{Process: p, name: name, ready: r}, nil
}

// serviceLog is how much of a service's output is kept to explain its failure.
const serviceLog = 4 << 10

func (s *service) await(ctx context.Context) error {
	defer s.ready.Close()
	defer context.AfterFunc(ctx, func() { _ = s.ready.SetReadDeadline(time.Now()) })()
	if _, err := bufio.NewReader(s.ready).ReadString('\n'); err == nil {
		return nil
	}
	return notStarted(ctx, s.name, s.Process)
}

// notStarted waits for a service that will not become ready, and says why.
func notStarted(ctx context.Context, name string, p *proc.Process) error {
	const mostLines = 6
	var why string
	if status, err := p.Wait(ctx); err == nil {
		why = "it " + status.String()
	} else {
		why = context.Cause(ctx).Error()
	}
	if said := strings.TrimSpace(p.Output()); said != "" {
		lines := strings.Split(said, "\n")
		why += ": " + strings.Join(lines[max(0, len(lines)-mostLines):], "; ")
	}
	return fmt.Errorf("%s did not start: %s", name, why)
}
