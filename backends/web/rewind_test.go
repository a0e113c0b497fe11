package web

import (
	"fmt"
	"image"
	"net/http"
	"reflect"
	"sync/atomic"
	"testing"

	"kasmstar/backends/ui"
)

// changingPage has change(), which makes a few seeded changes of any kind.
const changingPage = `<style>
	.wide { padding: 9px; background: gold } li { transition: margin 0s } #box { height: 60px; overflow: auto } * { caret-color: transparent }
	input:focus { background: lime } body { min-height: 2000px } main { position: fixed; top: 0 }</style>
	<noscript>No scripts</noscript><p style="margin-top: 500px">Scrolls with the page</p>
	<main><ul id=list><li>a<li>b</ul><div id=host></div><input id=field><input id=tick type=checkbox><textarea id=notes></textarea>
	<select id=size><option>S<option>M<option>L</select><div id=box><p style="height: 400px">Top<br>1<br>2<br>3<br>4<br>5<br>6</p></div>
	<svg width=40 height=40><rect id=bar width=10 height=40 /></svg></main><dialog id=ask>Sure?</dialog><div id=tip popover>Tip</div>
	<script>
	let seed = %d, made = 0;
	const below = (n) => (seed = (seed * 48271) %% 2147483647) %% n, pick = (all) => all[below(all.length)];
	const shadow = host.attachShadow({mode: "open"}), item = () => pick([...list.children, ...shadow.children]);
	const fresh = () => Object.assign(document.createElement("li"), {textContent: "item " + ++made});
	const changes = [
		() => pick([list, shadow]).append(fresh()), () => item()?.before(fresh(), fresh()), () => item()?.remove(),
		() => list.prepend(item() ?? ""), () => item()?.classList.toggle("wide"), () => item()?.style.setProperty("margin-left", below(50) + "px"),
		() => item()?.firstChild?.appendData?.("!"), () => list.innerHTML = "<li>new " + ++made, () => item()?.toggleAttribute("hidden"),
		() => field.value += "x", () => tick.checked = !tick.checked, () => notes.value = made, () => size.selectedIndex = below(3),
		() => box.scrollTop = below(100), () => scrollTo(0, below(300)), () => bar.setAttribute("width", below(40)),
		() => ask.open ? ask.close() : ask.showModal(), () => tip.togglePopover(), () => pick([field, notes]).focus(),
	];
	function change() {
		for (let n = 0; n < 4; n++) pick(changes)();
		return new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(0))));
	}
	</script>`

type seenPage struct {
	picture *image.RGBA
	nodes   []ui.Node
}

func seenIn(picture ui.DeferredPicture, tree ui.DeferredTree) (seen seenPage) {
	seen.picture, _ = picture()
	seen.nodes, _ = tree()
	return seen
}

func (d testTab) markNow(at ui.Spot) (ui.Rewind, seenPage) {
	d.t.Helper()
	rewind, err := d.Mark(d.ctx, at)
	d.must(err)
	picture, err := d.QuickCapture(d.ctx)
	d.must(err)
	tree, err := d.QuickTree(d.ctx)
	d.must(err)
	return rewind, seenIn(picture, tree)
}

func differingPixels(a, b *image.RGBA) (count int) {
	for i := 0; i < len(a.Pix); i += 4 {
		if gap := int(a.Pix[i+2]) - int(b.Pix[i+2]); max(gap, -gap) > 64 {
			count++
		}
	}
	return count
}

