package atspi

import (
	"context"
	"slices"
	"time"

	"kasmstar/backends/atspi/tree"
	"kasmstar/backends/atspi/wire"
)

// recentTime is how long a bulk read may be built on. It bounds the harm of a
// change that an app does not announce.
const recentTime = 100 * time.Millisecond

// recent is the latest bulk read, before any snapshot made use of it.
type recent struct {
	list []item
	at   time.Time
}

// bulkItems returns the app's items. Where the scope allows it and nothing has
// moved, it brings the latest bulk read up to date instead of making another,
// and says so.
func (a *App) bulkItems(ctx context.Context, scope Scope) (all items, updated bool, err error) {
	if scope.Recent && !scope.Thorough && a.Toolkit == tree.ATK && time.Since(a.recent.at) < recentTime {
		if updated, err = a.updateRecent(ctx); err != nil || updated {
			return a.index(slices.Clone(a.recent.list)), updated, err
		}
	}
	a.bus.changes(a.BusName) // what comes after this may be missing from the read
	list, err := a.readItems(ctx)
	if a.recent = (recent{}); err == nil && a.Toolkit == tree.ATK {
		a.recent = recent{slices.Clone(list), time.Now()}
	}
	return a.index(list), false, err
}

// updateRecent reads again each object that an event has named.
func (a *App) updateRecent(ctx context.Context) (bool, error) {
	if !a.bus.catchUp(ctx, a.Peer) {
		return false, nil
	}
	touched, few := a.bus.changes(a.BusName)
	if !few {
		return false, nil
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

// Vouch reports whether some nodes are as the snapshot has them. It asks the app
// only when the snapshot builds on an earlier read.
func (s *Snapshot) Vouch(ctx context.Context, nodes []*tree.Node) (bool, error) {
	if !s.updated {
		return true, nil
	}
	var calls []wire.Call
	now := make([]tree.Node, len(nodes))
	for i, n := range nodes {
		now[i].Ref = n.Ref
		calls = append(calls, readName(&now[i]), readState(&now[i]))
	}
	err := s.app.ask(ctx, calls...)
	return slices.EqualFunc(nodes, now, func(n *tree.Node, fresh tree.Node) bool {
		return n.RawName == fresh.RawName && n.States == fresh.States
	}), err
}
