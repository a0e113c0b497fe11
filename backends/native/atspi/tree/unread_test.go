package tree

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"kasmstar/backends/ui"
)

// tableWindow builds a window with a button and a table that has the cells for which keep holds.
func tableWindow(toolkit Toolkit, texts []string, keep func(i int) bool) (tree *Tree, table *Node) {
	table = node(Table, "t").with(func(n *Node) { n.Partial = true })
	for i, text := range texts {
		if keep(i) {
			table.Children = append(table.Children, node(TableCell, text))
		}
	}
	return buildTree(toolkit, true, node(Frame, "w", node(Panel, "", node(PushButton, "b"), table))), table
}

func TestAMissedRowIsReportedAndPassesTheRowFilter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		toolkit := rapid.SampledFrom([]Toolkit{gtk3, qtWidgets}).Draw(t, "toolkit")
		texts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a b", "c"}), 2, 6).Draw(t, "cells")
		target := anyLocator(t)
		if target.Uses(func(kind ui.LinkKind) bool { return kind == ui.Near || kind == ui.Nth }) {
			return // these depend on where the rows are
		}
		whole, _ := tableWindow(toolkit, texts, func(int) bool { return true })
		cut, table := tableWindow(toolkit, texts, func(i int) bool { return i == 0 })
		result, err := cut.Find(t.Context(), target)
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Nodes) > 0 || len(orders(t, whole, target)) == 0 {
			return
		}
		if !slices.Contains(result.Unread, table) {
			t.Fatalf("%s misses a row of %q, and does not say so", target, texts)
		}
		wanted := cut.RowFilter(table, target)
		searched, _ := tableWindow(toolkit, texts, func(i int) bool { return i == 0 || wanted == nil || wanted(texts[i]) })
		if len(orders(t, searched, target)) == 0 {
			t.Fatalf("the row filter of %s drops its match in %q", target, texts)
		}
	})
}
