// Package cdp drives Chromium, Chrome and Electron through the DevTools
// protocol. A Browser is started or attached to, and each of its Tabs is a ui.Page.
package cdp

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// Browser is a connection to one browser, and the tabs that are being driven in it.
type Browser struct {
	conn    *wire.Conn
	root    *wire.Session
	product string
	// folder holds the downloads.
	folder string
	// An attached browser has an endpoint. A started or borrowed browser has options and a process instead.
	endpoint string
	options  Options
	process  browserProcess
	// loan is the process, if the browser is borrowed from a pool.
	loan *loan

	// changed fires when tabs or downloads change.
	changed ui.Signal

	// mu guards the fields below, and every field of a Tab that events change.
	mu          sync.Mutex
	contexts    map[string]cdp.BrowserContextID // by player
	tabs        []*Tab
	sessions    map[target.SessionID]*tabSession
	workers     map[target.SessionID]worker
	players     map[string]*playerState
	attachingTo target.ID // the tab that is being attached to
	rules       Rules
	delayed     int                 // counts the requests that routes are holding
	traffic     map[string]*traffic // by player
	downloads   []*download
	awaited     *awaitedDownload
	recording   *recording
	closing     bool
	// altered is set once the scenario may have changed more than its own browser contexts.
	altered bool
}

// browserProcess is the process of a browser that runs for this scenario alone.
type browserProcess interface {
	PID() int
	InFamily(pid int) bool
	end()
}

// tabSession is the DevTools session of a tab, or of one of its cross-site frames.
type tabSession struct {
	*wire.Session
	tab     *Tab
	frame   cdp.FrameID
	scripts pageScripts
}

func newBrowser() (*Browser, error) {
	folder, err := os.MkdirTemp("", "kasmstar-browser-")
	if err != nil {
		return nil, fmt.Errorf("making the browser's folder: %w", err)
	}
	return &Browser{
		folder: folder, contexts: map[string]cdp.BrowserContextID{"": ""},
		sessions: map[target.SessionID]*tabSession{}, workers: map[target.SessionID]worker{}, traffic: map[string]*traffic{},
	}, nil
}

func (b *Browser) connect(ctx context.Context, transport chromedp.Transport) error {
	b.conn = wire.New(transport)
	b.root = b.conn.Session("")
	go func() {
		b.conn.Serve(b.handle)
		b.endAllTabs()
	}()
	if b.loan != nil {
		if err := b.openOwnSession(ctx); err != nil {
			return err
		}
	}
	watched := target.Filter{{Type: "page"}}
	if b.process != nil {
		// Workers are left alone in an attached browser, where they also serve other people's tabs.
		watched = append(watched, workerTypes...)
	}
	// Each new tab is paused until it is set up, so that its first dialog or request is not missed.
	watching := wire.Send(b.root, target.SetAutoAttach, autoAttach(watched))
	if b.process != nil && b.loan == nil {
		b.allowDownloads("")
	}
	version, err := wire.Call(ctx, b.root, browser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	b.product = version.Product
	return watching.Wait(ctx, nil)
}

func autoAttach(filter target.Filter) target.SetAutoAttachParams {
	return target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: filter}
}

// Product returns the browser's name and version.
func (b *Browser) Product() string { return b.product }

// Endpoint returns where an attached browser listens, without any token, or "pipe".
func (b *Browser) Endpoint() string {
	if b.endpoint == "" {
		return "pipe"
	}
	return b.endpoint
}

// PID returns the process ID of a started browser, or 0 for an attached one.
func (b *Browser) PID() int {
	if b.process == nil {
		return 0
	}
	return b.process.PID()
}

// Owns reports whether a process is part of a started browser.
func (b *Browser) Owns(pid int) bool { return b.process != nil && b.process.InFamily(pid) }

// Connected reports whether the connection to the browser is still open.
func (b *Browser) Connected() bool {
	select {
	case <-b.conn.Disconnected():
		return false
	default:
		return true
	}
}

// Changed returns a channel that is closed when a tab next opens, closes or navigates.
func (b *Browser) Changed() <-chan struct{} { return b.changed.Next() }

func (b *Browser) handle(event wire.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	from := b.sessions[event.Session]
	b.keepProcessOptions(event)
	wire.On(event, target.AttachedToTarget, func(e target.EventAttachedToTarget) {
		if e.TargetInfo.Type != "browser" { // that one is from openOwnSession
			b.handleAttached(from, e)
		}
	})
	wire.On(event, target.DetachedFromTarget, func(e target.EventDetachedFromTarget) { b.handleDetached(e.SessionID) })
	b.handleDownload(event)
	b.handleWorker(event)
	b.handleChallenge(event)
	if from != nil {
		from.tab.handle(from, event)
	}
}

// endAllTabs ends every tab after the connection has closed.
func (b *Browser) endAllTabs() {
	b.mu.Lock()
	defer b.mu.Unlock()
	exit := ui.Exit{Crash: "the browser went away"}
	if b.closing {
		exit = ui.Exit{Normal: true}
	}
	for _, tab := range b.tabs {
		tab.end(exit)
	}
	b.changed.Fire()
}

// await waits until done returns true. It calls done under the lock, at once and each time that signal fires.
func (b *Browser) await(ctx context.Context, signal *ui.Signal, done func() bool) error {
	for {
		next := signal.Next()
		b.mu.Lock()
		ok := done()
		b.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		case <-b.conn.Disconnected():
			return errBrowserGone
		}
	}
}

var errBrowserGone = fault.Down(fault.Crashed, "the browser went away")

// cleanupTimeout limits work that outlasts its caller's context: closing our tabs in an attached browser, and reporting
// the last gestures of a recording.
const cleanupTimeout = 2 * time.Second

// Close kills a started browser, and gives a borrowed one back. In an attached browser it closes only the tabs that were
// opened through this connection.
func (b *Browser) Close() {
	b.mu.Lock()
	b.closing = true
	tabs := slices.Clone(b.tabs)
	b.mu.Unlock()
	if b.loan != nil {
		b.loan.isClean = b.removeTraces() == nil
		b.conn.Close() // the next borrower must be the only reader of the pipe
	}
	if b.process != nil {
		b.process.end()
	} else if b.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
		defer cancel()
		for _, tab := range tabs {
			_ = tab.Release(ctx) // a tab that will not close is left open
		}
	}
	if b.conn != nil {
		b.conn.Close()
	}
	os.RemoveAll(b.folder)
}
