package web

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
	"kasmstar/backends/web/inject"
)

const shopPage = `<title>Shop - Basket</title>
<style>.required::after { content: " *" } .icon::before { content: "\e001" } .close::after { content: "×" }</style>
<h1 id=title>Your   basket…</h1>
<p id=intro>It’s <b id=bold>nearly</b> done<span hidden> not</span>.</p>
<button id=save class=icon><span id=caption>Save</span></button> <button id=ghost hidden>Save</button>
<button id=close class=close></button> <input id=send type=submit value=Send> ` +
	`<a id=home href=#><img alt=Home src="data:," width=9 height=9></a>
<p><label for=name class=required>Name</label> <input id=name value=old> <input id=search placeholder=Search title="Type a word">
<label><input id=agree type=checkbox checked> Agree</label> <span id=by>City</span> <input id=city aria-labelledby=by data-testid=town>
<div role=tablist><button id=tab role=tab aria-selected=true>Details</button></div>` +
	`<div id=panel role=tabpanel aria-labelledby=tab>More</div>
<table id=table><tr id=head><th>Item<th>Do<tr id=r1><td id=tea>Tea<td><button id=e1>Edit</button>` +
	`<tr id=r2><td>Cafe&#x301;<td><button id=e2 disabled>Edit</button></table>
<div id=host><i id=slotted>Light</i></div> <div aria-hidden=true><button id=backdrop>Behind</button></div>
<div style="height:0;overflow:hidden"><button id=folded>Folded</button></div> ` +
	`<details><summary id=more>Extras</summary><p id=extra>Extra</details>
<div role=dialog id=dialog aria-label="Save as"><button id=ok>OK</button></div>
<div role=menubar><div role=menuitem id=bar>Open</div><div role=menuitem id=file>File</div></div>
<div role=menu style=position:absolute;left:500px;top:0><div role=menuitem id=item>Open</div></div>
<script>host.attachShadow({ mode: "open" }).innerHTML = "<button id=deep>Deep <slot></slot></button>"</script>`

func (d testTab) ids(target ui.Locator) string {
	d.t.Helper()
	var ids []string
	for _, element := range d.find(target).Elements {
		ids = append(ids, element.Attrs["id"])
	}
	return strings.Join(ids, " ")
}

func TestLocators(t *testing.T) {
	d := show(t, shopPage)
	beside := func(kind ui.LinkKind, anchor ui.Locator) ui.Link { return ui.Link{Kind: kind, Other: &anchor} }
	hidden := func(l ui.Locator) ui.Locator { l.IncludeHidden = true; return l }
	secondRow := ui.Link{Kind: ui.Region, Rects: []ui.Rect{d.one(id("r2")).Rect}}
	for _, c := range []struct {
		target ui.Locator
		want   string
	}{
		{name("Save"), "save"}, {hidden(name("Save")), "save ghost"}, {name("save"), ""}, {name("Sav"), ""}, {name("/(?i)^sAVE$/"), "save"},
		{name(" Your basket... "), "title"}, {name("It's nearly done."), "intro"}, {name("nearly"), "bold"},
		{name("Name"), "name"}, {name("Name *"), "name"}, {name("Agree"), "agree"}, {name("City"), "city"}, {name("Search"), "search"},
		{name("×"), "close"}, {name("Send"), "send"}, {name("Home"), "home"}, {name("Details"), "tab"}, {name("Edit"), "e1 e2"},
		{name("Deep Light"), "deep"}, {name("Light"), "slotted"}, {name("Folded"), ""}, {name("Extra"), ""}, {name("Extras"), "more"},
		{by(role("push button", "Send")), "send"}, {by(role("button", "Behind")), ""}, {by(role("cell", "Tea")), "tea"},
		{by(role("row", "/^Café/")), "r2"}, {by(role("textbox")), "name search city"},
		{by(link(ui.ByText, "nearly do")), "intro"}, {by(link(ui.ByText, "early")), "bold"}, {by(link(ui.ByText, "done not")), ""},
		{by(link(ui.ByText, "gree")), "agree"}, {by(link(ui.ByText, "Sav")), "save"}, {by(link(ui.ByText, "attachShadow")), ""},
		{by(link(ui.ByLabel, "Name")), "name"}, {by(link(ui.ByLabel, "Search")), "search"}, {by(link(ui.ByLabel, "City")), "city"},
		{by(link(ui.ByLabel, "Save")), ""}, {id("town"), "city"}, {id("/^e\\d$/"), "e1 e2"},
		{by(link(ui.ByDescription, "Type a word")), "search"},
		{by(link(ui.ByWindow, "Save*"), role("button")), "ok"}, {by(link(ui.ByWindow, "Shop*"), role("heading")), "title"},
		{by(css("td > button:not([disabled])")), "e1"}, {by(css("#host"), css("button")), "deep"},
		{by(css("#r1"), css(":scope > #tea")), "tea"},
		{by(ui.Link{Kind: ui.ByXPath, Source: "//td[.='Tea']"}), "tea"},
		{by(css("#r2"), ui.Link{Kind: ui.ByXPath, Source: "//button"}), "e2"},
		{name("Edit").Then(nth(0)), "e1"}, {name("Edit").Then(nth(-1)), "e2"}, {name("Edit").Then(nth(2)), ""},
		{name("Tea").Then(ui.Link{Kind: ui.Parent}), "r1"},
		{by(role("row"), ui.Link{Kind: ui.Filter, Pattern: pattern("Tea")}, role("button")), "e1"},
		{by(role("row"), ui.Link{Kind: ui.Filter, Other: new(name("Edit"))}), "r1 r2"},
		{name("Edit").Then(ui.Link{Kind: ui.Filter, State: ui.Disabled}), "e2"},
		{by(role("button"), beside(ui.RightOf, name("Café"))), "e2"}, {name("Edit").Then(beside(ui.Below, name("Do"))), "e1"},
		{by(role("textbox"), beside(ui.Near, id("by"))), "city"}, {by(role("button"), beside(ui.Near, name("Nothing"))), ""},
		{by(role("textbox"), beside(ui.RightOf, name("Name"))), "name"}, {by(role("window", "Shop - Basket"), role("heading")), "title"},
		{by(secondRow, role("button")), "e2"}, {name("Edit").Then(beside(ui.Near, by(secondRow))), "e2"},
		{by(link(ui.Choice, "Open")), "item"}, {by(link(ui.Choice, "File")), "file"}, {by(link(ui.Choice, "Save")), ""},
	} {
		if got := d.ids(c.target); got != c.want {
			t.Errorf("%s found %q, want %q", c.target, got, c.want)
		}
	}
	wantEqual(t, d.find(by(css("#table"), role("link"))).NoScope, false)
	wantEqual(t, d.find(by(css("#none"), role("link"))).NoScope, true)
	wantEqual(t, d.find(by(css("#none"), nth(0))).NoScope, false)
	for _, bad := range []ui.Link{css("a[["), {Kind: ui.ByXPath, Source: "//["}} {
		_, err := d.Find(d.ctx, by(bad), 1)
		wantEqual(t, fault.Is(err, fault.Scenario), true)
	}
}

