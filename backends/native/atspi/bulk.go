package atspi

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// item is one object of a bulk read, which is a call of Cache.GetItems. The app computes each item's facts at every
// call, so they are never stale. But the app chooses which objects to list, and may omit some.
type item struct {
	node     tree.Node
	parent   tree.Ref
	index    int
	count    int // of children; negative when the app does not say
	children []*item
}

type items map[tree.Ref]*item

func (a *App) readItems(ctx context.Context) ([]item, error) {
	var list []item
	cache := tree.Ref{Bus: a.BusName, Path: "/org/a11y/atspi/cache"}
	call := method(cache, "org.a11y.atspi.Cache", "GetItems", "a((so)(so)(so)iiassusau)", func(r *wire.Reader) {
		r.EachStruct(func() {
			it := item{node: tree.Node{Ref: a.readRef(r), Known: tree.Abilities | tree.Description}}
			r.Struct() // the application
			r.Bytes()
			r.Bytes()
			it.parent, it.index, it.count = a.readRef(r), r.Int(), r.Int()
			n := &it.node
			n.Interfaces, n.RawName, n.Role = readInterfaces(r), r.Text(), tree.Role(r.Uint())
			n.Description, n.States = r.Text(), readStates(r)
			list = append(list, it)
		})
	})
	call.Refused = func(name string) { a.readsInBulk = name != wire.WrongSignature }
	err := a.callAll(ctx, call)
	return list, err
}

// index links a bulk read's items to their parents.
func (a *App) index(list []item) items {
	all := make(items, len(list))
	for i := range list {
		all[list[i].node.Ref] = &list[i]
	}
	for i := range list {
		it := &list[i]
		parent := all[it.parent]
		if a.isStackPage(it) || parent == nil {
			continue
		}
		if a.isStackPage(parent) {
			it.index, parent = parent.index, all[parent.parent]
		}
		if parent != nil {
			parent.children = append(parent.children, it)
		}
	}
	return all
}

// isStackPage reports whether an item is one of GTK 4's placeholders for a page of a stack. GTK 4 reports the
// placeholder as the page's parent, but omits it from every list of children.
func (a *App) isStackPage(it *item) bool {
	return a.Toolkit.Has(tree.HasStackPages) && it.node.Role == tree.Panel && !it.node.Interfaces.Has(tree.HasComponent)
}

// childRefs returns an item's children, if the bulk read includes all of them.
func (it *item) childRefs() ([]tree.Ref, bool) {
	if it.count == 0 {
		return nil, true
	}
	if it.count != len(it.children) {
		return nil, false
	}
	refs := make([]tree.Ref, it.count)
	for _, child := range it.children {
		if child.index >= 0 && child.index < it.count {
			refs[child.index] = child.node.Ref
		}
	}
	return refs, !slices.Contains(refs, tree.Ref{})
}
