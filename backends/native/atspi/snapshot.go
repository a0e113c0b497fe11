package atspi

import (
	"cmp"
	"context"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

const (
	// maxManaged limits how many managed children are read one by one. Managed children are those that a container
	// makes on demand.
	maxManaged = 1000
	// maxChildren is the count above which any container is treated as a managed one.
	maxChildren = 50_000
	// maxNodes stops the walk of an endless tree.
	maxNodes = 200_000
)

// Scope says how much of an app to read.
type Scope struct {
	// Hidden includes the descendants of hidden nodes.
	Hidden bool
	// Thorough asks every container for its children, whatever a bulk read says.
	Thorough bool
	// Popups looks for open menus that are not children of any node.
	Popups bool
	// PopupBoxes holds the boxes of the app's pop-up windows.
	PopupBoxes []ui.Rect
	// NoCells leaves out the cells of tables that make them on demand.
	NoCells bool
	// Recent allows reusing a recent bulk read. The caller must then have the snapshot verify its matches, and must
	// read again with Thorough if there are none.
	Recent bool
	// AfterInput says that the app has just handled input, whose events may not have arrived yet.
	AfterInput bool
	// Shallow stops at the windows.
	Shallow bool
}

// Snapshot is an app's nodes at one moment, and the source of their other facts.
type Snapshot struct {
	app  *App
	Root *tree.Node
	// MayBeIncomplete is set when a read with Scope.Thorough could find more nodes.
	MayBeIncomplete bool

	fromCache bool
	scope     Scope
	items     items
	// recent holds cached answers, or is empty.
	recent recentRead
	seen   map[tree.Ref]bool
	counts map[*tree.Node]int
	shifts map[*tree.Node]ui.Point // from the boxes that a scene's items report to their real ones
	sizes  map[*tree.Node]gridSize // of the Partial tables
	// headerHeights holds the height of each panel of column headers, by its path. A transient header reports none.
	headerHeights map[string]int
	// origins holds the corner of the widget that holds each node whose own box is misplaced.
	origins map[tree.Ref]ui.Point
	// postponed holds the pop-ups that are read after the rest, and ownersRead is set once the rest has been read.
	postponed  []tree.Node
	ownersRead bool
}

type gridSize struct{ rows, columns int }

// Snapshot reads the app: in bulk where it can, and a level at a time elsewhere.
func (a *App) Snapshot(ctx context.Context, scope Scope) (*Snapshot, error) {
	s := &Snapshot{app: a, scope: scope, counts: map[*tree.Node]int{}, sizes: map[*tree.Node]gridSize{}}
	s.shifts = map[*tree.Node]ui.Point{}
	s.Root = &tree.Node{Ref: root(a.Peer), Role: tree.Application, RawName: a.Name, Known: tree.Everything}
	s.headerHeights, s.origins = map[string]int{}, map[tree.Ref]ui.Point{}
	clear(a.itemObjects)
	if scope.AfterInput {
		a.foundRows.at = time.Time{}
	}
	var events eventLog
	if !scope.Shallow {
		var err error
		if a.readsInBulk {
			if s.items, s.fromCache, err = a.bulkItems(ctx, scope); err != nil {
				return nil, err
			}
			s.recent = a.recent
		}
		events = a.bus.takeTreeEvents(a.BusName)
	}
	s.seen = make(map[tree.Ref]bool, len(s.items))
	s.seen[s.Root.Ref] = true
	// GTK 4's bulk read keeps hidden widgets and omits those that no client has asked for. A hidden child can therefore
	// take the place of a missing one in the count.
	s.scope.Thorough = a.Toolkit.Has(tree.BulkReadIsLazy) && (scope.Thorough || events.childrenChanged)
	s.MayBeIncomplete = a.Toolkit.Has(tree.BulkReadIsLazy) && !s.scope.Thorough || s.fromCache
	if err := s.descend(ctx, []*tree.Node{s.Root}); err != nil {
		return nil, err
	}
	if a.Toolkit.Has(tree.MayHoldScenes) {
		if err := s.findComboLists(ctx, s.Root); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(s.addPostponedPopups(ctx), s.markFocusedCombo(ctx, events.focused)); err != nil {
		return nil, err
	}
	if scope.Popups && !a.Toolkit.Has(tree.PopupsAreListedTwice) {
		return s, s.addDetachedMenus(ctx, events.shown)
	}
	return s, nil
}

// descend reads everything below some nodes.
func (s *Snapshot) descend(ctx context.Context, level []*tree.Node) error {
	for len(level) > 0 {
		if len(s.seen) > maxNodes {
			return fault.New(fault.Environment,
				"%s has over %d accessible elements, which is more than can be searched", s.app.Name, maxNodes)
		}
		refs, err := s.listChildren(ctx, level)
		if err != nil {
			return err
		}
		if err := s.findScenes(ctx, level, refs); err != nil {
			return err
		}
		var children []*tree.Node
		for i, parent := range level {
			children = append(children, s.newChildren(parent, refs[i])...)
		}
		if err := s.identify(ctx, children); err != nil {
			return err
		}
		if err := s.applyQuirks(ctx, children); err != nil {
			return err
		}
		if err := s.placeSharedItems(ctx, children); err != nil {
			return err
		}
		if err := s.correctOffice(ctx, children); err != nil {
			return err
		}
		if err := s.hideParkedDocks(ctx, children); err != nil {
			return err
		}
		if children, err = s.correctScenes(ctx, children); err != nil {
			return err
		}
		level = s.attach(children)
	}
	return nil
}

// countManaged reads the child count of each container that makes its children on demand.
func (s *Snapshot) countManaged(ctx context.Context, level []*tree.Node) error {
	var calls []wire.Call
	for _, n := range level {
		if count, known := s.counts[n]; n != s.Root && (!known || count < 0) && n.States.Has(tree.ManagesDescendants) {
			if s.counts[n], known = s.recent.counts[n.Ref]; !known {
				calls = append(calls, s.countChildren(n))
			}
		}
	}
	return s.app.callAll(ctx, calls...)
}

// listChildren returns the addresses of each node's children.
func (s *Snapshot) listChildren(ctx context.Context, level []*tree.Node) ([][]tree.Ref, error) {
	if err := s.countManaged(ctx, level); err != nil {
		return nil, err
	}
	var calls []wire.Call
	malformed := false
	refs := make([][]tree.Ref, len(level))
	for i, n := range level {
		if items, handled, err := s.listRenderedItems(ctx, n); err != nil {
			return nil, err
		} else if refs[i] = items; handled {
			continue
		}
		count, counted := s.counts[n]
		if count > maxChildren || n.States.Has(tree.ManagesDescendants) && (count > maxManaged || count < 0) {
			var err error
			if refs[i], err = s.childrenOnScreen(ctx, n); err != nil {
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
				if refs[i] = children; s.recent.exists() {
					s.recent.children[n.Ref] = children
				}
			})
			// Any other error reply means that the node has gone. A wrong signature must not be mistaken for an empty list.
			call.Refused = func(name string) { malformed = malformed || name == wire.WrongSignature }
			calls = append(calls, call)
		}
	}
	err := s.app.callAll(ctx, calls...)
	if err == nil && malformed {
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
		if s.counts[n] = r.Int(); s.recent.exists() {
			s.recent.counts[n.Ref] = s.counts[n]
		}
	})
}

