package cdp

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/cdp/wire"
)

// fileChooser is a file input, such as the one whose dialog was intercepted.
type fileChooser struct {
	session  *tabSession
	node     cdp.BackendNodeID
	multiple bool
}

var errOneFile = fault.New(fault.Failed, "the field takes one file, not several")

// UploadCheck looks once at whether a page took some files. It returns what a ui.ReadBack does.
type UploadCheck func(context.Context) error

// SetFiles sets an element's files if it is a file input. For any other element it returns no check.
func (t *Tab) SetFiles(ctx context.Context, element ui.Element, paths []string) (UploadCheck, error) {
	d, ref, err := t.resolve(ctx, element)
	if err != nil {
		return nil, err
	}
	field, err := callScript[*struct {
		Multiple bool `json:"multiple"`
	}](ctx, d, "fileInput", ref)
	if field == nil {
		return nil, err
	}
	object, err := d.nodeHandle(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer d.release(object)
	described, err := wire.Call(ctx, d.world.session.Session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: object})
	if err != nil {
		return nil, t.translateError(ctx, err)
	}
	input := fileChooser{session: d.world.session, node: described.Node.BackendNodeID, multiple: field.Multiple}
	return t.giveFiles(ctx, element, input, paths)
}

// ChooseFiles calls open, which clicks opener, and answers the file dialog that the page requests without showing it.
func (t *Tab) ChooseFiles(ctx context.Context, opener ui.Element, paths []string, open func() error) (UploadCheck, error) {
	defer t.interceptChooser(false)
	if err := awaitEach(ctx, t.interceptChooser(true)); err != nil {
		return nil, t.translateError(ctx, err)
	}
	if err := open(); err != nil {
		return nil, err
	}
	var chooser *fileChooser
	err := t.await(ctx, func() bool { chooser = t.chooser; return chooser != nil })
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fault.New(fault.Failed, "it was clicked, and asked for no file")
	case err != nil:
		return nil, t.translateError(ctx, err)
	case chooser.node == 0:
		return nil, fault.New(fault.Scenario, "the page uses showOpenFilePicker(), which only a headed browser's own dialog can answer")
	}
	return t.giveFiles(ctx, opener, *chooser, paths)
}

// giveFiles sets the files of an input. target is the element whose document should react.
func (t *Tab) giveFiles(ctx context.Context, target ui.Element, input fileChooser, paths []string) (UploadCheck, error) {
	if len(paths) > 1 && !input.multiple {
		return nil, errOneFile
	}
	before := t.countMutations(ctx, target)
	reply := wire.Send(input.session.Session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: input.node})
	if refusal, refused := errors.AsType[*wire.Refusal](reply.Wait(ctx, nil)); refused {
		return nil, fault.New(fault.Failed, "the field did not take the files: %s", refusal.Message)
	}
	// A working page may empty its input once it has read the files, or put converted ones in it. So neither fails the step.
	return func(ctx context.Context) error {
		changed := t.countMutations(ctx, target) != before
		names, exists := input.fileNames(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !slices.ContainsFunc(paths, func(path string) bool { return !slices.Contains(names, filepath.Base(path)) }):
			return nil
		case len(names) > 0:
			return &ui.Unconfirmed{Reason: fmt.Sprintf("the input holds %q", names)}
		case !exists:
			return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "the input went away"}
		case changed:
			return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "the input is empty again, but the page changed"}
		}
		return &ui.Unconfirmed{Reason: "the input is empty again"}
	}, t.awaitInput(ctx, reply)
}

// countMutations returns a number that changes whenever an element's document does. It is -1 once that document has gone.
func (t *Tab) countMutations(ctx context.Context, element ui.Element) int {
	count := -1
	if d, _, err := t.resolve(ctx, element); err == nil {
		count, _ = callScript[int](ctx, d, "mutations") // a document that is unloading counts as changed
	}
	return count
}

// fileNames returns the names of the files that the input holds, and whether it still exists.
func (c fileChooser) fileNames(ctx context.Context) (names []string, exists bool) {
	node, err := wire.Call(ctx, c.session.Session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: c.node})
	if err != nil {
		return nil, false
	}
	defer wire.Send(c.session.Session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: node.Object.ObjectID})
	files, err := wire.Call(ctx, c.session.Session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "function () { return [...this.files].map((file) => file.name) }",
		ObjectID:            node.Object.ObjectID, ReturnByValue: new(true),
	})
	exists = err == nil && wire.Decode(files.Result.Value, &names) == nil
	return names, exists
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
