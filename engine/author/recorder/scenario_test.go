package recorder

import (
	"slices"
	"strings"
	"testing"

	"go.starlark.net/syntax"
	"pgregory.net/rapid"

	"kasmstar/backends/ui"
)

func node(depth int, role, name string, states ...ui.State) ui.Node {
	rect := ui.Rect{X: 10, Y: 10, W: 100, H: 20}
	return ui.Node{Depth: depth, Element: ui.Element{Ref: name, Role: role, Name: name, Text: name, States: states, Rect: rect}}
}

var form = func() []ui.Node {
	tree := []ui.Node{
		node(0, "window", "Main"),
		node(1, "menubar", "Bar"), node(2, "menuitem", "File"), node(3, "menuitem", "Export"), node(4, "menuitem", "CSV"),
		node(2, "menuitem", "Edit"), node(3, "menuitem", "Undo"),
		node(1, "textbox", "Empty", ui.Editable), node(1, "textbox", "Full", ui.Editable), node(1, "textbox", "PIN code", ui.Editable),
		node(1, "button", "OK"), node(2, "img", "Icon"),
		node(1, "checkbox", "On", ui.Checked), node(1, "slider", "Volume"), node(1, "cell", "Pear"),
		node(1, "combobox", "Size"), node(2, "option", "Large"),
	}
	tree[8].Value, tree[9].Masked = "old", true
	return tree
}()

func aimAt(ref string) ui.GestureTarget {
	return ui.GestureTarget{Tree: form, Ref: ref, At: ui.Point{X: 40, Y: 15}, Window: &ui.Window{ID: 1, Title: "Main"}}
}

func clicked(ref string, count int) ui.Gesture {
	return ui.Gesture{Kind: ui.Clicked, Target: aimAt(ref), Click: ui.Click{Button: ui.Left, Count: count}}
}

func typed(ref, text string) ui.Gesture {
	return ui.Gesture{Kind: ui.Typed, Target: aimAt(ref), Text: text}
}

func pressed(ref, keys string) ui.Gesture {
	chord, _ := ui.ParseChord(keys)
	return ui.Gesture{Kind: ui.Pressed, Target: aimAt(ref), Chord: chord}
}

func record(gestures ...ui.Gesture) *Scenario {
	s := New(`launch("app")`)
	for _, g := range gestures {
		s.Add(g)
	}
	return s
}

