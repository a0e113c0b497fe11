package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
)

// maxAnchors limits the frames that one link enters, and the anchors that are passed between documents.
const maxAnchors = 200

// findResult is the injected script's result for a locator.
type findResult struct {
	Count        int          `json:"count"`
	Elements     []ui.Element `json:"elements"`
	NoScope      bool         `json:"noScope"`
	Partial      string       `json:"partial"`
	Unproven     string       `json:"unproven"`
	SkippedInert bool         `json:"skippedInert"`
	// Parsing is set when the document is still being parsed.
	Parsing bool `json:"parsing"`
	// AwaitsParsing is like Parsing, but is set only for a few seconds.
	AwaitsParsing bool `json:"awaitsParsing"`
}

var errStillParsing = ui.Obstructed("the page is still loading")

// Supports implements ui.Elements.
func (t *Tab) Supports(ui.LinkKind) bool { return true }

// Find implements ui.Elements. Only a ByFrame link enters a frame.
func (t *Tab) Find(ctx context.Context, target ui.Locator, limit int) (ui.Found, error) {
	return readPage(ctx, t, func(top *document) (ui.Found, error) {
		// Nothing would match in the browser's own error page, and that must not count as absence.
		if l := locked(t, func() loadState { return t.loading }); l.unreachable {
			return ui.Found{}, ui.Obstructed("%s could not be loaded", l.url)
		}
		return top.find(ctx, target, limit)
	})
}

// readPage calls read, and calls it again if the document was replaced or incomplete.
// Neither case may be mistaken for an empty result.
func readPage[T any](ctx context.Context, t *Tab, read func(top *document) (T, error)) (T, error) {
	for {
		var result T
		changed := t.changed.Next()
		top, err := t.topDocument(ctx)
		if err == nil {
			result, err = read(top)
		}
		// If the last input started a navigation, its event arrives before the reply to the read.
		if err == nil && locked(t, t.loading.inProgress) {
			continue
		}
		if !errors.Is(err, errDocumentGone) && !errors.Is(err, errStillParsing) {
			return result, err
		}
		if waitForChange(ctx, changed) != nil {
			return result, err
		}
	}
}

// find leaves inert elements out, unless nothing else matches. They still show, so they are not absent.
func (d *document) find(ctx context.Context, target ui.Locator, limit int) (ui.Found, error) {
	l := &lookup{inert: inject.SkipInert}
	found, err := l.find(ctx, d, target, limit)
	if err == nil && found.Count == 0 && l.skippedInert {
		l = &lookup{inert: inject.KeepInert}
		found, err = l.find(ctx, d, target, limit)
	}
	found.SkippedInert, found.Loading = l.skippedInert, l.loading
	return found, err
}

// findInDocument enters no frame, and finds inert elements too.
func (d *document) findInDocument(ctx context.Context, target ui.Locator, limit int) (ui.Found, error) {
	return (&lookup{inert: inject.KeepInert}).findInDocument(ctx, d, target, limit)
}

// lookup is one evaluation of a locator, in all the documents that it enters.
type lookup struct {
	inert                 inject.InertRule
	skippedInert, loading bool
}

func (l *lookup) find(ctx context.Context, d *document, target ui.Locator, limit int) (ui.Found, error) {
	// Refinements that follow a frame link choose among the frames.
	end := slices.IndexFunc(target.Links, func(link ui.Link) bool { return link.Kind == ui.ByFrame }) + 1
	for end > 0 && end < len(target.Links) && target.Links[end].Kind.Refines() {
		end++
	}
	if end == 0 || end == len(target.Links) {
		return l.findInDocument(ctx, d, target, limit)
	}
	outer, inner := target, target
	outer.Links, inner.Links = target.Links[:end], target.Links[end:]
	owners, err := l.findInDocument(ctx, d, outer, maxAnchors)
	if err != nil || owners.Count == 0 {
		return ui.Found{NoScope: true}, err
	}
	frames := make([]*document, len(owners.Elements))
	for i, owner := range owners.Elements {
		if frames[i], err = d.enterFrame(ctx, localRef(owner.Ref)); err != nil {
			return ui.Found{}, err
		}
		if err := frames[i].loadIfLazy(ctx, owner); err != nil {
			return ui.Found{}, err
		}
	}
	found, err := l.findAcross(ctx, frames, inner, limit)
	for _, owner := range owners.Elements {
		for i, element := range found.Elements {
			if owner.Inert != "" && strings.HasPrefix(element.Ref, owner.Ref+refSeparator) {
				found.Elements[i].Inert = owner.Inert
			}
		}
	}
	return found, err
}

// loadIfLazy scrolls to a lazy frame that is still blank, since nothing else will load it. It then returns errStillParsing.
func (d *document) loadIfLazy(ctx context.Context, owner ui.Element) error {
	if source := owner.Attrs["src"]; owner.Attrs["loading"] != "lazy" || source == "" || source == driver.BlankPage {
		return nil
	}
	info, err := callScript[pageInfo](ctx, d, "page")
	if err != nil || info.URL != driver.BlankPage {
		return err
	}
	return cmp.Or(callScriptNoResult(ctx, d.parent, "bringIntoView", d.owner), errStillParsing)
}

