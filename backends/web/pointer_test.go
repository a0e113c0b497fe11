package web

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"kasmstar/backends/fault"
	"kasmstar/backends/ui"
)

func TestClicksAreTrustedAndComplete(t *testing.T) {
	d := show(t, `<button id=b>Go</button><script>
		for (const type of ["mousedown", "click", "dblclick", "auxclick", "contextmenu"])
			b.addEventListener(type, (e) => log([type, e.isTrusted, e.button, e.ctrlKey, e.shiftKey].join(" ")))</script>`)
	click := func(how ui.Click) {
		d.act(name("Go"), func(spot ui.Spot) error { return d.Click(d.ctx, spot, how) })
	}
	click(ui.Click{})
	d.wantLogged("mousedown true 0 false false", "click true 0 false false")
	click(ui.Click{Count: 2, Modifiers: []ui.Key{either(ui.Control, ui.Alt), ui.Shift}})
	held := either(" true 0 true true", " true 0 false true")
	d.wantLogged("mousedown"+held, "click"+held, "mousedown"+held, "click"+held, "dblclick"+held)
	click(ui.Click{Button: ui.Middle})
	d.wantLogged("mousedown true 1 false false", "auxclick true 1 false false")

	err := d.Click(d.ctx, ui.Spot{Point: ui.Point{X: 5000, Y: 1}}, ui.Click{})
	wantEqual(t, fault.Is(err, fault.Scenario), true)
}

func TestReachReportsObstacles(t *testing.T) {
	d := show(t, `<style>@keyframes slide { to { margin-left: 300px } }</style>
		<p><button disabled>Off</button> <fieldset disabled><button>Set</button></fieldset> <a href=# aria-disabled=true>Aria</a>
		<p><button style="pointer-events:none">Deaf</button> <span inert><button>Inert</button></span>
		<p><button style="animation: slide 1000s">Slow</button>
		<p><button id=js style="position:relative">Driven</button>
		<button style="position:fixed;left:-500px">Away</button>
		<div style="position:relative"><button>Pay</button><div id=banner style="position:absolute;inset:0">Cookies?</div></div>
		<dialog id=modal><button>OK</button></dialog>
		<script>let x = 0; (function step() { js.style.left = (x = (x + 3) % 600) + "px"; requestAnimationFrame(step) })()</script>`)
	for target, want := range map[string]string{
		"Off": "disabled", "Set": "disabled", "Aria": "disabled", "Deaf": "pointer-events", "Inert": "inert",
		"Slow": "still moving", "Away": "out of view", "Pay": `covered by div#banner "Cookies?"`,
	} {
		_, err := d.reach(name(target))
		wantError(t, err, want)
	}
	_, err := d.reach(name("Driven"))
	wantError(t, err, "still moving")
	eval[any](d, "modal.showModal()")
	_, err = d.reach(name("Pay"))
	wantError(t, err, "behind the modal dialog#modal")
}

func TestReachScrollsPanesAndPastStickyBars(t *testing.T) {
	d := show(t, `<style>html { scroll-behavior: smooth }</style><body onclick="log(event.target.id)">
		<div style="position:fixed;top:0;left:0;right:0;height:450px;background:#eee"></div><div style=height:2000px></div>
		<button id=under>Under</button>
		<div style="height:80px;width:200px;overflow:auto"><div style="height:900px;width:900px"></div>`+
		`<button id=inner style=margin-left:700px>Inner</button></div>
		<p style=width:120px>some words <a id=wrapped href=#none onclick="return false">a link that wraps</a></p>
		<label id=face><input id=box type=checkbox hidden> Styled</label>
		<div id=tall style=height:3000px><div id=foot style="position:relative;top:2980px;height:20px"></div></div>`+
		`<div style=height:2000px></div>`)
	for _, target := range []string{"under", "inner", "wrapped", "tall"} {
		d.click(id(target))
		d.wantLogged(target)
	}
	d.click(by(role("checkbox", "Styled")))
	d.wantLogged("face", "box")
	bottom := id("tall")
	bottom.Offset = &ui.Point{X: 5, Y: -5}
	d.click(bottom)
	d.wantLogged("foot")
}

