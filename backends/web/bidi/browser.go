// Package bidi implements package driver for Firefox, through WebDriver BiDi.
package bidi

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// firefox implements driver.Browser.
type firefox struct {
	conn    *wire.Conn
	root    *wire.Session
	client  driver.Client
	options driver.Options
	version string
	// home is the tab that the browser started with. It is never driven, and keeps the first window open.
	home driver.FrameID

	// mu guards the fields below, and those of contexts, tabs and frames. It is never held while the listener runs.
	mu sync.Mutex
	// events holds those that have yet to go to the listener.
	events   []driver.Event
	contexts map[driver.ContextID]*userContext // those in use
	frames   map[driver.FrameID]*frame
	// front is the tab that is known to be in front and to have the focus, or nil.
	front   *tab
	network driver.Network
	// intercepts holds the reply that names the intercept of each phase.
	intercepts map[string]*wire.Reply
	// redirects holds each request's redirect, until the request goes on.
	redirects map[string]*networkEvent
	recorder  *wire.Reply

	// delivering keeps the events in order.
	delivering sync.Mutex
}

// oldestVersion is the first that is known to have every command which this package sends.
const oldestVersion = 153

// cannot returns the error for what this browser cannot do.
func cannot(format string, args ...any) error { return driver.Unsupported("Firefox", format, args...) }

func connect(ctx context.Context, link driver.Link, client driver.Client) (driver.Browser, error) {
	address, err := awaitAddress(ctx, link)
	if err != nil {
		return nil, err
	}
	socket, err := dial(ctx, address)
	if err != nil {
		return nil, err
	}
	b := &firefox{
		conn: wire.New(socket), client: client, options: link.Options, contexts: map[driver.ContextID]*userContext{},
		frames: map[driver.FrameID]*frame{}, intercepts: map[string]*wire.Reply{}, redirects: map[string]*networkEvent{},
	}
	b.root = b.conn.Session("")
	go func() {
		b.conn.Serve(func(event wire.Message) { b.update(func() { b.handle(event) }) })
		b.update(func() { b.emit(driver.Disconnected{}) })
	}()
	if err = b.begin(ctx); err == nil && !link.IsBorrowed {
		// Some options cannot be given to the default context, so another stands in for it.
		var id driver.ContextID
		if id, err = b.NewContext(ctx, false); err == nil {
			err = b.useContext(ctx, "", string(id))
		}
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// sessionRequest leaves every dialog open until it is answered.
var sessionRequest = wire.JSON(`{"capabilities": {"alwaysMatch": {"unhandledPromptBehavior": {"default": "ignore"}}}}`)

func (b *firefox) begin(ctx context.Context) error {
	session, err := call[struct {
		Capabilities struct {
			Version string `json:"browserVersion"`
		} `json:"capabilities"`
	}](ctx, b.root, "session.new", sessionRequest)
	if err != nil {
		return err
	}
	b.version = session.Capabilities.Version
	major, _, _ := strings.Cut(b.version, ".")
	if number, _ := strconv.Atoi(major); number < oldestVersion {
		return fault.New(fault.Environment, "Firefox %s is too old: kasmstar needs version %d or later", b.version, oldestVersion)
	}
	subscribed := b.root.Send("session.subscribe", map[string][]string{
		"events": {"browsingContext", "network", "log.entryAdded", "script.message", "script.realmCreated", "input.fileDialogOpened"},
	})
	preloaded := b.root.Send("script.addPreloadScript", preloadScript{Function: injection(), Arguments: channels, Sandbox: inject.World})
	tabs, err := b.topContexts(ctx)
	if at := slices.IndexFunc(tabs, func(info contextInfo) bool { return info.UserContext == "default" }); at >= 0 {
		b.home = tabs[at].Context
	}
	return cmp.Or(err, b.SetNetwork(b.client.Network)(ctx), wire.WaitAll(ctx, subscribed, preloaded))
}

func (b *firefox) Product() string               { return "Firefox/" + b.version }
func (b *firefox) Disconnected() <-chan struct{} { return b.conn.Disconnected() }
func (b *firefox) Close()                        { b.conn.Close() }

func (b *firefox) Gaps() driver.Gaps {
	return driver.Gaps{
		FrameInput: true, InsertText: true, HTMLDrag: true, WholeClicks: true, EarlyPreflight: true, FileDialog: true,
		ForwardURL: true, // it takes another address for a request, but the page then cannot read the reply
	}
}

// locked calls access under the browser's lock.
func locked[T any](b *firefox, access func() T) T {
	b.mu.Lock()
	defer b.mu.Unlock()
	return access()
}

// update calls change under the lock, and then gives the listener the events that it emitted.
func (b *firefox) update(change func()) {
	b.delivering.Lock()
	defer b.delivering.Unlock()
	for _, event := range locked(b, func() []driver.Event {
		b.events = nil
		change()
		return b.events
	}) {
		b.client.Listener(event)
	}
}

// emit queues an event for the listener. It may be called only within update.
func (b *firefox) emit(event driver.Event) { b.events = append(b.events, event) }

func (b *firefox) handle(event wire.Message) {
	b.handleContexts(event)
	b.handleNavigation(event)
	b.handleDialogs(event)
	b.handleMessages(event)
	b.handleConsole(event)
	b.handleFiles(event)
	b.handleNetwork(event)
}

// inFrame is the part of a command or an event that names a frame.
type inFrame struct {
	Context driver.FrameID `json:"context"`
}

func (i inFrame) frameID() driver.FrameID { return i.Context }

// onFrame calls handle if an event has that method, and belongs to a frame that is being driven.
func onFrame[E interface{ frameID() driver.FrameID }](b *firefox, event wire.Message, method string, handle func(*frame, E)) {
	wire.On(event, method, func(e E) {
		if f := b.frames[e.frameID()]; f != nil {
			handle(f, e)
		}
	})
}
