package cdp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/cdp/wire"
)

type download struct {
	guid  string
	name  string
	state browser.DownloadProgressState
}

func (b *Browser) downloadFolder() string { return filepath.Join(b.folder, "downloads") }

func (b *Browser) allowDownloads(browserContext cdp.BrowserContextID) *wire.Reply {
	return wire.Send(b.root, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllowAndName, BrowserContextID: browserContext,
		DownloadPath: b.downloadFolder(), EventsEnabled: new(true),
	})
}

func (b *Browser) handleDownload(event wire.Event) {
	wire.On(event, browser.DownloadWillBegin, func(e browser.EventDownloadWillBegin) {
		b.downloads = append(b.downloads, &download{
			guid: e.GUID, name: e.SuggestedFilename, state: browser.DownloadProgressStateInProgress,
		})
		b.changed.Fire()
	})
	wire.On(event, browser.DownloadProgress, func(e browser.EventDownloadProgress) {
		if at := slices.IndexFunc(b.downloads, func(d *download) bool { return d.guid == e.GUID }); at >= 0 {
			b.downloads[at].state = e.State
			b.changed.Fire()
		}
	})
}

// Download calls start and waits for the download that it triggers. It returns the path of the file,
// which has the name that the page gave it. The file is removed when the Browser closes.
func (t *Tab) Download(ctx context.Context, start func() error) (string, error) {
	b := t.browser
	if b.process == nil && t.player == "" {
		// In an attached browser only this download is redirected. The owner's others go to their usual folder.
		if err := b.allowDownloads("").Wait(ctx, nil); err != nil {
			return "", b.translateError(err)
		}
		defer wire.Send(b.root, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
			Behavior: browser.SetDownloadBehaviorBehaviorDefault,
		})
	}
	earlier := locked(t, func() int { return len(b.downloads) })
	awaited := &awaitedDownload{tab: t, earlierTabs: locked(t, func() int { return len(b.tabs) }), linked: map[cdp.FrameID]bool{}}
	defer b.setAwaited(nil)
	// The click reports a page that does not answer.
	_ = awaitEach(ctx, b.setAwaited(awaited))
	if d, err := t.topDocument(ctx); err == nil && callScriptNoResult(ctx, d, "saveBlobs", true) == nil {
		defer d.send(`([on]) => kasmstar.answer("saveBlobs", [on])`, true, false)
	}
	if err := start(); err != nil {
		return "", err
	}
	got, err := awaited.wait(ctx, earlier)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && got.guid == "":
		return "", fault.New(fault.Failed, "it was clicked, and no download began%s", awaited.describeLoads())
	case errors.Is(err, context.DeadlineExceeded):
		return "", fault.New(fault.Failed, "the download of %q did not finish in time", got.name)
	case err != nil:
		return "", err
	case got.state != browser.DownloadProgressStateCompleted:
		return "", fault.New(fault.Failed, "the download of %q failed", got.name)
	}
	return got.moveToSuggestedName(b.downloadFolder())
}

// setAwaited begins or ends the wait for a download, and returns the replies of the tabs that it concerns.
func (b *Browser) setAwaited(awaited *awaitedDownload) (replies []*wire.Reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	concerned := cmp.Or(awaited, b.awaited)
	b.awaited = awaited
	for _, session := range b.sessions {
		if concerned.covers(session.tab) {
			replies = append(replies, b.intercept(session.Session, session.tab))
		}
	}
	return replies
}

// wait waits for the end of the first download after the earlier ones.
func (a *awaitedDownload) wait(ctx context.Context, earlier int) (got download, err error) {
	b := a.tab.browser
	var saved *Tab
	for {
		var shown *Tab
		err = b.await(ctx, &b.changed, func() bool {
			if len(b.downloads) > earlier {
				got = *b.downloads[earlier]
			} else if len(a.shown) > 0 {
				shown, a.shown = a.shown[0], a.shown[1:]
			}
			return shown != nil || got.guid != "" && got.state != browser.DownloadProgressStateInProgress
		})
		if shown == nil {
			break
		}
		if shown.saveShownFile(ctx) == nil {
			saved = shown
		}
	}
	// The page is left as a download would have left it.
	if err == nil && saved == a.tab {
		_, err = saved.NavigateHistory(ctx, -1, Loaded)
	} else if err == nil && saved != nil {
		err = saved.Close(ctx)
	}
	return got, err
}

// describeLoads says what the click has loaded in place of a file, as the end of a sentence.
func (a *awaitedDownload) describeLoads() string {
	if address := locked(a.tab, func() string { return a.loaded }); address != "" {
		return "; the browser showed " + address
	}
	return ""
}

// moveToSuggestedName moves the file, which the browser named by its GUID, into a folder of its own under the page's name for it.
func (d download) moveToSuggestedName(folder string) (string, error) {
	saved := filepath.Join(folder, filepath.Base(d.guid))
	named := filepath.Join(saved+".d", filepath.Base(filepath.Clean("/"+d.name)))
	if err := os.MkdirAll(saved+".d", 0o700); err != nil {
		return "", err
	}
	if err := os.Rename(saved, named); err != nil {
		return "", fmt.Errorf("the browser saved %q where it cannot be read from here: %w", d.name, err)
	}
	return named, nil
}
