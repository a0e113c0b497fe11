package atspi

import (
	"cmp"
	"context"
	"math"
	"strings"

	"kasmstar/backends/native/atspi/tree"
	"kasmstar/backends/native/atspi/wire"
	"kasmstar/backends/ui"
)

const (
	screenCoordinates = 0
	windowCoordinates = 1
	parentCoordinates = 2

	relationLabelFor   = 1
	relationLabelledBy = 2

	// minCoordinate is beyond any screen. GTK 3 puts a widget that it cannot show at INT_MIN.
	minCoordinate = -1 << 30
)

// Load reads the facts that the nodes lack, apart from their Position.
func (s *Snapshot) Load(ctx context.Context, nodes []*tree.Node, facts tree.Facts) error {
	var unlabelled []*tree.Node
	if facts&tree.Relations != 0 && s.app.Toolkit.Has(tree.OnlyLabelsKnowControls) {
		unlabelled = tree.Keep(nodes, func(n *tree.Node) bool { return n.Known&tree.Relations == 0 && n.Role != tree.Label })
	}
	if err := s.loadWith(ctx, nodes, facts); err != nil || len(unlabelled) == 0 {
		return err
	}
	return s.linkToLabels(ctx, unlabelled)
}

// loadWith is Load with extra calls in the same round trip.
func (s *Snapshot) loadWith(ctx context.Context, nodes []*tree.Node, facts tree.Facts, calls ...wire.Call) error {
	// Read the interfaces first. A call through an interface that an object lacks makes the app log a warning, or worse.
	if facts&(tree.Content|tree.Extents) != 0 {
		if err := s.Load(ctx, nodes, tree.Abilities); err != nil {
			return err
		}
	}
	ends, err := s.textEnds(ctx, nodes, facts)
	if err != nil {
		return err
	}
	var unconfirmed, withText []*tree.Node
	for _, n := range nodes {
		lacking := facts &^ n.Known &^ tree.Position
		n.Known |= lacking
		calls = s.appendReads(calls, n, lacking)
		if lacking&tree.Content != 0 && n.Interfaces.Has(tree.HasText) {
			calls, withText = append(calls, readText(n, cmp.Or(ends[n], -1))), append(withText, n)
		}
		if lacking&tree.Visibility != 0 {
			unconfirmed = append(unconfirmed, n)
		}
	}
	if err := s.app.callAll(ctx, calls...); err != nil {
		return err
	}
	if err := s.markDateFields(ctx, withText); err != nil || len(unconfirmed) == 0 {
		return err
	}
	return s.confirmVisibility(ctx, unconfirmed)
}

func (s *Snapshot) appendReads(calls []wire.Call, n *tree.Node, facts tree.Facts) []wire.Call {
	if facts&tree.Abilities != 0 {
		calls = append(calls, method(n.Ref, accessible, "GetInterfaces", "as", func(r *wire.Reader) { n.Interfaces = readInterfaces(r) }))
	}
	if facts&tree.Content != 0 && n.Interfaces.Has(tree.HasValue) {
		calls = append(calls, readNumber(n, "CurrentValue", &n.Number))
	}
	if labelling, known := s.recent.labelling[n.Ref]; known && facts&tree.Relations != 0 {
		n.Labelling = labelling
	} else if facts&tree.Relations != 0 {
		calls = append(calls, method(n.Ref, accessible, "GetRelationSet", "a(ua(so))", func(r *wire.Reader) {
			if n.Labelling = s.readLabelling(r); s.recent.exists() {
				s.recent.labelling[n.Ref] = n.Labelling
			}
		}))
	}
	if facts&tree.Description != 0 {
		calls = append(calls, property(n.Ref, accessible, "Description", "s", func(r *wire.Reader) { n.Description = r.Text() }))
	}
	if facts&tree.Identity != 0 {
		calls = append(calls,
			property(n.Ref, accessible, "AccessibleId", "s", func(r *wire.Reader) { n.ID = r.Text() }),
			method(n.Ref, accessible, "GetAttributes", "a{ss}", func(r *wire.Reader) { n.Attrs = readAttributes(r) }))
	}
	if facts&tree.Extents != 0 && n.Interfaces.Has(tree.HasComponent) {
		calls = append(calls, s.readBox(n))
	}
	return calls
}

// textEnds returns the end offset for each GTK 4 node's text. GTK 4 treats an end of -1 as 0, not as the end of the text.
func (s *Snapshot) textEnds(ctx context.Context, nodes []*tree.Node, facts tree.Facts) (map[*tree.Node]int, error) {
	ends := map[*tree.Node]int{}
	var calls []wire.Call
	for _, n := range nodes {
		if n.Has(tree.NeedsTextEnd) && facts&^n.Known&tree.Content != 0 && n.Interfaces.Has(tree.HasText) {
			calls = append(calls, property(n.Ref, text, "CharacterCount", "i", func(r *wire.Reader) { ends[n] = r.Int() }))
		}
	}
	return ends, s.app.callAll(ctx, calls...)
}

