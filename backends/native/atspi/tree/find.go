package tree

import (
	"context"
	"slices"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

// Result is what a locator matched.
type Result struct {
	Nodes   []*Node // in tree order
	NoScope bool
	// Unread holds the visible containers in which a row that was not read could change the result, if they have such rows.
	Unread []*Node
	// Unproven holds those whose unread rows could make a negated filter drop a match.
	Unproven []*Node
}

// search is one evaluation of a locator. The first error from the Source ends it.
type search struct {
	*Tree
	ctx    context.Context
	hidden bool
	err    error
	// containers holds the nodes that may have unread rows, and unread those of them that the locator reaches.
	containers, unread []*Node
	unproven           []*Node
	mirrored           map[*Node]bool // by window
}

// Find evaluates a locator.
func (t *Tree) Find(ctx context.Context, target ui.Locator) (Result, error) {
	s := &search{Tree: t, ctx: ctx, hidden: target.IncludeHidden}
	s.containers = Keep(t.Nodes, (*Node).MayHaveUnreadRows)
	result := s.evaluate(t.Root, target)
	result.Unread = s.visible(inOrder(s.unread))
	result.Unproven = s.visible(inOrder(s.unproven))
	return result, s.err
}

func (s *search) evaluate(from *Node, target ui.Locator) Result {
	outer := s.hidden
	s.hidden = outer || target.IncludeHidden
	defer func() { s.hidden = outer }()

	matches := []*Node{from}
	var region *ui.Link
	var lastScopes []*Node
	noted := len(s.unread)
	for i, link := range target.Links {
		scopes := matches
		if i > 0 && rulesOutUnread(target.Links[i-1], link, matches) {
			s.unread, lastScopes = s.unread[:noted], nil
		}
		switch {
		case s.err != nil:
			return Result{}
		case link.Kind.Refines():
			if matches = s.refine(matches, link); link.Kind == ui.Filter && link.Pattern != nil && !link.Not {
				s.noteFilteredOut(scopes, link, matches)
			}
		case len(matches) == 0 || region != nil && len(region.Rects) == 0:
			return Result{NoScope: true}
		case link.Kind == ui.Region && i < len(target.Links)-1:
			region = &link
		case link.Kind == ui.Region:
			matches = s.centredIn(s.visible(Keep(s.candidates(matches), isWhole)), link.Rects)
		case region != nil:
			matches, region = s.find(s.centredIn(s.candidates(matches), region.Rects), link), nil
		default:
			matches, lastScopes = s.find(s.candidates(matches), link), scopes
			s.noteUnread(scopes, link, matches)
		}
	}
	if len(matches) == 0 && !target.Uses(isRegion) {
		s.noteUnread(lastScopes, target.Subject(), nil) // a row could pass the refinements that every match failed
	}
	return Result{Nodes: matches}
}

func isRegion(kind ui.LinkKind) bool { return kind == ui.Region }

func isWhole(n *Node) bool { return n.owner == nil }

func (s *search) setError(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *search) load(nodes []*Node, facts Facts) {
	if s.err == nil {
		s.err = s.Source.Load(s.ctx, nodes, facts)
	}
}

// candidates returns the nodes below any of the scopes that are not known to be hidden.
func (s *search) candidates(scopes []*Node) []*Node {
	var pool []*Node
	end := 0
	for _, scope := range scopes {
		if scope.order >= end {
			pool = append(pool, Keep(s.Below(scope), func(n *Node) bool { return s.hidden || !n.Hidden })...)
			end = scope.end
		}
	}
	return pool
}

func (s *search) visible(nodes []*Node) []*Node {
	if s.hidden || s.err != nil {
		return nodes
	}
	nodes, err := s.Visible(s.ctx, nodes)
	s.setError(err)
	return nodes
}

// elements replaces matching nodes with the visible elements of the pool that they belong to.
func (s *search) elements(matches, pool []*Node) []*Node {
	controls, err := s.toControls(s.ctx, s.visible(matches), func(n *Node) bool {
		_, found := slices.BinarySearchFunc(pool, n, func(a, b *Node) int { return a.order - b.order })
		return found
	})
	s.setError(err)
	return s.visible(controls)
}

func (s *search) find(pool []*Node, link ui.Link) []*Node {
	switch link.Kind {
	case ui.ByName:
		return s.byName(pool, equalTo(link.Pattern))
	case ui.ByRole:
		return s.byRole(pool, link)
	case ui.ByText:
		return s.elements(innermost(s.visible(s.withText(pool, link.Pattern.OccursIn))), pool)
	case ui.ByLabel:
		if tied := s.byLabel(pool, equalTo(link.Pattern)); len(tied) > 0 {
			return tied
		}
		if tied := s.byLabel(pool, withColon(equalTo(link.Pattern))); len(tied) > 0 {
			return tied
		}
		return s.besideLabels(pool, withColon(equalTo(link.Pattern)))
	case ui.ByID:
		return s.byID(pool, equalTo(link.Pattern))
	case ui.ByDescription:
		equal := equalTo(link.Pattern)
		return s.byFact(pool, Description, func(n *Node) bool { return n.Description != "" && equal(n.Description) })
	case ui.ByWindow:
		return s.visible(Keep(pool, func(n *Node) bool { return n.hasTitle() && n.titled(*link.Pattern) }))
	case ui.Cell:
		return s.visible(Keep(pool, func(n *Node) bool { return slices.Contains(link.Refs, n.Ref.String()) }))
	case ui.Choice:
		return s.byChoice(pool, equalTo(link.Pattern))
	}
	s.setError(fault.New(fault.Scenario, "by.%s works only in a page, and the current app is a native one", link.Kind))
	return nil
}

// titled reports whether a window's title or accessible name matches a glob.
func (n *Node) titled(glob ui.Pattern) bool {
	return glob.MatchesGlob(n.Window.Title) || n.RawName != "" && glob.MatchesGlob(n.RawName)
}

func (s *search) elementsNamed(pool []*Node, name matcher) []*Node {
	return s.elements(Keep(pool, func(n *Node) bool { return n.named(name) }), pool)
}

func (s *search) byName(pool []*Node, name matcher) []*Node {
	matches := s.elementsNamed(pool, name)
	// A dialog often has the same name as its button, and then the button is the intended match.
	if inside := Keep(matches, func(n *Node) bool { return !n.IsWindow() }); len(inside) > 0 {
		return inside
	}
	if len(matches) > 0 {
		return matches
	}
	return s.elements(innermost(s.visible(s.withText(pool, name))), pool)
}

func (s *search) byRole(pool []*Node, link ui.Link) []*Node {
	hasRole := func(n *Node) bool { return n.matchesRole(link.Role) }
	// A part of a control matches a role only if the control itself does not.
	counts := func(n *Node) bool { return hasRole(n) && (n.owner == nil || !hasRole(n.owner)) }
	if link.Pattern == nil {
		return s.visible(Keep(pool, counts))
	}
	name := equalTo(link.Pattern)
	own := s.visible(Keep(pool, func(n *Node) bool {
		return counts(n) && (n.named(name) || n.IsWindow() && name(n.Window.Title))
	}))
	return inOrder(append(own, Keep(s.elementsNamed(pool, name), hasRole)...))
}

func (s *search) byLabel(pool []*Node, label matcher) []*Node {
	fields := Keep(pool, (*Node).IsField)
	s.load(fields, Identity|Description)
	hinted := s.visible(Keep(fields, func(n *Node) bool { return n.placeholder() != "" && label(n.placeholder()) }))
	// A combo box is named after its value, which is not its label.
	named := Keep(pool, func(n *Node) bool {
		return n.named(label) && (n.namesItsLabel() || n.whole().Role != ComboBox)
	})
	return inOrder(append(hinted, Keep(s.elements(named, pool), takesLabel)...))
}

func takesLabel(n *Node) bool {
	switch n.Kind() {
	case "label", "menuitem", "tab", "link", "option", "listitem", "cell", "columnheader", "heading", "img", "window", "dialog":
		return false
	}
	return true
}

func (s *search) byFact(pool []*Node, fact Facts, test func(*Node) bool) []*Node {
	s.load(pool, fact)
	matches := s.visible(Keep(pool, test))
	return Keep(matches, func(n *Node) bool { return n.owner == nil || !slices.Contains(matches, n.owner) })
}

// withText returns the nodes whose own text passes a test.
func (s *search) withText(nodes []*Node, test matcher) []*Node {
	nodes = Keep(nodes, showsText)
	s.load(nodes, Content)
	return Keep(nodes, func(n *Node) bool { return n.ownText() != "" && test(n.ownText()) })
}

// showsText is false for a node whose name is not drawn as text.
func showsText(n *Node) bool {
	return (!n.IsWindow() || n.Role == ToolTip && len(n.Children) == 0) && !n.Is(PasswordText, Filler, ScrollBar, ScrollPane, Viewport) &&
		(n.Role == Icon && n.RawName == "" || n.Kind() != "img")
}

// innermost drops each node that contains another of the nodes.
func innermost(nodes []*Node) []*Node {
	var kept []*Node
	for i, n := range nodes {
		if i == len(nodes)-1 || !n.Contains(nodes[i+1]) {
			kept = append(kept, n)
		}
	}
	return kept
}

func (s *search) centredIn(nodes []*Node, boxes []ui.Rect) []*Node {
	s.load(nodes, Position)
	return Keep(nodes, func(n *Node) bool {
		return !n.Rect.Empty() && slices.ContainsFunc(boxes, func(box ui.Rect) bool { return box.Contains(n.Rect.Center()) })
	})
}
