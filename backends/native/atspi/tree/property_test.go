package tree

import (
	"context"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"kasmstar/backends/ui"
)

var someWords = rapid.SampledFrom([]string{"", "a", "b", "a b"})

func anyNode(t *rapid.T, depth int) *Node {
	roles := []Role{Panel, Label, PushButton, Text, ComboBox, Menu, MenuItem, ListItem, TableCell, PageTab}
	n := node(rapid.SampledFrom(roles).Draw(t, "role"), someWords.Draw(t, "name"))
	n.Text, n.Hidden = someWords.Draw(t, "text"), rapid.IntRange(0, 4).Draw(t, "hidden") == 4
	n.at(rapid.IntRange(0, 200).Draw(t, "x"), rapid.IntRange(0, 200).Draw(t, "y"))
	for range rapid.IntRange(0, depth).Draw(t, "children") {
		n.Children = append(n.Children, anyNode(t, depth-1))
	}
	return n
}

func anyWindow(t *rapid.T) *Node { return node(Frame, "w", anyNode(t, 3), anyNode(t, 3)) }

func clone(n *Node) *Node {
	copied := *n
	copied.Children = nil
	for _, child := range n.Children {
		copied.Children = append(copied.Children, clone(child))
	}
	return &copied
}

func anyFinder(t *rapid.T) ui.Link {
	word := rapid.SampledFrom([]string{"a", "b", "a b"}).Draw(t, "word")
	kind := rapid.SampledFrom([]string{"button", "label", "group", "textbox", "cell", "menuitem"}).Draw(t, "kind")
	return rapid.SampledFrom([]ui.Link{
		link(ui.ByName, word), link(ui.ByText, word), link(ui.ByLabel, word), link(ui.Choice, word), role(kind), role(kind, word),
	}).Draw(t, "finder")
}

func anyLocator(t *rapid.T) ui.Locator {
	target := by(anyFinder(t))
	for range rapid.IntRange(0, 2).Draw(t, "links") {
		target = target.Then(rapid.SampledFrom([]ui.Link{
			anyFinder(t), {Kind: ui.Nth, Index: -1}, {Kind: ui.Parent}, link(ui.Filter, "a"),
			other(ui.Filter, anyFinder(t)), other(ui.Near, anyFinder(t)),
		}).Draw(t, "link"))
	}
	return target
}

var anyToolkit = rapid.SampledFrom([]Toolkit{gtk3, gtk4Early, qtWidgets})

func orders(t *rapid.T, tree *Tree, target ui.Locator) []int {
	result, err := tree.Find(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	var places []int
	for _, n := range result.Nodes {
		places = append(places, n.order)
	}
	return places
}

func TestWhenFactsAreReadChangesNoResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		window, toolkit, target := anyWindow(t), anyToolkit.Draw(t, "toolkit"), anyLocator(t)
		lazy, eager := orders(t, buildTree(toolkit, false, clone(window)), target), orders(t, buildTree(toolkit, true, window), target)
		if !slices.Equal(lazy, eager) {
			t.Fatalf("%s found %v with facts read late, and %v with all known", target, lazy, eager)
		}
	})
}

func TestMatchesAreVisibleDistinctAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree, target := buildTree(anyToolkit.Draw(t, "toolkit"), false, anyWindow(t)), anyLocator(t)
		places := orders(t, tree, target)
		for i, place := range places {
			if tree.Source.(lazySource)[tree.Nodes[place]].Hidden || i > 0 && places[i-1] >= place {
				t.Fatalf("%s found %v", target, places)
			}
		}
	})
}

func TestScopedMatchesLieBelowTheirScope(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree, scope := buildTree(anyToolkit.Draw(t, "toolkit"), false, anyWindow(t)), anyLocator(t)
		target := scope.Then(anyFinder(t))
		scopes := orders(t, tree, scope)
		for _, place := range orders(t, tree, target) {
			if !slices.ContainsFunc(scopes, func(s int) bool { return s != place && tree.Nodes[s].Contains(tree.Nodes[place]) }) {
				t.Fatalf("%s found %d, outside %v", target, place, scopes)
			}
		}
		if result, _ := tree.Find(t.Context(), target); result.NoScope != (len(scopes) == 0) {
			t.Fatalf("%s has NoScope %v with the scopes %v", target, result.NoScope, scopes)
		}
	})
}

func TestNthPicksFromTheMatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree, target := buildTree(anyToolkit.Draw(t, "toolkit"), false, anyWindow(t)), anyLocator(t)
		var picked, all []int
		found, _ := tree.Find(context.Background(), target)
		sorted, err := tree.InReadingOrder(context.Background(), found.Nodes)
		if err != nil || len(sorted) != len(found.Nodes) {
			t.Fatalf("%d of %d matches were sorted: %v", len(sorted), len(found.Nodes), err)
		}
		for _, n := range sorted {
			all = append(all, n.order)
		}
		for i := range len(all) + 1 {
			picked = append(picked, orders(t, tree, target.Then(ui.Link{Kind: ui.Nth, Index: i}))...)
		}
		if !slices.Equal(picked, all) {
			t.Fatalf("%s found %v, and one at a time %v", target, all, picked)
		}
	})
}