func TestClickAvoidsNestedControls(t *testing.T) {
	d := show(t, `<body onclick="log(event.target.id)">
		<ul role=tree><li role=treeitem id=src>src<ul role=group><li role=treeitem id=a>a.go<li role=treeitem id=b>b.go</ul></ul>
		<label id=face><input id=box type=checkbox hidden>I take <a id=terms href=#>all the terms and conditions</a></label>
		<ul role=menu style=width:60px><li role=menuitem><a id=go href=# style=display:block>Go</a></ul>`)
	d.click(name("src"))
	d.click(by(role("checkbox")))
	d.click(by(role("menuitem")))
	d.wantLogged("src", "face", "box", "go")
}

func TestGuardBlocksInputToTheWrongElement(t *testing.T) {
	d := show(t, `<button onclick="log('pay')">Pay</button><input id=field><input id=thief>
		<div id=cover hidden onpointerdown="log('down')" onclick="log('cover')" style="position:fixed;inset:0"></div>`)
	spot, err := d.reach(name("Pay"))
	d.must(err)
	eval[any](d, "cover.hidden = false")
	wantError(t, d.Click(d.ctx, spot, ui.Click{}), "covered by div#cover")
	d.wantLogged()
	d.click(id("cover"))
	d.wantLogged("down", "cover")

	eval[any](d, "cover.hidden = true; field.onfocus = () => thief.focus()")
	spot, err = d.reach(id("field"))
	d.must(err)
	wantError(t, d.Fill(d.ctx, spot, "x"), "the focus goes to input#thief")
	wantEqual(t, eval[string](d, "thief.value + field.value"), "")
}

func TestAClickThatRemovesItsFrameHasLanded(t *testing.T) {
	d := show(t, `<iframe id=f srcdoc="<button onpointerdown='parent.log(1); frameElement.remove()'>Close</button>"></iframe>`)
	spot, err := d.reach(by(frame("#f"), role("button")))
	d.must(err)
	d.must(d.Click(d.ctx, spot, ui.Click{}))
	d.wantLogged("1")
}

func TestClicksLandOnceOnAPageThatKeepsRedrawing(t *testing.T) {
	d := show(t, `<div id=d></div><script>
		const draw = () => d.innerHTML = '<button onclick="log(1); draw()">Add</button>'
		draw(); let flip = false; setInterval(() => document.body.style.paddingTop = (flip = !flip) ? "60px" : "0", 70)</script>`)
	const clicks = 15
	for range clicks {
		d.click(name("Add"))
	}
	wantEqual(t, eval[int](d, "seen.length"), clicks)
}

func TestDragAndDrop(t *testing.T) {
	d := show(t, `<div id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'ace')" style=width:80px>Card</div>
		<div id=knob onpointerdown="this.setPointerCapture(event.pointerId)" style=width:80px
			onpointerup="log(document.elementFromPoint(event.x, event.y).id + ' ' + Math.round(event.x))">Knob</div>
		<div id=rail style="height:30px;width:400px"></div><div style=height:2000px></div>
		<div id=pile ondragover="event.preventDefault()" `+
		`ondrop="log(event.dataTransfer.getData('text') + ' ' + event.isTrusted)">Pile</div>`)
	drag := func(source, destination ui.Locator) {
		d.act(source, func(from ui.Spot) error {
			to, err := d.reach(destination)
			if err != nil {
				return err
			}
			return d.Drag(d.ctx, from, to)
		})
	}
	drag(id("card"), id("pile"))
	d.wantLogged(either("ace true", "ace false"))
	end := id("rail")
	end.Offset = &ui.Point{X: -10, Y: 5}
	drag(id("knob"), end)
	d.wantLogged("rail 398")
}

