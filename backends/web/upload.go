package web

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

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
	input, err := d.world.FileInput(ctx, ref)
	if err != nil {
		return nil, d.translateError(ctx, err)
	}
	return t.giveFiles(ctx, element, input, field.Multiple, paths)
}

// ChooseFiles calls open, which clicks opener, and answers the file dialog that the page requests without showing it.
func (t *Tab) ChooseFiles(ctx context.Context, opener ui.Element, paths []string, open func() error) (UploadCheck, error) {
	defer func() { t.interceptChooser(false) }()
	if err := t.interceptChooser(true)(ctx); err != nil {
		return nil, t.translateError(ctx, err)
	}
	if err := open(); err != nil {
		return nil, err
	}
	var chooser *driver.ChooserOpened
	err := t.await(ctx, func() bool { chooser = t.chooser; return chooser != nil })
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fault.New(fault.Failed, "it was clicked, and no file chooser opened")
	case err != nil:
		return nil, t.translateError(ctx, err)
	case chooser.Input == nil:
		return nil, fault.New(fault.Scenario, "the page uses showOpenFilePicker(), which only a headed browser's own dialog can answer")
	}
	return t.giveFiles(ctx, opener, chooser.Input, chooser.Multiple, paths)
}

// giveFiles sets the files of an input. target is the element whose document should react.
func (t *Tab) giveFiles(
	ctx context.Context, target ui.Element, input driver.FileInput, multiple bool, paths []string,
) (UploadCheck, error) {
	if len(paths) > 1 && !multiple {
		return nil, errOneFile
	}
	before := t.countMutations(ctx, target)
	err := input.SetFiles(paths).Wait(ctx, nil)
	if refusal, refused := errors.AsType[*wire.Refusal](err); refused {
		return nil, fault.New(fault.Failed, "the field did not take the files: %s", refusal.Message)
	}
	// A working page may empty its input once it has read the files, or put converted ones in it. So neither fails the step.
	return func(ctx context.Context) error {
		changed := t.countMutations(ctx, target) != before
		names, exists := fileNames(ctx, input)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !slices.ContainsFunc(paths, func(path string) bool { return !slices.Contains(names, filepath.Base(path)) }):
			return nil
		case len(names) > 0:
			return &ui.Unconfirmed{Reason: fmt.Sprintf("the input holds %q", names)}
		case !exists:
			return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "the input is no longer in the page"}
		case changed:
			return &ui.Unconfirmed{Evidence: ui.Reacted, Reason: "the input is empty again, but the page changed"}
		}
		return &ui.Unconfirmed{Reason: "the input is empty again"}
	}, t.inputError(ctx, err)
}

// countMutations returns a number that changes whenever an element's document does. It is -1 once that document has gone.
func (t *Tab) countMutations(ctx context.Context, element ui.Element) int {
	count := -1
	if d, _, err := t.resolve(ctx, element); err == nil {
		count, _ = callScript[int](ctx, d, "mutations") // a document that is unloading counts as changed
	}
	return count
}

// fileNames returns the names of the files that an input holds, and whether it still exists.
func fileNames(ctx context.Context, input driver.FileInput) (names []string, exists bool) {
	encoded, err := input.Call(ctx, "function () { return [...this.files].map((file) => file.name) }")
	exists = err == nil && wire.Decode(encoded, &names) == nil
	return names, exists
}

func (t *Tab) interceptChooser(on bool) driver.Pending {
	return locked(t, func() driver.Pending {
		t.chooser, t.choosesFiles = nil, on
		return t.driver.InterceptChooser(on)
	})
}
