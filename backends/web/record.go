package web

import (
	"context"
	"encoding/json"
	"slices"

	"kasmstar/backends/ui"
	"kasmstar/backends/web/driver"
	"kasmstar/backends/web/inject"
)

// recording holds a person's gestures until they are reported. The browser's lock guards it.
type recording struct {
	script  string
	pending []frameGesture
}

// frameGesture is a gesture as the frame in which it was made describes it.
type frameGesture struct {
	ui.Gesture
	tab   *Tab
	frame driver.FrameID
}

// Record implements ui.Recorder. It follows the person into every tab that is being driven.
func (t *Tab) Record(ctx context.Context, hotKey ui.Chord, report func(ui.Gesture)) error {
	b := t.browser
	hotKey.Modifiers = append([]ui.Key{}, hotKey.Modifiers...)
	key, err := json.Marshal(hotKey)
	if err != nil {
		return err
	}
	r := &recording{script: inject.Script() + ";kasmstar.setRecording(" + string(key) + ")"}
	defer func() { b.setRecording(nil) }()
	if err := b.setRecording(r)(ctx); err != nil {
		return err
	}
	report(ui.Gesture{Kind: ui.Ready})
	reporter := gestureReporter{report: report, tab: t}
	for {
		var seen []frameGesture
		ended := false
		err := b.await(ctx, &b.changed, func() bool {
			seen, r.pending, ended = r.pending, nil, t.hasEnded
			return len(seen) > 0 || ended
		})
		// Gestures made before the end are still reported, with a short limit on waiting for their frames.
		reportCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		for _, each := range seen {
			reporter.translateAndReport(reportCtx, each)
		}
		cancel()
		if ended || err != nil {
			return nil // a recording normally ends when the context or the browser does
		}
	}
}

func (b *Browser) setRecording(r *recording) driver.Pending {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.recording = r
	script := "globalThis.kasmstar?.setRecording(null)"
	if r != nil {
		script = r.script
	}
	return b.driver.SetRecorder(script, r != nil)
}

// handleRecording runs under the lock, before the event has changed t.loading.
func (t *Tab) handleRecording(event driver.Event) {
	r := t.browser.recording
	if r == nil {
		return
	}
	enqueue := func(gesture ui.Gesture, frame driver.FrameID) {
		r.pending = append(r.pending, frameGesture{gesture, t, frame})
		t.browser.changed.Fire()
	}
	switch e := event.(type) {
	case driver.Told:
		var gesture ui.Gesture
		if json.Unmarshal([]byte(e.Text), &gesture) == nil {
			enqueue(gesture, e.Frame)
		}
	case driver.DialogClosed:
		enqueue(ui.Gesture{Kind: ui.Answered, Accepted: e.Accepted, Text: e.Text}, t.id)
	case driver.Committed:
		// A navigation that the page did not request came from the address bar or the browser's buttons.
		if l := t.loading; e.IsTop() && !l.pageInitiated && (t.opener == nil || l.navigations > 0) && !e.IsInternal {
			enqueue(ui.Gesture{Kind: ui.Navigated, Text: e.URL}, t.id)
		}
	}
}

// gestureReporter translates gestures from their frame to the page, and reports them.
type gestureReporter struct {
	report func(ui.Gesture)
	tab    *Tab
	trees  map[driver.FrameID][]ui.Node // the latest tree that each frame sent
}

func (g *gestureReporter) translateAndReport(ctx context.Context, seen frameGesture) {
	if seen.Kind == ui.Pointed {
		seen.frame, seen.Target = seen.tab.pointedAt(ctx)
	}
	if tree := seen.Target.Tree; len(tree) > 0 {
		path := seen.tab.pathTo(ctx, seen.frame)
		for i := range tree {
			tree[i].Frames = path
		}
		if g.trees == nil {
			g.trees = map[driver.FrameID][]ui.Node{}
		}
		g.trees[seen.frame] = tree
	}
	for _, aim := range []*ui.GestureTarget{&seen.Target, &seen.To} {
		if aim.Ref != "" {
			aim.Tree = g.trees[seen.frame]
		}
	}
	if seen.tab != g.tab {
		g.tab = seen.tab
		g.report(ui.Gesture{Kind: ui.Switched, Text: g.titleAt(ctx, seen)})
	}
	g.report(seen.Gesture)
}

// titleAt returns the title that a tab had at a gesture. The gesture may have changed the title or closed the tab.
func (g *gestureReporter) titleAt(ctx context.Context, seen frameGesture) string {
	if tree := seen.Target.Tree; len(tree) > 0 && seen.frame == seen.tab.id {
		return tree[0].Name
	}
	if windows, err := seen.tab.Windows(ctx); err == nil {
		return windows[0].Title
	}
	return ""
}

// eachDocument visits the page's documents until visit returns true. It skips those that are loading or unloading.
func (t *Tab) eachDocument(ctx context.Context, visit func(d *document, path []string) bool) {
	var walk func(d *document, path []string) bool
	walk = func(d *document, path []string) bool {
		if visit(d, path) {
			return true
		}
		owners, _ := d.frameOwners(ctx)
		for _, owner := range owners {
			if frame, err := d.enterFrame(ctx, owner.Ref); err == nil && walk(frame, append(slices.Clone(path), owner.Selector)) {
				return true
			}
		}
		return false
	}
	if top, err := t.topDocument(ctx); err == nil {
		walk(top, nil)
	}
}

// pathTo returns the selectors of the frame elements that lead to a frame.
func (t *Tab) pathTo(ctx context.Context, frame driver.FrameID) (found []string) {
	if frame != t.id {
		t.eachDocument(ctx, func(d *document, path []string) bool {
			if d.world.Frame() == frame {
				found = path
			}
			return found != nil
		})
	}
	return found
}

// pointedAt returns the element under the pointer. It queries every document, since the hot key goes to the focused one
// and the pointer may be in another.
func (t *Tab) pointedAt(ctx context.Context) (frame driver.FrameID, aim ui.GestureTarget) {
	t.eachDocument(ctx, func(d *document, _ []string) bool {
		frame = d.world.Frame()
		aim, _ = callScript[ui.GestureTarget](ctx, d, "pointedAt")
		return aim.Ref != ""
	})
	return frame, aim
}
