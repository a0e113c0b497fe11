package cdp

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

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"golang.org/x/sys/unix"

	"kasmstar/backends/web/cdp/wire"
)

// loan is a browser that another process keeps. See ServePool.
type loan struct {
	terms
	pool     *net.UnixConn
	messages *gob.Encoder
	// hasOldClipboard is set until the clipboard, which belongs to no browser context, has been emptied.
	hasOldClipboard bool
	isClean         bool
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
	var back receipt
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
	if b, err := borrow(borrowing, address, options.withSize()); err == nil {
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
	transport, err := l.begin(ctx, options)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	b, err := newBrowser()
	if err != nil {
		return nil, errors.Join(err, transport.Close(), pool.Close())
	}
	b.options, b.process, b.loan = options, l, l
	delete(b.contexts, "")
	if err := b.connect(ctx, transport); err != nil {
		b.altered = true
		b.Close()
		return nil, err
	}
	return b, nil
}

// begin asks the pool for a browser, and returns its pipes.
func (l *loan) begin(ctx context.Context, options Options) (chromedp.Transport, error) {
	defer context.AfterFunc(ctx, func() { _ = l.pool.SetDeadline(time.Now()) })()
	if options.Env == nil {
		options.Env = os.Environ()
	}
	if err := l.messages.Encode(options); err != nil {
		return nil, err
	}
	const fdSize = 4
	message, control := make([]byte, 256), make([]byte, unix.CmsgSpace(2*fdSize))
	length, controlLength, _, _, err := l.pool.ReadMsgUnix(message, control)
	if err != nil {
		return nil, err
	}
	rights, err := unix.ParseSocketControlMessage(control[:controlLength])
	if err != nil || len(rights) != 1 {
		return nil, errors.New("the pool has no browser")
	}
	fds, err := unix.ParseUnixRights(&rights[0])
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(message[:length], &l.terms); err != nil || len(fds) != 2 {
		return nil, errors.New("the pool's answer is incomplete")
	}
	l.hasOldClipboard = l.Uses > 0
	for _, fd := range fds {
		_ = unix.SetNonblock(fd, true) // so that Close ends a Read
	}
	return chromedp.NewPipeConn(os.NewFile(uintptr(fds[0]), "replies"), os.NewFile(uintptr(fds[1]), "commands")), nil
}

// EarlierScenarios returns how many scenarios have used the browser before this one.
func (b *Browser) EarlierScenarios() int {
	if b.loan == nil {
		return 0
	}
	return b.loan.Uses
}

// openOwnSession sends all later commands through a session of their own. What they switch on ends when it is detached.
func (b *Browser) openOwnSession(ctx context.Context) error {
	attached, err := wire.Call(ctx, b.root, target.AttachToBrowserTarget, cdp.Empty{})
	if err == nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.root = b.conn.Session(attached.SessionID)
	}
	return err
}

// likeFreshProfile removes the one difference that a page sees in a browser context: notifications start out denied there.
func (b *Browser) likeFreshProfile(id cdp.BrowserContextID) {
	wire.Send(b.root, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: browser.PermissionSettingPrompt, BrowserContextID: id,
	})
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
	sessions, contexts := slices.Collect(maps.Values(b.sessions)), slices.Collect(maps.Values(b.contexts))
	b.mu.Unlock()
	if unfit {
		return errNotReusable
	}
	if err := stopScripts(ctx, sessions); err != nil {
		return err
	}
	for _, id := range contexts {
		_, err := wire.Call(ctx, b.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: id})
		if err != nil {
			return err
		}
	}
	if err := b.loan.awaitSpareTab(ctx); err != nil {
		return err
	}
	pipe := b.conn.Session("")
	if _, err := wire.Call(ctx, pipe, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: b.root.ID}); err != nil {
		return err
	}
	// The browser sends nothing after this reply, so the next borrower starts at the beginning of a message.
	left, err := wire.Call(ctx, pipe, target.GetTargets, target.GetTargetsParams{})
	isLeft := func(info *target.Info) bool { return isTab(info) && info.TargetID != b.loan.Spare.Target }
	if err == nil && slices.ContainsFunc(left.TargetInfos, isLeft) {
		return errNotReusable
	}
	return err
}

// stopScripts checks that each page answers, and keeps it from running its unload handlers. Those could sign a user out
// or save a draft, which a page in a browser that is killed never does.
func stopScripts(ctx context.Context, sessions []*tabSession) error {
	var replies []*wire.Reply
	for _, s := range sessions {
		replies = append(replies,
			wire.Send(s.Session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"}),
			wire.Send(s.Session, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	}
	for _, reply := range replies {
		// A refusal is an answer too, and a frame may just have gone.
		if err := reply.Wait(ctx, nil); errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	return nil
}
