package locators

import (
	"slices"
	"testing"

	"kasmstar/backends/ui"
)

func node(depth int, role, name string) ui.Node {
	return ui.Node{Depth: depth, Element: ui.Element{Role: role, Name: name}}
}

func TestLocatorsAreShortestAndUnique(t *testing.T) {
	hidden, labelled, framed := node(1, "button", "Save"), node(1, "textbox", ""), node(1, "button", "Save")
	hidden.Hidden, labelled.Label, framed.Frames = true, "Name", []string{"#pay"}
	tree := []ui.Node{
		node(0, "window", "Main"), node(1, "button", "Save"), hidden, labelled, node(1, "textbox", ""), node(1, "slider", ""),
		node(1, "row", "Pear"), node(2, "button", "Edit"), node(1, "row", "Plum"), node(2, "button", "Edit"), framed,
	}
	want := []string{
		`by.role("window", "Main")`, `by.role("button", "Save")`, `by.role("button", "Save").nth(1).include_hidden()`,
		`by.label("Name")`, `by.role("textbox").nth(1)`, `by.role("slider")`,
		`by.role("row", "Pear")`, `by.role("row", "Pear").role("button", "Edit")`,
		`by.role("row", "Plum")`, `by.role("row", "Plum").role("button", "Edit")`, `by.frame("#pay").role("button", "Save")`,
	}
	var got []string
	for _, locator := range Locators(tree) {
		got = append(got, locator.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%q\nwant\n%q", got, want)
	}
}

func TestLocatorsAvoidUnstableNamesAndIDs(t *testing.T) {
	with := func(n ui.Node, id, text string, x, y int) ui.Node {
		n.ID, n.Text, n.Rect = id, text, ui.Rect{X: x, Y: y, W: 40, H: 20}
		return n
	}
	cases := []struct {
		ui.Node
		want string
	}{
		{with(node(0, "status", "3 left"), "left", "", 0, 0), `by.id("left")`},
		{with(node(0, "button", "7"), "seven", "", 0, 0), `by.role("button", "7")`},
		{node(0, "listitem", ""), `by.role("listitem").filter(has = by.name("Milk"))`},
		{with(node(1, "generic", ""), "", "Milk", 0, 30), `by.name("Milk")`},
		{with(node(1, "checkbox", ""), ":r1:", "", 50, 30), `by.role("listitem").filter(has = by.name("Milk")).role("checkbox")`},
		{node(0, "listitem", ""), `by.role("listitem").nth(1)`},
		{with(node(0, "label", "Gift"), "", "", 0, 60), `by.role("label", "Gift")`},
		{with(node(0, "checkbox", ""), "ember412", "", 50, 60), `by.role("checkbox").right_of(by.role("label", "Gift"))`},
	}
	var tree []ui.Node
	for _, c := range cases {
		tree = append(tree, c.Node)
	}
	for i, got := range Locators(tree) {
		if got.String() != cases[i].want {
			t.Errorf("node %d: got %s, want %s", i, got, cases[i].want)
		}
	}
}