// newChildren makes a node for each address that has not been seen.
func (s *Snapshot) newChildren(parent *tree.Node, refs []tree.Ref) []*tree.Node {
	children := make([]*tree.Node, 0, len(refs))
	for _, ref := range refs {
		if ref == (tree.Ref{}) || s.seen[ref] && !sharesItems(parent) {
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
		n.Parent, n.Toolkit = parent, cmp.Or(parent.Toolkit, s.app.Toolkit)
		children = append(children, n)
	}
	return children
}

// identify reads the basic facts of the nodes that the bulk read omitted. A node that does not answer stays defunct.
func (s *Snapshot) identify(ctx context.Context, nodes []*tree.Node) error {
	// Reading one node separately costs about as much as reading this many in bulk.
	const bulkAdvantage = 10
	unknown := tree.Keep(nodes, func(n *tree.Node) bool { return n.Known == 0 })
	var fresh items
	if s.app.Toolkit.Has(tree.BulkReadIsLazy) && s.items != nil && len(unknown)*bulkAdvantage > len(s.items) {
		// Listing these nodes as children has added them to GTK 4's bulk read.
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
		} else if cached, known := s.recent.basics[n.Ref]; known {
			n.Role, n.RawName, n.States, s.counts[n] = cached.role, cached.name, cached.states, s.recent.counts[n.Ref]
		} else if role, known := s.app.leaves[n.Ref]; known {
			n.Role, s.counts[n] = role, 0
			calls = append(calls, readName(n), readState(n))
		} else {
			calls = append(calls, readRole(n), readName(n), readState(n), s.countChildren(n))
		}
	}
	if err := s.app.callAll(ctx, calls...); err != nil {
		return err
	}
	if len(s.app.leaves) > maxChildren {
		clear(s.app.leaves)
	}
	for _, n := range unknown {
		if s.recent.exists() {
			s.recent.basics[n.Ref] = basicFacts{n.Role, n.RawName, n.States}
		}
		if s.counts[n] == 0 && !isItemRef(n.Ref) && staysALeaf(n) {
			s.app.leaves[n.Ref] = n.Role
		}
	}
	return nil
}

// staysALeaf reports whether a childless node is of a kind that never gets children. A Qt button counts, because its
// menu is found through events.
func staysALeaf(n *tree.Node) bool {
	if n.Has(tree.LeavesStayLeaves) && n.Is(tree.PushButton, tree.Label, tree.RadioButton, tree.Separator, tree.PageTab) {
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

// attach adds the nodes that are not defunct to their parents. It returns those whose children should be read.
func (s *Snapshot) attach(nodes []*tree.Node) (open []*tree.Node) {
	for _, n := range nodes {
		if n.States.Has(tree.Defunct) {
			continue
		}
		n.Parent.Children = append(n.Parent.Children, n)
		s.estimateVisibility(n)
		skipCells := s.scope.NoCells && n.States.Has(tree.ManagesDescendants) && n.Interfaces.Has(tree.HasTable) && n.Role == tree.Table
		if !s.scope.Shallow && !skipCells && (s.scope.Hidden || !n.Hidden && !isClosedMenu(n)) {
			open = append(open, n)
		}
	}
	return open
}

// addDetachedMenus adds, as windows, the open menus and tooltips that are known only from events.
func (s *Snapshot) addDetachedMenus(ctx context.Context, paths []string) error {
	refs := make([]tree.Ref, len(paths))
	for i, path := range paths {
		refs[i] = tree.Ref{Bus: s.app.BusName, Path: path}
	}
	menus := s.newChildren(s.Root, refs)
	for _, n := range menus {
		delete(s.seen, n.Ref)
	}
	if err := s.identify(ctx, menus); err != nil {
		return err
	}
	// Add one menu at a time, so that a submenu that is found below its parent is not added twice.
	for _, n := range menus {
		if n.Is(tree.Menu, tree.PopupMenu, tree.ToolTip) && n.States.Has(tree.Showing) && !s.seen[n.Ref] {
			s.seen[n.Ref] = true
			if err := s.descend(ctx, s.attach([]*tree.Node{n})); err != nil {
				return err
			}
		}
	}
	return nil
}
