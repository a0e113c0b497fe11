package web

import (
	"errors"
	"strings"
	"testing"

	"kasmstar/backends/ui"
)

// pick takes the steps that select does for an option that needs no searching.
func (d testTab) pick(target ui.Locator, option ui.Pattern) (readBack ui.ReadBack) {
	list, err := d.FollowList(d.ctx, d.one(target))
	d.must(err)
	switch list.Kind() {
	case ui.OwnOptions:
		d.act(target, func(spot ui.Spot) (err error) { readBack, err = d.Select(d.ctx, spot, option); return err })
		return readBack
	case ui.ClosedList:
		d.act(target, func(spot ui.Spot) error { return list.Open(d.ctx, spot, option) })
	case ui.OpenList, ui.ShownList:
	}
	d.retry(func() error {
		view, err := list.Look(d.ctx, option, false)
		if err != nil || len(view.Items) != 1 {
			return errors.Join(err, ui.Obstructed("%d options match", len(view.Items)))
		}
		spot, err := d.Reach(d.ctx, view.Items[0], ui.Requirements{Enabled: true})
		if err != nil {
			return err
		}
		chosen, err := list.Choose(d.ctx, spot, option, false)
		readBack = chosen.ReadBack
		return err
	})
	return readBack
}

// selectAndReadBack picks "Large" in the control with the id "c", and names the result of one look at it.
func (d testTab) selectAndReadBack() string {
	option := *pattern("Large")
	readBack := d.pick(id("c"), option)
	err := readBack(d.ctx, d.one(id("c")))
	if unconfirmed, is := errors.AsType[*ui.Unconfirmed](err); is {
		return map[ui.Evidence]string{ui.NoReaction: "no reaction", ui.Reacted: "reacted", ui.Cleared: "cleared"}[unconfirmed.Evidence]
	}
	if err != nil {
		return err.Error()
	}
	return "confirmed"
}

