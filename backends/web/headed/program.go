package headed

import (
	"context"
	"sync/atomic"
	"time"

	"kasmstar/backends/ui"
)

// Program is a launched Chromium or Electron app. It is driven through its page.
// Its name, PID and exit are those of its process.
type Program struct {
	*Page
	process ui.App
	// closing is set once Close has begun. A program that is shutting down may kill its renderers, which is no crash.
	closing atomic.Bool
	ended   chan struct{}
	exit    ui.Exit
}

// exitTimeout is how long a program may take to exit after its page has closed, for the two to count as one exit.
const exitTimeout = 5 * time.Second

// NewProgram combines a page with the program that shows it.
func NewProgram(page *Page, process ui.App) *Program {
	p := &Program{Page: page, process: process, ended: make(chan struct{})}
	go func() {
		p.exit = p.awaitExit()
		close(p.ended)
	}()
	return p
}

func (p *Program) awaitExit() ui.Exit {
	select {
	case <-p.process.Ended():
		return p.process.Exit()
	case <-p.Page.Ended():
	}
	exit := p.Page.Exit()
	// An exiting program closes the connection, which is not a crash of the page.
	if exit.Crash != "" && p.Browser().Connected() && !p.closing.Load() {
		return exit
	}
	if !endsSoon(p.process) && !p.closing.Load() {
		exit.Normal = exit.Crash == "" // the program closed one window and is still running
		return exit
	}
	<-p.process.Ended()
	return p.process.Exit()
}

func endsSoon(process ui.App) bool {
	select {
	case <-process.Ended():
		return true
	case <-time.After(exitTimeout):
		return false
	}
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
	p.closing.Store(true)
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

// Abilities implements ui.App.
func (p *Program) Abilities() ui.Abilities {
	abilities := p.Page.Abilities()
	abilities.Backtrace = p.process.Abilities().Backtrace
	return abilities
}
