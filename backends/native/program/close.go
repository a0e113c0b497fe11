package program

import (
	"context"
	"fmt"
	"slices"
	"syscall"
	"time"

	"kasmstar/backends/host/proc"
	"kasmstar/backends/ui"
)

// closePatience is how long a program may take to leave by itself once asked.
const closePatience = 3 * time.Second

// Close ends the program as a person would, by closing its windows. One that
// stays, or asks a question, gets SIGTERM and then SIGKILL. A process that
// another program shares only loses this one's windows.
func (p *Program) Close(ctx context.Context) error {
	p.closing.Store(true)
	_, _, guest := p.identity()
	shared := guest || p.host.shares(p)
	left := p.closeWindows(ctx, shared)
	if shared && !closed(p.ended) {
		if !left {
			return fmt.Errorf("%s did not close its window, and its process is not ours alone to end", p.name)
		}
		p.finish(p.leaderStatus(), false)
		return nil
	}
	p.terminate()
	return nil
}

// closeWindows asks each window to close, and reports whether all went.
func (p *Program) closeWindows(ctx context.Context, windowsSuffice bool) bool {
	ctx, cancel := context.WithTimeout(ctx, closePatience)
	defer cancel()
	var asked []uint32
	for round := 0; ; round++ {
		changed := p.host.display.WindowsChanged()
		windows, err := p.Windows(ctx)
		windows = slices.DeleteFunc(windows, func(w ui.DesktopWindow) bool { return !w.Ordinary() })
		if err != nil || len(windows) == 0 && (windowsSuffice || round == 0) {
			return err == nil
		}
		for _, w := range windows {
			if slices.Contains(asked, w.ID) {
				continue
			}
			if round > 0 {
				return false // it asks whether to save
			}
			asked = append(asked, w.ID)
			// Topmost first, and one at a time: a window under a modal dialog would not listen.
			if p.host.display.CloseWindow(ctx, w.ID) == nil && len(windows) > 1 {
				_ = p.host.display.Ping(ctx, w.ID) // silence is dealt with below
			}
		}
		select {
		case <-changed:
		case <-p.ended:
			return true
		case <-ctx.Done():
			return false
		}
	}
}

// terminate ends the program's processes, and returns once it counts as ended.
func (p *Program) terminate() {
	p.ending.Store(true)
	_, main, guest := p.identity()
	if p.leader != nil {
		p.leader.End(proc.Grace)
	}
	if main != nil && !guest {
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			if !main.Dying() {
				main.Signal(signal)
				p.awaitEnd(proc.Grace)
			}
		}
	}
	p.awaitEnd(wrapperPatience)
	p.finish(p.leaderStatus(), false)
}

func (p *Program) awaitEnd(patience time.Duration) {
	select {
	case <-p.following.Done():
	case <-time.After(patience):
	}
}

// Release lets go at the end of a run. It ends a program that was launched, and
// leaves an attached one as it is.
func (p *Program) Release(ctx context.Context) error {
	if p.leader != nil {
		p.closing.Store(true)
		if _, _, guest := p.identity(); guest {
			p.closeWindows(ctx, true)
			p.finish(p.leaderStatus(), false)
		}
		p.terminate()
		proc.FreeSegments(p.PID()) // it may have crashed before now
	}
	p.host.forget(p)
	p.letGo()
	return nil
}
