package native

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/backends/ui"
)

func wantFound(t *testing.T, app *App, target ui.Locator, count int, partial string) {
	t.Helper()
	found := find(t, app, target)
	if found.Count != count || !regexp.MustCompile("^"+partial+"$").MatchString(found.Partial) {
		t.Errorf("%s gave %d matches and %q, want %d and %q", target, found.Count, found.Partial, count, partial)
	}
}

// outsideRows are locators that match nothing, and that no row could match.
var outsideRows = []ui.Locator{
	withRole("button", "Undo"), withRole("dialog"), withRole("textbox"), ui.By(ui.ByWindow, ui.Plain("Other")),
	ui.By(ui.ByLabel, ui.Plain("Email")), ui.By(ui.Choice, ui.Plain("Open")), named("Ready").Then(named("file 1100").Links...),
}

// aboutOneRow are locators that match nothing, and ask only about a row that is on screen.
var aboutOneRow = []ui.Locator{
	named("file 2").Then(named("file 1100").Links...), named("Invalid").Then(ui.Link{Kind: ui.Near, Other: new(named("file 2"))}),
}

func TestRowsOffScreenAreSearched(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		toolkit    apptest.Toolkit
		kind, role string
	}{
		{apptest.GTK3, "table", "cell"},
		{apptest.GTK3, "tree", "cell"},
		{apptest.Qt5, "table", "cell"},
		{apptest.Qt5, "icons", "listitem"},
		{apptest.Qt6, "tree", "treeitem"},
		{apptest.Qt6, "list", "listitem"},
	} {
		t.Run(string(c.toolkit)+"_"+c.kind, func(t *testing.T) {
			t.Parallel()
			app := launchFixture(t, "rows.py", c.toolkit, c.kind, "1200")
			const onScreen = `\w+ "Files" has 120[01] (rows|items), and only those on screen were searched`
			await(t, "the first row", func() bool { return find(t, app, named("file 0")).Count == 1 })
			wantFound(t, app, named("file 1199"), 0, onScreen)
			wantFound(t, app, named("file 0").Exhaustively(), 1, onScreen)
			wantFound(t, app, named("Ready").Exhaustively(), 1, "")
			for _, target := range slices.Concat(outsideRows, aboutOneRow) {
				wantFound(t, app, target, 0, "")
			}
			for _, target := range []ui.Locator{
				withRole(c.role, "file 1199"),
				ui.By(ui.ByText, ui.Pattern{Regexp: regexp.MustCompile(`^file 1199$`)}),
				named("Files").Then(ui.Link{Kind: ui.Filter, Pattern: new(ui.Plain("file 1199"))}),
				named("Files").Then(ui.Link{Kind: ui.Filter, Other: new(named("file 1199"))}),
				withRole(c.role).Then(ui.Link{Kind: ui.Nth, Index: 1100}),
				named("file 1199"),
			} {
				wantFound(t, app, target.Exhaustively(), 1, "")
			}
			wantFound(t, app, named("file 1199"), 1, onScreen)
			press(t, app, "Rename")
			await(t, "the new name", func() bool { return find(t, app, named("renamed").Exhaustively()).Count == 1 })
			wantFound(t, app, named("file 1199").Exhaustively(), 0, "")
			press(t, app, "Remove")
			await(t, "the row to go", func() bool { return find(t, app, named("renamed").Exhaustively()).Count == 0 })
		})
	}
}

func press(t *testing.T, app *App, name string) {
	t.Helper()
	if _, err := app.Perform(t.Context(), find(t, app, named(name)).Elements[0], ""); err != nil {
		t.Fatal(err)
	}
}

func TestASearchStopsAtItsLimit(t *testing.T) {
	t.Parallel()
	app := launchFixture(t, "rows.py", apptest.GTK3, "table", "12000")
	wantFound(t, app, named("file 11999").Exhaustively(), 0,
		`table "Files" has 12000 rows, and only the first \d+ and those on screen were searched`)
}

func TestAClosedComboBoxIsSearchedOnlyForHiddenElements(t *testing.T) {
	t.Parallel()
	app := launchFixture(t, "rows.py", apptest.Qt6, "combo", "1200")
	target := named("file 1199").Exhaustively()
	wantFound(t, app, target, 0, "")
	target.IncludeHidden = true
	wantFound(t, app, target, 1, "")
}

func TestGTK4SaysWhichListsArePartlyDrawn(t *testing.T) {
	t.Parallel()
	for args, partial := range map[string]string{
		"list 600":    `list "Files" draws \d+ of (its|about) 600 rows`,
		"table 600":   `table "Files" draws \d+ of (its|about) 600 rows`,
		"pairs 100":   `table "Files" draws \d+ of (its|about) 100 items`,
		"strip 600":   `list "Files" draws \d+ of (its|about) \d+ rows`,
		"tree 5":      `tree "Files" is a GtkTreeView, whose rows GTK 4 does not publish`,
		"list 205":    "",
		"list 5":      "",
		"icons 97":    "",
		"listbox 300": "",
	} {
		t.Run(args, func(t *testing.T) {
			t.Parallel()
			if apptest.OtherGTK4() != "" {
				partial = strings.Replace(partial, `tree "Files"`, "tree.*", 1)
				if args == "list 205" {
					partial = `list "Files" draws \d+ of (its|about) 205 rows`
				}
			}
			app := launchFixture(t, "rows.py", apptest.GTK4, strings.Fields(args)...)
			await(t, "the window's content", func() bool { return find(t, app, named("Ready")).Count == 1 })
			wantFound(t, app, named("file 1100").Exhaustively(), 0, partial)
			for _, target := range outsideRows {
				wantFound(t, app, target.Exhaustively(), 0, "")
			}
			if args == "table 600" {
				wantFound(t, app, aboutOneRow[0].Exhaustively(), 0, "")
			}
		})
	}
}
