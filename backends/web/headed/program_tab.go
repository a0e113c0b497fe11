package headed

import (
	"context"

	"kasmstar/backends/ui"
)

// ProgramTab is a page of a launched program, other than the one that its Program drives.
type ProgramTab struct {
	*Page
	process ui.App
	ended   chan struct{}
	exit    ui.Exit
}

// NewProgramTab returns a further page of a program.
func NewProgramTab(page *Page, process ui.App) *ProgramTab {
	t := &ProgramTab{Page: page, process: process, ended: make(chan struct{})}
	go func() {
		defer close(t.ended)
		<-page.Ended()
		// The connection closes whenever the program ends. Only the process tells whether that was a crash.
		if t.exit = page.Exit(); t.exit.Crash != "" && !page.Browser().Connected() && endsSoon(process) {
			t.exit = process.Exit()
		}
	}()
	return t
}

// PID implements ui.App.
func (t *ProgramTab) PID() int { return t.process.PID() }

// Ended implements ui.App.
func (t *ProgramTab) Ended() <-chan struct{} { return t.ended }

// Exit implements ui.App.
func (t *ProgramTab) Exit() ui.Exit { return t.exit }

// Close closes only this page.
func (t *ProgramTab) Close(ctx context.Context) error {
	if err := t.Page.Close(ctx); err != nil {
		return err
	}
	select {
	case <-t.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
