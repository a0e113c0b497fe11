package bidi

import (
	"context"
	"errors"
	"slices"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

// contextInfo describes a frame.
type contextInfo struct {
	inFrame
	URL         string         `json:"url"`
	UserContext string         `json:"userContext"`
	Parent      driver.FrameID `json:"parent"`
	Opener      driver.FrameID `json:"originalOpener"`
	Children    []contextInfo  `json:"children"`
}

// tab implements driver.Tab.
type tab struct {
	browser *firefox
	context *userContext
	top     *frame
	// session lets End fail the tab's commands.
	session *wire.Session
	// navigated fires when a navigation of the top frame ends.
	navigated ui.Signal

	// The browser's lock guards the rest.
	hasEnded, pausesAll, awaitsDownload bool
	// presses counts those that its documents have reported, and lastXHR is the last event of an XMLHttpRequest.
	presses int
	lastXHR time.Time
	// stopper is the reply that names the script of PauseAll.
	stopper *wire.Reply
	// ownNavigations counts the navigations that have been sent and have not returned.
	ownNavigations int
	// hasLoaded is set once it has navigated for the scenario.
	hasLoaded bool
}

// frame is a browsing context. The browser's lock guards it.
type frame struct {
	id     driver.FrameID
	tab    *tab
	parent *frame
	url    string
	// documents counts its documents.
	documents int
	// pending is the navigation that has started and not ended, or nil. ended is the last that has ended.
	pending, ended *navigation
	// committed is the ID of the navigation that led to its document.
	committed string
	// hasDialog is set while a dialog of its document is open.
	hasDialog bool
	input     inputState
	// navigatedTwice is set if its document has begun a navigation while another was pending.
	navigatedTwice bool
}

func (f *frame) from() driver.From {
	return driver.From{Context: f.tab.context.id, Tab: f.tab.top.id, Frame: f.id}
}

func (b *firefox) topContexts(ctx context.Context) ([]contextInfo, error) {
	tree, err := call[struct {
		Contexts []contextInfo `json:"contexts"`
	}](ctx, b.root, "browsingContext.getTree", map[string]int{"maxDepth": 0})
	return tree.Contexts, err
}

func (b *firefox) NewTab(ctx context.Context, in driver.ContextID) (driver.FrameID, error) {
	// It comes to the front when it first navigates, so that a tab for kasmstar's own use hides no page.
	params := struct {
		Type       string         `json:"type"`
		Name       string         `json:"userContext"`
		Beside     driver.FrameID `json:"referenceContext,omitzero"`
		Background bool           `json:"background"`
	}{"tab", string(in), b.home, true}
	b.mu.Lock()
	if c := b.contexts[in]; c != nil {
		params.Name = c.name
		if !b.claimFirstWindow(c) {
			params.Type, params.Beside = "window", ""
		}
		for _, f := range b.frames {
			if f.parent == nil && f.tab.context == c && params.Type == "window" {
				params.Type, params.Beside = "tab", f.id
			}
		}
	}
	if params.Type == "window" {
		// The page of a window that opens in the background never gets the focus.
		params.Background, b.front = false, nil
	}
	b.mu.Unlock()
	created, err := call[inFrame](ctx, b.root, "browsingContext.create", params)
	return created.Context, err
}

// claimFirstWindow reports whether a context has the first window, which goes to the first that asks. The caller holds the lock.
func (b *firefox) claimFirstWindow(c *userContext) bool {
	for _, other := range b.contexts {
		if other.isMain {
			return other == c
		}
	}
	c.isMain = true
	return true
}

// titleTimeout limits the wait for the title of a page that is busy. Only the page knows it.
const titleTimeout = time.Second

func (b *firefox) Tabs(ctx context.Context) (tabs []driver.TabInfo, err error) {
	all, err := b.topContexts(ctx)
	var titles []*wire.Reply
	b.mu.Lock()
	for _, info := range all {
		if c := b.contextNamed(info.UserContext); c != nil {
			tabs = append(tabs, driver.TabInfo{ID: string(info.Context), URL: info.URL, Context: c.id})
			titles = append(titles, evaluate(b.root, target{info.Context, inject.World}, "document.title"))
		}
	}
	b.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, titleTimeout)
	defer cancel()
	for i, reply := range titles {
		title, _ := valueOf(ctx, reply) // a page that is being replaced has none
		tabs[i].Title = title.text()
	}
	return tabs, err
}

// SpareTab looks for the tab, because each session gives the tabs new IDs.
func (b *firefox) SpareTab(ctx context.Context, in driver.ContextID, known driver.FrameID) (driver.FrameID, error) {
	all, err := b.topContexts(ctx)
	if at := slices.IndexFunc(all, func(info contextInfo) bool { return info.UserContext == string(in) }); at >= 0 {
		return all[at].Context, nil
	}
	return known, err
}