func TestHoverAndWheel(t *testing.T) {
	d := show(t, `<style>#tip { display: none } #help:hover #tip { display: block }</style><div id=help>Help<p id=tip>Tip</p></div>
		<div id=pane style="height:100px;overflow:auto"><div style="height:2000px;width:4000px"></div></div>`)
	d.act(id("help"), func(spot ui.Spot) error { return d.Move(d.ctx, spot) })
	wantEqual(t, d.find(name("Tip")).Count, 1)
	d.act(id("pane"), func(spot ui.Spot) error { return d.Scroll(d.ctx, spot, 0, 3) })
	d.act(id("pane"), func(spot ui.Spot) error { return d.Scroll(d.ctx, spot, 1, 0) })
	wantEqual(t, eval[[]int](d, "[pane.scrollLeft, pane.scrollTop]"), []int{120, 360})
}

func TestFramesOfEveryKind(t *testing.T) {
	const form = `<div style=height:400px></div><button onclick="this.textContent = 'Done'">Inside</button><input aria-label=Card>`
	inner := serveHTML(form)
	nested := serveHTML(fmt.Sprintf(`<div style=height:300px></div><iframe id=deep src=%q></iframe>`, inner))
	d := show(t, fmt.Sprintf(`<iframe id=near src=%q></iframe><div style=height:1500px></div>
		<iframe id=far src=%q style="border:9px solid;padding:7px;transform:scale(.7)"></iframe><div style=height:1500px></div>
		<iframe id=outer src=%q></iframe> <iframe id=inert sandbox srcdoc="<input type=checkbox aria-label=Tick>"></iframe>`,
		inner, crossSite(inner), crossSite(nested)))
	wantEqual(t, d.find(name("Inside")).Count, 0)
	wantEqual(t, d.find(by(frame("iframe"), role("button"))).Count, 2)
	wantEqual(t, d.find(by(frame("#none"), role("button"))).NoScope, true)
	for _, scope := range []ui.Locator{by(frame("#near")), by(frame("#far")), by(frame("#outer"), frame("#deep"))} {
		d.click(scope.Then(link(ui.ByName, "Inside")))
		done := d.one(scope.Then(link(ui.ByName, "Done")))
		hit, err := d.ElementAt(d.ctx, done.Rect.Center())
		d.must(err)
		wantEqual(t, hit.Ref, done.Ref)
		field := scope.Then(link(ui.ByLabel, "Card"))
		d.fill(field, "4242")
		d.must(d.Type(d.ctx, "x"))
		wantEqual(t, d.one(field).Value, "4242x")
		d.fill(field, "")
		wantEqual(t, d.one(field).Value, "")
	}
	wantEqual(t, d.one(by(frame("iframe"), role("button"), nth(-1))).Ref, d.one(by(frame("iframe"), nth(1), role("button"))).Ref)
	tick := by(frame("#inert"), role("checkbox"))
	d.click(tick)
	wantEqual(t, d.one(tick).Is(ui.Checked), true)

	nodes, err := d.Tree(d.ctx)
	d.must(err)
	var paths []string
	for _, node := range nodes {
		if node.Name == "Done" {
			paths = append(paths, fmt.Sprint(node.Frames))
		}
	}
	wantEqual(t, paths, []string{"[#near]", "[#far]", "[#outer #deep]"})
}

func TestAFrozenPageIsNeverAnEmptyResult(t *testing.T) {
	d := openTab(t, sharedBrowser, "frozen")
	d.load(`<button onclick="for (;;);">Spin</button>`)
	spot, err := d.reach(name("Spin"))
	d.must(err)
	shortCtx, cancel := context.WithTimeout(d.ctx, time.Second)
	defer cancel()
	wantEqual(t, errors.Is(d.Click(shortCtx, spot, ui.Click{}), context.DeadlineExceeded), true)
	_, err = d.Find(shortCtx, name("Nothing"), 1)
	wantEqual(t, errors.Is(err, context.DeadlineExceeded), true)
	d.must(d.Close(d.ctx))
}
