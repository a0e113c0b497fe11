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
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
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
		b.downloads = append(b.downloads, &download{guid: e.GUID, name: e.SuggestedFilename, state: browser.DownloadProgressStateInProgress})
		b.changed.Fire()
	})
	wire.On(event, browser.DownloadProgress, func(e browser.EventDownloadProgress) {
		if at := slices.IndexFunc(b.downloads, func(d *download) bool { return d.guid == e.GUID }); at >= 0 {
			b.downloads[at].state = e.State
			b.changed.Fire()
		}
	})
}

// Download calls start, waits for the download that it sets off, and returns
// the file, under the name that the page gave it. The file lasts as long as the Browser.
func (t *Tab) Download(ctx context.Context, start func() error) (string, error) {
	b := t.browser
	if b.process == nil && t.player == "" {
		// Only for this one: the rest of its owner's downloads go where they always did.
		if err := b.allowDownloads("").Wait(ctx, nil); err != nil {
			return "", b.explain(err)
		}
		defer wire.Send(b.root, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDefault})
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
	return got.keep(b.downloadFolder())
}

func (d download) keep(folder string) (string, error) {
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

// fileChooser is a file dialog that a page asked for, and that was not shown.
type fileChooser struct {
	session  *tabSession
	node     cdp.BackendNodeID
	multiple bool
}

var errOneFile = fault.New(fault.Failed, "the field takes one file, not several")

// SetFiles gives files to an element if it is a file input, and reports whether it is.
func (t *Tab) SetFiles(ctx context.Context, element ui.Element, paths []string) (bool, error) {
	d, ref, err := t.resolve(ctx, element)
	if err != nil {
		return false, err
	}
	field, err := ask[*struct {
		Multiple bool `json:"multiple"`
	}](ctx, d, "fileInput", ref)
	if field == nil {
		return false, err
	}
	if len(paths) > 1 && !field.Multiple {
		return true, errOneFile
	}
	object, err := d.node(ctx, ref)
	if err != nil {
		return true, err
	}
	defer d.release(object)
	return true, t.giveFiles(ctx, d.world.session, dom.SetFileInputFilesParams{Files: paths, ObjectID: object})
}

// ChooseFiles calls open, and answers the file dialog that it asks for without showing it.
func (t *Tab) ChooseFiles(ctx context.Context, paths []string, open func() error) error {
	defer t.interceptChooser(false)
	if err := awaitEach(ctx, t.interceptChooser(true)); err != nil {
		return t.explain(ctx, err)
	}
	if err := open(); err != nil {
		return err
	}
	var chooser *fileChooser
	err := t.await(ctx, func() bool { chooser = t.chooser; return chooser != nil })
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Failed, "it was clicked, and asked for no file")
	case err != nil:
		return t.explain(ctx, err)
	case chooser.node == 0:
		return fault.New(fault.Scenario, "the page uses showOpenFilePicker(), which only a headed browser's own dialog can answer")
	case len(paths) > 1 && !chooser.multiple:
		return errOneFile
	}
	return t.giveFiles(ctx, chooser.session, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: chooser.node})
}

func (t *Tab) giveFiles(ctx context.Context, session *tabSession, params dom.SetFileInputFilesParams) error {
	reply := wire.Send(session.Session, dom.SetFileInputFiles, params)
	if refusal, refused := errors.AsType[*wire.Refusal](reply.Wait(ctx, nil)); refused {
		return fault.New(fault.Failed, "the field did not take the files: %s", refusal.Message)
	}
	return t.delivered(ctx, reply)
}

func (t *Tab) interceptChooser(on bool) []*wire.Reply {
	return locked(t, func() (replies []*wire.Reply) {
		t.chooser = nil
		for _, session := range t.browser.sessions {
			if session.tab == t {
				replies = append(replies, wire.Send(session.Session, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: on}))
			}
		}
		return replies
	})
}
