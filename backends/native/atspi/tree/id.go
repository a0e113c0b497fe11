package tree

import (
	"cmp"
	"strings"
)

func (n *Node) identifier() string { return cmp.Or(n.Attrs["data-testid"], n.ID, n.Attrs["id"]) }

// byID finds nodes by their ids. Where an id is a path, the node's own part of it matches too.
func (s *search) byID(pool []*Node, id matcher) []*Node {
	s.load(pool, Identity)
	var parents []*Node
	for _, n := range pool {
		if n.Has(IDsArePaths) && n.ID != "" {
			parents = append(parents, n.Parent)
		}
	}
	s.load(parents, Identity)
	matches := func(text string) bool { return text != "" && id(text) }
	return s.byFact(pool, Identity, func(n *Node) bool { return matches(n.identifier()) || matches(n.objectName()) })
}

// objectName returns the node's own part of an id that is a path, or "". The parent's id must have been loaded.
func (n *Node) objectName() string {
	if !n.Has(IDsArePaths) || n.ID == n.Parent.ID {
		return ""
	}
	if n.IsWindow() {
		return n.ID[strings.LastIndex(n.ID, ".")+1:] // its path may lead through another window
	}
	if name, isPath := strings.CutPrefix(n.ID, n.Parent.ID+"."); isPath {
		return name
	}
	return ""
}
