package headed

import (
	"context"
	"time"

	"kasmstar/backends/ui"
)

// Program is a launched Chromium or Electron app. It is driven as its page, and
// lives and ends as its process.
type Program struct {
	*Page
	process ui.App
	ended   chan struct{}
	exit    ui.Exit
}

// exitTime is how long after its page has gone a program may take to exit, and still be one ending.
const exitTime = 5 * time.Second

// Launched joins a page to the program that shows it.
func Launched(page *Page, process ui.App) *Program {
	p := &Program{Page: page, process: process, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		select {
		case <-process.Ended():
		case <-page.Ended():
			// A program that is exiting takes the connection with it, which is no crash of the page's.
			if p.exit = page.Exit(); p.exit.Crash != "" && page.Browser().Connected() {
				return
			}
			select {
			case <-process.Ended():
			case <-time.After(exitTime):
				p.exit.Harmless = p.exit.Crash == "" // it has closed one window, and goes on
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
