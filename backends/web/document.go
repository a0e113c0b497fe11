package web

import (
	"context"
	"slices"
	"strings"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
)

// document is the top document of a page, or a frame's document with the path to it.
type document struct {
	tab   *Tab
	world driver.Document
	// A frame's document has a parent. owner is the ref of its frame element in that parent.
	parent *document
	owner  string
}

// topDocument returns the page's top document, after any navigation in progress has committed.
func (t *Tab) topDocument(ctx context.Context) (*document, error) {
	if err := t.awaitCommit(ctx); err != nil {
		return nil, t.translateError(ctx, err)
	}
	if err := t.checkGaps(); err != nil {
		return nil, err
	}
	w, err := t.driver.Document(ctx)
	return &document{tab: t, world: w}, t.translateError(ctx, err)
}

// enterFrame returns the document of a frame element.
func (d *document) enterFrame(ctx context.Context, owner string) (*document, error) {
	w, err := d.world.Enter(ctx, owner)
	return &document{tab: d.tab, world: w, parent: d, owner: owner}, d.translateError(ctx, err)
}

// frameOwner is a frame element: its local ref, and a selector that finds it.
type frameOwner struct {
	Ref      string `json:"ref"`
	Selector string `json:"selector"`
}

func (d *document) frameOwners(ctx context.Context) ([]frameOwner, error) {
	return callScript[[]frameOwner](ctx, d, "frameOwners")
}

// refSeparator joins the parts of an Element.Ref: the refs of the frame elements that lead to it, and then its local ref.
const refSeparator = "/"

func (d *document) ref(local string) string {
	if d.parent == nil {
		return local
	}
	return d.parent.ref(d.owner) + refSeparator + local
}

func localRef(ref string) string { return ref[strings.LastIndex(ref, refSeparator)+1:] }

// resolve returns an element's document and its local ref in that document.
func (t *Tab) resolve(ctx context.Context, element ui.Element) (*document, string, error) {
	path := strings.Split(element.Ref, refSeparator)
	d, err := t.topDocument(ctx)
	for _, owner := range path[:len(path)-1] {
		if err == nil {
			d, err = d.enterFrame(ctx, owner)
		}
	}
	return d, path[len(path)-1], err
}

// withAncestors lists the document and its ancestors, innermost first.
func (d *document) withAncestors() []*document {
	if d == nil {
		return nil
	}
	return slices.Concat([]*document{d}, d.parent.withAncestors())
}