func TestFindSeesEveryKindOfChange(t *testing.T) {
	d := show(t, `<p id=p>One</p><div id=box><button id=b>Old</button></div><div id=late></div><x-card id=card></x-card>
		<script>var kept = b; card.attachShadow({ mode: "open" }).innerHTML = "<button id=in><slot></slot></button>"</script>`)
	for _, c := range []struct {
		change string
		target ui.Locator
		want   string
	}{
		{`p.firstChild.data = "Two"`, name("Two"), "p"},
		{`b.setAttribute("aria-label", "Given")`, by(role("button", "Given")), "b"},
		{`b.remove(); await new Promise(setTimeout); kept.removeAttribute("aria-label"); ` +
			`kept.textContent = "Moved"; box.append(kept)`, name("Moved"), "b"},
		{`p.role = "alert"`, by(role("alert")), "p"},
		{`card.textContent = "Slotted"`, by(role("button", "Slotted")), "in"},
		{`card.shadowRoot.firstChild.append(" too")`, name("Slotted too"), "in"},
		{`for (let i = 0; i < 3000; i++) p.textContent = i`, name("2999"), "p"},
		{`document.open(); document.write("<p id=new>Fresh</p>"); document.close()`, name("Fresh"), "new"},
	} {
		wantEqual(t, d.ids(c.target), "")
		changed := d.Changed()
		eval[any](d, c.change+"; null")
		select {
		case <-changed:
		case <-d.ctx.Done():
			t.Fatalf("no wake-up after %s", c.change)
		}
		wantEqual(t, d.ids(c.target), c.want)
	}
	eval[any](d, `document.getElementById("new").attachShadow({ mode: "open" }).innerHTML = "<b id=shade>Shade</b>"`)
	wantEqual(t, d.ids(name("Shade")), "shade")
}

func TestThePageCannotInterfere(t *testing.T) {
	d := show(t, `<meta http-equiv=Content-Security-Policy content="script-src 'unsafe-inline'"><form><input name=id><input name=matches>
		<input name=children><input name=attributes><input name=style><button type=button onclick="log('go')">Go "'${x}</button></form>
		<p id=kasmstar>Half a pair: <span id=half></span></p><img name=title><img name=documentElement>
		<script>half.textContent = "\ud83d"; `+
		`Element.prototype.getBoundingClientRect = Array.prototype.map = JSON.stringify = null</script>`)
	d.click(name(`Go "'${x}`))
	wantEqual(t, eval[int](d, "seen.length"), 1)
	wantEqual(t, d.one(by(css("form"))).Is(ui.Enabled), true)
	wantEqual(t, d.one(id("kasmstar")).Text, "Half a pair: \ufffd")
}

