package engine

import (
	"slices"

	"kasmstar/backends/ui"
)

// These limit what a failure reads to learn which elements are in a scope.
const (
	maxNearScopes   = 200
	maxNearElements = 2000
)

// missedLink returns the finding link at which a target stopped matching, and the part of the tree that the link searched.
func (c *Call) missedLink(tree []ui.Node, matches Matches) (ui.Link, []ui.Node) {
	target := matches.Target
	for {
		at := target.SubjectIndex()
		link := target.Links[at]
		if target.Links = target.Links[:at]; at == 0 {
			return link, tree
		}
		if target.Subject().Kind == ui.BySight {
			return link, nil // asking the model again is not worth a hint
		}
		scopes, err := c.session.glance().Find(target, maxNearScopes)
		if err != nil {
			return link, nil
		}
		if scopes.Count > 0 {
			return link, c.nodesIn(tree, scopes)
		}
	}
}

// nodesIn returns the nodes that are inside some matches.
func (c *Call) nodesIn(tree []ui.Node, scopes Matches) (inside []ui.Node) {
	isScope, isInside, isListed := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, node := range tree {
		isListed[node.Ref] = true
	}
	var regions []ui.Rect
	anyUnlisted := false
	for _, scope := range scopes.Elements {
		if isScope[scope.Ref] = true; scope.Ref == "" {
			regions = append(regions, scope.Rect)
		} else if !isListed[scope.Ref] {
			anyUnlisted = true
		}
	}
	// A page's tree leaves out the containers that are only there for layout.
	if anyUnlisted && scopes.App.Elements.Supports(ui.ByCSS) {
		below, _ := c.session.glance().Find(scopes.Target.Then(ui.Link{Kind: ui.ByCSS, Source: "*"}), maxNearElements)
		for _, element := range below.Elements {
			isInside[element.Ref] = true
		}
	}
	scopeDepth := -1
	for _, node := range tree {
		if node.Depth <= scopeDepth {
			scopeDepth = -1
		}
		inRegion := slices.ContainsFunc(regions, func(r ui.Rect) bool { return r.Contains(node.Rect.Center()) })
		if scopeDepth >= 0 || isInside[node.Ref] || inRegion {
			inside = append(inside, node)
		}
		if scopeDepth < 0 && (isScope[node.Ref] || isInside[node.Ref]) {
			scopeDepth = node.Depth
		}
	}
	return inside
}
