package native

import (
	"context"
	"slices"
	"strconv"
	"time"

	"kasmstar/backends/native/atspi"
	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/ui"
)

// maxLookAge is how long an action may reuse the look that found its target.
const maxLookAge = 50 * time.Millisecond

var errGone = ui.Obstructed("gone")

// look is the state of an app at one moment: its elements, matched to its X windows.
type look struct {
	*tree.Tree
	app          *App
	windows      []ui.DesktopWindow // topmost first, pop-ups too
	snapshots    map[*tree.Node]*atspi.Snapshot
	windowOf     map[*tree.Node]ui.DesktopWindow // by top-level node
	popovers     map[*tree.Node]bool
	began, ended time.Time
	// readable is set when the app is on the bus, and either publishes elements or has no window.
	readable bool
	// mayBeIncomplete is set when any of the snapshots has MayBeIncomplete set.
	mayBeIncomplete bool
}

func (a *App) takeLook(ctx context.Context, scope atspi.Scope) (*look, error) {
	windows, err := a.settledWindows(ctx)
	if err != nil {
		return nil, err
	}
	if a.shownAt.IsZero() && currentWindow(windows) != nil {
		a.shownAt = time.Now()
	}
	if err := a.connectReaders(ctx, windows); err != nil {
		return nil, err
	}
	l := &look{
		app: a, began: time.Now(), windows: windows, snapshots: map[*tree.Node]*atspi.Snapshot{},
		windowOf: map[*tree.Node]ui.DesktopWindow{}, popovers: map[*tree.Node]bool{},
	}
	// The app may have sent no event for a window that opened or closed.
	scope.Recent = scope.Recent && slices.Equal(windows, a.lastWindows)
	scope.AfterInput = a.lastLook == nil
	if !scope.Shallow {
		a.lastWindows = windows
	}
	scope.Popups = !scope.Shallow && l.hasPopup()
	for _, w := range windows {
		if w.Popup {
			scope.PopupBoxes = append(scope.PopupBoxes, w.Rect)
		}
	}
	root := &tree.Node{Role: tree.Application, Known: tree.Everything}
	for _, reader := range a.readers {
		snapshot, err := reader.Snapshot(ctx, scope)
		if err != nil {
			return nil, err
		}
		if err := l.pairWindows(ctx, snapshot, reader.PID); err != nil {
			return nil, err
		}
		for _, top := range snapshot.Root.Children {
			l.snapshots[top] = snapshot
			// A browser with its accessibility off shows an empty window.
			l.readable = l.readable || len(top.Children) > 0
		}
		root.Children = append(root.Children, snapshot.Root.Children...)
		l.mayBeIncomplete = l.mayBeIncomplete || snapshot.MayBeIncomplete
	}
	l.readable = l.readable || len(a.readers) > 0 && currentWindow(windows) == nil
	bare := l.bareWindows()
	root.Children, a.hasBareWindow = append(root.Children, bare...), len(bare) > 0
	l.index(root)
	l.ended = time.Now()
	return l, nil
}

// index makes the look's tree. It is called again when nodes have been added.
func (l *look) index(root *tree.Node) {
	l.Tree = tree.New(root, l)
	l.Notations = l.app.notations
}

// bareWindows creates a node for each X window that has none on the bus.
func (l *look) bareWindows() []*tree.Node {
	var bare []*tree.Node
	for _, w := range l.windows {
		if w.Popup || l.nodeOfWindow(w.ID) != nil {
			continue
		}
		n := &tree.Node{
			Ref: tree.Ref{Bus: "window:", Path: "/" + strconv.Itoa(int(w.ID))}, Role: tree.Frame, RawName: w.Title,
			States: tree.Enabled | tree.Showing, Window: w.Window, Rect: w.VisibleRect(), Known: tree.Everything,
			IsDialog: isDialog(w),
		}
		l.windowOf[n] = w
		bare = append(bare, n)
	}
	slices.SortFunc(bare, func(a, b *tree.Node) int { return int(a.Window.ID) - int(b.Window.ID) })
	return bare
}

// nodeOfWindow returns the top-level node of an X window, or nil.
func (l *look) nodeOfWindow(id uint32) *tree.Node {
	for n, xWindow := range l.windowOf {
		if xWindow.ID == id {
			return n
		}
	}
	return nil
}

// snapshotOf returns the snapshot that a node came from, which is nil for a bare window.
func (l *look) snapshotOf(n *tree.Node) *atspi.Snapshot { return l.snapshots[n.Top()] }

func (l *look) groupBySnapshot(nodes []*tree.Node) map[*atspi.Snapshot][]*tree.Node {
	groups := map[*atspi.Snapshot][]*tree.Node{}
	for _, n := range nodes {
		groups[l.snapshotOf(n)] = append(groups[l.snapshotOf(n)], n)
	}
	return groups
}

// Load reads the facts that the nodes lack.
func (l *look) Load(ctx context.Context, nodes []*tree.Node, facts tree.Facts) error {
	if facts&tree.Position != 0 {
		facts |= tree.Extents
	}
	for snapshot, group := range l.groupBySnapshot(tree.Keep(nodes, func(n *tree.Node) bool { return facts&^n.Known != 0 })) {
		if err := snapshot.Load(ctx, group, facts); err != nil {
			return err
		}
		if facts&tree.Position != 0 {
			if err := l.computeRects(ctx, snapshot, group); err != nil {
				return err
			}
		}
	}
	if facts == tree.Everything {
		return l.readPaintedChecks(ctx, nodes)
	}
	return nil
}

// refresh reads the states and positions of some nodes of one window again.
func (l *look) refresh(ctx context.Context, nodes ...*tree.Node) error {
	if snapshot := l.snapshotOf(nodes[0]); snapshot != nil {
		if err := snapshot.Refresh(ctx, nodes...); err != nil {
			return err
		}
	}
	return l.Load(ctx, nodes, tree.Position)
}

// locate returns the node of an element that a look found.
func (a *App) locate(ctx context.Context, element ui.Element) (*look, *tree.Node, error) {
	l := a.lastLook
	if l == nil || time.Since(l.ended) > maxLookAge || l.Lookup(tree.ParseRef(element.Ref)) == nil {
		var err error
		if l, err = a.takeLook(ctx, atspi.Scope{Hidden: element.Hidden}); err != nil {
			return nil, nil, err
		}
		if l.Lookup(tree.ParseRef(element.Ref)) == nil {
			if err := l.addRememberedRows(ctx); err != nil {
				return nil, nil, err
			}
		}
		a.lastLook = l
	}
	n := l.Lookup(tree.ParseRef(element.Ref))
	if n == nil {
		return nil, nil, errGone
	}
	return l, n, nil
}
