package cdp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
	"kasmstar/backends/web/inject"
)

// TabInfo describes a tab, whether or not it is being driven.
type TabInfo struct {
	ID    string
	Title string
	URL   string
}

// Open opens a blank tab. Each player has its own cookies and storage.
// The player "" uses the browser's default ones.
func (b *Browser) Open(ctx context.Context, player string) (*Tab, error) {
	browserContext, err := b.contextOf(ctx, player)
	if err != nil {
		return nil, b.translateError(err)
	}
	if tab := b.driveSpareTab(ctx, browserContext); tab != nil {
		return tab, tab.emptyOldClipboard(ctx)
	}
	created, err := wire.Call(ctx, b.root, target.CreateTarget, target.CreateTargetParams{URL: blankPage, BrowserContextID: browserContext})
	if err != nil {
		return nil, b.translateError(err)
	}
	tab, err := b.drive(ctx, created.TargetID, true)
	if err != nil {
		return tab, err
	}
	return tab, tab.emptyOldClipboard(ctx)
}

func (b *Browser) contextOf(ctx context.Context, player string) (cdp.BrowserContextID, error) {
	b.mu.Lock()
	id, known := b.contexts[player]
	b.mu.Unlock()
	if known {
		return id, nil
	}
	if id = b.takeSpareContext(); id == "" {
		created, err := wire.Call(ctx, b.root, target.CreateBrowserContext, target.CreateBrowserContextParams{DisposeOnDetach: new(true)})
		if err != nil {
			return "", err
		}
		id = created.BrowserContextID
	}
	b.allowDownloads(id)
	if player == "" {
		b.likeFreshProfile(id)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.contexts[player] = id
	return id, nil
}

// playerOf returns the player that uses a browser context. The caller holds the lock.
func (b *Browser) playerOf(browserContext cdp.BrowserContextID) string {
	for player, id := range b.contexts {
		if id == browserContext {
			return player
		}
	}
	return ""
}

// Tabs lists a player's tabs. Those being driven come last, oldest first.
func (b *Browser) Tabs(ctx context.Context, player string) ([]TabInfo, error) {
	targets, err := wire.Call(ctx, b.root, target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return nil, b.translateError(err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	var tabs []TabInfo
	for _, info := range targets.TargetInfos {
		if !isTab(info) || b.isSpare(info) || b.playerOf(info.BrowserContextID) != player {
			continue
		}
		if tab := b.tabByID(info.TargetID); tab == nil || !tab.hasEnded {
			tabs = append(tabs, TabInfo{ID: string(info.TargetID), Title: info.Title, URL: info.URL})
		}
	}
	age := func(info TabInfo) int { return slices.Index(b.tabs, b.tabByID(target.ID(info.ID))) }
	slices.SortStableFunc(tabs, func(x, y TabInfo) int { return age(x) - age(y) })
	return tabs, nil
}

func isTab(info *target.Info) bool {
	return info.Type == "page" && info.Subtype == "" && !strings.HasPrefix(info.URL, "devtools://")
}

// tabByID returns a tab that is being driven, or nil. The caller holds the lock.
func (b *Browser) tabByID(id target.ID) *Tab {
	if at := slices.IndexFunc(b.tabs, func(tab *Tab) bool { return tab.id == id }); at >= 0 {
		return b.tabs[at]
	}
	return nil
}

// Drive attaches to a tab that Tabs listed. A tab that was not opened through this connection is left open at the end.
func (b *Browser) Drive(ctx context.Context, info TabInfo) (*Tab, error) {
	return b.drive(ctx, target.ID(info.ID), false)
}

func (b *Browser) drive(ctx context.Context, id target.ID, opened bool) (*Tab, error) {
	b.mu.Lock()
	tab := b.tabByID(id)
	if tab == nil {
		b.attachingTo = id
	}
	b.mu.Unlock()
	if tab == nil {
		_, err := wire.Call(ctx, b.root, target.AttachToTarget, target.AttachToTargetParams{TargetID: id, Flatten: new(true)})
		if err != nil {
			return nil, b.translateError(err)
		}
	}
	err := b.await(ctx, &b.changed, func() bool {
		if tab = b.tabByID(id); tab != nil {
			tab.owned = tab.owned || opened
		}
		return tab != nil
	})
	if err != nil {
		return nil, err
	}
	return tab, tab.translateError(ctx, tab.prepareReply.Wait(ctx, nil))
}

// handleAttached sets up a new frame, tab or worker. It resumes and detaches from a tab that is not to be driven.
func (b *Browser) handleAttached(parent *tabSession, event target.EventAttachedToTarget) {
	info := event.TargetInfo
	session := &tabSession{Session: b.conn.Session(event.SessionID), frame: cdp.FrameID(info.TargetID)}
	opener := b.tabByID(info.OpenerID)
	switch {
	case parent != nil && info.Type == "iframe":
		session.tab = parent.tab
		b.prepare(session)
	case info.Type == "worker":
		b.prepareDedicatedWorker(session.Session, info)
	case parent != nil:
		wire.Send(session.Session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	case isWebWorker(info):
		b.prepareWorker(session.Session, info)
	case isTab(info) && !b.isSpare(info) && b.tabByID(info.TargetID) == nil &&
		(b.process != nil || opener != nil || info.TargetID == b.attachingTo):
		tab := newTab(b, session, info)
		tab.owned = b.process != nil || opener != nil && event.WaitingForDebugger
		tab.opener = opener
		b.tabs = append(b.tabs, tab)
		tab.prepareReply = b.prepare(session)
		b.changed.Fire()
	default:
		wire.Send(session.Session, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		wire.Send(b.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: event.SessionID})
	}
}

// prepare sets a session up and resumes its target. It returns the reply to the last command.
func (b *Browser) prepare(session *tabSession) *wire.Reply {
	b.sessions[session.ID] = session
	s := session.Session
	wire.Send(s, page.Enable, page.EnableParams{})
	wire.Send(s, inspector.Enable, cdp.Empty{})
	wire.Send(s, runtime.Enable, cdp.Empty{})
	wire.Send(s, cdplog.Enable, cdp.Empty{})
	b.enableNetwork(s)
	wire.Send(s, runtime.AddBinding, runtime.AddBindingParams{Name: inject.Binding, ExecutionContextName: inject.World})
	wire.Send(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: inject.Script(), WorldName: inject.World,
	})
	// A worker or a worklet starts paused even if the filter excludes it, and then nothing could resume it.
	wire.Send(s, target.SetAutoAttach, autoAttach(target.Filter{{Type: "service_worker", Exclude: true}, {}}))
	if session == session.tab.session {
		// Without this a background tab gets no animation frames, and has no focused element.
		wire.Send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	b.preparePlayer(session)
	if b.recording != nil {
		runInEveryDocument(s, b.recording.script)
	}
	if b.pausedRequests(s, session.tab) != nil {
		b.intercept(s, session.tab)
	}
	return wire.Send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (b *Browser) handleDetached(id target.SessionID) {
	if w, known := b.workers[id]; known {
		delete(b.workers, id)
		w.End()
	}
	session := b.sessions[id]
	if session == nil {
		return
	}
	delete(b.sessions, id)
	tab := session.tab
	if session == tab.session {
		tab.end(ui.Exit{Normal: tab.closing || tab.opener != nil})
	}
	session.End()
	tab.forgetWorlds(func(w world) bool { return w.session == session })
	tab.changed.Fire()
}

// translateError gives a fault kind to the error of a command that was sent to the browser itself.
func (b *Browser) translateError(err error) error {
	if errors.Is(err, wire.ErrGone) {
		return errBrowserGone
	}
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		return fault.New(fault.Environment, "the browser refused %w", refusal)
	}
	return err
}