func TestGesturesBecomeStatements(t *testing.T) {
	inDialog := typed("", "x")
	inDialog.Target.Window = &ui.Window{ID: 2, Title: "Find"}
	for want, gestures := range map[string][]ui.Gesture{
		`click(OK); click(OK)`:                    {clicked("Icon", 1), clicked("Icon", 2)},
		`double_click(Pear)`:                      {clicked("Pear", 1), clicked("Pear", 2)},
		`click(Volume.at(30, 5))`:                 {clicked("Volume", 1)},
		`set_checked(On, False); set_checked(On)`: {clicked("On", 1), clicked("On", 2)},
		`select(Size, "Large")`:                   {clicked("Size", 1), clicked("Large", 1)},
		`click_menu("File", "Export", "CSV")`:     {clicked("File", 1), clicked("CSV", 1)},
		`click_menu("Edit", "Undo")`:              {clicked("File", 1), clicked("Export", 1), clicked("Undo", 1)},
		`click_menu("Edit", "Undo"); click(OK)`: {
			{Kind: ui.Dragged, Target: aimAt("Edit"), To: aimAt("Undo")}, clicked("File", 1), pressed("", "Escape"), clicked("OK", 1),
		},
		`drag(Pear, OK)`: {{Kind: ui.Dragged, Target: aimAt("Pear"), To: aimAt("OK")}},
		`scroll(Pear, dy = 2); scroll(OK, dy = -1)`: {
			{Kind: ui.Scrolled, Target: aimAt("Pear"), DY: 1},
			{Kind: ui.Scrolled, Target: aimAt("OK"), DY: 1},
			{Kind: ui.Scrolled, Target: aimAt("OK"), DY: -1},
		},
		`fill(Empty, "a\"c"); press_key("Enter")`: {
			clicked("Empty", 1), typed("Empty", `a"é`), pressed("Empty", "Backspace"), typed("Empty", "c"), pressed("Empty", "Enter"),
		},
		`fill(Full, "new")`:              {clicked("Full", 1), pressed("Full", "ctrl+a"), typed("Full", "new")},
		`click(Full); type_text("a\nb")`: {clicked("Full", 1), typed("Full", "a"), pressed("Full", "Enter"), typed("Full", "b")},
		`fill(PIN, secret("PIN_CODE_PASSWORD"))`: {
			pressed("Full", "Tab"), typed("PIN code", "12"), pressed("PIN code", "Home"), typed("PIN code", "3"),
		},
		`press_key("ctrl+shift+Space")`: {pressed("", "ctrl+shift+space"), pressed("", "alt+Tab")},
		`expect(Full, value = "old"); expect(PIN)`: {
			{Kind: ui.Pointed, Target: aimAt("Full")}, {Kind: ui.Pointed, Target: aimAt("PIN code")},
		},
		`desktop.close_window("Find")`:                            {pressed("", "alt+F4"), {Kind: ui.Closed, Text: "Find"}},
		`web.on_dialog(accept = True); click(OK)`:                 {clicked("OK", 1), {Kind: ui.Answered, Accepted: true}},
		`click(OK); desktop.focus_window("Find"); type_text("x")`: {clicked("OK", 1), inDialog},
	} {
		got := strings.Join(record(gestures...).Statements()[1:], "; ")
		for _, n := range form {
			got = strings.ReplaceAll(got, `by.role("`+n.Role+`", "`+n.Name+`")`, strings.Fields(n.Name)[0])
		}
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestExitIsAwaitedUnlessTheWindowWasClosed(t *testing.T) {
	closed, quit := record(ui.Gesture{Kind: ui.Closed, Text: "Main"}), record(pressed("", "ctrl+q"))
	closed.Exited()
	quit.Exited()
	if closed.Source() != "launch(\"app\")\n" || quit.Source() != "app = launch(\"app\")\npress_key(\"ctrl+q\")\napp.wait()\n" {
		t.Errorf("got %q and %q", closed.Source(), quit.Source())
	}
}

func TestAnyGesturesParseAndKeepNoPassword(t *testing.T) {
	refs := []string{""}
	for _, n := range form {
		refs = append(refs, n.Ref)
	}
	keys := []string{"Enter", "Tab", "Backspace", "Escape", "ctrl+a"}
	kinds := []ui.GestureKind{ui.Clicked, ui.Dragged, ui.Scrolled, ui.Typed, ui.Pressed, ui.Filled, ui.Pointed}
	gesture := rapid.Custom(func(t *rapid.T) ui.Gesture {
		g := pressed(rapid.SampledFrom(refs).Draw(t, "target"), rapid.SampledFrom(keys).Draw(t, "key"))
		g.Kind = rapid.SampledFrom(kinds).Draw(t, "kind")
		g.To, g.DY = aimAt(rapid.SampledFrom(refs).Draw(t, "to")), 1
		g.Click = ui.Click{Button: ui.Left, Count: rapid.IntRange(1, 3).Draw(t, "count")}
		if g.Text = rapid.String().Draw(t, "text"); g.Target.Ref == "PIN code" {
			g.Text = "hunter2"
		}
		return g
	})
	rapid.Check(t, func(t *rapid.T) {
		s := record(rapid.SliceOf(gesture).Draw(t, "gestures")...)
		_, err := (&syntax.FileOptions{}).Parse("recorded.star", s.Source(), 0)
		if err != nil || strings.Contains(s.Source(), "hunter2") ||
			slices.ContainsFunc(s.steps, func(s step) bool { return s.text == "hunter2" }) {
			t.Fatalf("%v in:\n%s", err, s.Source())
		}
	})
}
