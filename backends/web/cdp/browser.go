// Package cdp implements package driver for Chromium, Chrome and Electron, through the DevTools protocol.
package cdp

import (
	"context"
	"sync"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/chromedp/chromedp"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// chromium implements driver.Browser.
type chromium struct {
	conn    *wire.Conn
	client  driver.Client
	product string
	// link is nil for a browser that was attached to.
	link *driver.Link

	// mu guards the fields below, and those of tabs and sessions. It is never held while the listener runs.
	mu   sync.Mutex
	root *wire.Session
	// events holds what the message that is being handled has caused.
	events      []driver.Event
	contexts    map[driver.ContextID]*browserContext // those in use
	tabs        map[driver.FrameID]*tab
	sessions    map[string]*tabSession
	workers     map[string]worker
	attachingTo driver.FrameID // the tab that is being attached to
	network     driver.Network
	recorder    string
	closing     bool
}

func connect(ctx context.Context, over chromedp.Transport, link *driver.Link, client driver.Client) (driver.Browser, error) {
	b := &chromium{
		conn: wire.New(transport{over}), client: client, link: link, network: client.Network,
		contexts: map[driver.ContextID]*browserContext{"": {}}, tabs: map[driver.FrameID]*tab{},
		sessions: map[string]*tabSession{}, workers: map[string]worker{},
	}
	b.root = b.conn.Session("")
	go func() {
		b.conn.Serve(b.handle)
		client.Listener(driver.Disconnected{})
	}()
	if err := b.begin(ctx); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *chromium) begin(ctx context.Context) error {
	if b.isBorrowed() {
		if err := b.openOwnSession(ctx); err != nil {
			return err
		}
	}
	watched := target.Filter{{Type: "page"}}
	if b.link != nil {
		// Workers are left alone in an attached browser, where they also serve other people's tabs.
		watched = append(watched, workerTypes...)
	}
	// Each new tab is paused until it is set up, so that its first dialog or request is not missed.
	watching := send(b.root, target.SetAutoAttach, autoAttach(watched))
	if b.link != nil && !b.isBorrowed() {
		b.allowDownloads("")
	}
	version, err := call(ctx, b.root, browser.GetVersion, cdp.Empty{})
	if err != nil {
		return err
	}
	b.product = version.Product
	return watching.Wait(ctx, nil)
}

// openOwnSession sends all later commands through a session of their own. What they switch on ends when it is detached.
func (b *chromium) openOwnSession(ctx context.Context) error {
	attached, err := call(ctx, b.root, target.AttachToBrowserTarget, cdp.Empty{})
	if err == nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.root = b.conn.Session(string(attached.SessionID))
	}
	return err
}

func autoAttach(filter target.Filter) target.SetAutoAttachParams {
	return target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: filter}
}

func (b *chromium) isBorrowed() bool { return b.link != nil && b.link.IsBorrowed }
func (b *chromium) isHeadless() bool { return b.link != nil && !b.link.Options.Headed }

func (b *chromium) Product() string               { return b.product }
func (b *chromium) Gaps() driver.Gaps             { return driver.Gaps{} }
func (b *chromium) Disconnected() <-chan struct{} { return b.conn.Disconnected() }

func (b *chromium) Close() {
	b.mu.Lock()
	b.closing = true
	b.mu.Unlock()
	b.conn.Close()
}

func (b *chromium) handle(event wire.Message) {
	for _, each := range b.translate(event) {
		b.client.Listener(each)
	}
}

// emit queues an event for the listener. The caller holds the lock.
func (b *chromium) emit(event driver.Event) { b.events = append(b.events, event) }

func (b *chromium) translate(event wire.Message) []driver.Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.events = nil
	from := b.sessions[event.Session]
	b.keepProcessOptions(event)
	on(event, target.AttachedToTarget, func(e target.EventAttachedToTarget) {
		if e.TargetInfo.Type != "browser" { // that one is from openOwnSession
			b.handleAttached(from, e)
		}
	})
	on(event, target.DetachedFromTarget, func(e target.EventDetachedFromTarget) { b.handleDetached(string(e.SessionID)) })
	b.handleDownload(event)
	b.handleWorker(event)
	if from != nil {
		from.handle(event)
	}
	return b.events
}
