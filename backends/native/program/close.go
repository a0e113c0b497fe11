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

// closeTimeout is how long a program may take to exit after its windows are asked to close.
const closeTimeout = 3 * time.Second

// Close ends the program as a user would, by closing its windows. A program that keeps
// running, or opens a dialog, gets SIGTERM and then SIGKILL. If another program shares
// the process, only this program's windows are closed.
//
// A program that keeps running may be asking a question, or be meant to run without a window.
// Its Exit is unclean only if isHung, which may be nil, says so.
func (p *Program) Close(ctx context.Context, isHung func(context.Context) bool) error {
	p.closing.Store(true)
	_, _, foreign := p.identity()
	shared := foreign || p.host.sharesProcess(p)
	began := time.Now()
	allClosed := p.closeWindows(ctx, shared)
	if shared && !isClosed(p.ended) {
		if !allClosed {
			return fmt.Errorf("%s did not close its window, and kasmstar does not end a process that it did not start "+
				"or that another app shares", p.name)
		}
		p.finish(p.leaderStatus(), false)
		return nil
	}
	p.hung.Store(!allClosed && time.Since(began) >= closeTimeout && isHung != nil && isHung(ctx))
	p.terminate()
	return nil
}

// closeWindows asks each window to close, and reports whether all did. Unless
// windowsSuffice is set, it then waits for the program to end.
func (p *Program) closeWindows(ctx context.Context, windowsSuffice bool) bool {
	ctx, cancel := context.WithTimeout(ctx, closeTimeout)
	defer cancel()
	var asked []uint32
	for round := 0; ; round++ {
		changed := p.host.display.WindowsChanged()
		windows, err := p.Windows(ctx)
		windows = slices.DeleteFunc(windows, func(w ui.DesktopWindow) bool { return !w.IsOrdinary() })
		if err != nil || len(windows) == 0 && (windowsSuffice || round == 0) {
			return err == nil
		}
		for _, w := range windows {
			if slices.Contains(asked, w.ID) {
				continue
			}
			if round > 0 {
				return false // a new window, such as a prompt to save
			}
			asked = append(asked, w.ID)
			if !w.Closable {
				p.disconnected.Store(true)
			}
			// Close the topmost first, one at a time: a window under a modal dialog ignores the request.
			if p.host.display.CloseWindow(ctx, w.ID) == nil && len(windows) > 1 {
				_ = p.host.display.Ping(ctx, w.ID) // the select below handles a timeout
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

// describeUncleanClose returns ui.Exit.Unclean for a program that has ended with a status, which may be nil.
func (p *Program) describeUncleanClose(status *proc.Status) string {
	switch {
	case p.hung.Load():
		return fmt.Sprintf("hung: it had to be killed after %s", closeTimeout)
	case status == nil || !p.closing.Load() || p.terminating.Load() || p.disconnected.Load():
		return ""
	case status.Code == 0 || status.AskedToEnd() || p.isCancelledDialog(*status):
		return ""
	}
	return status.String()
}

// isCancelledDialog reports whether an exit is the answer of a program that is only a dialog, such as zenity or kdialog.
func (p *Program) isCancelledDialog(status proc.Status) bool {
	window, _, _ := p.identity()
	return status.Code == 1 && window != nil && window.Type == "dialog"
}

// terminate ends the program's processes, and marks the program as ended.
func (p *Program) terminate() {
	p.terminating.Store(true)
	_, main, foreign := p.identity()
	if p.leader != nil {
		p.leader.End(proc.Grace)
	}
	if main != nil && !foreign {
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			if !main.Dying() {
				main.Signal(signal)
				p.awaitEnd(proc.Grace)
			}
		}
	}
	p.awaitEnd(wrapperTimeout)
	p.finish(p.leaderStatus(), false)
}

func (p *Program) awaitEnd(timeout time.Duration) {
	select {
	case <-p.monitorCtx.Done():
	case <-time.After(timeout):
	}
}

// Release stops monitoring the program at the end of a run. It ends a launched program,
// and leaves an attached one running.
func (p *Program) Release(ctx context.Context) error {
	if p.leader != nil {
		p.closing.Store(true)
		if _, _, foreign := p.identity(); foreign {
			p.closeWindows(ctx, true)
			p.finish(p.leaderStatus(), false)
		}
		p.terminate()
		p.cores.Close()
		proc.FreeSegments(p.PID()) // an earlier crash may have left shared memory behind
	}
	p.host.untrack(p)
	p.stopMonitoring()
	return nil
}
