package native

import (
	"regexp"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/backends/ui"
)

func TestANameThatIsNotDrawnIsNoText(t *testing.T) {
	t.Parallel()
	for _, toolkit := range []apptest.Toolkit{apptest.GTK3, apptest.GTK4, apptest.Qt6} {
		t.Run(string(toolkit), func(t *testing.T) {
			t.Parallel()
			app := launchFixture(t, "texts.py", toolkit)
			await(t, "a button with soft hyphens", func() bool { return find(t, app, named("Einstellungen")).Count == 1 })
			texts := map[string]string{
				"Empty box": "", "Full box": "Inside", "Empty list": "", "Picture": "", "Progress": "",
				"Title": "Title", "Message": "Message",
			}
			if toolkit != apptest.Qt6 { // Qt gives a label's name in place of its text
				texts["Empty label"] = ""
			}
			for name, want := range texts {
				if got := find(t, app, named(name)).Elements[0].Text; got != want {
					t.Errorf("%s has the text %q, want %q", name, got, want)
				}
				if byText := find(t, app, ui.By(ui.ByText, ui.Plain(name))); (byText.Count > 0) != (want == name) {
					t.Errorf("the text %q gave %d matches", name, byText.Count)
				}
			}
		})
	}
}

func TestANegatedFilterSearchesRowsOffScreen(t *testing.T) {
	t.Parallel()
	app := launchFixture(t, "rows.py", apptest.GTK3, "table", "1200")
	await(t, "the first row", func() bool { return find(t, app, named("file 0")).Count == 1 })
	for text, count := range map[string]int{"file 1199": 0, "file 1200": 1} {
		for _, link := range []ui.Link{{Pattern: new(ui.Plain(text))}, {Other: new(named(text))}} {
			link.Kind, link.Not = ui.Filter, true
			if found := find(t, app, named("Files").Then(link)); found.Count != count || found.Unproven != "" {
				t.Errorf("%s gave %d matches and %q, want %d", link, found.Count, found.Unproven, count)
			}
		}
	}
	late := ui.Link{Kind: ui.Filter, Not: true, Pattern: &ui.Pattern{Regexp: regexp.MustCompile(`size|file \d{1,3}$`)}}
	if found := find(t, app, withRole("cell").Then(late).Exhaustively()); found.Count != 200 {
		t.Errorf("%s gave %d cells, want 200", late, found.Count)
	}
	if !find(t, app, named("Files")).Elements[0].TextUnread {
		t.Error("the text of a table that is partly read counts as whole")
	}
}

func TestALookKeepsItsNotationsWhenItFindsACell(t *testing.T) {
	t.Parallel()
	app := launchFixture(t, "rows.py", apptest.GTK3, "table", "1200")
	await(t, "the first row", func() bool { return find(t, app, named("file 0")).Count == 1 })
	for _, target := range []ui.Locator{
		named("Files").Then(ui.Link{Kind: ui.Cell, Cell: &ui.CellAddress{Row: 1100}}), named("file 1150").Exhaustively(),
	} {
		if found := find(t, app, target); found.Count != 1 || app.lastLook.Notations == nil {
			t.Errorf("%s gave %d matches, and the notations %v", target, found.Count, app.lastLook.Notations)
		}
	}
}
