package cdp

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// browserContext is what has been chosen for a context. The browser's lock guards it.
type browserContext struct {
	options driver.PageOptions
	clock   string
	// awaitsDownload is set while its new tabs must pause the responses of documents.
	awaitsDownload bool
	// departures counts how often one of its sessions has left a process.
	departures int
}

// contextOf returns the ID of a target's context, or "" for the default one and for any that is not in use. The caller holds the lock.
func (b *chromium) contextOf(info *target.Info) driver.ContextID {
	if id := driver.ContextID(info.BrowserContextID); b.contexts[id] != nil {
		return id
	}
	return ""
}

// sessionsOf lists the sessions of a context's tabs and frames. The caller holds the lock.
func (b *chromium) sessionsOf(id driver.ContextID) (sessions []*tabSession) {
	for _, session := range b.sessions {
		if session.tab.context == id && !session.tab.hasEnded {
			sessions = append(sessions, session)
		}
	}
	return sessions
}

func (b *chromium) NewContext(ctx context.Context, spare bool) (driver.ContextID, error) {
	created, err := call(ctx, b.root, target.CreateBrowserContext, target.CreateBrowserContextParams{DisposeOnDetach: new(!spare)})
	return driver.ContextID(created.BrowserContextID), err
}

func (b *chromium) UseContext(_ context.Context, id driver.ContextID, isMain bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.contexts[id] = &browserContext{}
	b.allowDownloads(id)
	if isMain {
		// This is the one difference that a page sees from a fresh profile: notifications start out denied in a context.
		send(b.root, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: browser.PermissionSettingPrompt,
			BrowserContextID: cdp.BrowserContextID(id),
		})
	}
	return nil
}

func (b *chromium) RemoveContexts(ctx context.Context, ids []driver.ContextID) error {
	b.mu.Lock()
	b.closing = true
	sessions := slices.Collect(maps.Values(b.sessions))
	b.mu.Unlock()
	if err := stopScripts(ctx, sessions); err != nil {
		return err
	}
	for _, id := range ids {
		params := target.DisposeBrowserContextParams{BrowserContextID: cdp.BrowserContextID(id)}
		if _, err := call(ctx, b.root, target.DisposeBrowserContext, params); err != nil {
			return err
		}
	}
	return nil
}

// stopScripts checks that each page answers, and keeps it from running its unload handlers. Those could sign a user out
// or save a draft, which a page in a browser that is killed never does.
func stopScripts(ctx context.Context, sessions []*tabSession) error {
	var replies []*wire.Reply
	for _, s := range sessions {
		replies = append(replies,
			send(s.Session, runtime.Evaluate, runtime.EvaluateParams{Expression: "0"}),
			send(s.Session, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	}
	for _, reply := range replies {
		// A refusal is an answer too, and a frame may just have gone.
		if err := reply.Wait(ctx, nil); errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	return nil
}

func (b *chromium) Leave(ctx context.Context, spare driver.FrameID) error {
	pipe := b.conn.Session("")
	_, err := call(ctx, pipe, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: target.SessionID(b.root.ID)})
	if err != nil {
		return err
	}
	// The browser sends nothing after this reply, so the next borrower starts at the beginning of a message.
	left, err := call(ctx, pipe, target.GetTargets, target.GetTargetsParams{})
	isLeft := func(info *target.Info) bool { return isTab(info) && driver.FrameID(info.TargetID) != spare }
	if err == nil && slices.ContainsFunc(left.TargetInfos, isLeft) {
		return driver.ErrTabsLeft
	}
	return err
}
