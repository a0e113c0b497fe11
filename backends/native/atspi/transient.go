package atspi

// This file gives lasting addresses to the items of a toolkit that has the quirk ItemsAreTransient. Such an address is the
// container's path, indexMark and the item's index. Each call to it goes to an object that the app has made for that index.

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

const (
	indexMark = "#"
	// maxItemAttempts limits how often a batch is repeated because the app has discarded its objects meanwhile.
	maxItemAttempts = 5
)

// itemRefs returns the addresses of a container's items from first to before end.
func itemRefs(container tree.Ref, first, end int) []tree.Ref {
	refs := make([]tree.Ref, 0, max(0, end-first))
	for index := first; index < end; index++ {
		refs = append(refs, tree.Ref{Bus: container.Bus, Path: container.Path + indexMark + strconv.Itoa(index)})
	}
	return refs
}

// splitItemPath returns the path of an item's container and its index. It returns false for any other path.
func splitItemPath(path string) (container string, index int, isItem bool) {
	at := strings.LastIndex(path, indexMark)
	if at < 0 {
		return "", 0, false
	}
	index, _ = strconv.Atoi(path[at+1:])
	return path[:at], index, true
}

// ItemIndex returns the index of a transient item in its container, or 0.
func ItemIndex(n *tree.Node) int {
	_, index, _ := splitItemPath(n.Ref.Path)
	return index
}

// ItemRow is ItemIndex, but for an item of a tree it counts every row above it.
func (s *Snapshot) ItemRow(n *tree.Node) int {
	row := ItemIndex(n)
	if n.Role != tree.TreeItem {
		return row
	}
	for _, sibling := range n.Parent.Children {
		if ItemIndex(sibling) < ItemIndex(n) {
			row += s.rowsBelow(sibling)
		}
	}
	if n.Parent.Role == tree.TreeItem {
		row += s.ItemRow(n.Parent) + 1
	}
	return row
}

// rowsBelow counts the rows that an item of a tree shows below itself.
func (s *Snapshot) rowsBelow(n *tree.Node) int {
	if !n.States.Has(tree.Expanded) {
		return 0
	}
	rows := s.counts[n]
	for _, child := range n.Children {
		rows += s.rowsBelow(child)
	}
	return rows
}

func isItemRef(ref tree.Ref) bool { return strings.Contains(ref.Path, indexMark) }

func isToItem(call wire.Call) bool { return strings.Contains(call.Path, indexMark) }

// callItems is callAll for a batch with calls to items. A discarded object answers with empty values, which would pass for an
// item that is hidden. So the batch ends with a check of each object, and is repeated if one has gone.
func (a *App) callItems(ctx context.Context, calls []wire.Call) error {
	for range maxItemAttempts {
		batch, objects, err := a.addressItems(ctx, calls)
		if err != nil {
			return err
		}
		alive := 0
		for _, object := range objects {
			batch = append(batch, method(object, accessible, "GetRole", "u", func(r *wire.Reader) { alive += min(1, int(r.Uint())) }))
		}
		if err := a.callAll(ctx, batch...); err != nil || alive == len(objects) {
			return err
		}
		clear(a.itemObjects)
	}
	return nil
}

// addressItems redirects the calls to items, and drops those to an item that does not exist. It also returns the objects.
func (a *App) addressItems(ctx context.Context, calls []wire.Call) (batch []wire.Call, objects []tree.Ref, err error) {
	var lookups []wire.Call
	found := map[string]tree.Ref{}
	for _, call := range calls {
		container, index, isItem := splitItemPath(call.Path)
		if _, asked := found[call.Path]; asked || !isItem {
			continue
		}
		if found[call.Path] = a.itemObjects[call.Path]; found[call.Path] == (tree.Ref{}) {
			lookups = append(lookups, method(tree.Ref{Bus: a.BusName, Path: container}, accessible, "GetChildAtIndex", "(so)",
				func(r *wire.Reader) { found[call.Path] = a.readRef(r) }, wire.Int(index)))
		}
	}
	if err := a.callAll(ctx, lookups...); err != nil {
		return nil, nil, err
	}
	for path, object := range found {
		if a.itemObjects[path] = object; object != (tree.Ref{}) {
			objects = append(objects, object)
		}
	}
	batch = slices.Clone(calls)
	for i, call := range batch {
		if isToItem(call) {
			batch[i].Path = found[call.Path].Path
		}
	}
	return slices.DeleteFunc(batch, func(call wire.Call) bool { return call.Path == "" }), objects, nil
}
