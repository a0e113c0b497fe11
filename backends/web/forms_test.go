package web

import (
	"errors"
	"testing"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

func TestFillReplacesEveryKindOfField(t *testing.T) {
	d := show(t, `<body oninput="log(event.isTrusted)"><input id=line value=old><textarea id=area>old</textarea>`+
		`<input id=number type=number value=1>
		<input id=email type=email value=a@b><div id=rich contenteditable><p>old <b>text</b></p><p>more</p></div>
		<input id=day type=date><input id=level type=range max=10><input id=colour type=color><input id=fixed readonly>`)
	for field, texts := range map[string][]string{
		"line": {"Zoë 中文 😀", ""}, "area": {"one\ntwo", ""}, "number": {"-2.5"}, "email": {"c@d"}, "rich": {"new  text", "one\n\ntwo", ""},
	} {
		for _, text := range texts {
			d.fill(id(field), text)
			wantEqual(t, d.one(id(field)).Value, text)
			wantEqual(t, eval[bool](d, "seen.length > 0 && seen.splice(0).every(Boolean)"), true)
		}
	}
	for field, text := range map[string]string{"day": "2031-12-25", "level": "7", "colour": "#3366ff"} {
		d.fill(id(field), text)
		wantEqual(t, d.one(id(field)).Value, text)
		d.wantLogged("false")
		spot, err := d.reach(id(field))
		d.must(err)
		wantEqual(t, fault.Is(d.Fill(d.ctx, spot, "soon"), fault.Scenario), true)
		wantEqual(t, d.one(id(field)).Value, text)
	}
	_, err := d.Reach(d.ctx, d.one(id("fixed")), ui.Requirements{Editable: true})
	wantError(t, err, "not editable")
}

func TestKeys(t *testing.T) {
	d := show(t, `<textarea id=area></textarea><input id=next>`)
	d.click(id("area"))
	const text = "aZ 1!~é中😀\u0302\nend"
	d.must(d.Type(d.ctx, text+"\tx"))
	wantEqual(t, eval[[]string](d, "[area.value, next.value]"), []string{text, "x"})

	eval[any](d, `onkeydown = (e) => log([e.key, e.code, e.keyCode, e.ctrlKey, e.shiftKey].join(" ")); null`)
	press := func(keys string) {
		chord, err := ui.ParseChord(keys)
		d.must(err)
		d.must(d.Press(d.ctx, chord))
	}
	press("ctrl+a")
	press("shift+1")
	press("left")
	d.wantLogged("Control ControlLeft 17 true false", "a KeyA 65 true false", "Shift ShiftLeft 16 false true",
		"! Digit1 49 false true", "ArrowLeft ArrowLeft 37 false false")
	press("shift+b")
	press("space")
	wantEqual(t, d.one(id("next")).Value, "B !")
	for _, keys := range []string{"ctrl+a", "ctrl+c", "end", "ctrl+v", "backspace"} {
		press(keys)
	}
	wantEqual(t, d.one(id("next")).Value, "B !B ")
}

func TestSelect(t *testing.T) {
	d := show(t, `<select id=size onchange="log(this.value)"><option>Small<option value=l>Large<option disabled>Huge</select>
		<ul id=list role=listbox onclick="log(event.target.textContent)"><li role=option>Red<li role=option>Blue</ul>
		<button id=shut role=combobox aria-expanded=false>Pick</button><input id=town list=towns><datalist id=towns><option>Ayr</datalist>`)
	pick := func(control, option string) error {
		spot, err := d.reach(id(control))
		d.must(err)
		_, err = d.Select(d.ctx, spot, *pattern(option))
		return err
	}
	d.must(pick("size", "Large"))
	d.must(pick("size", "Large"))
	d.must(pick("size", "/^Sm/"))
	d.pick(id("list"), *pattern("Blue"))
	d.wantLogged("l", "Small", "Blue")
	d.must(pick("town", "Ayr"))
	wantEqual(t, d.one(id("town")).Value, "Ayr")
	wantError(t, pick("size", "Huge"), "disabled")
	wantError(t, pick("size", "Tiny"), `["Small", "Large", "Huge"]`)
	wantEqual(t, errors.Is(pick("shut", "Red"), ui.ErrOpenFirst), true)
}

func TestSelectSkipsAnAlreadySelectedOption(t *testing.T) {
	d := show(t, `<ul id=list role=listbox aria-multiselectable=true onclick="log(event.target.textContent)">
		<li role=option aria-selected=true>Red<li role=option aria-selected=false>Blue</ul>`)
	for _, option := range []string{"Red", "Blue"} {
		d.pick(id("list"), *pattern(option))
	}
	d.wantLogged("Blue")
}

func TestInputsThatComponentLibrariesHide(t *testing.T) {
	d := show(t, `<p><span id=host>I agree to all of it<template shadowrootmode=open><label>
		<input id=agree type=checkbox style="position: absolute; opacity: 0; pointer-events: none" onchange="log(this.checked)">`+
		`<slot></slot></label></template></span>
		<div style="position: relative; width: 20px; height: 20px"><input id=volume type=range oninput="log(this.value)"
			style="position: absolute; clip: rect(0 0 0 0); width: 100%; height: 100%"></div>
		<div onmousedown="log('opened')">Pick<input id=flavour role=combobox `+
		`style="position: relative; left: -200px; width: 1px; scale: 0.01"></div>`)
	spots := map[string]ui.Spot{}
	for _, control := range []string{"agree", "volume", "flavour"} {
		var err error
		spots[control], err = d.reach(id(control))
		d.must(err)
	}
	d.must(d.Click(d.ctx, spots["agree"], ui.Click{}))
	d.must(d.Fill(d.ctx, spots["volume"], "40"))
	d.must(d.Click(d.ctx, spots["flavour"], ui.Click{}))
	d.wantLogged("true", "40", "opened")
}

func TestDropDownIsCoveredByAnOverlayButNotByItsSelectedValue(t *testing.T) {
	d := show(t, `<style>div { position: relative } b { position: absolute; inset: 0 }</style>
		<div onclick="log('opened')"><span><input id=fruit role=combobox></span><b>Fig</b></div>
		<div style="height: 200px"><span><input id=busy role=combobox></span><b>Loading</b></div>`)
	spot, err := d.reach(id("fruit"))
	d.must(err)
	d.must(d.Click(d.ctx, spot, ui.Click{}))
	d.wantLogged("opened")
	_, err = d.reach(id("busy"))
	wantError(t, err, "covered by")
}
