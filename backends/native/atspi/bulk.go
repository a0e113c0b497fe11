package atspi

import (
	"context"
	"slices"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

// item is one object of a bulk read. The app works its facts out afresh at each
// call; only the choice of objects is its own, and may leave some out.
type item struct {
	node     tree.Node
	parent   tree.Ref
	index    int
	count    int // negative when the app will not say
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
	call.Refused = func(name string) { a.bulk = name != wire.WrongSignature }
	err := a.ask(ctx, call)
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

// isStackPage reports whether an item is one of the stand-ins that GTK 4 names
// as a page's parent and leaves out of every list of children.
func (a *App) isStackPage(it *item) bool {
	return a.Toolkit == tree.GTK4 && it.node.Role == tree.Panel && !it.node.Interfaces.Has(tree.HasComponent)
}

// childRefs returns an item's children, if the bulk read accounts for every one.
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
