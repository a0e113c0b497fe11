package proc

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ServiceLogBytes is how much of a service's output is kept to explain its failure.
const ServiceLogBytes = 4 << 10

// Service is a program that writes a line to file descriptor 3 when it is ready.
type Service struct {
	*Process
	// ReadyLine is what it wrote, once AwaitReady has returned.
	ReadyLine string
	name      string
	ready     *os.File
}

// StartService starts a service, and does not wait for it. The spec's Files are the descriptors from 4 on.
func StartService(spec Spec) (*Service, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	name := filepath.Base(spec.Argv[0])
	spec.Files, spec.Keep = append([]*os.File{w}, spec.Files...), ServiceLogBytes
	p, err := Start(spec)
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("cannot start %s: %w", name, err)
	}
	return &Service{Process: p, name: name, ready: r}, nil
}

// AwaitReady waits for the service's line. Call it once.
func (s *Service) AwaitReady(ctx context.Context) error {
	defer s.ready.Close()
	defer context.AfterFunc(ctx, func() { _ = s.ready.SetReadDeadline(time.Now()) })()
	if line, err := bufio.NewReader(s.ready).ReadString('\n'); err == nil {
		s.ReadyLine = strings.TrimSpace(line)
		return nil
	}
	return s.StartFailure(ctx, s.name)
}

// Stop ends the service, whether or not it became ready.
func (s *Service) Stop() {
	s.ready.Close()
	s.End(Grace)
}

// StartFailure waits for the exit of a process that will not become ready, and
// returns an error with its status and its last output.
func (p *Process) StartFailure(ctx context.Context, name string) error {
	const maxLines = 6
	var why string
	if status, err := p.Wait(ctx); err == nil {
		why = "it " + status.String()
	} else {
		why = context.Cause(ctx).Error()
	}
	if output := strings.TrimSpace(p.Output()); output != "" {
		lines := strings.Split(output, "\n")
		why += ": " + strings.Join(lines[max(0, len(lines)-maxLines):], "; ")
	}
	return fmt.Errorf("%s did not start: %s", name, why)
}