func TestRewindingShowsThePageAsItWas(t *testing.T) {
	for seed := 1; seed <= 4; seed++ {
		d := openClosing(t, fmt.Sprint(t.Name(), seed))
		d.load(fmt.Sprintf(changingPage, seed*7919))
		const marks = 8
		var rewinds [marks]ui.Rewind
		var wanted [marks]seenPage
		for i := range marks {
			rewinds[i], wanted[i] = d.markNow(ui.Spot{})
			eval[int](d, "change()")
		}
		for i := marks - 1; i >= 0; i -= 1 + seed%2 {
			rewound, err := rewinds[i](d.ctx)
			d.must(err)
			got := seenIn(rewound.Picture, rewound.Tree)
			if count := differingPixels(got.picture, wanted[i].picture); count > 0 || !reflect.DeepEqual(got.nodes, wanted[i].nodes) {
				t.Fatalf("seed %d, mark %d: %d pixels differ\ngot  %+v\nwant %+v", seed, i, count, got.nodes, wanted[i].nodes)
			}
		}
	}
}

func TestRewindingRunsNoScriptOfThePage(t *testing.T) {
	var requests atomic.Int32
	tell := serve(func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	d := openClosing(t, t.Name())
	d.load(fmt.Sprintf(`<div id=shown><x-note>Old</x-note><iframe src=%q></iframe><input autofocus></div><script>
		const tell = () => { const request = new XMLHttpRequest(); request.open("POST", %q, false); request.send() };
		function arm() {
			customElements.define("x-note", class extends HTMLElement { connectedCallback() { tell() } });
			new MutationObserver(tell).observe(shown, {childList: true});
			addEventListener("focusin", tell);
		}</script>`, crossSite(tell), tell))
	rewind, _ := d.markNow(ui.Spot{})
	eval[int](d, `shown.textContent = "New"; arm(); 0`)
	before := requests.Load()
	_, err := rewind(d.ctx)
	d.must(err)
	d.one(name("Old"))
	wantEqual(t, requests.Load(), before)
}

func TestRewindingRefusesWhatItCannotUndo(t *testing.T) {
	d := openClosing(t, t.Name())
	d.load(`<p id=note>Old</p>`)
	gone, _ := d.markNow(ui.Spot{})
	d.load(`<p id=note>Old</p>`)
	changedUnseen, _ := d.markNow(ui.Spot{})
	eval[int](d, `const kept = note; kept.remove(); new Promise((done) => setTimeout(() => { kept.textContent = "New"; done(0) }))`)
	for _, rewind := range []ui.Rewind{changedUnseen, gone} {
		if _, err := rewind(d.ctx); err == nil {
			t.Error("it was rewound")
		}
	}
}

func TestRewindingFollowsTheTargetsFrameAndBlanksTheRest(t *testing.T) {
	counter := serveHTML(`<body style="background: lime"><button onclick="textContent++; document.body.style.background = 'red'">1</button>`)
	d := openClosing(t, t.Name())
	d.load(fmt.Sprintf(`<body style=margin:0><iframe id=own src=%q></iframe><iframe src=%q></iframe><canvas id=chart></canvas>`,
		crossSite(counter), serveHTML(`<body style="background: red"><p>Other`)))
	button := by(frame("#own"), role("button"))
	var rewind ui.Rewind
	d.act(button, func(at ui.Spot) error {
		rewind, _ = d.markNow(at)
		return d.Click(d.ctx, at, ui.Click{})
	})
	eval[int](d, `chart.getContext("2d").fillRect(0, 0, 300, 150); 0`)
	rewound, err := rewind(d.ctx)
	d.must(err)
	seen := seenIn(rewound.Picture, rewound.Tree)
	var inFrames []string
	for _, node := range seen.nodes {
		if len(node.Frames) > 0 && (node.Role == "button" || node.Role == "paragraph") {
			inFrames = append(inFrames, node.Text)
		}
	}
	wantEqual(t, inFrames, []string{"1"})
	wantEqual(t, rewound.HasBlanks, true)
	for x, want := range map[int][3]bool{150: {false, true, false}, 450: {true, true, true}, 750: {true, true, true}} {
		pixel := seen.picture.RGBAAt(x, 100)
		wantEqual(t, [3]bool{pixel.R > 128, pixel.G > 128, pixel.B > 128}, want)
	}
}