// findAcross evaluates a locator over several frames as if they were one scope.
func (l *lookup) findAcross(ctx context.Context, frames []*document, target ui.Locator, limit int) (ui.Found, error) {
	if at := slices.IndexFunc(target.Links, func(link ui.Link) bool { return link.Kind == ui.Nth }); at >= 0 && len(frames) > 1 {
		return l.findNthAcross(ctx, frames, target, at, limit)
	}
	all := ui.Found{NoScope: true}
	for _, frame := range frames {
		found, err := l.find(ctx, frame, target, limit-len(all.Elements))
		if err != nil {
			return ui.Found{}, err
		}
		all = ui.Found{
			Count: all.Count + found.Count, Elements: append(all.Elements, found.Elements...), NoScope: all.NoScope && found.NoScope,
			Partial: cmp.Or(all.Partial, found.Partial), Unproven: cmp.Or(all.Unproven, found.Unproven),
		}
	}
	if all.Count > 0 {
		all.Partial = ""
	}
	return all, nil
}

func (l *lookup) findNthAcross(ctx context.Context, frames []*document, target ui.Locator, at, limit int) (ui.Found, error) {
	before := target
	before.Links = target.Links[:at]
	target.Links = slices.Clone(target.Links)
	index := &target.Links[at].Index
	if *index < 0 {
		slices.Reverse(frames)
	}
	for _, frame := range frames[:len(frames)-1] {
		found, err := l.find(ctx, frame, before, 0)
		switch {
		case err != nil:
			return ui.Found{}, err
		case -found.Count <= *index && *index < found.Count:
			return l.find(ctx, frame, target, limit)
		case *index < 0:
			*index += found.Count
		default:
			*index -= found.Count
		}
	}
	return l.find(ctx, frames[len(frames)-1], target, limit)
}

func (l *lookup) findInDocument(ctx context.Context, d *document, target ui.Locator, limit int) (ui.Found, error) {
	view, err := d.view(ctx)
	if err != nil {
		return ui.Found{}, err
	}
	locator, err := d.translateLocator(ctx, target, view)
	if err != nil {
		return ui.Found{}, err
	}
	locator.Inert = l.inert
	found, err := callScript[findResult](ctx, d, "find", locator, limit, target.Exhaustive)
	if found.Partial != "" && target.Exhaustive && target.Uses(func(kind ui.LinkKind) bool { return kind == ui.Cell }) {
		err = d.seekCell(ctx, locator)
	}
	l.skippedInert = l.skippedInert || found.SkippedInert
	l.loading = l.loading || found.Parsing
	isPending := func() bool { return d.tab.pendingFrames[d.world.Frame()] }
	if found.Count == 0 && (found.Parsing || d.parent != nil && locked(d.tab, isPending)) {
		return ui.Found{}, errStillParsing
	}
	if found.AwaitsParsing && countsFromEnd(target) {
		return ui.Found{}, errStillParsing
	}
	for i := range found.Elements {
		d.translateToPage(&found.Elements[i], view)
	}
	return ui.Found{
		Count: found.Count, Elements: found.Elements, NoScope: found.NoScope, Partial: found.Partial, Unproven: found.Unproven,
	}, err
}

// countsFromEnd reports whether a locator uses .last() or a negative .nth(). The rest of a document can change what those match.
func countsFromEnd(target ui.Locator) bool {
	return slices.ContainsFunc(target.Links, func(link ui.Link) bool {
		return link.Kind == ui.Nth && link.Index < 0 || link.Other != nil && countsFromEnd(*link.Other)
	})
}

// translateToPage converts an element's ref and rectangle from this document's to the page's.
func (d *document) translateToPage(element *ui.Element, view view) {
	element.Ref, element.Rect = d.ref(element.Ref), view.apply(element.Rect)
}

// translateLocator converts a locator to this document's coordinates. It first finds any anchors that may lie outside the document.
func (d *document) translateLocator(ctx context.Context, target ui.Locator, view view) (inject.Locator, error) {
	locator := inject.LocatorOf(target)
	for i, link := range target.Links {
		local := &locator.Links[i]
		usesFrame := link.Other != nil && link.Other.Uses(func(kind ui.LinkKind) bool { return kind == ui.ByFrame })
		if usesFrame && link.Kind == ui.Filter {
			keyword := "has"
			if link.Not {
				keyword = "has_not"
			}
			return locator, fault.New(fault.Scenario, "filter(%s=) cannot search inside a frame", keyword)
		}
		local.Rects = slices.Clone(local.Rects)
		if local.Other != nil && link.Kind != ui.Filter && (usesFrame || d.parent != nil) {
			documents := d.withAncestors()
			anchors, err := documents[len(documents)-1].find(ctx, *link.Other, maxAnchors)
			if err != nil {
				return locator, err
			}
			for _, anchor := range anchors.Elements {
				local.Rects = append(local.Rects, anchor.Rect)
			}
		}
		if usesFrame {
			local.Other = nil
		}
		for j, rect := range local.Rects {
			local.Rects[j] = view.inverse().apply(rect)
		}
	}
	return locator, nil
}
