package cdp

import (
	"context"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
	"kasmstar/backends/web/wire"
)

func (b *chromium) NewTab(ctx context.Context, in driver.ContextID) (driver.FrameID, error) {
	created, err := call(ctx, b.root, target.CreateTarget, target.CreateTargetParams{
		URL: driver.BlankPage, BrowserContextID: cdp.BrowserContextID(in),
	})
	return driver.FrameID(created.TargetID), err
}

func (b *chromium) Tabs(ctx context.Context) (tabs []driver.TabInfo, err error) {
	targets, err := call(ctx, b.root, target.GetTargets, target.GetTargetsParams{})
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, info := range targets.TargetInfos {
		if isTab(info) && !b.isSpare(info) {
			tabs = append(tabs, driver.TabInfo{ID: string(info.TargetID), Title: info.Title, URL: info.URL, Context: b.contextOf(info)})
		}
	}
	return tabs, err
}

func isTab(info *target.Info) bool {
	return info.Type == "page" && info.Subtype == "" && !strings.HasPrefix(info.URL, "devtools://")
}

// isSpare reports whether a target is being kept for the next borrower. The caller holds the lock.
func (b *chromium) isSpare(info *target.Info) bool { return b.isBorrowed() && b.contextOf(info) == "" }

func (b *chromium) SpareTab(_ context.Context, _ driver.ContextID, known driver.FrameID) (driver.FrameID, error) {
	return known, nil
}

func (b *chromium) Drive(ctx context.Context, id driver.FrameID) error {
	b.mu.Lock()
	isDriven := b.tabs[id] != nil
	if !isDriven {
		b.attachingTo = id
	}
	b.mu.Unlock()
	if isDriven {
		return nil
	}
	_, err := call(ctx, b.root, target.AttachToTarget, target.AttachToTargetParams{TargetID: target.ID(id), Flatten: new(true)})
	return err
}

func (b *chromium) CloseTab(id driver.FrameID) *wire.Reply {
	return send(b.root, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(id)})
}

// handleAttached sets up a new frame, tab or worker. It resumes and detaches from a tab that is not to be driven.
func (b *chromium) handleAttached(parent *tabSession, event target.EventAttachedToTarget) {
	info := event.TargetInfo
	id, opener := driver.FrameID(info.TargetID), driver.FrameID(info.OpenerID)
	session := &tabSession{Session: b.conn.Session(string(event.SessionID)), frame: id}
	switch {
	case parent != nil && info.Type == "iframe":
		session.tab = parent.tab
		b.prepare(session)
	case info.Type == "worker":
		b.prepareDedicatedWorker(session.Session, info)
	case parent != nil:
		send(session.Session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	case isWebWorker(info):
		b.prepareWorker(session.Session, info)
	case isTab(info) && !b.isSpare(info) && b.tabs[id] == nil && (b.link != nil || b.tabs[opener] != nil || id == b.attachingTo):
		t := newTab(b, session, b.contextOf(info))
		b.tabs[id] = t
		t.prepared = b.prepare(session)
		b.emit(driver.TabOpened{From: session.from(), Driver: t, Opener: opener, URL: info.URL, IsNew: event.WaitingForDebugger})
	default:
		send(session.Session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		send(b.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: event.SessionID})
	}
}

// prepare sets a session up and resumes its target. It returns the reply to the last command.
func (b *chromium) prepare(session *tabSession) *wire.Reply {
	b.sessions[session.ID] = session
	s := session.Session
	send(s, page.Enable, page.EnableParams{})
	send(s, inspector.Enable, cdp.Empty{})
	send(s, runtime.Enable, cdp.Empty{})
	send(s, cdplog.Enable, cdp.Empty{})
	b.enableNetwork(s)
	send(s, runtime.AddBinding, runtime.AddBindingParams{Name: inject.Binding, ExecutionContextName: inject.World})
	send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: inject.Script(), WorldName: inject.World,
	})
	// A worker or a worklet starts paused even if the filter excludes it, and then nothing could resume it.
	send(s, target.SetAutoAttach, autoAttach(target.Filter{{Type: "service_worker", Exclude: true}, {}}))
	if session == session.tab.session {
		// Without this a background tab gets no animation frames, and has no focused element.
		send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	b.prepareOptions(session)
	if b.recorder != "" {
		runInEveryDocument(s, b.recorder)
	}
	if b.pausedRequests(s, session.tab) != nil {
		b.intercept(s, session.tab)
	}
	return send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (b *chromium) handleDetached(id string) {
	if w, known := b.workers[id]; known {
		delete(b.workers, id)
		w.End()
	}
	session := b.sessions[id]
	if session == nil {
		return
	}
	delete(b.sessions, id)
	session.tab.forgetWorlds(func(w *world) bool { return w.session == session })
	if session == session.tab.session {
		b.emit(driver.TabClosed{From: session.from()}) // its commands fail only once the listener knows why
		return
	}
	session.End()
	b.emit(driver.DocumentsChanged{From: session.from()})
}
