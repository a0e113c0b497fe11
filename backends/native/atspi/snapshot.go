package atspi

import (
	"context"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
)

const (
	// mostManaged is the most managed children that are read one by one.
	mostManaged = 1000
	// mostChildren is where any container is treated as a managed one.
	mostChildren = 50_000
	// mostNodes stops a tree that never ends.
	mostNodes = 200_000
)

// Scope says how much of an app to read.
type Scope struct {
	// Hidden takes in what lies below hidden nodes.
	Hidden bool
	// Thorough asks every container for its children, whatever a bulk read says.
	Thorough bool
	// Popups looks for open menus that are nobody's children.
	Popups bool
	// NoCells leaves out the cells of tables that make them on demand.
	NoCells bool
	// Recent allows building on a bulk read of a moment ago. The caller must
	// have its matches vouched for, and read thoroughly if there are none.
	Recent bool
	// AfterInput says that the app has just handled input, whose events may be on their way.
	AfterInput bool
	// Shallow stops at the windows.
	Shallow bool
}

// Snapshot is an app's nodes at one moment, and the source of their other facts.
type Snapshot struct {
	app  *App
	Root *tree.Node
	// Trusting is set when a thorough read could find more.
	Trusting bool

	updated bool
	scope   Scope
	items   items
	// recent holds the answers that need not be asked for again, or is empty.
	recent recent
	seen   map[tree.Ref]bool
	counts map[*tree.Node]int
}

// Snapshot reads the app: in bulk where it can, and a level at a time elsewhere.
func (a *App) Snapshot(ctx context.Context, scope Scope) (*Snapshot, error) {
	s := &Snapshot{app: a, scope: scope, counts: map[*tree.Node]int{}}
	s.Root = &tree.Node{Ref: root(a.Peer), Role: tree.Application, RawName: a.Name, Known: tree.Everything}
	var news watcher
	if !scope.Shallow {
		var err error
		if a.bulk {
			if s.items, s.updated, err = a.bulkItems(ctx, scope); err != nil {
				return nil, err
			}
			s.recent = a.recent
		}
		news = a.bus.news(a.BusName)
	}
	s.seen = make(map[tree.Ref]bool, len(s.items))
	s.seen[s.Root.Ref] = true
	// GTK 4 keeps a hidden widget in its bulk answer and leaves out one that
	// nobody has asked for, so one can pass for the other.
	s.scope.Thorough = a.Toolkit == tree.GTK4 && (scope.Thorough || news.rearranged)
	s.Trusting = a.Toolkit == tree.GTK4 && !s.scope.Thorough || s.updated
	if err := s.descend(ctx, []*tree.Node{s.Root}); err != nil {
		return nil, err
	}
	if scope.Popups {
		return s, s.adoptStrays(ctx, news.shown)
	}
	return s, nil
}

// descend reads everything below some nodes.
func (s *Snapshot) descend(ctx context.Context, level []*tree.Node) error {
	for len(level) > 0 {
		if len(s.seen) > mostNodes {
			return fault.New(fault.Environment, "%s has over %d accessible elements, which is more than can be searched", s.app.Name, mostNodes)
		}
		refs, err := s.listChildren(ctx, level)
		if err != nil {
			return err
		}
		var born []*tree.Node
		for i, parent := range level {
			born = append(born, s.bear(parent, refs[i])...)
		}
		if err := s.identify(ctx, born); err != nil {
			return err
		}
		if err := s.correct(ctx, born); err != nil {
			return err
		}
		level = s.admit(born)
	}
	return nil
}

// countManaged learns how many children the containers have that make them on demand.
func (s *Snapshot) countManaged(ctx context.Context, level []*tree.Node) error {
	var calls []wire.Call
	for _, n := range level {
		if count, known := s.counts[n]; n != s.Root && (!known || count < 0) && n.States.Has(tree.ManagesDescendants) {
			if s.counts[n], known = s.recent.counts[n.Ref]; !known {
				calls = append(calls, s.countChildren(n))
			}
		}
	}
	return s.app.ask(ctx, calls...)
}

// listChildren returns the addresses of each node's children.
func (s *Snapshot) listChildren(ctx context.Context, level []*tree.Node) ([][]tree.Ref, error) {
	if err := s.countManaged(ctx, level); err != nil {
		return nil, err
	}
	var calls []wire.Call
	garbled := false
	refs := make([][]tree.Ref, len(level))
	for i, n := range level {
		count, counted := s.counts[n]
		if count > mostChildren || n.States.Has(tree.ManagesDescendants) && (count > mostManaged || count < 0) {
			var err error
			if refs[i], err = s.onScreen(ctx, n); err != nil {
				return nil, err
			}
			continue
		}
		complete := counted && count == 0
		if it := s.items[n.Ref]; it != nil && n != s.Root && !s.scope.Thorough && !complete {
			refs[i], complete = it.childRefs()
		}
		if !complete {
			refs[i], complete = s.recent.children[n.Ref]
		}
		if !complete {
			call := s.app.readChildren(n.Ref, func(children []tree.Ref) {
				if refs[i] = children; s.recent.kept() {
					s.recent.children[n.Ref] = children
				}
			})
			// Any other refusal is from a node that has gone. This one must not pass for emptiness.
			call.Refused = func(name string) { garbled = garbled || name == wire.WrongSignature }
			calls = append(calls, call)
		}
	}
	err := s.app.ask(ctx, calls...)
	if err == nil && garbled {
		err = fault.New(fault.Environment, "%s lists its accessible elements in a form that is not AT-SPI's", s.app.Name)
	}
	return refs, err
}