func TestSelectReadsBackWhatAPageShows(t *testing.T) {
	options := func(open string) string {
		return open + "Small</li>" + open + "Large</li>" + open + "<b>Extra</b> Large</li>"
	}
	const opens = ` id=c onclick="pop.hidden = false"`
	dropDown := func(control, listRole, item, onPick string) string {
		return `<div><span id=chips></span>` + control + `</div><ul id=pop role=` + listRole + ` hidden style="position: absolute"
			onclick="const item = event.target; ` + onPick + `">` + options(item) + `</ul>`
	}
	box := func(text, onPick string) string {
		return dropDown(`<div role=combobox`+opens+`>`+text+`</div>`, "listbox", "<li role=option>", "pop.hidden = true; "+onPick)
	}
	search := func(item, onPick string) string {
		return dropDown(`<input role=combobox`+opens+`>`, "listbox", item, onPick)
	}
	menu := func(text, item, onPick string) string {
		return dropDown(`<button`+opens+`>`+text+`</button>`, "menu", "<li role="+item+">", onPick)
	}
	list := func(role, item, onPick string) string {
		return `<ul id=c role=` + role + ` onclick="const item = event.target; ` + onPick + `">` + options(item) + `</ul>`
	}
	plain := func(first, onPick string) string {
		return `<select id=c onchange="` + onPick + `"><option>` + first + `<option>Large<option>Extra Large</select>`
	}
	const option, unselected = "<li role=option>", "<li role=option aria-selected=false>"

	for name, c := range map[string]struct{ html, want string }{
		"select":                    {plain("Small", ""), "confirmed"},
		"select takes another":      {plain("Small", "this.selectedIndex = 2"), `it shows "Extra Large"`},
		"select adds another":       {plain("Small", "this.add(new Option('Too Large', '', true, true))"), `it shows "Too Large"`},
		"select renames the option": {plain("Small", "this.options[1].text = '✓ Large'"), "confirmed"},
		"select is drawn again":     {plain("Small", "this.outerHTML = '<select id=c><option>Large</select>'"), "confirmed"},
		"select refuses":            {plain("Small", "this.selectedIndex = 0; out.append('No Large')"), `it shows "Small"`},
		"select stays blank":        {plain("", "this.selectedIndex = 0"), "cleared"},
		"select of commands":        {plain("", "this.selectedIndex = 0; out.append('Done')"), "no reaction"},
		"jump menu":                 {plain("Go to", "location.hash = 'large'; this.selectedIndex = 0"), "reacted"},
		"multiple select":           {`<select id=c multiple><option selected>Small<option>Large</select>`, "confirmed"},
		"datalist":                  {`<input id=c list=l><datalist id=l><option value=L label=Large></datalist>`, "confirmed"},
		"dead datalist":             {`<input id=c list=l oninput="value = ''"><datalist id=l><option>Large</datalist>`, `it shows ""`},

		"box with an arrow":       {box("Small ▾", "c.textContent = item.textContent + ' ▾'"), "confirmed"},
		"box with an icon font":   {box("Small", "c.innerHTML = 'Large<i>arrow_drop_down</i>'"), "confirmed"},
		"box already shows it":    {box("Size: Large ▾", ""), "confirmed"},
		"box lists several":       {box("Small", "c.append(', Large')"), "confirmed"},
		"box takes another":       {box("Small", "c.textContent = 'Extra Large ▾'"), `it shows "Extra Large ▾"`},
		"box keeps its prompt":    {box("Small or Large?", ""), `it shows "Small or Large?"`},
		"box only names it below": {box("Small", "chips.append('Large is sold out')"), `it shows "Small"`},

		"search fills its input": {search(option, "c.value = item.textContent"), "confirmed"},
		"search shows a chip":    {search(option, "chips.append(item.textContent)"), "confirmed"},
		"search shows another":   {search(option, "chips.append('Extra Large')"), `it shows "Extra Large"`},
		"search acts elsewhere":  {search(option, "out.append('Opened Large')"), "reacted"},
		"search only closes":     {search(option, "pop.hidden = true"), "no reaction"},
		"search stays unmarked":  {search(unselected, ""), "cleared"},
		"search marks several":   {search(unselected, "pop.ariaMultiSelectable = item.ariaSelected = true"), "confirmed"},

		"menu of commands":          {menu("Actions", "menuitem", "pop.hidden = true"), "reacted"},
		"menu stays open":           {menu("Actions", "menuitem", ""), "no reaction"},
		"menu renames its button":   {menu("Small", "menuitem", "c.textContent = item.textContent"), "confirmed"},
		"menu keeps another":        {menu("Small", "menuitem", "pop.hidden = true"), "no reaction"},
		"menu checks its item":      {menu("Size", "menuitemradio", "pop.hidden = item.ariaChecked = true"), "confirmed"},
		"menu leaves it unchecked":  {menu("Size", "menuitemradio", "pop.hidden = true"), "no reaction"},
		"drop-down takes another":   {menu("Small", "option", "c.textContent = 'Extra Large'"), `it shows "Extra Large"`},
		"drop-down only marks it":   {menu("Small", "option", "item.ariaSelected = true"), "no reaction"},
		"list":                      {list("listbox", unselected, "item.ariaSelected = true"), "confirmed"},
		"list is drawn again":       {list("listbox", unselected, "item.ariaSelected = true; c.innerHTML += ''"), "confirmed"},
		"list is drawn again, dead": {list("listbox", unselected, "c.innerHTML += ''"), "it is not selected"},
		"list takes another":        {list("listbox", option, "c.lastChild.ariaSelected = true"), `"Extra Large" is selected`},
		"list moves the option":     {list("listbox", unselected, "item.remove()"), "reacted"},
		"list sets a class":         {list("list", "<li>", "item.className = 'active'"), "reacted"},
		"list sets aria-current":    {list("list", "<li>", "item.ariaCurrent = 'page'"), "confirmed"},
		"list names another":        {list("list", "<li>", "out.append('Extra Large')"), "no reaction"},
		"list does nothing":         {list("listbox", option, ""), "no reaction"},
		"tree":                      {list("tree", "<li role=treeitem aria-selected=false>", "item.ariaSelected = true"), "confirmed"},
		"dead toggle buttons":       {list("group", "<li role=button aria-pressed=false>", ""), "it is not selected"},
		"checked box stays checked": {`<fieldset id=c><label><input type=checkbox checked>Large</label></fieldset>`, "confirmed"},
	} {
		t.Run(name, func(t *testing.T) {
			d := show(t, strings.ReplaceAll(c.html, "\n", "")+`<p id=out style="margin-top: 200px">`)
			wantEqual(t, d.selectAndReadBack(), c.want)
		})
	}
}
