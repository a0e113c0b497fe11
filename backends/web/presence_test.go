package web

import (
	"fmt"
	"html"
	"math/rand/v2"
	"strings"
	"testing"

	"kasmstar/backends/ui"
)

// inertNotes lists each match's id, and why it is inert.
func (d testTab) inertNotes(target ui.Locator) string {
	d.t.Helper()
	var notes []string
	for _, element := range d.find(target).Elements {
		notes = append(notes, element.ID+element.InertNote())
	}
	return strings.Join(notes, ", ")
}

func TestOnlyControlsHaveTheirNameAsText(t *testing.T) {
	d := show(t, `<style>div { min-height: 9px } #made::before { content: "Made" }</style>
		<div id=status role=status aria-label=Saved></div> <div id=titled title=Saved></div> <img id=picture alt=Saved width=9 height=9>
		<div id=combo role=combobox aria-label=Saved></div> <h1 id=heading aria-label=Saved><div></div></h1> <h2 id=made></h2>
		<button id=icon aria-label=Save></button> <table><tr><td id=cell><input value=3 aria-label=Count></table>`)
	for target, text := range map[string]string{
		"status": "", "titled": "", "picture": "", "combo": "", "heading": "", "made": "Made", "icon": "Save", "cell": "3",
	} {
		wantEqual(t, target+": "+d.one(id(target)).Text, target+": "+text)
	}
}

func TestInertElementsMatchOnlyWhenNothingElseDoes(t *testing.T) {
	// Firefox does not have the CSS property.
	d := show(t, `<main inert><button id=a>Next</button><p id=old>Old words</p></main>
		<div `+either(`style="interactivity: inert"`, "inert")+`><button id=b>Next</button></div>
		<div id=host inert><template shadowrootmode=open><button id=c>Next</button></template></div>
		<iframe inert srcdoc="<button id=d>Next</button><button id=e>Back</button>"></iframe>
		<iframe srcdoc="<button id=f inert>Next</button>"></iframe> <iframe srcdoc="<button id=g>Next</button>"></iframe>
		<span id=live onclick="log(id)">Next</span>`)
	wantEqual(t, d.inertNotes(name("Next")), "live")
	wantEqual(t, d.inertNotes(by(link(ui.ByText, "Next"), nth(0))), "live")
	wantEqual(t, d.inertNotes(by(role("button", "Next"))), "a (inert), b (inert), c (inert)")
	wantEqual(t, d.inertNotes(by(link(ui.ByText, "Old"))), "old (inert)")
	wantEqual(t, d.inertNotes(by(frame("iframe"), role("button", "Next"))), "g")
	wantEqual(t, d.inertNotes(by(frame("iframe"), role("button", "Back"))), "e (inert)")
	wantEqual(t, d.find(ui.Locator{Links: name("Next").Links, IncludeHidden: true}).Count, 3)
	for _, target := range []ui.Locator{id("b"), by(frame("iframe"), role("button", "Back"))} {
		_, err := d.reach(target)
		wantError(t, err, "inert")
	}
	d.click(name("Next"))
	d.wantLogged("live")
}

func TestTheLastModalDialogToOpenBlocksTheRest(t *testing.T) {
	d := show(t, `<p id=note>Note</p><button id=page>OK</button>
		<main inert><div id=host><template shadowrootmode=open><dialog id=top><slot></slot></dialog></template>
			<button id=inner onclick="log(id)">OK</button></div></main>
		<dialog id=lower><button id=outer>OK</button></dialog>
		<script>lower.showModal()</script> <iframe src="`+crossSite(serveHTML("Advert"))+`"></iframe>`)
	wantEqual(t, d.inertNotes(name("OK")), "outer")
	eval[any](d, "host.shadowRoot.firstChild.showModal(), inner.blur()")
	wantEqual(t, d.inertNotes(name("OK")), "inner")
	wantEqual(t, d.inertNotes(by(role("main"), role("button"))), "inner")
	wantEqual(t, d.inertNotes(name("Note")), `note (behind the modal dialog#top "OK")`)
	d.click(name("OK"))
	d.wantLogged("inner")
}

func TestShapesAreClickedWhereTheyAreDrawn(t *testing.T) {
	d := show(t, `<div style="height: 1500px"></div>
		<svg width=900 height=400 viewBox="0 0 450 200" fill=none stroke=red onclick="log(event.target.closest('[id]')?.id)">
		<line id=level x1=10 y1=10 x2=90 y2=10 stroke-width=4 /> <path id=upright d="M100 10v80" stroke-width=.5 />
		<g id=group><line x1=10 y1=30 x2=90 y2=30 /></g> <path id=arc d="M120 90a40 40 0 0 1 80 0" />
		<circle id=ring cx=260 cy=50 r=35 stroke-width=10 /> <circle id=slice cx=260 cy=50 r=20 stroke-width=8 stroke-dasharray="9 200" />
		<path id=corner d="M320 10h60v8h-52v52h-8z" fill=blue stroke=none />
		<line id=dot x1=9 y1=99 x2=9 y2=99 stroke-linecap=round stroke-width=6 />
		<g id=pair fill=blue><rect x=20 y=120 width=9 height=9 /><rect x=99 y=180 width=9 height=9 /></g>
		<line id=unpainted x1=10 y1=50 x2=90 y2=50 stroke=none /> <rect id=flat x=10 y=60 width=50 height=0 /> <path id=empty /></svg>`)
	for _, shape := range []string{"level", "upright", "group", "arc", "ring", "slice", "corner", "dot", "pair"} {
		d.click(id(shape))
		d.wantLogged(shape)
	}
	wantEqual(t, d.one(id("level")).Rect.H, 8)
	wantEqual(t, d.find(by(css("#unpainted, #flat, #empty"))).Count, 0)
}

