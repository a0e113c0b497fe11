package cdp

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// fileChooser is a file dialog that a page requested, and that was intercepted.
type fileChooser struct {
	session  *tabSession
	node     cdp.BackendNodeID
	multiple bool
}

var errOneFile = fault.New(fault.Failed, "the field takes one file, not several")

// SetFiles sets an element's files if it is a file input, and reports whether it is one.
func (t *Tab) SetFiles(ctx context.Context, element ui.Element, paths []string) (bool, error) {
	d, ref, err := t.resolve(ctx, element)
	if err != nil {
		return false, err
	}
	field, err := callScript[*struct {
		Multiple bool `json:"multiple"`
	}](ctx, d, "fileInput", ref)
	if field == nil {
		return false, err
	}
	if len(paths) > 1 && !field.Multiple {
		return true, errOneFile
	}
	object, err := d.nodeHandle(ctx, ref)
	if err != nil {
		return true, err
	}
	defer d.release(object)
	return true, t.setInputFiles(ctx, d.world.session, dom.SetFileInputFilesParams{Files: paths, ObjectID: object})
}

// ChooseFiles calls open, and answers the file dialog that the page requests without showing it.
func (t *Tab) ChooseFiles(ctx context.Context, paths []string, open func() error) error {
	defer t.interceptChooser(false)
	if err := awaitEach(ctx, t.interceptChooser(true)); err != nil {
		return t.translateError(ctx, err)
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
		return t.translateError(ctx, err)
	case chooser.node == 0:
		return fault.New(fault.Scenario, "the page uses showOpenFilePicker(), which only a headed browser's own dialog can answer")
	case len(paths) > 1 && !chooser.multiple:
		return errOneFile
	}
	return t.setInputFiles(ctx, chooser.session, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: chooser.node})
}

func (t *Tab) setInputFiles(ctx context.Context, session *tabSession, params dom.SetFileInputFilesParams) error {
	reply := wire.Send(session.Session, dom.SetFileInputFiles, params)
	if refusal, refused := errors.AsType[*wire.Refusal](reply.Wait(ctx, nil)); refused {
		return fault.New(fault.Failed, "the field did not take the files: %s", refusal.Message)
	}
	return t.awaitInput(ctx, reply)
}

func (t *Tab) interceptChooser(on bool) []*wire.Reply {
	return locked(t, func() (replies []*wire.Reply) {
		t.chooser = nil
		for _, session := range t.browser.sessions {
			if session.tab == t {
				replies = append(replies, wire.Send(session.Session, page.SetInterceptFileChooserDialog,
					page.SetInterceptFileChooserDialogParams{Enabled: on}))
			}
		}
		return replies
	})
}
