package web

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/web/driver"
)

type download struct {
	id, name string
	hasEnded bool
	// path is where the browser has saved it, or "".
	path string
}

func (b *Browser) downloadFolder() string { return filepath.Join(b.folder, "downloads") }

func (b *Browser) handleDownload(event driver.Event) {
	switch e := event.(type) {
	case driver.DownloadBegan:
		b.downloads = append(b.downloads, &download{id: e.ID, name: e.Name})
		b.changed.Fire()
	case driver.DownloadEnded:
		if at := slices.IndexFunc(b.downloads, func(d *download) bool { return d.id == e.ID && !d.hasEnded }); at >= 0 {
			b.downloads[at].hasEnded, b.downloads[at].path = true, e.Path
			b.changed.Fire()
		}
	}
}

// Download calls start and waits for the download that it triggers. It returns the path of the file,
// which has the name that the page gave it. The file is removed when the Browser closes.
func (t *Tab) Download(ctx context.Context, start func() error) (string, error) {
	b := t.browser
	earlier := locked(t, func() int { return len(b.downloads) })
	awaited := &awaitedDownload{tab: t, earlierTabs: locked(t, func() int { return len(b.tabs) }), linked: map[driver.FrameID]bool{}}
	defer func() { t.setAwaited(nil) }()
	if err := t.setAwaited(awaited)(ctx); err != nil {
		return "", b.translateError(err)
	}
	if d, err := t.topDocument(ctx); err == nil && callScriptNoResult(ctx, d, "saveBlobs", true) == nil {
		defer d.send(`([on]) => kasmstar.answer("saveBlobs", [on])`, false)
	}
	if err := start(); err != nil {
		return "", err
	}
	got, err := awaited.wait(ctx, earlier)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && got.id == "":
		return "", fault.New(fault.Failed, "it was clicked, and no download began%s", awaited.describeLoads())
	case errors.Is(err, context.DeadlineExceeded):
		return "", fault.New(fault.Failed, "the download of %q did not finish in time", got.name)
	case err != nil:
		return "", err
	case got.path == "":
		return "", fault.New(fault.Failed, "the download of %q failed", got.name)
	}
	return got.moveToSuggestedName(b.downloadFolder())
}

// setAwaited begins or ends the wait for a download.
func (t *Tab) setAwaited(awaited *awaitedDownload) driver.Pending {
	return locked(t, func() driver.Pending {
		t.browser.awaited = awaited
		return t.driver.AwaitDownload(awaited != nil)
	})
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
			return shown != nil || got.hasEnded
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

// moveToSuggestedName moves the file into a folder of its own, under the page's name for it.
func (d download) moveToSuggestedName(downloads string) (string, error) {
	folder, err := os.MkdirTemp(downloads, "")
	if err != nil {
		return "", err
	}
	named := filepath.Join(folder, filepath.Base(filepath.Clean("/"+d.name)))
	if err := os.Rename(d.path, named); err != nil {
		return "", fmt.Errorf("the browser saved %q where it cannot be read from here: %w", d.name, err)
	}
	return named, nil
}
