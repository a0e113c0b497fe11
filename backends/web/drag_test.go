package web

import (
	"strings"
	"testing"

	"kasmstar/backends/ui"
)

func (d testTab) drag(source, destination ui.Locator) {
	d.t.Helper()
	d.act(source, func(from ui.Spot) error {
		to, err := d.reach(destination)
		if err != nil {
			return err
		}
		return d.Drag(d.ctx, from, to)
	})
}

// sortingScript moves the held item to the place of another, and then ignores the pointer while that is animated.
const sortingScript = `<script>
	let held, busy;
	function over(item) {
		if (!held || busy || item?.tagName != "LI" || item == held) return;
		const isBelow = item.parentNode == held.parentNode && item.offsetTop > held.offsetTop;
		item[isBelow ? "after" : "before"](held);
		busy = item.animate({opacity: [0.5, 1]}, 250);
		busy.onfinish = () => busy = null;
	}
	const order = () => [...document.querySelectorAll("ul")].map((list) => [...list.children].map((item) => item.id).join("")).join();
	</script>`

func TestDragDropsWhereItWasAimedWhileAListAnimates(t *testing.T) {
	const (
		native = `<script>ondragstart = (e) => { held = e.target }; ondragover = (e) => { e.preventDefault(); over(e.target) }</script>`
		polled = `<script>let at;
			onpointerdown = (e) => { e.preventDefault(); held = e.target; document.body.append(document.createElement("p")) };
			onpointermove = (e) => at = e; onpointerup = () => held = null;
			setInterval(() => at && over(document.elementFromPoint(at.x, at.y)), 50)</script>`
	)
	for name, c := range map[string]struct{ script, height, to, want string }{
		"drag and drop":      {native, "60", "d", "bcda,xyz"},
		"pointer, polled":    {polled, "60", "d", "bcda,xyz"},
		"small neighbour":    {native, "16", "b", "bacd,xyz"},
		"list that moves up": {native, "60", "y", "bcd,xayz"},
	} {
		t.Run(name, func(t *testing.T) {
			lists := "<ul>#a>#b>#c>#d></ul><ul>#x>#y>#z></ul>"
			item := "<li style='height: " + c.height + "px' "
			if c.script == native {
				item += "draggable=true "
			}
			d := show(t, strings.ReplaceAll(lists, "#", item+"id=")+sortingScript+c.script)
			d.drag(id("a"), id(c.to))
			wantEqual(t, eval[string](d, "order()"), c.want)
		})
	}
}

// The page ends its animation with the last move of the first approach, as a slow machine can make it seem to.
func TestDragMovesAgainIfTheLastMoveCameDuringAnAnimation(t *testing.T) {
	d := show(t, `<p id=a style="height: 60px">A</p><p id=b style="height: 60px; margin-top: 200px">B</p><script>
		let busy, movesInside = 0;
		onpointerdown = (e) => e.preventDefault();
		b.onpointermove = () => {
			if (++movesInside == 1) busy = a.animate({opacity: [0.5, 1]}, 1400);
			else if (busy.playState == "running") requestAnimationFrame(() => busy.finish());
			else b.textContent = "Taken";
		};
		b.onpointerup = () => log(b.textContent)</script>`)
	d.drag(id("a"), id("b"))
	d.wantLogged("Taken")
}
