package atspi

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// recentMaxAge is how long a bulk read may be reused. It limits the harm of a change that an app sends no event for.
const recentMaxAge = 100 * time.Millisecond

// recentRead caches the latest bulk read, as it was before any snapshot modified its nodes.
type recentRead struct {
	list []item
	at   time.Time
	// These cache what snapshots have read since, because the bulk read lacked it.
	children  map[tree.Ref][]tree.Ref
	counts    map[tree.Ref]int
	basics    map[tree.Ref]basicFacts
	labelling map[tree.Ref][]tree.Ref
}

// basicFacts is what was read about a node that the bulk read omitted.
type basicFacts struct {
	role   tree.Role
	name   string
	states tree.States
}

// exists reports whether a bulk read is cached.
func (r *recentRead) exists() bool { return !r.at.IsZero() }

// bulkItems returns the app's items. If the scope allows it and only single objects have changed, it updates the cached
// bulk read instead of making another, and sets updated.
func (a *App) bulkItems(ctx context.Context, scope Scope) (all items, updated bool, err error) {
	if scope.Recent && !scope.Thorough && a.Toolkit.Has(tree.AnnouncesChanges) && time.Since(a.recent.at) < recentMaxAge {
		if updated, err = a.updateRecent(ctx, scope); err != nil || updated {
			return a.index(slices.Clone(a.recent.list)), updated, err
		}
	}
	a.bus.takeTouched(a.BusName) // reset the log first, because the read may miss any later change
	list, err := a.readItems(ctx)
	if a.recent = (recentRead{}); err == nil && a.Toolkit.Has(tree.AnnouncesChanges) {
		a.recent = recentRead{
			list: slices.Clone(list), at: time.Now(), children: map[tree.Ref][]tree.Ref{}, counts: map[tree.Ref]int{},
			basics: map[tree.Ref]basicFacts{}, labelling: map[tree.Ref][]tree.Ref{},
		}
	}
	return a.index(list), false, err
}

// updateRecent reads again each object that an event has named. It reports whether the cache is then up to date.
func (a *App) updateRecent(ctx context.Context, scope Scope) (bool, error) {
	if scope.AfterInput && !a.bus.syncEvents(a.Peer)(ctx) {
		return false, nil
	}
	touched, complete := a.bus.takeTouched(a.BusName)
	if !complete {
		return false, nil
	}
	for _, path := range touched {
		delete(a.recent.basics, tree.Ref{Bus: a.BusName, Path: path})
	}
	var calls []wire.Call
	for i := range a.recent.list {
		if n := &a.recent.list[i].node; slices.Contains(touched, n.Ref.Path) {
			calls = append(calls, readName(n), readState(n))
		}
	}
	err := a.callAll(ctx, calls...)
	if err != nil {
		a.recent = recentRead{}
	}
	return err == nil, err
}

// VerifyMatches reports whether a locator's matches can be trusted. If the snapshot came from the cache, only a single match
// can be, and it must be a button or have no children. Any other result depends on the order of nodes, which can change
// with no event.
func (s *Snapshot) VerifyMatches(ctx context.Context, matches []*tree.Node) (bool, error) {
	if !s.fromCache {
		return true, nil
	}
	n := matches[0]
	if len(matches) > 1 || len(n.Children) > 0 && !n.Is(tree.PushButton, tree.ToggleButton) {
		return false, nil
	}
	// Events are rare when no input was sent, so the wait for them can overlap the reads.
	eventsArrived := func(context.Context) bool { return true }
	if !s.scope.AfterInput {
		eventsArrived = s.app.bus.syncEvents(s.app.Peer)
	}
	now := tree.Node{Ref: n.Ref}
	// The caller describes the match next, so read its other facts in the same round trip.
	err := s.loadWith(ctx, matches, tree.Everything, readName(&now), readState(&now))
	same := n.RawName == now.RawName && n.States == now.States
	return err == nil && same && eventsArrived(ctx) && s.app.bus.unchanged(s.app.BusName), err
}
