package cdp

import (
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
	if err := start(); err != nil {
		return "", err
	}
	var got download
	err := b.await(ctx, &b.changed, func() bool {
		if len(b.downloads) > earlier {
			got = *b.downloads[earlier]
		}
		return got.guid != "" && got.state != browser.DownloadProgressStateInProgress
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded) && got.guid == "":
		return "", fault.New(fault.Failed, "it was clicked, and no download began")
	case errors.Is(err, context.DeadlineExceeded):
		return "", fault.New(fault.Failed, "the download of %q did not finish in time", got.name)
	case err != nil:
		return "", err
	case got.state != browser.DownloadProgressStateCompleted:
		return "", fault.New(fault.Failed, "the download of %q failed", got.name)
	}
	return got.moveToSuggestedName(b.downloadFolder())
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
