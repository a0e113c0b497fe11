package web

import (
	"encoding/gob"
	"encoding/json"
	"net"
	"os"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"kasmstar/backends/host/proc"
)

// A loan takes three messages. The borrower sends its Options. The pool answers with the terms, and the two ends of the
// browser's pipes if it has any. The borrower ends with a receipt. Unless that says that it is clean, the pool kills the
// browser. The pool then closes the connection.

// terms describes a browser to its borrower.
type terms struct {
	PID    int
	Folder string
	// Uses is how many scenarios have had it before.
	Uses  int
	Spare spareTab
}

// receipt is what a borrower says of the browser that it gives back.
type receipt struct {
	// IsClean is set if it has left nothing behind but the spare tab.
	IsClean bool
	Spare   spareTab
	// DidNotStart is set if a new browser closed its connection before it had answered.
	DidNotStart bool
}

// maxUses replaces a browser now and then, because its memory only grows.
const maxUses = 200

type pooled struct {
	*process
	options Options
	uses    int
	spare   spareTab
}

type pool struct {
	// size is how many unused browsers may be kept.
	size int

	mu   sync.Mutex
	idle []*pooled
	// failed holds the programs that did not start.
	failed map[string]bool
}

// ServePool lends browsers to the processes that call Borrow, each browser to one at a time. It keeps up to size of them
// between loans. It returns once the listener has closed and the loans have ended, and then no browser is left.
func ServePool(listener *net.UnixListener, size int) {
	p := &pool{size: size, failed: map[string]bool{}}
	var loans sync.WaitGroup
	for {
		borrower, err := listener.AcceptUnix()
		if err != nil {
			break
		}
		loans.Go(func() {
			defer borrower.Close()
			if isSameUser(borrower) {
				p.lend(borrower)
			}
		})
	}
	loans.Wait()
	for _, browser := range p.idle {
		loans.Go(browser.end)
	}
	loans.Wait()
}

// isSameUser is needed because any user can connect to an abstract socket.
func isSameUser(conn *net.UnixConn) (same bool) {
	raw, err := conn.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		same = err == nil && int(peer.Uid) == os.Geteuid()
	}) == nil && same
}

func (p *pool) lend(borrower *net.UnixConn) {
	messages := gob.NewDecoder(borrower)
	var options Options
	if messages.Decode(&options) != nil {
		return
	}
	options.Env = proc.Adopt(options.Env)
	browser := p.take(options)
	if browser == nil {
		started, err := p.spawn(options)
		if err != nil {
			return // the borrower starts one itself, and reports the error
		}
		browser = &pooled{process: started, options: options}
	}
	encoded, _ := json.Marshal(terms{PID: browser.PID(), Folder: browser.folder, Uses: browser.uses, Spare: browser.spare}) // plain data
	var pipes []byte
	if browser.family.UsesPipes {
		pipes = unix.UnixRights(int(browser.replies.Fd()), int(browser.commands.Fd()))
	}
	_, _, err := borrower.WriteMsgUnix(encoded, pipes, nil)
	browser.uses++
	var back receipt
	if err == nil && messages.Decode(&back) == nil && back.IsClean && browser.uses < maxUses {
		browser.spare = back.Spare
		browser = p.keep(browser)
	} else if back.DidNotStart {
		p.noteFailure(browser.program)
	}
	if browser != nil {
		browser.end()
	}
}

// spawn starts the first browser that has not failed to start before. If all have failed, it starts the first again.
func (p *pool) spawn(options Options) (*process, error) {
	programs, err := findPrograms(options.Program)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	program := programs[max(0, slices.IndexFunc(programs, func(program string) bool { return !p.failed[program] }))]
	p.mu.Unlock()
	started, err := spawn(program, options)
	if err != nil {
		p.noteFailure(program)
	}
	return started, err
}

func (p *pool) noteFailure(program string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failed[program] = true
}

// take returns an unused browser that was started with these options, or nil.
func (p *pool) take(options Options) *pooled {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.idle, func(b *pooled) bool { return b.Alive() && reflect.DeepEqual(b.options, options) })
	if at < 0 {
		return nil
	}
	browser := p.idle[at]
	p.idle = slices.Delete(p.idle, at, at+1)
	return browser
}

// keep adds a browser to the unused ones. If they are then too many, it removes and returns the oldest.
func (p *pool) keep(browser *pooled) (oldest *pooled) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle = append(p.idle, browser); len(p.idle) > p.size {
		oldest, p.idle = p.idle[0], p.idle[1:]
	}
	return oldest
}
