package web

import (
	"errors"
	"fmt"
	"image"
	"net/http"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"kasmstar/backends/ui"
)

// changingPage has change(), which makes a few seeded changes of any kind.
const changingPage = `%s<style>
	.wide { padding: 9px; background: gold } #box { height: 60px; overflow: auto } * { caret-color: transparent }
	input:focus { background: lime }
	:focus { outline: 2px solid red } textarea { resize: none } body { min-height: 2000px } main { position: fixed; top: 0 }</style>
	<noscript>No scripts</noscript><p style="margin-top: 500px">Scrolls with the page</p>
	<main><ul id=list><li>a<li>b</ul><div id=host></div><input id=field><input id=tick type=checkbox><textarea id=notes></textarea>
	<select id=size><option>S<option>M<option>L</select><div id=box><p style="height: 400px">Top<br>1<br>2<br>3<br>4<br>5<br>6</p></div>
	<svg width=40 height=40><rect id=bar width=10 height=40 /></svg></main><dialog id=ask>Sure?</dialog><div id=tip popover>Tip</div>
	<style id=added></style><script>
	added.sheet.insertRule("li { color: blue }");
	let seed = %d, made = 0;
	const below = (n) => (seed = (seed * 48271) %% 2147483647) %% n, pick = (all) => all[below(all.length)];
	const shadow = host.attachShadow({mode: "open"}), item = () => pick([...list.children, ...shadow.children]);
	shadow.adoptedStyleSheets = [new CSSStyleSheet()];
	shadow.adoptedStyleSheets[0].replaceSync("li { color: red; font-size: 20px }");
	const fresh = () => Object.assign(document.createElement("li"), {textContent: "item " + ++made});
	const changes = [
		() => pick([list, shadow]).append(fresh()), () => item()?.before(fresh(), fresh()), () => item()?.remove(),
		() => list.prepend(item() ?? ""), () => item()?.classList.toggle("wide"),
		() => item()?.style.setProperty("margin-left", below(50) + "px"),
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

func (d testTab) markNow(at ui.Spot) (ui.Rebuild, seenPage) {
	d.t.Helper()
	rebuild, err := d.Mark(d.ctx, at)
	d.must(err)
	picture, err := d.QuickCapture(d.ctx)
	d.must(err)
	tree, err := d.QuickTree(d.ctx)
	d.must(err)
	return rebuild, seenIn(picture, tree)
}

func differingPixels(a, b *image.RGBA) (count int) {
	for i := 0; i < len(a.Pix); i += 4 {
		if gap := int(a.Pix[i+2]) - int(b.Pix[i+2]); max(gap, -gap) > 64 {
			count++
		}
	}
	return count
}

func TestRebuildingShowsThePageAsItWas(t *testing.T) {
	for seed := 1; seed <= 6; seed++ {
		d := openClosing(t, fmt.Sprint(t.Name(), seed))
		d.visit(serveAs("text/html", fmt.Sprintf(changingPage, []string{"", "<!doctype html>"}[seed%2], seed*7919)))
		const marks = 8
		var rebuilds [marks]ui.Rebuild
		var wanted [marks]seenPage
		for i := range marks {
			rebuilds[i], wanted[i] = d.markNow(ui.Spot{})
			eval[int](d, "change()")
		}
		switch seed % 3 {
		case 1:
			d.load("Another page")
		case 2:
			d.visit(crossSite(serveHTML("Another site")))
		}
		for i := marks - 1; i >= 0; i -= 2 {
			rebuilt, err := rebuilds[i](d.ctx)
			d.must(err)
			got := seenIn(rebuilt.Picture, rebuilt.Tree)
			if count := differingPixels(got.picture, wanted[i].picture); count > 0 || !reflect.DeepEqual(got.nodes, wanted[i].nodes) {
				t.Fatalf("seed %d, mark %d: %d pixels differ\ngot  %+v\nwant %+v", seed, i, count, got.nodes, wanted[i].nodes)
			}
		}
	}
}

func TestRebuildingLeavesThePageAsItIs(t *testing.T) {
	var requests atomic.Int32
	tell := serve(func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	d := openClosing(t, t.Name())
	d.load(fmt.Sprintf(`<div id=shown><x-note>Old</x-note><iframe src=%q></iframe><img src=none onerror=tell()>
		<svg><script>tell()</script></svg><dialog id=ask><input autofocus></dialog><link rel=prefetch href=%[2]q></div>
		<input id=field><script>
		function tell() { const request = new XMLHttpRequest(); request.open("POST", %[2]q, false); request.send() }
		customElements.define("x-note", class extends HTMLElement { connectedCallback() { tell() } });
		ask.showModal()</script>`, crossSite(tell), tell))
	rebuild, _ := d.markNow(ui.Spot{})
	eval[int](d, `shown.textContent = "New"; field.focus(); field.onblur = tell; 0`)
	before, html := requests.Load(), eval[string](d, "document.documentElement.outerHTML")
	rebuilt, err := rebuild(d.ctx)
	d.must(err)
	nodes, _ := rebuilt.Tree()
	wantEqual(t, slices.ContainsFunc(nodes, func(n ui.Node) bool { return n.Text == "Old" }), true)
	wantEqual(t, requests.Load(), before)
	wantEqual(t, eval[string](d, "document.activeElement.id + document.documentElement.outerHTML"), "field"+html)
}

func TestRebuildingRefusesWhatItCannotUndo(t *testing.T) {
	d := openClosing(t, t.Name())
	d.load(`<p id=note>Old</p>`)
	tooLongAgo, _ := d.markNow(ui.Spot{})
	eval[int](d, `for (let i = 0; i <= 50000; i++) note.title = i; 0`)
	changedUnseen, _ := d.markNow(ui.Spot{})
	eval[int](d, `const kept = note; kept.remove(); new Promise((done) => setTimeout(() => { kept.textContent = "New"; done(0) }))`)
	d.load(`<div id=host></div><button>Go</button><script>host.attachShadow({mode: "closed"}).innerHTML = "<p style=height:99px>"</script>`)
	spot, err := d.reach(name("Go"))
	d.must(err)
	laidOutOtherwise, _ := d.markNow(spot)
	for i, rebuild := range []ui.Rebuild{tooLongAgo, changedUnseen, laidOutOtherwise} {
		if _, err := rebuild(d.ctx); !errors.Is(err, errNotRebuilt) {
			t.Errorf("mark %d gave %v", i, err)
		}
	}
}

func TestRebuildingAClosedTabWithItsFilesAndItsPolicy(t *testing.T) {
	styles := serveAs("text/css", `body { background: blue } button { width: 300px; height: 99px } :not(:defined), #tip { display: none }
		@media screen { button:hover + #tip { display: block; background: red; height: 99px } }`)
	page := serve(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; script-src 'unsafe-inline'; require-trusted-types-for 'script'")
		fmt.Fprintf(w, `<!doctype html><link rel=stylesheet href=%q><x-note>Note</x-note><button>Go</button><p id=tip>Tip</p>
			<script>customElements.define("x-note", class extends HTMLElement {})</script>`, styles)
	})
	other := openClosing(t, t.Name())
	other.visit(page)
	d := openTab(t, sharedBrowser, t.Name())
	d.visit(page)
	d.act(name("Go"), func(at ui.Spot) error { return d.Click(d.ctx, at, ui.Click{}) })
	rebuild, wanted := d.markNow(ui.Spot{})
	d.must(d.Close(d.ctx))
	rebuilt, err := rebuild(d.ctx)
	d.must(err)
	got := seenIn(rebuilt.Picture, rebuilt.Tree)
	wantEqual(t, got.nodes, wanted.nodes)
	wantEqual(t, differingPixels(got.picture, wanted.picture), 0)
}