// Drive is needed only for a tab that an earlier connection opened.
func (b *firefox) Drive(ctx context.Context, id driver.FrameID) error {
	if locked(b, func() bool { return b.frames[id] != nil }) {
		return nil
	}
	all, err := b.topContexts(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(info contextInfo) bool { return info.Context == id })
	isDriven := false
	if at >= 0 {
		b.update(func() { isDriven = b.addFrame(all[at], false) != nil })
	}
	if !isDriven {
		return &wire.Refusal{Method: "browsingContext.getTree", Code: noSuchFrame, Message: "the tab has closed"}
	}
	return nil
}

func (b *firefox) CloseTab(id driver.FrameID) *wire.Reply {
	return b.root.Send("browsingContext.close", inFrame{id})
}

func (b *firefox) handleContexts(event wire.Message) {
	wire.On(event, "browsingContext.contextCreated", func(info contextInfo) { b.addFrame(info, true) })
	onFrame(b, event, "browsingContext.contextDestroyed", func(f *frame, _ inFrame) {
		b.removeChildren(f)
		delete(b.frames, f.id)
		if f.parent == nil {
			b.front = nil
			b.emit(driver.TabClosed{From: f.from()})
		} else {
			b.emit(driver.FrameDetached{From: f.from()})
		}
	})
}

// addFrame returns nil for a frame that is not to be driven.
func (b *firefox) addFrame(info contextInfo, isNew bool) *frame {
	if known := b.frames[info.Context]; known != nil {
		return known
	}
	f, c := &frame{id: info.Context, parent: b.frames[info.Parent], url: info.URL}, b.contextNamed(info.UserContext)
	switch {
	case f.parent != nil:
		f.tab = f.parent.tab
		b.emit(driver.DocumentsChanged{From: f.from()})
	case info.Parent == "" && c != nil:
		f.tab = &tab{browser: b, context: c, top: f, session: b.conn.Session(""), awaitsDownload: c.awaitsDownload}
		opened := driver.TabOpened{From: f.from(), Driver: f.tab, URL: info.URL, IsNew: isNew}
		if opener := b.frames[info.Opener]; opener != nil {
			// A pop-up with a size of its own takes the focus.
			opened.Opener, f.tab.hasLoaded, b.front = opener.tab.top.id, true, nil
		} else if !isNew {
			b.claimFirstWindow(c)
		}
		b.emit(opened)
	default:
		return nil
	}
	b.frames[f.id] = f
	return f
}

func (b *firefox) removeChildren(parent *frame) {
	for _, f := range b.frames {
		if f.parent == parent {
			b.removeChildren(f)
			delete(b.frames, f.id)
			b.emit(driver.FrameDetached{From: f.from()})
		}
	}
}

// frames lists the tab's frames. The caller holds the browser's lock.
func (t *tab) frames() (own []*frame) {
	for _, f := range t.browser.frames {
		if f.tab == t {
			own = append(own, f)
		}
	}
	return own
}

// Ready has nothing to wait for, since a tab gets its scripts and options from its context.
func (t *tab) Ready(context.Context) error { return nil }

func (t *tab) End() {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	t.hasEnded = true
	t.session.End()
	t.navigated.Fire()
}

// HasRemoteFrames counts every frame, because the browser does not say where each runs.
func (t *tab) HasRemoteFrames() bool {
	return locked(t.browser, func() bool { return len(t.frames()) > 1 })
}

// hideTimeout limits the wait for the tab that was in front. The browser replies only once that has seen that it is hidden.
const hideTimeout = time.Second

func (t *tab) Raise(ctx context.Context) error {
	hiding, cancel := context.WithTimeout(ctx, hideTimeout)
	defer cancel()
	if err := t.session.Send("browsingContext.activate", inFrame{t.top.id}).Wait(hiding, nil); errors.Is(err, wire.ErrGone) {
		return err
	}
	locked(t.browser, func() bool { t.browser.front = t; return true })
	return ctx.Err()
}

// comeToFront gives the scenario's tab the focus, which a browser needs no less for input than a person would.
func (t *tab) comeToFront(ctx context.Context) {
	if locked(t.browser, func() bool { return t.hasLoaded && t.browser.front != t }) {
		_ = t.Raise(ctx) // what follows fails in the same way
	}
}

func (t *tab) Screencast() ui.Screencast { return nil }

func (t *tab) Screenshot(ctx context.Context, quality int) ([]byte, error) {
	type format struct {
		Type    string  `json:"type"`
		Quality float64 `json:"quality,omitzero"`
	}
	params := struct {
		inFrame
		Format format `json:"format"`
	}{inFrame{t.top.id}, format{Type: "image/png"}}
	if quality > 0 {
		params.Format = format{"image/jpeg", float64(quality) / 100}
	}
	shot, err := call[struct {
		Data []byte `json:"data"`
	}](ctx, t.session, "browsingContext.captureScreenshot", params)
	return shot.Data, err
}

func (t *tab) Call(context.Context, string, wire.JSON) (wire.JSON, error) {
	return nil, cannot("run cdp.call, because it has no DevTools protocol; skip this test for it, or use the builtins in web")
}
