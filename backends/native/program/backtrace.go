package program

import (
	"context"
	"errors"
	"fmt"
	"syscall"
)

// Backtrace implements ui.Abilities.Backtrace.
func (p *Program) Backtrace(ctx context.Context) (string, error) {
	hasCrashed := isClosed(p.ended) && (p.exit.Crash != "" || p.exit.Restarted)
	if _, _, foreign := p.identity(); p.leader == nil || foreign {
		if !hasCrashed {
			return "", nil
		}
		return "", errors.New("kasmstar did not start its process: start it with launch, where gdb is installed")
	}
	text, err := p.cores.Backtrace(ctx, p.mayHaveCore())
	if text == "" && err == nil && hasCrashed {
		err = fmt.Errorf("%s writes no core file; that signal comes from outside the app, such as from kill or the out-of-memory killer",
			p.exit.Crash)
	}
	return text, err
}

// mayHaveCore reports whether the program has ended in a way that writes a core file.
func (p *Program) mayHaveCore() bool {
	if !isClosed(p.ended) {
		return false
	}
	if p.crashSignal == 0 {
		return p.exit.Restarted
	}
	return isCrashSignal(p.crashSignal) ||
		p.crashSignal == syscall.SIGQUIT || p.crashSignal == syscall.SIGXCPU || p.crashSignal == syscall.SIGXFSZ
}