func readText(n *tree.Node, end int) wire.Call {
	if n.Role == tree.PasswordText {
		// The text of a password field is dots in GTK 3, empty in Qt, and the password itself in GTK 4.
		return property(n.Ref, text, "CharacterCount", "i", func(r *wire.Reader) {
			n.Text = strings.Repeat("●", min(max(0, r.Int()), math.MaxUint16))
		})
	}
	return method(n.Ref, text, "GetText", "s", func(r *wire.Reader) { n.Text = r.Text() }, wire.Int(0), wire.Int(end))
}

func readNumber(n *tree.Node, name string, into *float64) wire.Call {
	return property(n.Ref, value, name, "d", func(r *wire.Reader) { *into = r.Double() })
}

// readLabelling treats label-for and labelled-by alike, because toolkits disagree on which is which.
func (s *Snapshot) readLabelling(r *wire.Reader) (refs []tree.Ref) {
	r.EachStruct(func() {
		kind := r.Uint()
		r.EachStruct(func() {
			if ref := s.app.readRef(r); kind == relationLabelFor || kind == relationLabelledBy {
				refs = append(refs, ref)
			}
		})
	})
	return refs
}

func readAttributes(r *wire.Reader) map[string]string {
	attrs := map[string]string{}
	r.EachStruct(func() {
		name := r.Text()
		attrs[name] = r.Text()
	})
	return attrs
}

// coordinates returns the coordinate system of every Box. GTK 4 does not know screen coordinates.
func (s *Snapshot) coordinates() wire.Arg {
	if s.app.Toolkit.Has(tree.KnowsNoScreenPosition) {
		return wire.Uint(windowCoordinates)
	}
	return wire.Uint(screenCoordinates)
}

func (s *Snapshot) readExtents(of tree.Ref, into *ui.Rect) wire.Call {
	*into = ui.Rect{}
	coordinates := s.coordinates()
	origin, misplaced := s.origins[of]
	if misplaced {
		coordinates = wire.Uint(parentCoordinates)
	}
	return getExtents(of, coordinates, func(box ui.Rect) {
		box.X, box.Y = origin.X+box.X, origin.Y+box.Y
		if panel, _, isItem := splitItemPath(of.Path); isItem && box.H == 0 {
			box.H = s.headerHeights[panel]
		}
		if box.X > minCoordinate && box.Y > minCoordinate && box.W >= 0 && box.H >= 0 {
			*into = box
		}
	})
}

// getExtents asks for an object's box, and passes it on as the app gave it.
func getExtents(of tree.Ref, coordinates wire.Arg, got func(ui.Rect)) wire.Call {
	return method(of, component, "GetExtents", "(iiii)", func(r *wire.Reader) {
		r.Struct()
		got(ui.Rect{X: r.Int(), Y: r.Int(), W: r.Int(), H: r.Int()})
	}, coordinates)
}

// BoxesInWindow returns some nodes' boxes, each from the corner of the window or the pop-up that draws it.
func (s *Snapshot) BoxesInWindow(ctx context.Context, nodes []*tree.Node) ([]ui.Rect, error) {
	boxes, calls := make([]ui.Rect, len(nodes)), make([]wire.Call, len(nodes))
	for i, n := range nodes {
		calls[i] = getExtents(n.Ref, wire.Uint(windowCoordinates), func(box ui.Rect) {
			if min(box.X, box.Y) > minCoordinate {
				boxes[i] = box
			}
		})
	}
	return boxes, s.app.callAll(ctx, calls...)
}

// Refresh reads the states and boxes of some nodes again. A node that has gone becomes defunct.
func (s *Snapshot) Refresh(ctx context.Context, nodes ...*tree.Node) error {
	if err := s.Load(ctx, nodes, tree.Abilities); err != nil {
		return err
	}
	var calls []wire.Call
	for _, n := range nodes {
		n.Known = n.Known&^tree.Position | tree.Extents
		if n.Implied {
			continue
		}
		if n.Placed {
			calls = append(calls, readPlacedState(n))
		} else {
			calls = s.appendReads(append(calls, readState(n)), n, tree.Extents)
		}
	}
	err := s.app.callAll(ctx, calls...)
	for _, n := range nodes {
		if n.Has(tree.MenuItemsNeverShow) && n.Parent.Role == tree.Menu && !n.Hidden {
			n.States |= tree.Showing
		}
	}
	return err
}
