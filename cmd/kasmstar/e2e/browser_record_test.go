package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"kasmstar/report"
)

// In recordedPage, each child of the body is 50 pixels high. The page logs its own top
// edge on the screen, so that the test can compute where to click.
const recordedPage = `<title>Order</title><style>body { margin: 0 }
	body > * { display: block; box-sizing: border-box; width: 300px; height: 50px; margin: 0 }</style>
	<input id=who aria-label=Name><input id=pin type=password aria-label=PIN>
	<label><input id=agree type=checkbox onchange="log('agreed')"> Agree</label>
	<select id=size aria-label=Size onchange="log(this.value)"><option>Small<option>Large</select>
	<iframe style=border:0 src="$OTHER/card"></iframe>
	<button onclick="log([who.value, pin.value, agree.checked, size.value]); sent.textContent = 'Sent'">Send</button>
	<p id=sent></p><a href=/thanks>Next</a>
	<script>addEventListener("pointermove", (e) => log("top " + (e.screenY - e.y)), { once: true })</script>`

func TestRecordingAPageReplays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Desktop()
	w.Pages(map[string]string{
		"order": recordedPage, "card": `<body style=margin:0><button style="width:300px;height:45px" onclick="log('paid')">Pay</button>`,
		"thanks": `<script>log("thanks")</script>`,
	})
	recorder := startRecorder(w, "-o", "recorded.star", w.Names["URL"]+"/order")
	xdotool := func(command string) {
		t.Helper()
		w.output("xdotool", strings.Fields(command)...)
	}
	top, nudge := 0, 0
	w.Await("the pointer to enter the page", func() bool {
		nudge++
		xdotool(fmt.Sprint("mousemove 500 ", 500+nudge%2))
		return len(w.Events()) > 0
	})
	_, err := fmt.Sscanf(w.Events()[0], "top %d", &top)
	must(t, err)
	at := func(row int) string { return fmt.Sprint("mousemove 40 ", top+row*50+12) }

	xdotool(at(0) + " click 1 key A n n x BackSpace Tab 4 7 1 1")
	xdotool(at(2) + " click 1")
	w.AwaitEvent("agreed")
	xdotool("key Tab L")
	w.AwaitEvent("Large")
	xdotool(at(4) + " click 1")
	w.AwaitEvent("paid")
	xdotool(at(5) + " click 1")
	w.AwaitEvent("Ann,4711,true,Large")
	xdotool(at(6) + " key F9")
	w.Await("the check", func() bool { return w.Exists("recorded.star") && strings.Contains(w.Read("recorded.star"), "expect(") })
	xdotool(at(7) + " click 1")
	w.AwaitEvent("thanks")
	recorder.Signal(syscall.SIGINT)
	same(t, "the recorder's exit code", recorder.Wait(), 0)

	recorded := w.Read("recorded.star")
	has(t, recorded, `fill(by.role("textbox", "Name"), "Ann")`, `secret("PIN_PASSWORD")`, `set_checked(by.role("checkbox", "Agree"))`,
		`select(by.role("combobox", "Size"), "Large")`, `click(by.frame("iframe").role("button", "Pay"))`, `"Sent"`)
	lacks(t, recorded, `"4711`, "navigate") // without the quote it could match the port
	actions := func() []string {
		return slices.DeleteFunc(w.Events(), func(event string) bool { return strings.HasPrefix(event, "top ") })
	}
	done := actions()
	must(t, os.Remove(w.Names["LOG"]))
	w.Env["PIN_PASSWORD"] = "4711"
	w.RunPaths(report.Pass, "recorded.star", "--desktop", "private")
	same(t, "what the page saw of the replay", actions(), done)
}
