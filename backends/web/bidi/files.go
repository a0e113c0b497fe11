package bidi

import (
	"context"
	"os"
	"path/filepath"
	"regexp"

	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/wire"
)

// fileInput implements driver.FileInput.
type fileInput struct {
	document document
	element  remoteValue
}

func (d document) FileInput(ctx context.Context, ref string) (driver.FileInput, error) {
	node, err := d.partOf(ctx, ref, "", "node")
	return fileInput{d, remoteValue{SharedID: node.SharedID}}, err
}

func (f fileInput) SetFiles(paths []string) *wire.Reply {
	return f.document.frame.tab.session.Send("input.setFiles", struct {
		inFrame
		Element remoteValue `json:"element"`
		Files   []string    `json:"files"`
	}{inFrame{f.document.frame.id}, f.element, paths})
}

func (f fileInput) Call(ctx context.Context, function string) (wire.JSON, error) {
	value, err := f.document.valueOf(ctx, f.document.send(script{
		Function: "function () { return JSON.stringify((" + function + ").call(this)) }", This: &f.element,
	}))
	return value.json(), err
}

// InterceptChooser has nothing to do, because the browser reports every file dialog and shows none.
func (t *tab) InterceptChooser(bool) driver.Pending { return driver.Each() }

type downloadEvent struct {
	navigationEvent
	Name string `json:"suggestedFilename"`
	Path string `json:"filepath"`
}

func (e downloadEvent) id() string { return string(e.Context) + " " + e.URL }

func (b *firefox) handleFiles(event wire.Message) {
	onFrame(b, event, "input.fileDialogOpened", func(f *frame, e struct {
		inFrame
		Element  remoteValue `json:"element"`
		Multiple bool        `json:"multiple"`
	}) {
		input := fileInput{document{f, f.documents}, remoteValue{SharedID: e.Element.SharedID}}
		b.emit(driver.ChooserOpened{From: f.from(), Input: input, Multiple: e.Multiple})
	})
	wire.On(event, "browsingContext.downloadWillBegin", func(e downloadEvent) {
		b.emit(driver.DownloadBegan{ID: e.id(), Name: b.pagesName(e.Name)})
		if f := b.frames[e.Context]; f != nil && f.pending != nil && f.pending.id == e.Navigation {
			f.pending.isDownload = true
			b.abandon(f, e.Navigation)
		}
	})
	wire.On(event, "browsingContext.downloadEnd", func(e downloadEvent) { b.emit(driver.DownloadEnded{ID: e.id(), Path: e.Path}) })
}

var numberedName = regexp.MustCompile(`^(.*)\(\d+\)((?:\.\w+){0,2})$`)

// pagesName removes the number that the browser adds to a name while an earlier download has it.
func (b *firefox) pagesName(name string) string {
	plain := numberedName.ReplaceAllString(name, "$1$2")
	if _, err := os.Stat(filepath.Join(b.client.Downloads, plain)); err != nil {
		return name
	}
	return plain
}

func (t *tab) AwaitDownload(on bool) driver.Pending {
	b := t.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	t.context.awaitsDownload, t.awaitsDownload = on, on
	for _, f := range b.frames {
		f.tab.awaitsDownload = f.tab.awaitsDownload && on
	}
	return b.intercept()
}