func (a *App) readChildren(of tree.Ref, got func([]tree.Ref)) wire.Call {
	return method(of, accessible, "GetChildren", "a(so)", func(r *wire.Reader) {
		var children []tree.Ref
		r.EachStruct(func() { children = append(children, a.readRef(r)) })
		got(children)
	})
}

func (s *Snapshot) countChildren(n *tree.Node) wire.Call {
	s.counts[n] = 0
	return property(n.Ref, accessible, "ChildCount", "i", func(r *wire.Reader) {
		if s.counts[n] = r.Int(); s.recent.kept() {
			s.recent.counts[n.Ref] = s.counts[n]
		}
	})
}

// bear makes a node of each address that has not been seen.
func (s *Snapshot) bear(parent *tree.Node, refs []tree.Ref) []*tree.Node {
	born := make([]*tree.Node, 0, len(refs))
	for _, ref := range refs {
		if ref == (tree.Ref{}) || s.seen[ref] {
			continue
		}
		s.seen[ref] = true
		var n *tree.Node
		if it := s.items[ref]; it != nil {
			n = &it.node
			s.counts[n] = it.count
		} else {
			n = &tree.Node{Ref: ref, States: tree.Defunct}
		}
		n.Parent, n.Toolkit = parent, s.app.Toolkit
		born = append(born, n)
	}
	return born
}

// identify reads the basic facts of the nodes that the bulk read left out. One
// that does not answer stays defunct.
func (s *Snapshot) identify(ctx context.Context, nodes []*tree.Node) error {
	// One node by its own calls costs about as much as this many in bulk.
	const bulkAdvantage = 10
	unknown := tree.Keep(nodes, func(n *tree.Node) bool { return n.Known == 0 })
	var fresh items
	if s.app.Toolkit == tree.GTK4 && s.items != nil && len(unknown)*bulkAdvantage > len(s.items) {
		// Being listed as children has added them to what GTK 4 gives in bulk.
		list, err := s.app.readItems(ctx)
		if err != nil {
			return err
		}
		fresh = s.app.index(list)
		s.items = fresh
	}
	var calls []wire.Call
	for _, n := range unknown {
		if it := fresh[n.Ref]; it != nil {
			it.node.Parent, it.node.Toolkit = n.Parent, n.Toolkit
			*n, s.counts[n] = it.node, it.count
		} else if was, known := s.recent.singles[n.Ref]; known {
			n.Role, n.RawName, n.States, s.counts[n] = was.role, was.name, was.states, s.recent.counts[n.Ref]
		} else if role, known := s.app.leaves[n.Ref]; known {
			n.Role, s.counts[n] = role, 0
			calls = append(calls, readName(n), readState(n))
		} else {
			calls = append(calls, readRole(n), readName(n), readState(n), s.countChildren(n))
		}
	}
	if err := s.app.ask(ctx, calls...); err != nil {
		return err
	}
	if len(s.app.leaves) > mostChildren {
		clear(s.app.leaves)
	}
	for _, n := range unknown {
		if s.recent.kept() {
			s.recent.singles[n.Ref] = single{n.Role, n.RawName, n.States}
		}
		if s.counts[n] == 0 && staysALeaf(n) {
			s.app.leaves[n.Ref] = n.Role
		}
	}
	return nil
}

// staysALeaf reports whether a node with no children is of a kind that gets none.
// A Qt button's menu is found by its events.
func staysALeaf(n *tree.Node) bool {
	if n.Toolkit == tree.Qt && n.Is(tree.PushButton, tree.Label, tree.RadioButton, tree.Separator, tree.PageTab) {
		return true
	}
	return n.Is(tree.TableCell, tree.ListItem, tree.TableColumnHeader, tree.TableRowHeader) &&
		n.Parent.States.Has(tree.ManagesDescendants)
}

func readRole(n *tree.Node) wire.Call {
	return method(n.Ref, accessible, "GetRole", "u", func(r *wire.Reader) { n.Role = tree.Role(r.Uint()) })
}

func readName(n *tree.Node) wire.Call {
	return property(n.Ref, accessible, "Name", "s", func(r *wire.Reader) { n.RawName = r.Text() })
}

func readState(n *tree.Node) wire.Call {
	n.States = tree.Defunct
	return method(n.Ref, accessible, "GetState", "au", func(r *wire.Reader) { n.States = readStates(r) })
}

// admit joins living nodes to their parents, and returns those to look below.
func (s *Snapshot) admit(nodes []*tree.Node) (open []*tree.Node) {
	for _, n := range nodes {
		if n.States.Has(tree.Defunct) {
			continue
		}
		n.Parent.Children = append(n.Parent.Children, n)
		s.judge(n)
		spared := s.scope.NoCells && n.States.Has(tree.ManagesDescendants) && n.Interfaces.Has(tree.HasTable) && n.Role == tree.Table
		if !s.scope.Shallow && !spared && (s.scope.Hidden || !n.Hidden) {
			open = append(open, n)
		}
	}
	return open
}

// adoptStrays adds, as windows, the open menus that only events have named.
func (s *Snapshot) adoptStrays(ctx context.Context, paths []string) error {
	refs := make([]tree.Ref, len(paths))
	for i, path := range paths {
		refs[i] = tree.Ref{Bus: s.app.BusName, Path: path}
	}
	strays := s.bear(s.Root, refs)
	for _, n := range strays {
		delete(s.seen, n.Ref)
	}
	if err := s.identify(ctx, strays); err != nil {
		return err
	}
	// One at a time, as a submenu is found again below its parent.
	for _, n := range strays {
		if n.Is(tree.Menu, tree.PopupMenu) && n.States.Has(tree.Showing) && !s.seen[n.Ref] {
			s.seen[n.Ref] = true
			if err := s.descend(ctx, s.admit([]*tree.Node{n})); err != nil {
				return err
			}
		}
	}
	return nil
}
