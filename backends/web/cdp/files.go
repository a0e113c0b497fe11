package cdp

import (
	"context"
	"path/filepath"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// fileInput implements driver.FileInput.
type fileInput struct {
	session *wire.Session
	node    cdp.BackendNodeID
}

func (w *world) FileInput(ctx context.Context, ref string) (driver.FileInput, error) {
	node, err := w.nodeOf(ctx, ref)
	if err != nil {
		return nil, err
	}
	return fileInput{w.session.Session, node.BackendNodeID}, nil
}

func (f fileInput) SetFiles(paths []string) *wire.Reply {
	return send(f.session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: f.node})
}

func (f fileInput) Call(ctx context.Context, function string) (wire.JSON, error) {
	node, err := call(ctx, f.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: f.node})
	if err != nil {
		return nil, err
	}
	defer release(f.session, node.Object.ObjectID)
	result, err := objectOf(ctx, send(f.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: function, ObjectID: node.Object.ObjectID, ReturnByValue: new(true),
	}))
	if err != nil {
		return nil, err
	}
	return result.Value, nil
}

func (t *tab) InterceptChooser(on bool) driver.Pending {
	return sendToEachSession(t, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: on})
}

func (s *tabSession) handleChooser(event wire.Message) {
	on(event, page.FileChooserOpened, func(e page.EventFileChooserOpened) {
		opened := driver.ChooserOpened{From: s.from(), Multiple: e.Mode == page.FileChooserOpenedModeSelectMultiple}
		if e.BackendNodeID != 0 {
			opened.Input = fileInput{s.Session, e.BackendNodeID}
		}
		s.tab.browser.emit(opened)
	})
}

func (b *chromium) allowDownloads(in driver.ContextID) *wire.Reply {
	return send(b.root, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllowAndName, BrowserContextID: cdp.BrowserContextID(in),
		DownloadPath: b.client.Downloads, EventsEnabled: new(true),
	})
}

func (b *chromium) handleDownload(event wire.Message) {
	on(event, browser.DownloadWillBegin, func(e browser.EventDownloadWillBegin) {
		b.emit(driver.DownloadBegan{ID: e.GUID, Name: e.SuggestedFilename})
	})
	on(event, browser.DownloadProgress, func(e browser.EventDownloadProgress) {
		switch e.State {
		case browser.DownloadProgressStateCompleted:
			b.emit(driver.DownloadEnded{ID: e.GUID, Path: filepath.Join(b.client.Downloads, filepath.Base(e.GUID))})
		case browser.DownloadProgressStateCanceled:
			b.emit(driver.DownloadEnded{ID: e.GUID})
		}
	})
}

func (t *tab) AwaitDownload(on bool) driver.Pending {
	b := t.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	var required, replies []*wire.Reply
	// In an attached browser only this download is redirected. The owner's others go to their usual folder.
	if isOwners := b.link == nil && t.context == ""; isOwners && on {
		required = append(required, b.allowDownloads(""))
	} else if isOwners {
		send(b.root, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDefault})
	}
	b.contexts[t.context].awaitsDownload = on
	for _, each := range b.tabs {
		if each == t || each.awaitsDownload && !on {
			each.awaitsDownload = on
			for _, session := range each.sessions() {
				replies = append(replies, b.intercept(session.Session, each))
			}
		}
	}
	return func(ctx context.Context) error {
		if err := wire.WaitAll(ctx, required...); err != nil {
			return err
		}
		_ = driver.Each(replies...)(ctx) // the click reports a page that does not answer
		return nil
	}
}
