package web

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"slices"
	"time"

	"kasmstar/backends/web/driver"

	"golang.org/x/sys/unix"
)

// loan is a browser that another process keeps. See ServePool.
type loan struct {
	terms
	pool     *net.UnixConn
	messages *gob.Encoder
	// hasOldClipboard is set until the clipboard, which belongs to no browser context, has been emptied.
	hasOldClipboard bool
	isClean         bool
	didNotStart     bool
	// firstTab is the earlier borrower's spare tab, once a player has its context and until it is driven.
	firstTab spareTab
	// spareOpened gets the result of opening the next borrower's tab, if that has begun.
	spareOpened chan error
}

func (l *loan) PID() int { return l.terms.PID }

// InFamily is asked only about windows, and a borrowed browser has none.
func (l *loan) InFamily(pid int) bool { return pid == l.PID() }

// returnTimeout limits the wait for the pool to take a browser back or to kill it.
const returnTimeout = 5 * time.Second

func (l *loan) end() {
	back := receipt{DidNotStart: l.didNotStart}
	if l.isClean {
		back = receipt{IsClean: true, Spare: l.Spare}
	}
	defer l.pool.Close()
	_ = l.pool.SetDeadline(time.Now().Add(returnTimeout))
	if l.messages.Encode(back) == nil {
		_, _ = io.Copy(io.Discard, l.pool)
	}
}

// Borrow gets a headless browser from the pool at an address, and gives every player a new browser context in it.
// If the pool has no working browser to give, Borrow starts one as Start does.
func Borrow(ctx context.Context, address string, options Options) (*Browser, error) {
	// An unused browser may have frozen, so half of the time is kept for a new one.
	borrowing := ctx
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		borrowing, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	if b, err := borrow(borrowing, address, complete(options)); err == nil {
		return b, nil
	}
	return Start(ctx, options)
}

func borrow(ctx context.Context, address string, options Options) (*Browser, error) {
	pool, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: address})
	if err != nil {
		return nil, err
	}
	l := &loan{pool: pool, messages: gob.NewEncoder(pool)}
	family := familyOf(options.Program)
	b, err := newBrowser(family)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	b.options, b.process, b.loan = options, l, l
	link, err := l.begin(ctx, options, family.UsesPipes)
	if err == nil {
		b.driver, err = family.Connect(ctx, link, b.client())
		l.didNotStart = err != nil && l.Uses == 0 && ctx.Err() == nil
	}
	if err == nil && l.Spare.Target != "" {
		l.Spare.Target, err = b.driver.SpareTab(ctx, l.Spare.Context, l.Spare.Target)
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// begin asks the pool for a browser.
func (l *loan) begin(ctx context.Context, options Options, usesPipes bool) (link driver.Link, err error) {
	defer context.AfterFunc(ctx, func() { _ = l.pool.SetDeadline(time.Now()) })()
	if options.Env == nil {
		options.Env = os.Environ()
	}
	if err := l.messages.Encode(options); err != nil {
		return link, err
	}
	const fdSize = 4
	message, control := make([]byte, 2*unix.PathMax), make([]byte, unix.CmsgSpace(2*fdSize))
	length, controlLength, _, _, err := l.pool.ReadMsgUnix(message, control)
	if err != nil {
		return link, err
	}
	if json.Unmarshal(message[:length], &l.terms) != nil {
		return link, errors.New("the pool has no browser")
	}
	l.hasOldClipboard = l.Uses > 0
	link = driver.Link{PID: l.PID(), Folder: l.Folder, Options: options, IsBorrowed: true}
	if usesPipes {
		link.Replies, link.Commands, err = receivePipes(control[:controlLength])
	}
	return link, err
}

func receivePipes(control []byte) (replies, commands *os.File, err error) {
	var fds []int
	if rights, _ := unix.ParseSocketControlMessage(control); len(rights) == 1 {
		fds, _ = unix.ParseUnixRights(&rights[0])
	}
	if len(fds) != 2 {
		return nil, nil, errors.New("the pool's answer is incomplete")
	}
	for _, fd := range fds {
		_ = unix.SetNonblock(fd, true) // so that Close ends a Read
	}
	return os.NewFile(uintptr(fds[0]), "replies"), os.NewFile(uintptr(fds[1]), "commands"), nil
}

// EarlierScenarios returns how many scenarios have used the browser before this one.
func (b *Browser) EarlierScenarios() int {
	if b.loan == nil {
		return 0
	}
	return b.loan.Uses
}

// emptyOldClipboard removes what an earlier scenario copied. The tab must still be blank.
func (t *Tab) emptyOldClipboard(ctx context.Context) error {
	l := t.browser.loan
	if l == nil || !l.hasOldClipboard {
		return nil
	}
	l.hasOldClipboard = false
	return t.copyText(ctx, "")
}

var errNotReusable = errors.New("the browser cannot be used again")

// removeTraces removes all that the scenario has put into a borrowed browser. It fails if a page has crashed or does not
// answer, or if anything may be left.
func (b *Browser) removeTraces() error {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	b.mu.Lock()
	unfit := b.altered || slices.ContainsFunc(b.tabs, func(t *Tab) bool { return t.exit.Crash != "" })
	contexts := slices.Collect(maps.Values(b.contexts))
	b.mu.Unlock()
	if unfit {
		return errNotReusable
	}
	if err := b.driver.RemoveContexts(ctx, contexts); err != nil {
		return err
	}
	if err := b.loan.awaitSpareTab(ctx); err != nil {
		return err
	}
	return b.driver.Leave(ctx, b.loan.Spare.Target)
}
