package web

// This file shows a page as it was at a mark. inject/js/marks.js, copy.js and rebuild.js do the work in the page.

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/wire"
)

// maxCopyBytes limits the copies of the documents that a tab has left. The oldest are dropped.
const maxCopyBytes = 32 << 20

var errNotRebuilt = errors.New("the page cannot be shown as it was")

// documentMark is a moment of one document. Its id is unique in the tab.
type documentMark struct {
	*document
	id int
}

// pageMark has the marks of a target's document and its ancestors, outermost first. Other frames are not rebuilt.
type pageMark []documentMark

// documentCopy is what a document has sent as it was left.
type documentCopy struct {
	marks []int
	json  string
}

// Mark implements ui.Abilities.Mark.
func (t *Tab) Mark(ctx context.Context, at ui.Spot) (ui.Rebuild, error) {
	if locked(t, t.loading.inProgress) {
		return nil, errStillParsing
	}
	var target ui.Element
	if at.Element != nil {
		target = *at.Element
	}
	d, ref, err := t.resolve(ctx, target)
	if err != nil {
		return nil, err
	}
	var m pageMark
	for t.marking = nil; d != nil; d, ref = d.parent, d.owner {
		t.marks++
		m = slices.Insert(m, 0, documentMark{d, t.marks})
		t.marking = append(t.marking, d.send(`(args) => globalThis.kasmstar?.answer("mark", args)`, t.marks, ref))
	}
	t.lastMark = m
	return m.rebuild, nil
}

// awaitMarks keeps input from overtaking a mark. Mostly the action has made another call since, so there is no wait.
func (t *Tab) awaitMarks(ctx context.Context) {
	for _, reply := range t.marking {
		_, _ = t.awaitUnlessNavigating(ctx, reply) // the input itself reports a timeout
	}
	t.marking = nil
}

// requestCopies has the marked documents send their copies, which they do not do when their tab is closed for them.
func (t *Tab) requestCopies(ctx context.Context) {
	const timeout = 500 * time.Millisecond // the page may hang
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for _, m := range t.lastMark {
		_ = callScriptNoResult(ctx, m.document, "sendCopy") // it may have been left already
	}
}

// keepCopy takes a message of the injected script, under the browser's lock. A copy's first line lists its marks.
func (t *Tab) keepCopy(message string) {
	message, isCopy := strings.CutPrefix(message, "copy ")
	marks, json, _ := strings.Cut(message, "\n")
	kept := documentCopy{json: json}
	if !isCopy || wire.Decode([]byte(marks), &kept.marks) != nil {
		return
	}
	t.copies = append(t.copies, kept)
	size := 0
	for i, each := range slices.Backward(t.copies) {
		if size += len(each.json); size > maxCopyBytes {
			t.copies = slices.Delete(t.copies, 0, i+1)
			break
		}
	}
}

// copy returns a copy of the document that has the mark.
func (m documentMark) copy(ctx context.Context) (json string, err error) {
	json = locked(m.tab, func() string {
		for _, kept := range m.tab.copies {
			if slices.Contains(kept.marks, m.id) {
				return kept.json
			}
		}
		return ""
	})
	if json == "" {
		json, err = callScript[string](ctx, m.document, "copySince", m.id)
	}
	if json == "" {
		return "", errors.Join(errNotRebuilt, err)
	}
	return json, nil
}

// openSibling returns the tab itself, or if that has ended, another of its player's that the scenario has opened. It may return nil.
func (t *Tab) openSibling() *Tab {
	return locked(t, func() *Tab {
		for _, other := range slices.Concat([]*Tab{t}, t.browser.tabs) {
			if !other.hasEnded && other.player == t.player && (other == t || other == t.opener || other.owned) {
				return other
			}
		}
		return nil
	})
}

func (m pageMark) rebuild(ctx context.Context) (rebuilt ui.Rebuilt, err error) {
	copies := make([]string, len(m))
	for i, each := range m {
		if copies[i], err = each.copy(ctx); err != nil {
			return rebuilt, err
		}
	}
	t := m[0].tab.openSibling()
	if t == nil {
		return rebuilt, errNotRebuilt
	}
	page, err := t.topDocument(ctx)
	if err != nil {
		return rebuilt, err
	}
	// The overlay must go even after a timeout, since the browser may be someone else's.
	defer page.send(`() => globalThis.kasmstar?.answer("closeOverlay", [])`)
	overlay, err := callScript[string](ctx, page, "openOverlay", copies[0])
	if err != nil {
		return rebuilt, err
	}
	top, err := page.awaitFrame(ctx, overlay)
	if err != nil {
		return rebuilt, err
	}
	top.parent = nil // so that its elements have the refs and the locators of a page
	if rebuilt.HasBlanks, err = m.fill(ctx, top, copies); err != nil {
		return rebuilt, err
	}
	if rebuilt.Picture, err = t.QuickCapture(ctx); err != nil {
		return rebuilt, err
	}
	tree, err := top.quickTree(ctx)
	if err != nil {
		return rebuilt, err
	}
	if wasShown, err := callScript[bool](ctx, page, "closeOverlay"); !wasShown {
		return rebuilt, errors.Join(errNotRebuilt, err)
	}
	rebuilt.Tree = func() ([]ui.Node, bool) {
		nodes, isPartial := tree()
		return slices.DeleteFunc(nodes, m.isInOtherFrame), isPartial
	}
	return rebuilt, nil
}

// fill rebuilds the outermost document in d, and the others in its frames.
func (m pageMark) fill(ctx context.Context, d *document, copies []string) (hasBlanks bool, err error) {
	var frame, frameCopy string
	if len(m) > 1 {
		frame, frameCopy = m[1].owner, copies[1]
	}
	result, err := callScript[*struct {
		HasBlanks bool `json:"hasBlanks"`
	}](ctx, d, "rebuild", copies[0], m[0].id, frame, frameCopy)
	if result == nil {
		return false, errors.Join(errNotRebuilt, err)
	}
	if len(m) > 1 {
		if d, err = d.awaitFrame(ctx, frame); err == nil {
			hasBlanks, err = m[1:].fill(ctx, d, copies[1:])
		}
	}
	return hasBlanks || result.HasBlanks, err
}

// awaitFrame enters a new frame, of which the browser may not have told yet.
func (d *document) awaitFrame(ctx context.Context, owner string) (*document, error) {
	for {
		changed := d.tab.Changed()
		frame, err := d.enterFrame(ctx, owner)
		if !errors.Is(err, errDocumentGone) {
			return frame, err
		}
		if err := waitForChange(ctx, changed); err != nil {
			return nil, err
		}
	}
}

func (m pageMark) isInOtherFrame(node ui.Node) bool {
	return !strings.HasPrefix(m[len(m)-1].ref(""), strings.TrimSuffix(node.Ref, localRef(node.Ref)))
}
