package headed

import (
	"context"
	"time"

	"kasmstar/backends/ui"
)

// Program is a launched Chromium or Electron app. It is driven through its page.
// Its name, PID and exit are those of its process.
type Program struct {
	*Page
	process ui.App
	ended   chan struct{}
	exit    ui.Exit
}

// exitTimeout is how long a program may take to exit after its page has closed, for the two to count as one exit.
const exitTimeout = 5 * time.Second

// NewProgram combines a page with the program that shows it.
func NewProgram(page *Page, process ui.App) *Program {
	p := &Program{Page: page, process: process, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		select {
		case <-process.Ended():
		case <-page.Ended():
			// An exiting program closes the connection, which is not a crash of the page.
			if p.exit = page.Exit(); p.exit.Crash != "" && page.Browser().Connected() {
				return
			}
			select {
			case <-process.Ended():
			case <-time.After(exitTimeout):
				p.exit.Normal = p.exit.Crash == "" // the program closed one window and is still running
				return
			}
		}
		p.exit = process.Exit()
	}()
	return p
}

// Name implements ui.App.
func (p *Program) Name() string { return p.process.Name() }

// PID implements ui.App.
func (p *Program) PID() int { return p.process.PID() }

// Ended implements ui.App.
func (p *Program) Ended() <-chan struct{} { return p.ended }

// Exit implements ui.App.
func (p *Program) Exit() ui.Exit { return p.exit }

// Output implements ui.App.
func (p *Program) Output() string { return p.process.Output() + p.Page.Output() }

// Close ends the whole program.
func (p *Program) Close(ctx context.Context) error {
	if err := p.process.Close(ctx); err != nil {
		return err
	}
	select {
	case <-p.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release implements ui.App.
func (p *Program) Release(ctx context.Context) error {
	p.releaseNative(ctx)
	return p.process.Release(ctx)
}
