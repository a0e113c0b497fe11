package tree

import (
	"fmt"
	"testing"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

func TestAControlAndItsLabelAreOneElement(t *testing.T) {
	for _, toolkit := range []Toolkit{gtk3, gtk4Early, qtWidgets} {
		t.Run(fmt.Sprint("toolkit ", toolkit), func(t *testing.T) {
			label, name := node(Label, "Name:").at(0, 0), field("Ada").at(60, 0)
			relate(toolkit, label, name)
			tree := buildTree(toolkit, false, node(Frame, "Form", label, name, node(PushButton, "Go", node(Label, "Go")).at(120, 0)))
			wantMatches(t, tree, by(link(ui.ByName, "Go")), `button "Go"`)
			wantMatches(t, tree, by(link(ui.ByText, "G")), `button "Go"`)
			for _, target := range []ui.Link{
				link(ui.ByName, "Name:"), link(ui.ByLabel, "Name:"), role("textbox", "Name:"), link(ui.ByName, "Ada"),
			} {
				wantMatches(t, tree, by(target), `textbox "Name:"`)
			}
			wantMatches(t, tree, by(role("label", "Name:")), `label "Name:"`)
			wantMatches(t, tree, by(role("textbox"), other(ui.RightOf, link(ui.ByName, "Name:"))), `textbox "Name:"`)
			wantMatches(t, tree, by(role("button"), other(ui.Near, role("textbox"))), `button "Go"`)
		})
	}
}

func TestNamesComeBeforeTextAndControlsBeforeWindows(t *testing.T) {
	tree := buildTree(gtk3, false, node(Dialog, "Open", field("7"), node(ToggleButton, "7"), node(PushButton, "Open"),
		node(MenuItem, " Save  As…  "), node(PushButton, "8").hidden(), field("8")))
	wantMatches(t, tree, by(link(ui.ByName, "7")), `button "7"`)
	wantMatches(t, tree, by(link(ui.ByName, "8")), "textbox")
	wantMatches(t, tree, by(link(ui.ByName, "Open")), `button "Open"`)
	wantMatches(t, tree, by(link(ui.ByName, "Save As...")), `menuitem " Save  As…  "`)
	wantMatches(t, tree, by(link(ui.ByName, "open")))
	wantMatches(t, tree, ui.Locator{Links: []ui.Link{role("button", "8")}, IncludeHidden: true}, `button "8"`)
}

func TestGTK4NamesAreTidied(t *testing.T) {
	tree := buildTree(gtk4Early, false, node(Frame, "Sums",
		node(PushButton, "7 7", node(Label, "7")), node(PushButton, "_Yes Yes", node(Label, "Yes")), node(Text, "GtkSourceView"),
		node(PushButton, "GtkMenuButton", node(PushButton, "GtkToggleButton", node(Label, "Mode"))), node(Label, "ha ha")))
	wantMatches(t, tree, by(role("button")), `button "7"`, `button "Yes"`, `button "Mode"`)
	wantMatches(t, tree, by(link(ui.ByName, "7 7")), `button "7"`)
	wantMatches(t, tree, by(role("button", "Mode")), `button "Mode"`)
	wantMatches(t, tree, by(link(ui.ByName, "GtkSourceView")), "textbox")
	wantMatches(t, tree, by(link(ui.ByName, "ha")))
}

func TestRoles(t *testing.T) {
	tree := buildTree(gtk3, false,
		node(Frame, "Main", node(PushButton, "Push"), node(ToggleButton, "Toggle"), node(MenuBar, "", node(Menu, "File"))),
		node(Alert, "Question"), node(FileChooser, "Save", node(FileChooser, "Widget")))
	wantMatches(t, tree, by(role("button")), `button "Push"`, `button "Toggle"`)
	wantMatches(t, tree, by(role("push button")), `button "Push"`)
	wantMatches(t, tree, by(role("menuitem")), `menuitem "File"`)
	wantMatches(t, tree, by(role("dialog")), `dialog "Question"`, `dialog "Save"`)
	wantMatches(t, tree, by(role("alert")), `dialog "Question"`)
	wantMatches(t, tree, by(role("window")), `window "Main"`, `dialog "Question"`, `dialog "Save"`)
}

func TestScopesAndRefinements(t *testing.T) {
	row := func(fruit string, y int) *Node {
		return node(ListItem, "", node(Label, fruit).at(0, y), node(PushButton, "Buy "+fruit).at(60, y))
	}
	tree := buildTree(gtk3, false, node(Frame, "Shop [1]", node(ListBox, "", row("Apple", 0), row("Pear", 30), row("Plum", 60).hidden())))
	pear := link(ui.Filter, "Pear")
	wantMatches(t, tree, by(link(ui.ByWindow, "Shop [?]"), role("listitem"), pear, role("button")), `button "Buy Pear"`)
	wantMatches(t, tree, by(role("listitem"), other(ui.Filter, link(ui.ByName, "Apple")), role("button")), `button "Buy Apple"`)
	wantMatches(t, tree, by(link(ui.ByName, "Pear"), ui.Link{Kind: ui.Parent}, role("button")), `button "Buy Pear"`)
	wantMatches(t, tree, by(role("button"), ui.Link{Kind: ui.Nth, Index: -1}), `button "Buy Pear"`)
	wantMatches(t, tree, by(role("button"), other(ui.Below, link(ui.ByName, "Buy Apple"))), `button "Buy Pear"`)
	wantMatches(t, tree, by(ui.Link{Kind: ui.Region, Rects: []ui.Rect{{Y: 25, W: 200, H: 30}}}, role("button")), `button "Buy Pear"`)
	wantMatches(t, tree, by(link(ui.ByWindow, "Other"), role("button")), "no scope")
	wantMatches(t, tree, by(role("listitem"), link(ui.Filter, "Plum"), role("button")), "no scope")
	wantMatches(t, tree, by(link(ui.ByWindow, "Shop*"), role("slider"), ui.Link{Kind: ui.Nth}))
	if _, err := tree.Find(t.Context(), by(ui.Link{Kind: ui.ByCSS, Source: "p"})); !fault.Is(err, fault.Scenario) {
		t.Errorf("by.css gave %v, want a scenario error", err)
	}
}

func TestAChoiceIsInTheTopmostOpenMenu(t *testing.T) {
	menus := func(open int) *Tree {
		inner := node(MenuItem, "Print")
		export, outer := node(Menu, "Export", inner), node(CheckMenuItem, "Print")
		inner.Hidden, export.Hidden, outer.Hidden = open < 2, open < 1, open < 1
		return buildTree(gtk3, false, node(Frame, "Main", node(MenuBar, "", node(Menu, "File", export, outer)), node(PushButton, "Print")))
	}
	wantMatches(t, menus(0), by(link(ui.Choice, "File")), `menuitem "File"`)
	wantMatches(t, menus(0), by(link(ui.Choice, "Print")))
	wantMatches(t, menus(1), by(link(ui.Choice, "Print")), `menuitemcheckbox "Print"`)
	wantMatches(t, menus(1), by(link(ui.Choice, "File")))
	wantMatches(t, menus(2), by(link(ui.Choice, "Print")), `menuitem "Print"`)
}