func TestElementProperties(t *testing.T) {
	d := show(t, `<input id=secret type=password value=abc aria-label=PIN><input id=n type=number value=3 readonly>
		<select id=size><option>S<option selected>L</select><button id=bold aria-pressed=true aria-expanded=false>B</button>
		<div id=card style="position:absolute;left:10px;top:200px;width:100px;height:90px" data-x=1><h2>Tea</h2>  <p>Hot <b>and</b>
		sweet<br>Two</p></div><ul id=list><li>a<li hidden>b<li>c</ul>
		<table id=prices><thead><tr><th>Item<th>Price<tbody><tr><td>Tea<td><input value=2 aria-label=Price><tr><td>Pie<td>3</table>`)
	secret := d.one(id("secret"))
	wantEqual(t, []any{secret.Value, secret.Text, secret.Masked, secret.Label, secret.Attrs["value"]}, []any{"•••", "•••", true, "PIN", ""})
	number := d.one(id("n"))
	wantEqual(t, []any{number.Role, number.Numeric, number.States}, []any{"spinbutton", true, []ui.State{ui.Enabled}})
	wantEqual(t, d.one(id("size")).Value, "L")
	wantEqual(t, d.one(id("bold")).States, []ui.State{ui.Enabled, ui.Checked, ui.Collapsed})
	card := d.one(id("card"))
	wantEqual(t, []any{card.Text, card.Rect, card.Attrs["data-x"]},
		[]any{"Tea\nHot and sweet\nTwo", ui.Rect{X: 10, Y: 200, W: 100, H: 90}, "1"})

	rows := func(target string, span ui.Span) [][]string {
		rows, err := d.Table(d.ctx, d.one(id(target)), span)
		d.must(err)
		return rows
	}
	wantEqual(t, rows("prices", ui.Span{End: 99}), [][]string{{"Item", "Price"}, {"Tea", "2"}, {"Pie", "3"}})
	wantEqual(t, rows("prices", ui.Span{Start: 2, End: 3}), [][]string{{"Pie", "3"}})
	wantEqual(t, rows("list", ui.Span{End: 99}), [][]string{{"a"}, {"c"}})
	_, err := d.Table(d.ctx, card, ui.Span{End: 1})
	wantError(t, err, "not a table")

	picture, err := d.Capture(d.ctx)
	d.must(err)
	wantEqual(t, ui.RectOf(picture.Rect), ui.Rect{W: DefaultWidth, H: DefaultHeight})
}

func TestPatternsMatchAsInGo(t *testing.T) {
	d := show(t, `<p id=p></p>`)
	atoms := []string{
		"a", "B", "é", "ſ", "😀", " ", ".", `\d`, `\W`, `\s`, `\b`, `\pL`, `[^a-c]`, `[[:upper:]]`,
		`\Qa.\E`, "^", "$", `\z`, "(?i)", "(?i:s)", "|", "(?P<n>a|k)",
	}
	piece := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom(atoms).Draw(t, "atom") +
			rapid.SampledFrom([]string{"", "", "*", "+?", "?", "{2}", "{1,}"}).Draw(t, "repeat")
	})
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aAbBkKsSſée\u0301😀1. …’\u00a0\u0085\ufeff\n")), 1, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		expression, err := regexp.Compile(strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "pieces"), ""))
		if err != nil {
			return
		}
		subject := text.Draw(t, "text")
		quoted, _ := json.Marshal(subject)
		eval[any](d, fmt.Sprintf("document.body.lastChild.textContent = 'x'; document.body.lastChild.id = %s", quoted))
		for _, p := range []ui.Pattern{{Regexp: expression}, ui.Plain(text.Draw(t, "other")), ui.Plain(subject)} {
			if found := d.find(ui.By(ui.ByID, p)).Count == 1; found != p.Equals(subject) {
				t.Fatalf("%s (%s) against %q: the page says %v", p, inject.PatternOf(p), subject, found)
			}
		}
	})
}

func TestNearestMatchesAsInGo(t *testing.T) {
	d := show(t, `<style>i, b { position: absolute }</style>`)
	side := rapid.IntRange(1, 6)
	box := rapid.Custom(func(t *rapid.T) ui.Rect {
		return ui.Rect{X: side.Draw(t, "x") * 10, Y: side.Draw(t, "y") * 10, W: side.Draw(t, "w") * 5, H: side.Draw(t, "h") * 5}
	})
	rapid.Check(t, func(t *rapid.T) {
		candidates, anchors := rapid.SliceOfN(box, 1, 5).Draw(t, "candidates"), rapid.SliceOfN(box, 1, 2).Draw(t, "anchors")
		var html strings.Builder
		for tag, rects := range map[string][]ui.Rect{"i": candidates, "b": anchors} {
			for i, r := range rects {
				fmt.Fprintf(&html, "<%s id=%d style=left:%dpx;top:%dpx;width:%dpx;height:%dpx></%[1]s>", tag, i, r.X, r.Y, r.W, r.H)
			}
		}
		eval[any](d, fmt.Sprintf("document.body.innerHTML = %q", html.String()))
		relation := rapid.SampledFrom([]ui.LinkKind{ui.Near, ui.RightOf, ui.Below}).Draw(t, "relation")
		want := strings.Trim(fmt.Sprint(ui.Nearest(relation, candidates, anchors)), "[]")
		if got := d.ids(by(css("i"), ui.Link{Kind: relation, Other: new(by(css("b")))})); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