func TestElementsWithNoBoxOfTheirOwnAreClicked(t *testing.T) {
	d := show(t, `<style>a { display: contents } hr { height: 1500px }</style>
		<body onclick="log(event.composedPath().find((e) => e.id)?.id)">
		<hr><a id=card><div>Card</div></a> <hr><a id=words>Only words</a>
		<hr><div style="display: flex; gap: 200px"><a id=row><b>A</b><b>B</b></a></div>
		<hr><div style="height: 50px; overflow: auto"><hr><a id=nested><a-b style="display: contents"><input></a-b></a></div>
		<hr><div><template shadowrootmode=open><slot id=slot></slot></template>Slotted</div>`)
	for _, target := range []string{"card", "words", "row", "nested", "slot"} {
		d.click(id(target))
		d.wantLogged(target)
	}
}

func TestTransformedFramesAreClicked(t *testing.T) {
	const buttons = `<body style="margin: 0" onclick="top.postMessage(event.target.id, '*')">
		<div id=target style="position: absolute; left: 150px; top: 20px; width: 12px; height: 12px"></div>`
	inner := serveHTML(buttons)
	const frameStyle = "width: 200px; height: 100px; border: 5px solid; padding: 3px 9px; "
	for _, c := range []struct{ around, own string }{
		{"", "transform: scale(1.5, .6)"}, {"", "rotate: 90deg"}, {"transform: rotate(200deg)", "scale: -1 1"}, {"zoom: 1.5", ""},
		{"zoom: .8; rotate: z 30deg", "transform: skewX(20deg); zoom: 2"},
	} {
		framed := func(address string) string {
			return fmt.Sprintf(`<div style="margin: 90px; width: 300px; %s"><iframe style="%s" src="%s"></iframe></div>`,
				c.around, frameStyle+c.own, html.EscapeString(address))
		}
		const listen = `<script>onmessage = (event) => log(event.data)</script>`
		nested := `<iframe style="width: 900px; height: 600px; scale: .8; rotate: -10deg" src="` +
			serveHTML(framed(crossSite(inner))) + `"></iframe>`
		for page, path := range map[string][]ui.Link{framed(inner): {frame("iframe")}, nested: {frame("iframe"), frame("iframe")}} {
			d := show(t, listen+page)
			target := by(path...).Then(link(ui.ByID, "target"))
			d.click(target)
			d.retry(func() error {
				if len(eval[[]string](d, "seen")) == 0 {
					return ui.Obstructed("no message yet under %v", c)
				}
				return nil
			})
			d.wantLogged("target")
			hit, err := d.ElementAt(d.ctx, d.one(target).Rect.Center())
			d.must(err)
			wantEqual(t, hit.ID, "target")
		}
	}
}

func TestInvisibleCharactersAreDroppedAsInGo(t *testing.T) {
	alphabet := []rune("ab \u00ad\u200b\u200c\u200d\u200e\u202b\u202c\u202e\u2068\ufeff\u0301می👩💻中")
	random := rand.New(rand.NewPCG(1, 2))
	var page strings.Builder
	texts := make([]string, 150)
	for i := range texts {
		for range 6 {
			texts[i] += string(alphabet[random.IntN(len(alphabet))])
		}
		fmt.Fprintf(&page, "<button>%s</button>", texts[i])
	}
	d := show(t, page.String())
	found, err := d.Find(d.ctx, by(role("button")), len(texts))
	d.must(err)
	for i, text := range texts {
		// A name is normalized more than once.
		wantEqual(t, ui.Normalize(found.Elements[i].Name), ui.Normalize(text))
		wantEqual(t, found.Elements[i].Name, ui.Normalize(text))
	}
}

func TestInvisibleCharactersDoNotStopAMatch(t *testing.T) {
	d := show(t, `<button id=a>Ein&shy;<b>stel</b>&shy;lungen</button> <button id=b>&#x2068;Ann&#x2069; left&lrm;</button>
		<button id=c>👩&zwj;💻</button> <button id=d>👩💻</button> <button id=e><b>Auf&zwnj;</b>lage</button>`)
	for text, want := range map[string]string{
		"Einstellungen": "a", "Einstel\u00adlungen": "a", "/^Ein\u00adstellungen$/": "a", "Ann left": "b", "👩\u200d💻": "c", "👩💻": "d",
		"Auflage": "e",
	} {
		wantEqual(t, d.inertNotes(name(text)), want)
		wantEqual(t, d.inertNotes(by(link(ui.ByText, text))), want)
	}
}

func TestNegatedFiltersSeeWhatIsInert(t *testing.T) {
	d := show(t, `<li id=a>Milk <button inert>Undo</button><li id=b>Tea <button hidden>Undo</button><li id=c>Green Tea`)
	without := func(text *ui.Pattern, other *ui.Locator) ui.Locator {
		return by(role("listitem"), ui.Link{Kind: ui.Filter, Not: true, Pattern: text, Other: other})
	}
	wantEqual(t, d.inertNotes(without(nil, new(name("Undo")))), "b, c")
	wantEqual(t, d.inertNotes(without(pattern("Tea"), nil)), "a")
	wantEqual(t, d.inertNotes(without(pattern("/^Green/"), new(name("Undo")))), "b")
}
