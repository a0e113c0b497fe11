package e2e

import (
	"testing"

	"kasmstar/report"
)

const keyLogPage = `<button id=pad>Pad</button> <span draggable=true>Token</span> <span id=basket>Basket</span><script>
	for (const type of ["keydown", "keyup", "mousedown", "wheel", "drop"]) addEventListener(type, (event) => {
		log([type, event.code, event.ctrlKey && "ctrl", event.shiftKey && "shift"].filter(Boolean).join(" "));
		if (type !== "mousedown") event.preventDefault();
	}, { passive: false });
	basket.ondragover = () => false;
	</script>`

func TestAPageGetsHeldKeysAndTheirFlags(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"keys": keyLogPage})
	r := w.Run(report.AppFailed, `
		browse("$URL/keys")
		def inside():
		    scroll("Pad", dy = 1)
		    drag("Token", "Basket")
		    press_key("shift+a")
		    return 7
		expect_equal(hold_key("ctrl", inside), 7)
		step("fails", lambda: hold_key("shift+space", lambda: click("Missing", timeout = 0)), keep_going = True)
		click("Pad")
	`)
	w.AwaitEvent("mousedown")
	same(t, "events", w.Events(), []string{
		"keydown ControlLeft ctrl", "wheel ctrl", "mousedown ctrl", "drop ctrl",
		"keydown ShiftLeft ctrl shift", "keydown KeyA ctrl shift", "keyup KeyA ctrl shift", "keyup ShiftLeft ctrl", "keyup ControlLeft",
		"keydown ShiftLeft shift", "keydown Space shift", "keyup Space shift", "keyup ShiftLeft", "mousedown",
	})
	has(t, r.Why(), `click("Missing"`)
}

func TestHeldKeysFollowTheInputToAnotherApp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Names["APP"] = testdataPath("key_log.py")
	w.Run(report.Pass, `
		first = launch(["/usr/bin/python3", "$APP", "First", "$LOG"])
		second = launch(["/usr/bin/python3", "$APP", "Second", "$LOG"])
		def inside():
		    click("Pad")
		    use(first)
		    click("Pad")
		    use(second)
		hold_key("shift", inside)
		click("Pad")
	`)
	same(t, "events", w.Events(), []string{
		"Second: Shift_L down", "Second: press with shift", "Second: Shift_L up with shift",
		"First: Shift_L down", "First: press with shift", "First: Shift_L up with shift", "Second: press",
	})
}

func TestFocusInAPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Pages(map[string]string{"frame": `<input aria-label=Inner oninput="log('inner ' + value)">`, "form": `
		<a href=#main style="position: absolute; left: -999px" onfocus="log('skip')">Skip</a>
		<button onfocus="log('save')" onclick="log('clicked')"><span>Save all</span></button>
		<input aria-label=Trapped onfocus="log('trapped'); trap.focus()"><input id=trap>
		<iframe></iframe><script>document.querySelector("iframe").src = "$URL/frame".replace("127.0.0.1", "localhost")</script>`})
	r := w.Run(report.AppFailed, `
		browse("$URL/form")
		focus("Skip")
		focus(by.css("button span"))
		focus(by.frame("iframe").label("Inner"))
		type_text("x")
		focus("Trapped", timeout = 1)
	`)
	w.AwaitEvent("trapped")
	same(t, "events", w.Events(), []string{"skip", "save", "inner x", "trapped"})
	has(t, r.Why(), "did not take", "the focus is on input#trap")
}
