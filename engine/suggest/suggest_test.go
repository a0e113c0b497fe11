package suggest

import (
	"slices"
	"testing"

	"kasmstar/backends/ui"
)

func node(depth int, role, name string) ui.Node {
	return ui.Node{Depth: depth, Element: ui.Element{Role: role, Name: name}}
}

func TestEachElementGetsTheShortestLocatorThatFindsOnlyIt(t *testing.T) {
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
