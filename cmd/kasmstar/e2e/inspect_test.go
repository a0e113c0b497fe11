package e2e

import (
	"encoding/json"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"kasmstar/backends/apptest"
	"kasmstar/backends/ui"
	"kasmstar/report"
)

type inspected struct {
	Locator, Role, Name string
	Verified            bool
	Rect                ui.Rect
}

func inspectJSON(t *testing.T, w *world, args ...string) []inspected {
	t.Helper()
	c := w.Start(append([]string{"inspect", "--json"}, args...)...)
	if code := c.Wait(); code != 0 {
		t.Fatalf("inspect exited with %d: %s", code, c.Console.String())
	}
	var listing struct{ Elements []inspected }
	must(t, json.Unmarshal([]byte(c.Stdout.String()), &listing))
	return listing.Elements
}

func TestInspectGivesLocatorsThatReachTheirOwnElements(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Env["SHOP_TOKEN"] = "tok-1234567890"
	w.Pages(map[string]string{"todo": `<body onclick="event.target.title && log(event.target.dataset.n)">
		<ul><li><span>Milk</span><button title=x data-n=1 id=":r1:">Delete</button><li><span>Tea</span><button
			title=x data-n=2 id=":r2:">Delete</button></ul>
		<button title=x data-n=3>Twin</button><button title=x data-n=4>Twin</button><button title=x data-n=5>Say "hi" \</button>
		<iframe srcdoc="<button onclick='parent.log(6)'>Twin</button>"></iframe>
		<p>tok-1234567890</p><input type=password value=hunter2><button hidden>Later</button>`})
	page := w.Names["URL"] + "/todo"
	script := fmt.Sprintf("browse(%q)\n", page)
	for _, button := range inspectJSON(t, w, page, "--role", "button") {
		script += "click(" + button.Locator + ")\n"
	}
	w.Run(report.Pass, script)
	same(t, "the buttons that were clicked", strings.Join(w.Events(), ""), "123456")
	has(t, script, `by.role("listitem").filter(has = by.name("Tea")).role("button", "Delete")`)

	_, output := w.CLI("inspect", page, "--all")
	has(t, output, `by.role("button", "Later").include_hidden()  # hidden`, "[redacted]")
	lacks(t, output, "tok-123", "hunter2", "no locator")
	hovered := inspectJSON(t, w, page, "--do", `hover("Tea")`, "--pointer", "--wait", "0.01")
	same(t, "under the pointer", hovered[0].Locator, `by.name("Tea")`)
}

func TestInspectReadsARunningAppAndLeavesItRunning(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	code, output := w.CLI("inspect", "--", "no-such-program")
	same(t, "exit code", code, 2)
	has(t, output, "no-such-program")

	w.Desktop()
	argv := w.nameShop(apptest.GTK3)
	app := w.Spawn(w.Command(argv[0], argv[1:]...))
	found := inspectJSON(t, w, "--window", "Shop", "--filter", "SUBMIT", "--screenshot", "numbered.png")
	if len(found) != 1 || found[0].Locator != `by.role("button", "Submit")` || !found[0].Verified {
		t.Fatalf("got %+v, want the one button", found)
	}
	box := found[0].Rect
	screenshot, err := png.Decode(strings.NewReader(w.Read("numbered.png")))
	must(t, err)
	if red, _, blue, _ := screenshot.At(box.X+box.W/2, box.Y).RGBA(); blue < 4*red {
		t.Errorf("the button at %v has no blue box around it", box)
	}

	_, output = w.CLI("inspect")
	has(t, output, fmt.Sprintf(`kasmstar inspect --pid %d  # "Shop"`, app.Cmd.Process.Pid))
	w.output("xdotool", "mousemove", fmt.Sprint(box.X+box.W/2), fmt.Sprint(box.Y+box.H/2))
	same(t, "under the pointer", inspectJSON(t, w, "--pointer"), found)
	same(t, "whether the app ended", app.Ended(), false)
	same(t, "what the app received", len(w.Events()), 0)
}
