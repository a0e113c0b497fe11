package atspi

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// recentTime is how long a bulk read may be built on. It bounds the harm of a
// change that an app does not announce.
const recentTime = 100 * time.Millisecond

// recent is the latest bulk read, before any snapshot made use of it.
type recent struct {
	list []item
	at   time.Time
	// What snapshots have since had to ask for, because the bulk read lacked it.
	children  map[tree.Ref][]tree.Ref
	counts    map[tree.Ref]int
	singles   map[tree.Ref]single
	labelling map[tree.Ref][]tree.Ref
}

// single is what a node's own calls said of it.
type single struct {
	role   tree.Role
	name   string
	states tree.States
}

// kept reports whether there is a read to add to.
func (r *recent) kept() bool { return !r.at.IsZero() }

// bulkItems returns the app's items. Where the scope allows it and nothing has
// moved, it brings the latest bulk read up to date instead of making another,
// and says so.
func (a *App) bulkItems(ctx context.Context, scope Scope) (all items, updated bool, err error) {
	if scope.Recent && !scope.Thorough && a.Toolkit == tree.ATK && time.Since(a.recent.at) < recentTime {
		if updated, err = a.updateRecent(ctx, scope); err != nil || updated {
			return a.index(slices.Clone(a.recent.list)), updated, err
		}
	}
	a.bus.changes(a.BusName) // what comes after this may be missing from the read
	list, err := a.readItems(ctx)
	if a.recent = (recent{}); err == nil && a.Toolkit == tree.ATK {
		a.recent = recent{
			list: slices.Clone(list), at: time.Now(), children: map[tree.Ref][]tree.Ref{}, counts: map[tree.Ref]int{},
			singles: map[tree.Ref]single{}, labelling: map[tree.Ref][]tree.Ref{},
		}
	}
	return a.index(list), false, err
}

// updateRecent reads again each object that an event has named.
func (a *App) updateRecent(ctx context.Context, scope Scope) (bool, error) {
	if scope.AfterInput && !a.bus.catchUp(a.Peer)(ctx) {
		return false, nil
	}
	touched, few := a.bus.changes(a.BusName)
	if !few {
		return false, nil
	}
	for _, path := range touched {
		delete(a.recent.singles, tree.Ref{Bus: a.BusName, Path: path})
	}
	var calls []wire.Call
	for i := range a.recent.list {
		if n := &a.recent.list[i].node; slices.Contains(touched, n.Ref.Path) {
			calls = append(calls, readName(n), readState(n))
		}
	}
	err := a.ask(ctx, calls...)
	if err != nil {
		a.recent = recent{}
	}
	return err == nil, err
}

// Vouch reports whether a locator's matches stand. Where the snapshot builds on
// an earlier read, only a lone match with nothing inside it can, as what there is
// to say of any other depends on an order that may have changed unannounced.
func (s *Snapshot) Vouch(ctx context.Context, matches []*tree.Node) (bool, error) {
	if !s.updated {
		return true, nil
	}
	n := matches[0]
	if len(matches) > 1 || len(n.Children) > 0 && !n.Is(tree.PushButton, tree.ToggleButton) {
		return false, nil
	}
	// With no input to explain them, events are rare, so their wait can overlap the reads.
	heardAll := func(context.Context) bool { return true }
	if !s.scope.AfterInput {
		heardAll = s.app.bus.catchUp(s.app.Peer)
	}
	now := tree.Node{Ref: n.Ref}
	// The match is about to be described, and one round trip serves for both.
	err := s.loadWith(ctx, matches, tree.Everything, readName(&now), readState(&now))
	same := n.RawName == now.RawName && n.States == now.States
	return err == nil && same && heardAll(ctx) && s.app.bus.unchanged(s.app.BusName), err
}
