package web

import (
	"context"
	"slices"

	"kasmstar/backends/ui"
)

// Document implements ui.Page.
func (t *Tab) Document() string {
	return locked(t, func() string {
		if n := len(t.loading.documents); n > 0 {
			return t.loading.documents[n-1]
		}
		return string(t.id) // the tab was open before it was attached to
	})
}

// Content implements ui.Page.
func (t *Tab) Content(ctx context.Context) (ui.PageContent, error) {
	return readPage(ctx, t, func(top *document) (ui.PageContent, error) {
		current := t.Document()
		content, err := callScript[ui.PageContent](ctx, top, "content")
		content.Document, content.Unreachable = current, locked(t, func() bool { return t.loading.unreachable })
		return content, err
	})
}

// FindInFrames implements ui.Page.
func (t *Tab) FindInFrames(ctx context.Context, target ui.Locator) (*ui.Locator, error) {
	top, err := t.topDocument(ctx)
	if err != nil {
		return nil, err
	}
	at := target.SubjectIndex()
	subject := target
	subject.Links = target.Links[at:]
	path, err := top.pathToMatch(ctx, ui.Locator{Links: target.Links[:at]}, subject)
	if path == nil {
		return nil, err
	}
	target.Links = slices.Concat(target.Links[:at], path, subject.Links)
	return &target, nil
}

// pathToMatch returns the frame links that lead from a scope to the first frame in which target has a match, or nil.
func (d *document) pathToMatch(ctx context.Context, scope, target ui.Locator) ([]ui.Link, error) {
	owners, err := d.findInDocument(ctx, scope.Then(ui.Link{Kind: ui.ByFrame, Source: "iframe, frame"}), maxAnchors)
	if err != nil || owners.Count == 0 {
		return nil, err
	}
	all, err := d.frameOwners(ctx)
	for _, owner := range all {
		if !slices.ContainsFunc(owners.Elements, func(e ui.Element) bool { return localRef(e.Ref) == owner.Ref }) {
			continue
		}
		frame, err := d.enterFrame(ctx, owner.Ref)
		if err != nil {
			continue // it is loading or unloading
		}
		link := []ui.Link{{Kind: ui.ByFrame, Source: owner.Selector}}
		if found, _ := frame.findInDocument(ctx, target, 0); found.Count > 0 {
			return link, nil
		}
		if inner, _ := frame.pathToMatch(ctx, ui.Locator{}, target); inner != nil {
			return append(link, inner...), nil
		}
	}
	return nil, err
}