func TestAnotherSiteCannotReadARebuiltPage(t *testing.T) {
	d := openClosing(t, t.Name())
	d.load(`<p>Private</p>`)
	rebuild, _ := d.markNow(ui.Spot{})
	d.visit(crossSite(serveHTML(`<script>
		new MutationObserver(() => { if (frames[0]) seen.push(document.querySelector("iframe").contentDocument !== null) })
			.observe(document.documentElement, {childList: true})</script>`)))
	_, err := rebuild(d.ctx)
	d.must(err)
	wantEqual(t, eval[[]bool](d, "seen"), []bool{false})
}

func TestRebuildingFollowsTheTargetsFrameAndBlanksTheRest(t *testing.T) {
	counter := serveHTML(`<body style="background: lime">
		<button onclick="textContent++; document.body.style.background = 'red'">1</button>`)
	d := openClosing(t, t.Name())
	d.load(fmt.Sprintf(`<body style=margin:0><iframe id=own src=%q></iframe><iframe src=%q></iframe><canvas id=chart></canvas>`,
		crossSite(counter), serveHTML(`<body style="background: red"><p>Other`)))
	button := by(frame("#own"), role("button"))
	var rebuild ui.Rebuild
	d.act(button, func(at ui.Spot) error {
		rebuild, _ = d.markNow(at)
		return d.Click(d.ctx, at, ui.Click{})
	})
	eval[int](d, `chart.getContext("2d").fillRect(0, 0, 300, 150); 0`)
	rebuilt, err := rebuild(d.ctx)
	d.must(err)
	seen := seenIn(rebuilt.Picture, rebuilt.Tree)
	var inFrames []string
	for _, node := range seen.nodes {
		if len(node.Frames) > 0 && (node.Role == "button" || node.Role == "paragraph") {
			inFrames = append(inFrames, node.Text)
		}
	}
	wantEqual(t, inFrames, []string{"1"})
	wantEqual(t, rebuilt.HasBlanks, true)
	for x, want := range map[int][3]bool{150: {false, true, false}, 450: {true, true, true}, 750: {true, true, true}} {
		pixel := seen.picture.RGBAAt(x, 100)
		wantEqual(t, [3]bool{pixel.R > 128, pixel.G > 128, pixel.B > 128}, want)
	}
}
